"""Builds the benchmarks' own LLVM passes on demand, and skips steps whose inputs are unchanged."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import corpus
import tuning

FOLDER = corpus.CACHE / "plugins"
PRUNE = corpus.ROOT / "src/prune"
PASSES = corpus.ROOT / "bench/prune"


def digest(*files: Path) -> list[str]:
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def refresh(product: Path, inputs: object, make: Callable[[], object]) -> None:
    stamp = product.with_name(f"{product.name}.stamp")
    wanted = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if product.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    stamp.unlink(missing_ok=True)
    product.parent.mkdir(parents=True, exist_ok=True)
    make()
    stamp.write_text(wanted)


def llvm(option: str) -> str:
    return tuning.run(["llvm-config-22", option], corpus.ROOT).strip()


def build(name: str, sources: Sequence[Path], headers: Sequence[Path] = ()) -> Path:
    plugin = FOLDER / f"{name}.so"
    command = ["g++", "-std=c++23", "-O2", "-DNDEBUG", "-shared", "-fPIC", "-w"]
    command += [f"-I{PRUNE.parent}", f"-I{llvm('--includedir')}", *map(str, sources)]
    command += ["-o", str(plugin)]
    inputs = (command, llvm("--version"), digest(*sources, *headers))
    refresh(plugin, inputs, lambda: tuning.run(command, FOLDER))
    return plugin


def counter() -> Path:
    sources = [PASSES / "count.cc", PRUNE / "checks.cc"]
    return build("hone-count", sources, [PRUNE / "checks.h", PRUNE / "version.h"])
