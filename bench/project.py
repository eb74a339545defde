"""A program of the speed benchmark, laid out as a folder that builds with make."""

import hashlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

FLAGS = "-O3 -march=x86-64-v3"
MAKEFILE = """\
CFLAGS ?= {flags}
OBJECTS = {objects}
HEADERS = $(wildcard *.h)
OPTIONS = {options}

program: $(OBJECTS)
\t$({linker}) $(CFLAGS) $(OBJECTS) -lm -o $@

%.o: %.c $(HEADERS)
\t$(CC) $(CFLAGS) $(OPTIONS) -c $< -o $@

%.o: %.cc $(HEADERS)
\t$(CXX) $(CFLAGS) $(OPTIONS) -c $< -o $@

%.o: %.cpp $(HEADERS)
\t$(CXX) $(CFLAGS) $(OPTIONS) -c $< -o $@

.PHONY: clean
clean:
\trm -f program $(OBJECTS)
"""


@dataclass(frozen=True)
class Project:
    # By file name. Those that end in .c or .cc are compiled.
    files: Mapping[str, bytes]
    tune: Sequence[str | Path]
    time: Sequence[str | Path]
    options: Sequence[str] = ()
    emulator: Sequence[str] = ()


def makefile(files: Iterable[str | Path], options: Sequence[str]) -> str:
    units = [path for path in map(Path, files) if path.suffix in (".c", ".cc", ".cpp")]
    return MAKEFILE.format(
        flags=FLAGS,
        objects=" ".join(str(unit.with_suffix(".o")) for unit in units),
        options=" ".join(options),
        linker="CXX" if any(unit.suffix != ".c" for unit in units) else "CC",
    )


def script(project: Project, arguments: Sequence[str | Path]) -> str:
    return f"#!/bin/sh\nexec {shlex.join([*project.emulator, './program', *map(str, arguments)])}\n"


def contents(project: Project) -> dict[str, bytes]:
    return {
        **project.files,
        "Makefile": makefile(project.files, project.options).encode(),
        "tune.sh": script(project, project.tune).encode(),
        "time.sh": script(project, project.time).encode(),
    }


def digest(project: Project) -> str:
    sums = {name: hashlib.sha256(data).digest() for name, data in contents(project).items()}
    return hashlib.sha256(repr(sums).encode()).hexdigest()


def lay_out(project: Project, folder: Path) -> None:
    """Files that are up to date are not touched, so that make does not build them again."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in contents(project).items():
        path = folder / name
        if not path.exists() or path.read_bytes() != data:
            path.write_bytes(data)
        if path.suffix == ".sh":
            path.chmod(0o755)
