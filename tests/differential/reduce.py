#!/usr/bin/env python3
"""Cuts the recipe in a failure's folder down to what is needed to fail, and prints it."""

import argparse
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

_CHOICES = ("start", "module", "passes", "settings", "loop")
_RUN_SECONDS = 2


def _replay_commands(folder: Path) -> list[list[str]]:
    """The commands that compile with the lock file, link and run."""
    commands = [shlex.split(line) for line in (folder / "commands.sh").read_text().splitlines()]
    at = next(at for at, words in enumerate(commands) if Path(words[0]).name.startswith("hone"))
    words = commands[at]
    compile_command = words[words.index("--") + 1 :] if "tune" in words else words[3:]
    return [compile_command, *commands[at + 1 : at + 3]]


def _fails(folder: Path, commands: list[list[str]], lines: list[str]) -> bool:
    (folder / "hone.lock").write_text("\n".join(lines) + "\n")
    *build, run = commands
    for command in build:
        if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode != 0:
            return False
    try:
        ran = subprocess.run(
            run, cwd=folder, capture_output=True, timeout=_RUN_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return True
    return ran.returncode != 0 or ran.stdout != (folder / "reference.out").read_bytes()


def _shorter(line: str) -> Iterator[str]:
    key, *names = line.split() or [""]
    if key in (*_CHOICES, "inline"):
        yield ""
    if key == "loop":
        key, names = f"loop {names[0]}", names[1:]
    if key.startswith(_CHOICES) and len(names) > 1:
        for width in sorted({len(names) // 2, len(names) // 4, 1} - {0}, reverse=True):
            for at in range(0, len(names), width):
                yield " ".join(["   ", key, *names[:at], *names[at + width :]])


def _without_function(lines: list[str], at: int) -> list[str]:
    end = next(end for end in range(at + 1, len(lines)) if not lines[end].startswith("    "))
    return [*lines[:at], *[""] * (end - at), *lines[end:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as named by run.py")
    folder = parser.parse_args().folder
    commands = _replay_commands(folder)
    lines = (folder / "hone.lock").read_text().splitlines()
    if not _fails(folder, commands, lines):
        parser.error("the program does not fail with this recipe")
    for at in [at for at, line in enumerate(lines) if line.startswith("  function")]:
        if _fails(folder, commands, fewer := _without_function(lines, at)):
            lines = fewer
    for at in [*range(len(lines))] * 2:
        while True:
            tries = ([*lines[:at], line, *lines[at + 1 :]] for line in _shorter(lines[at]))
            smaller = next((each for each in tries if _fails(folder, commands, each)), None)
            if smaller is None:
                break
            lines = smaller
    _fails(folder, commands, lines)
    print(*filter(None, lines), sep="\n")


if __name__ == "__main__":
    main()
