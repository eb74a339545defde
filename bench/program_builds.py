"""Builds a whole program from a Debian source package for size, and runs its workload."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ablation
import builds
import corpus
import downloads
import project
import size
import tuning
from builds import Peer

FOLDER = corpus.CACHE / "programs"
FLAGS = " ".join([*corpus.SIZE_FLAGS, "-ffunction-sections -fdata-sections -Wl,--gc-sections"])
LTO_FLAGS = f"{FLAGS} -flto"
PEERS = (
    Peer("clang", flags=FLAGS),
    Peer("clang-lto", flags=LTO_FLAGS),
    Peer("gcc", "gcc", "g++", FLAGS),
    Peer("gcc-lto", "gcc", "g++", LTO_FLAGS),
)


@dataclass(frozen=True)
class Program:
    package: str
    # Patterns for the files to compile, and for those among them to leave out.
    sources: Sequence[str]
    # A bash script that runs ./program in its build folder. $SOURCE is the untouched package, and
    # $BENCH this folder.
    workload: str
    excluded: Sequence[str] = ()
    # For every compile.
    options: Sequence[str] = ()
    # A bash script that runs once, before any build.
    configure: str = ""


@dataclass(frozen=True)
class Tuned:
    size: int
    wall_seconds: float


def shell(script: str, program: Program, folder: Path) -> str:
    settings = ["env", "LC_ALL=C", "TZ=UTC", f"BENCH={corpus.ROOT / 'bench'}"]
    settings.append(f"SOURCE={downloads.debian_source(program.package)}")
    (folder / "script.sh").write_text(script)
    return tuning.run([*settings, "timeout", "5m", "bash", "-euo", "pipefail", "script.sh"], folder)


def lay_out(program: Program, parent: Path) -> None:
    shutil.rmtree(parent, ignore_errors=True)
    folder = parent / "source"
    shutil.copytree(downloads.debian_source(program.package), folder, symlinks=True)
    shell(program.configure, program, folder)
    wanted, excluded = (
        {path.relative_to(folder) for pattern in patterns for path in folder.glob(pattern)}
        for patterns in (program.sources, program.excluded)
    )
    (folder / "Makefile").write_text(project.makefile(sorted(wanted - excluded), program.options))


def fresh_copy(folder: Path) -> None:
    shutil.copytree(folder.with_name("source"), folder, symlinks=True)


def build_peer(peer: Peer, parent: Path) -> int:
    folder = parent / peer.name
    fresh_copy(folder)
    builds.rebuild(builds.environment(peer.cc, peer.cxx, peer.flags), folder)
    return size.loaded_size(folder / "program")


def run_workload(program: Program, folder: Path) -> str:
    """In a copy, so that what it leaves behind cannot change a later build or run."""
    scratch = shutil.copytree(folder, folder.with_name("scratch"), symlinks=True)
    try:
        printed = shell(program.workload, program, scratch)
    except tuning.CommandError as error:
        raise tuning.CommandError(f"the program in {folder} fails {error}") from error
    finally:
        shutil.rmtree(scratch)
    (folder / "output").write_text(printed)
    return printed


def check_output(program: Program, folder: Path, expected: str) -> None:
    if run_workload(program, folder) != expected:
        raise tuning.CommandError(f"{folder / 'output'} is not what clang's build prints")


def tune(settings: list[str], budget: str, folder: Path) -> Tuned:
    """From no lock file and no objects, so the budget pays for the builds too."""
    fresh_copy(folder)
    options = ["--goal", "size", "--rule-cache", "off", "--budget", budget, "--json"]
    start = time.monotonic()
    printed = tuning.run([*settings, "hone", "tune", *options, "--", *builds.MAKE], folder)
    wall_seconds = time.monotonic() - start
    (folder / "report.json").write_text(printed)
    tuned = (folder / "program").read_bytes()
    builds.rebuild(settings, folder)
    if (folder / "program").read_bytes() != tuned:
        raise tuning.CommandError(f"a clean build in {folder} does not give the tuned program")
    return Tuned(size.loaded_size(folder / "program"), wall_seconds)


def growth(program: Program, settings: list[str], tuned: Path, expected: str) -> dict[str, float]:
    """The size without each kind of choice, against the tuned size."""
    kinds = {**ablation.FOR_SIZE, **ablation.module_kinds(ablation.read_lock(tuned))}

    def relink(folder: Path) -> None:
        (folder / "program").unlink()
        tuning.run([*settings, "make"], folder)

    ratios = {}
    for name, folder in ablation.replays(tuned, kinds, relink, settings).items():
        check_output(program, folder, expected)
        ratios[name] = size.loaded_size(folder / "program") / size.loaded_size(tuned / "program")
        shutil.rmtree(folder)
    return ratios
