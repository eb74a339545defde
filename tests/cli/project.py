"""A temporary project, and the means to build, tune and measure it as a user would."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

_HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("HONE_BUILD") or _HERE.parent.parent / "build").resolve()
# Only a hang reaches this limit.
_PATIENCE_SECONDS = 120
# Most files shrink in the first search.
_TRIALS = (15, 30, 30, 60, 120, 240)

Finished = subprocess.CompletedProcess[str]
Json = dict[str, Any]

COMPILE = "hone-cc -Oz -c numbers.c"
SOURCES = "main.c numbers.c text.c"
OBJECTS = "main.o numbers.o text.o"
# What the program made of SOURCES prints.
OUTPUT = "-3 0 1 5 7 9 cbf43926 33 -2 366\n-beef 3ab2c4d 3\n"

MAKEFILE = f"""\
CFLAGS = -Oz -MMD
program: {OBJECTS}
\t$(CC) -o $@ $^
-include $(wildcard *.d)
"""


def with_clang(command: str) -> str:
    return command.replace("hone-cc", "clang-22").replace("hone-c++", "clang++-22")


def entry(result: Json, file: str) -> Json:
    """One file's part of what `hone tune --json` or `hone report --json` prints."""
    [found] = [one for one in result["files"] if one["file"] == file]
    return dict(found)


def survivors(leader: subprocess.Popen[bytes]) -> list[int]:
    """The living processes that descend from one started by ProjectTest.start."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _parent, _group, session = stat.read_bytes().rpartition(b")")[2].split()[:4]
            if int(session) == leader.pid and state != b"Z":
                found.append(int(stat.parent.name))
    return found


def _stop(leader: subprocess.Popen[bytes]) -> None:
    for process in survivors(leader):
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
    leader.wait()


class ProjectTest(unittest.TestCase):
    """Each test starts in a fresh copy of programs/. Commands are lines for the shell."""

    def setUp(self) -> None:
        if not (BUILD / "hone").is_file():
            self.fail(f"there is no hone in {BUILD}; build it, or set HONE_BUILD")
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.temporary = self.root / "tmp"
        self.temporary.mkdir()
        self.environment = {
            "PATH": f"{BUILD}:{os.environ['PATH']}",
            "HOME": str(self.root),
            "TMPDIR": str(self.temporary),
            "XDG_CACHE_HOME": str(self.root / "cache"),
            "LC_ALL": "C.UTF-8",
            "CC": "hone-cc",
            "CXX": "hone-c++",
        }
        self.start_afresh()

    def start_afresh(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=self.root))
        shutil.copytree(_HERE / "programs", self.folder, dirs_exist_ok=True)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def bytes_of(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def edit(self, name: str, old: str, new: str) -> None:
        self.assertIn(old, self.read(name))
        self.write(name, self.read(name).replace(old, new))

    def shell(self, command: str, status: int | None = 0) -> Finished:
        """Runs a command and checks its exit status, unless that is None."""
        finished = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
        if status is not None:
            self.assertEqual(finished.returncode, status, f"{command}\n{finished.stderr}")
        return finished

    def start(self, command: str) -> subprocess.Popen[bytes]:
        """Runs one program in the background. Nothing that it starts outlives the test."""
        process = subprocess.Popen(
            ["sh", "-c", f"exec {command}"],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.addCleanup(_stop, process)
        return process

    def finish(self, process: subprocess.Popen[bytes]) -> int:
        return process.wait(_PATIENCE_SECONDS)

    def wait_until(self, what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS / 10
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"gave up waiting until {what}")
            time.sleep(0.02)

    def tune(self, build: str = COMPILE, options: str = "", trials: int = 15) -> Json:
        command = f"hone tune --goal size --json --trials {trials} {options} -- {build}"
        return dict(json.loads(self.shell(command).stdout))

    def tune_until_smaller(self, build: str = COMPILE, *files: str, options: str = "") -> Json:
        """Tunes until the named files, or else the total, shrink: only a recipe can be tested."""
        for trials in _TRIALS:
            result = self.tune(build, options, trials)
            parts = [entry(result, file) for file in files] or [result]
            if all(part["after"] < part["before"] for part in parts):
                return result
        self.fail(f"{sum(_TRIALS)} trials found nothing smaller for: {build}")

    def report(self) -> Json:
        return dict(json.loads(self.shell("hone report --json").stdout))

    def size(self, name: str) -> int:
        row = self.shell(f"llvm-size-22 {shlex.quote(name)}").stdout.splitlines()[1]
        text, data = row.split()[:2]
        return int(text) + int(data)

    def assert_replays(self, command: str, output: str, size: int) -> Finished:
        (self.folder / output).unlink(missing_ok=True)
        finished = self.shell(command)
        self.assertEqual(self.size(output), size, command)
        return finished

    def assert_same_as_clang(self, command: str, *outputs: str) -> None:
        def outcome(line: str) -> list[object]:
            for output in outputs:
                (self.folder / output).unlink(missing_ok=True)
            finished = self.shell(line)
            return [finished.stdout, finished.stderr, *map(self.bytes_of, outputs)]

        expected = outcome(with_clang(command))
        parts = ["standard output", "standard error", *outputs]
        for part, ours, clangs in zip(parts, outcome(command), expected, strict=True):
            self.assertTrue(ours == clangs, f"{part} is not clang's: {command}")

    def assert_works(self, numbers: str = "numbers.o") -> None:
        """Links a compiled numbers.c with the rest of the program, and runs it."""
        self.shell(f"clang-22 main.c text.c {shlex.quote(numbers)} -o linked")
        self.assertEqual(self.shell("./linked").stdout, OUTPUT)
