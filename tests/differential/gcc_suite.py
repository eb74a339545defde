"""Self-checking C and C++ programs from GCC's test suite."""

import random
import re
import subprocess
import tempfile
from pathlib import Path

from process import SetupError, require
from program import Program

_TARBALL = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz"
_C_FOLDERS = ["gcc.c-torture/execute", "gcc.c-torture/execute/ieee"]
_CXX_FOLDERS = ["g++.dg/torture", "g++.dg/opt", "g++.dg/eh"]

_RUNS = re.compile(rb"\{\s*dg-do\s+run\b")
# A directive with a target selector does not match: none of those changes what a test means.
_OPTIONS = re.compile(rb'\{\s*dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"\s*\}')
# The options that clang shares. The rest set the level, the CPU or one of GCC's own passes.
_SHARED_OPTION = re.compile(
    r"-std=.*|-D.*|-g|-f(no-)?("
    r"wrapv|strict-(aliasing|overflow|enums)|gnu89-inline|inline|builtin.*|common|pic|PIC"
    r"|exceptions|asynchronous-unwind-tables|threadsafe-statics|check-new|pack-struct"
    r"|(un)?signed-char|omit-frame-pointer|instrument-functions|stack-protector|function-sections)"
)
# Tests that pass only by luck. clang ignores -fnon-call-exceptions. And C++14 lets it leave out a
# `new` together with its `delete`, which a test that replaces the global operators would notice.
_UNSUPPORTED = re.compile(rb"-fnon-call-exceptions|^(void\s*)?operator\s*delete", re.MULTILINE)


def _unpack(work: Path) -> Path:
    suite = work / "gcc-testsuite"
    if suite.exists():
        return suite
    require({_TARBALL: "gcc-12-source", "/usr/bin/xz": "xz-utils"})
    work.mkdir(parents=True, exist_ok=True)
    members = [f"gcc-12.2.0/gcc/testsuite/{name}" for name in [_C_FOLDERS[0], *_CXX_FOLDERS]]
    with tempfile.TemporaryDirectory(dir=work) as folder:
        command = ["tar", "-xf", _TARBALL, "-C", folder, "--strip-components=2", *members]
        if subprocess.run(command, check=False).returncode != 0:
            raise SetupError(f"cannot unpack {_TARBALL}; reinstall gcc-12-source")
        if not suite.exists():  # Another run may have finished first.
            Path(folder, "testsuite").rename(suite)
    return suite


def options(source: bytes) -> list[str]:
    """What a test's dg-options and dg-additional-options ask of clang."""
    words = b" ".join(_OPTIONS.findall(source)).decode().split()
    return [word for word in words if _SHARED_OPTION.fullmatch(word)]


def _program(path: Path, seed: int, is_cxx: bool) -> Program:
    source = path.read_bytes()
    return Program(
        name=f"{'gxx' if is_cxx else 'gcc'}-{path.parent.name}-{path.stem}",
        seed=seed,
        source=lambda _shell: None if _UNSUPPORTED.search(source) else source,
        is_cxx=is_cxx,
        # Under __OPTIMIZE__, a test may demand that a call be folded away, which no recipe owes it.
        flags=["-U__OPTIMIZE__", f"-iquote{path.parent}", *options(source)],
    )


def programs(work: Path, is_cxx: bool, count: int, first_seed: int) -> list[Program]:
    """A subset that the seed chooses; a count of 0 means every test."""
    suite = _unpack(work)
    if is_cxx:
        paths = [path for folder in _CXX_FOLDERS for path in (suite / folder).glob("*.C")]
        paths = [path for path in paths if _RUNS.search(path.read_bytes())]
    else:
        paths = [path for folder in _C_FOLDERS for path in (suite / folder).glob("*.c")]
    paths.sort()
    random.Random(first_seed).shuffle(paths)
    chosen = enumerate(paths[: count or None], first_seed)
    return [_program(path, seed, is_cxx) for seed, path in chosen]
