"""Runs commands under limits, and keeps a script that repeats them."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TIMED_OUT = -signal.SIGXCPU
TOOL_SECONDS = 120
_FILE_BYTES = 256 << 20
_DATA_BYTES = 2 << 30


class SetupError(Exception):
    """The harness cannot start. The message says what to do."""


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes

    def complaint(self) -> str:
        """The status, and the line of standard error most likely to explain it."""
        lines = self.stderr.decode(errors="replace").strip().splitlines()
        errors = [line for line in lines if "error" in line.lower()] or lines[-1:]
        return ": ".join([describe(self.status), *(line[:200] for line in errors[:1])])


def describe(status: int) -> str:
    if status == TIMED_OUT:
        return "timed out"
    return f"exit {status}" if status >= 0 else f"signal {-status}"


def require(files: dict[str, str]) -> None:
    """Checks a table from absolute path to the Debian package that holds it."""
    missing = sorted({package for path, package in files.items() if not Path(path).exists()})
    if missing:
        raise SetupError(f"missing Debian packages; run: apt-get install {' '.join(missing)}")


def write_atomically(path: Path, content: bytes) -> None:
    """Several runs may share one work folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)


class Shell:
    """Runs commands in one folder, recording them in commands.sh and their errors in log.txt."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, command: Sequence[str], seconds: int = TOOL_SECONDS) -> Finished:
        with (self.folder / "commands.sh").open("a") as script:
            print(shlex.join(command), file=script)
        finished = self._spawn(command, seconds)
        if finished.status == -signal.SIGINT:
            raise KeyboardInterrupt
        with (self.folder / "log.txt").open("ab") as log:
            log.write(f"$ {shlex.join(command)}  # {describe(finished.status)}\n".encode())
            log.write(finished.stderr[-20_000:])
        return finished

    def _spawn(self, command: Sequence[str], seconds: int) -> Finished:
        # The limit is on CPU time, so that a busy machine changes no verdict. The wall clock only
        # catches a process that blocks.
        limits = [f"--cpu={seconds}:{seconds + 1}", f"--fsize={_FILE_BYTES}", "--core=0"]
        if seconds < TOOL_SECONDS:  # A program under test, which may allocate without end.
            limits.append(f"--data={_DATA_BYTES}")
        environment = {name: value for name, value in os.environ.items() if name != "HONE_LOCK"}
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            try:
                status = subprocess.run(
                    ["prlimit", *limits, "--", *command],
                    cwd=self.folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    timeout=30 + 5 * seconds,
                    check=False,
                ).returncode
            except subprocess.TimeoutExpired:
                status = TIMED_OUT
            stdout.seek(0)
            stderr.seek(0)
            return Finished(status, stdout.read(), stderr.read())
