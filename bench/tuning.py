"""Runs `hone tune` on a unit and reads its report."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import corpus
from corpus import Unit

TUNED = "unit.o"


class CommandError(Exception):
    """A command failed, or did not print what it should."""


@dataclass(frozen=True)
class Report:
    before: int
    after: int
    trials: int
    seconds: float
    search_seconds: float
    peak_worker_bytes: int


def failure(command: Sequence[str], folder: Path, status: int, errors: str) -> CommandError:
    return CommandError(
        f"in {folder}: {shlex.join(command)}\nended with status {status}:\n{errors[-2000:]}"
    )


def run(command: Sequence[str], folder: Path) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise failure(command, folder, result.returncode, result.stderr)
    return result.stdout


def program(text: str) -> Path:
    found = shutil.which(Path(text).absolute()) or shutil.which(text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text} is not a program; build Hone first")
    return Path(found).absolute()


def add_hone_option(parser: argparse.ArgumentParser) -> None:
    default = str(corpus.ROOT / "build/hone")
    parser.add_argument("--hone", type=program, default=default, help="default: build/hone")


def seconds(duration: str) -> float:
    return float(duration[:-1]) * {"s": 1, "m": 60, "h": 3600}[duration[-1]]


def duration(text: str) -> str:
    if not re.fullmatch(r"\d+(\.\d+)?[smh]", text) or not seconds(text):
        raise argparse.ArgumentTypeError("it takes a time such as 90s, 5m or 2h")
    return text


def compile_command(hone: Path, unit: Unit, target: str) -> list[str]:
    return [str(hone), "c++" if unit.is_cxx else "cc", *unit.clang_arguments, "-c", "-o", target]


def tune(hone: Path, unit: Unit, folder: Path, *options: str) -> Report:
    """Searches from no lock. Leaves hone.lock and the tuned object in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("hone.lock", TUNED):
        (folder / name).unlink(missing_ok=True)
    command = [str(hone), "tune", "--goal", "size", *options, "--json"]
    printed = run([*command, "--", *compile_command(hone, unit, TUNED)], folder)
    try:
        fields = json.loads(printed)
        return Report(
            before=int(fields["before"]),
            after=int(fields["after"]),
            trials=int(fields["trials"]),
            seconds=float(fields["seconds"]),
            search_seconds=float(fields["search_seconds"]),
            peak_worker_bytes=int(fields["peak_worker_bytes"]),
        )
    except (KeyError, TypeError, ValueError) as error:
        raise CommandError(f"cannot read the report of hone tune: {error!r}") from error
