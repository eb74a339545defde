"""The time and memory that one command takes."""

import os
import subprocess
import tempfile
import time
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

import tuning


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    # Of the largest single process, not of all together.
    peak_mib: float
    status: int


def measure(command: Sequence[str], folder: Path, statuses: Container[int] = (0,)) -> Usage:
    with tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors
        ) as process:
            _, ending, used = os.wait4(process.pid, 0)
        seconds, status = time.monotonic() - start, os.waitstatus_to_exitcode(ending)
        if status not in statuses:
            errors.seek(0)
            raise tuning.failure(command, folder, status, errors.read())
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, status)
