"""Builds a program of the speed benchmark with Hone, and with the compilers it is compared to."""

import hashlib
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import project
import tuning
from project import Project

MAKE = ("make", "-j2")
# Settings of the caller's that would change what is built.
CLEAN_ENVIRONMENT = ("env", "-u", "MAKEFLAGS", "-u", "HONE_LOCK", "-u", "LLVM_PROFILE_FILE")


@dataclass(frozen=True)
class Peer:
    name: str
    cc: str = "clang-22"
    cxx: str = "clang++-22"
    flags: str = project.FLAGS
    trained: bool = False


PEERS = (
    Peer("pgo", trained=True),
    Peer("polly", flags=f"{project.FLAGS} -mllvm -polly"),
    Peer("gcc", "gcc", "g++"),
    Peer("clang"),
)


@dataclass(frozen=True)
class Tuning:
    """What `hone tune` reported, and then what was seen from outside."""

    before: float
    after: float
    speedup: float
    interval: list[float]
    trials: int
    seconds: float
    wall_seconds: float
    replayed_exactly: bool


def environment(cc: str, cxx: str, flags: str) -> list[str]:
    return [*CLEAN_ENVIRONMENT, f"CC={cc}", f"CXX={cxx}", f"CFLAGS={flags}"]


def hone_environment(folder: Path, flags: str) -> list[str]:
    search_path = f"PATH={folder}{os.pathsep}{os.environ['PATH']}"
    return [*environment("hone-cc", "hone-c++", flags), search_path]


def hone_digest(folder: Path) -> str:
    """Leaves out the programs that only tests use."""
    digest = hashlib.sha256()
    for path in (folder / "hone", folder / "hone-machine", *sorted(folder.glob("hone-*.so"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def start_afresh(program: Project, folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    project.lay_out(program, folder)


def rebuild(settings: list[str], folder: Path) -> None:
    tuning.run([*settings, "make", "clean"], folder)
    tuning.run([*settings, *MAKE], folder)


def train(peer: Peer, folder: Path) -> str:
    """Returns the flag that uses the profile."""
    settings = environment(peer.cc, peer.cxx, f"{peer.flags} -fprofile-generate")
    rebuild(settings, folder)
    tuning.run([*settings, "LLVM_PROFILE_FILE=tune.profraw", "./tune.sh"], folder)
    tuning.run(["llvm-profdata-22", "merge", "tune.profraw", "-o", "tune.profdata"], folder)
    return "-fprofile-use=tune.profdata"


def fingerprint(peer: Peer, program: Project) -> str:
    versions = [tuning.run([compiler, "--version"], Path()) for compiler in (peer.cc, peer.cxx)]
    return hashlib.sha256(repr((peer, versions, project.digest(program))).encode()).hexdigest()


def build_peer(peer: Peer, program: Project, folder: Path) -> Path:
    stamp, wanted = folder / "fingerprint", fingerprint(peer, program)
    if (folder / "program").exists() and stamp.exists() and stamp.read_text() == wanted:
        return folder
    start_afresh(program, folder)
    flags = f"{peer.flags} {train(peer, folder)}" if peer.trained else peer.flags
    rebuild(environment(peer.cc, peer.cxx, flags), folder)
    stamp.write_text(wanted)
    return folder


def build_peers(program: Project, parent: Path) -> dict[str, Path]:
    """The folder of each peer's build. One is kept while its compiler, flags and sources are."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folders = pool.map(lambda peer: build_peer(peer, program, parent / peer.name), PEERS)
        return {peer.name: folder for peer, folder in zip(PEERS, folders, strict=True)}


def build_tuned(hone: Path, budget: str, program: Project, folder: Path) -> Tuning:
    """Searches from no lock, then leaves in `folder` the program that a later build replays."""
    start_afresh(program, folder)
    settings = hone_environment(hone, project.FLAGS)
    options = ["--goal", "speed", "--json", "--budget", budget, "--run", "./tune.sh"]
    start = time.monotonic()
    printed = tuning.run([*settings, "hone", "tune", *options, "--", *MAKE], folder)
    wall_seconds = time.monotonic() - start
    (folder / "report.json").write_text(printed)
    tuned = (folder / "program").read_bytes()
    rebuild(settings, folder)
    try:
        fields = json.loads(printed)
        low, high = fields["interval"]
        return Tuning(
            before=float(fields["before"]),
            after=float(fields["after"]),
            speedup=float(fields["speedup"]),
            interval=[float(low), float(high)],
            trials=int(fields["trials"]),
            seconds=float(fields["seconds"]),
            wall_seconds=wall_seconds,
            replayed_exactly=(folder / "program").read_bytes() == tuned,
        )
    except (KeyError, TypeError, ValueError) as error:
        raise tuning.CommandError(f"cannot read the report of hone tune: {error!r}") from error
