"""How to compile for, link for and run on each target."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from process import SetupError, Shell, require, write_atomically

_RUNTIME = Path(__file__).resolve().parent / "runtime"


@dataclass(frozen=True)
class Target:
    flags: list[str]
    # A link is `linker OBJECT libraries`. With no linker, clang links, given the compile flags.
    linker: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    emulator: list[str] = field(default_factory=list)
    position_independent: bool = False


def _with_bare_runtime(target: Target, name: str, work: Path) -> Target:
    runtime = work / f"runtime-{name}.o"
    with tempfile.TemporaryDirectory() as folder:
        command = ["clang-22", *target.flags, "-O1", "-c", str(_RUNTIME / "bare.c")]
        finished = Shell(Path(folder)).run(command)
        if finished.status != 0:
            raise SetupError(f"cannot compile the runtime for {name}: {finished.complaint()}")
        write_atomically(runtime, Path(folder, "bare.o").read_bytes())
    return replace(target, libraries=[str(runtime), *target.libraries])


def _x86_64(_work: Path) -> Target:
    return Target(flags=[], libraries=["-fuse-ld=lld", "-lm"], position_independent=True)


def _linux(triple: str, emulator: str, debian_name: str, _work: Path) -> Target:
    require(
        {
            f"/usr/bin/{emulator}": "qemu-user",
            f"/usr/{triple}/lib/libc.a": f"libc6-dev-{debian_name}-cross",
            f"/usr/lib/gcc-cross/{triple}/12/libgcc.a": f"libgcc-12-dev-{debian_name}-cross",
        }
    )
    return Target(
        flags=[f"--target={triple}"],
        libraries=["-fuse-ld=lld", "-static", "-lm"],
        emulator=[emulator],
        position_independent=True,
    )


def _thumbv7m(work: Path) -> Target:
    require(
        {
            "/usr/bin/qemu-arm": "qemu-user",
            "/usr/bin/arm-none-eabi-gcc": "gcc-arm-none-eabi",
            "/usr/include/newlib/stdio.h": "libnewlib-dev",
            "/usr/lib/arm-none-eabi/newlib/libc.a": "libnewlib-arm-none-eabi",
        }
    )
    target = Target(
        flags=["--target=thumbv7m-none-eabi", "-isystem", "/usr/include/newlib"],
        linker=["arm-none-eabi-gcc", "-mthumb", "-march=armv7-m", "-nostartfiles"],
        libraries=["-specs=nosys.specs", "-Wl,-z,noexecstack,--no-enum-size-warning", "-lm"],
        emulator=["qemu-arm"],
    )
    return _with_bare_runtime(target, "thumbv7m", work)


def _riscv32(work: Path) -> Target:
    picolibc = "/usr/lib/picolibc/riscv64-unknown-elf"
    libc = f"{picolibc}/lib/rv32imac/ilp32/libc.a"
    libgcc = "/usr/lib/gcc/riscv64-unknown-elf/12.2.0/rv32imac/ilp32/libgcc.a"
    require(
        {
            "/usr/bin/qemu-riscv32": "qemu-user",
            libc: "picolibc-riscv64-unknown-elf",
            libgcc: "gcc-riscv64-unknown-elf",
        }
    )
    target = Target(
        flags=["--target=riscv32-unknown-elf", "-march=rv32imac", f"-isystem{picolibc}/include"],
        linker=["ld.lld-22", "--gc-sections"],
        libraries=[libc, libgcc],
        emulator=["qemu-riscv32"],
    )
    return _with_bare_runtime(target, "riscv32", work)


def _wasm32(_work: Path) -> Target:
    libc = "/usr/lib/wasm32-wasi"
    builtins = "/usr/lib/llvm-22/lib/clang/22/lib/wasi/libclang_rt.builtins-wasm32.a"
    require(
        {
            f"{libc}/libc.a": "wasi-libc",
            builtins: "libclang-rt-22-dev-wasm32",
        }
    )
    return Target(
        flags=["--target=wasm32-wasip1", "-nostdlibinc", "-isystem", "/usr/include/wasm32-wasi"],
        linker=["wasm-ld-22", "-z", "stack-size=8388608", f"{libc}/crt1-command.o"],
        libraries=[f"{libc}/libc.a", builtins],
        emulator=["node", "--no-warnings", str(_RUNTIME / "wasi.mjs")],
    )


TARGETS: dict[str, Callable[[Path], Target]] = {
    "x86-64": _x86_64,
    "aarch64": partial(_linux, "aarch64-linux-gnu", "qemu-aarch64", "arm64"),
    "ppc64le": partial(_linux, "powerpc64le-linux-gnu", "qemu-ppc64le", "ppc64el"),
    "thumbv7m": _thumbv7m,
    "riscv32": _riscv32,
    "wasm32": _wasm32,
}


def prepare(name: str, work: Path) -> Target:
    require({"/usr/bin/clang-22": "clang-22", "/usr/bin/ld.lld-22": "lld-22"})
    return TARGETS[name](work)
