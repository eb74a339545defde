"""Runs an object file of a unit on real input, so that two objects can be compared.

The object is linked with drivers/NAME.c or NAME.cc, unless it is a whole program. drivers/NAME.sh,
where there is one, says how to run the result. check_drivers.py tests the drivers.
"""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import archives
import corpus
import downloads
import images
from corpus import Unit

SOURCES = Path(__file__).resolve().parent / "drivers"
OBJECTS = corpus.CACHE / "drivers"
TIMEOUT_SECONDS = 60
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C", "TZ": "UTC0"}
GTEST_PARTS = (
    "assertion-result",
    "death-test",
    "filepath",
    "matchers",
    "port",
    "printers",
    "test-part",
    "typed-test",
)
ZLIB_USERS = ("gun", "gzappend", "gzjoin")
# The two words that a script can use. A crash does not count as a refusal.
PRELUDE = """
program() { $EMULATOR ../program "$@"; }
refused() { "$@" && return 1; [ $? -lt 126 ]; }
"""


class DriverError(Exception):
    """The object did not link, or the program did not run to its end."""


def build(command: list[str | Path]) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise DriverError(f"{command[0]} failed:\n{result.stderr[-2000:]}")


def sources(unit: Unit) -> list[Path]:
    found = list(SOURCES.glob(f"{unit.name}.c*"))
    if unit.thumb:
        found.append(SOURCES / "arm_linux.c")
    if unit.name == "gtest":
        found += [corpus.GTEST / f"src/gtest-{part}.cc" for part in GTEST_PARTS]
    if unit.name in ZLIB_USERS:
        found += downloads.zlib().glob("[acditz]*.c")
    return found


def compiled(unit: Unit, source: Path) -> Path:
    target = OBJECTS / unit.machine.name / unit.name / f"{source.stem}.o"
    newest = max(path.stat().st_mtime for path in (source, *SOURCES.glob("*.h")))
    if not target.exists() or target.stat().st_mtime < newest:
        target.parent.mkdir(parents=True, exist_ok=True)
        compiler = unit.gcc if unit.thumb else [unit.clang, *unit.machine.flags]
        # Without builtins, a call to the C library stays a call to the function that was named.
        build([*compiler, *unit.flags, "-fno-builtin", "-w", "-c", source, "-o", target])
    return target


def link(unit: Unit, unit_object: Path, program: Path) -> None:
    # The unit comes first: of several copies of an inline function, the linker keeps the first.
    objects = [unit_object, *(compiled(unit, source) for source in sources(unit))]
    if not unit.thumb:
        build([unit.clang, *unit.machine.flags, *objects, "-lm", "-o", program])
        return
    listing = program.with_suffix(".map")
    flags = ["-nostartfiles", "--specs=nosys.specs", f"-Wl,-Map={listing}"]
    build([*unit.gcc, *flags, *objects, "-lm", "-o", program])
    if re.search(rf"\.a\(\w+-{unit.name}\.o\)", listing.read_text()):
        raise DriverError(f"{unit_object} lacks a symbol, so the C library's copy was linked")


def inputs(unit: Unit) -> dict[str, bytes]:
    if unit.name in ZLIB_USERS:
        return archives.files()
    if unit.name == "stb_image":
        return images.files()
    return {path.name: path.read_bytes() for path in SOURCES.glob(f"{unit.name}.js")}


def execute(unit: Unit, folder: Path, timeout: float) -> bytes:
    script = SOURCES / f"{unit.name}.sh"
    commands = script.read_text() if script.exists() else "program"
    with subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", "ulimit -c 0" + PRELUDE + commands],
        cwd=folder,
        env={
            **ENVIRONMENT,
            "EMULATOR": "qemu-arm" if unit.thumb else "".join(unit.machine.emulator),
        },
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            printed, _ = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise DriverError(f"the driver was still running after {timeout} s") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode != 0:
        raise DriverError(f"the driver ended with status {process.returncode}: {printed[-200:]!r}")
    return printed


def output(unit: Unit, unit_object: Path, timeout: float = TIMEOUT_SECONDS) -> bytes:
    """Everything that the unit's driver prints when linked with `unit_object`."""
    with tempfile.TemporaryDirectory(prefix="hone-driver-") as temporary:
        link(unit, unit_object, Path(temporary, "program"))
        folder = Path(temporary, "files")
        folder.mkdir()
        for name, data in inputs(unit).items():
            (folder / name).write_bytes(data)
        return execute(unit, folder, timeout)
