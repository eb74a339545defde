"""Builds a program of the benchmark of checks, and counts the checks that it has and executes.

The optimizer runs once for each build. What it leaves, optimized.ll, becomes both the program that
is timed and one with counters, so the two have the same checks.
"""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import corpus
import project
import prune_plugins
import race
import tuning
import workloads
from project import Project
from prune_plugins import digest, refresh
from prune_programs import C_CHECKS, REGISTRY, SOURCES, Program

FOLDER = corpus.CACHE / "checks"
BUILDS = {"llvm": "", "proofs": "-fhone-prune=ranges,abcd,solve", "all": "-fhone-prune"}
FLAGS = (*project.FLAGS.split(), "-w")
OPTIMIZED = "optimized.ll"


@dataclass(frozen=True)
class Site:
    function: str
    checks: int
    # Whether it is the test before a versioned loop.
    guard: bool
    # The innermost first, then where that was inlined.
    places: list[str]
    runs: int

    @property
    def executed(self) -> int:
        return self.checks * self.runs


@dataclass(frozen=True)
class Build:
    folder: Path
    sites: list[Site]
    code_bytes: int
    # What the program printed, without counters and with them.
    outputs: tuple[str, str]


def require_rust() -> None:
    """Debian's own rustc is too old: the bitcode should come from the LLVM that Hone uses."""
    found = shutil.which("cargo") and shutil.which("rustc")
    if not found or "LLVM version: 22." not in tuning.run(["rustc", "-vV"], corpus.ROOT):
        sys.exit("The Rust programs need cargo and a rustc with LLVM 22, such as 1.95, on PATH")


def rust_bitcode(program: Program) -> Path:
    """The driver, its crates and the standard library in one module, as rustc optimized them."""
    folder = FOLDER / program.name / "cargo"
    bitcode, sources = folder / "rust.bc", program.project()
    command = ["env", "RUSTFLAGS=-Ctarget-cpu=x86-64-v3", "cargo", "rustc", "--release"]
    command += ["--offline", "--target-dir=target"]
    command += ["--config", 'source.crates-io.replace-with="debian"']
    command += ["--config", f'source.debian.directory="{REGISTRY}"']
    command += ["--", f"--emit=llvm-bc={bitcode}"]

    def make() -> None:
        shutil.rmtree(folder)
        project.lay_out(sources, folder)
        tuning.run(command, folder)
        shutil.rmtree(folder / "target")

    version = tuning.run(["rustc", "--version"], corpus.ROOT)
    refresh(bitcode, (command, version, sources.files), make)
    return bitcode


def units(program: Program, sources: Project) -> list[list[str]]:
    """The arguments of each compile. A driver in C gets no checks, and is not counted."""
    if program.language == "rust":
        return [[str(rust_bitcode(program))]]
    unchecked = [option for option in sources.options if option not in C_CHECKS]
    checked = [*sources.options, "-gline-tables-only"]
    return [
        [name, *(unchecked if (workloads.DRIVERS / name).exists() else checked)]
        for name in sources.files
        if name.endswith((".c", ".cc"))
    ]


def link(module: str, target: str, folder: Path, *options: str) -> None:
    back_end = [*FLAGS, "-Xclang", "-disable-llvm-passes", *options]
    tuning.run(["clang-22", *back_end, module, "-lstdc++", "-lm", "-o", target], folder)
    (folder / module).unlink()


def compile_program(compiler: list[str], arguments: list[list[str]], folder: Path) -> None:
    modules = [f"unit{index}.bc" for index in range(len(arguments))]
    for unit, module in zip(arguments, modules, strict=True):
        tuning.run([*compiler, *FLAGS, *unit, "-c", "-emit-llvm", "-o", module], folder)
    if len(modules) > 1:
        tuning.run(["llvm-link-22", *modules, "-o", "linked.bc"], folder)
        modules = ["linked.bc"]
    tuning.run(["llvm-dis-22", *modules, "-o", OPTIMIZED], folder)
    tuning.run(["opt-22", "-strip-debug", *modules, "-o", "timed.bc"], folder)
    link("timed.bc", "program", folder)


def count(sources: Project, counter: Path, folder: Path) -> None:
    """Leaves the files `functions`, `counts` and `output`."""
    command = ["opt-22", f"-load-pass-plugin={counter}", "-passes=hone-count,strip", OPTIMIZED]
    (folder / "functions").write_text(tuning.run([*command, "-o", "counting.bc"], folder))
    link("counting.bc", "counting", folder, "-O0", str(SOURCES / "save_counts.c"))
    run = ["timeout", race.TIMEOUT, "./counting", *map(str, sources.time)]
    (folder / "output").write_text(tuning.run(run, folder))


def code_bytes(functions: set[str], folder: Path) -> int:
    symbols = tuning.run(["llvm-nm-22", "--defined-only", "--format=posix", "program"], folder)
    rows = (line.rsplit(maxsplit=3) for line in symbols.splitlines())
    return sum(int(size, 16) for name, _, _, size in rows if name in functions)


def read(folder: Path) -> Build:
    functions = [json.loads(line) for line in (folder / "functions").read_text().splitlines()]
    found = [(function["name"], site) for function in functions for site in function["sites"]]
    counts = map(int, (folder / "counts").read_text().split())
    sites = [
        Site(name, **site, runs=runs) for (name, site), runs in zip(found, counts, strict=True)
    ]
    size = code_bytes({function["name"] for function in functions}, folder)
    outputs = race.output("time.sh", folder), (folder / "output").read_text()
    return Build(folder, sites, size, outputs)


def build(program: Program, kind: str, hone: Path, counter: Path) -> Build:
    folder, sources = FOLDER / program.name / kind, program.project()
    project.lay_out(sources, folder)
    compiler, arguments = ["clang-22"], units(program, sources)
    read_files = [folder / unit[0] for unit in arguments]
    if BUILDS[kind]:
        compiler = [str(hone / "hone-cc"), BUILDS[kind]]
        read_files += [hone / "hone-cc", hone / "hone-prune.so"]
    version = prune_plugins.llvm("--version")
    inputs = (BUILDS[kind], FLAGS, arguments, version, sources.files, digest(*read_files))
    refresh(folder / "program", inputs, lambda: compile_program(compiler, arguments, folder))
    counted = (sources.time, digest(folder / OPTIMIZED, counter))
    refresh(folder / "counts", counted, lambda: count(sources, counter, folder))
    return read(folder)
