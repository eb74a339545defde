#!/usr/bin/env python3
"""How fast the code from Hone's code generator runs, beside LLVM's from the same IR.

Each program of the speed corpus is built with -fhone-backend and without. Exits with 1 if the two
print different things. C programs must need no fallback.
"""

import argparse
import dataclasses
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import builds
import corpus
import headlines
import machines
import project
import race
import table
import tuning
import workloads
from builds import Peer
from project import Project

FOLDER = corpus.CACHE / "backend"
SCALAR = "-fno-vectorize -fno-slp-vectorize"


def build(hone: Path, program: Project, flags: str, folder: Path, strict: bool = True) -> Path:
    is_c = not any(name.endswith(".cc") for name in program.files)
    backend = "-fhone-backend=strict" if is_c and strict else "-fhone-backend=quiet"
    project.lay_out(program, folder)
    builds.rebuild(builds.environment(f"{hone} cc", f"{hone} c++", f"{flags} {backend}"), folder)
    return folder


def compare(folders: dict[str, Path], rounds: int) -> tuple[dict[str, float], list[str]]:
    """The least time of each, and those that print something else than the first."""
    result = race.run(folders, next(iter(folders)), rounds)
    return {name: min(times) for name, times in result.seconds.items()}, result.differing


def main() -> int:
    every = {workload.name: workload for workload in workloads.every()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=every, default=every, metavar="NAME")
    parser.add_argument("--flags", default="-O2", help="default: -O2")
    parser.add_argument("--rounds", type=int, default=5, help="0 only compares; default: 5")
    tuning.add_hone_option(parser)
    machines.add_option(parser)
    options = parser.parse_args()
    if options.target.emulator and options.rounds:
        parser.error("time under an emulator is not the machine's; use --rounds 0")
    workloads.require_packages()
    flags = " ".join([options.flags, SCALAR, *options.target.flags])
    parent = FOLDER / options.target.name / options.flags.replace(" ", "")

    def build_both(name: str) -> dict[str, Path]:
        program = programs[name]
        return {
            "llvm": builds.build_peer(Peer("llvm", flags=flags), program, parent / name / "llvm"),
            "hone": build(options.hone, program, flags, parent / name / "hone"),
        }

    programs = {
        name: dataclasses.replace(every[name].project(), emulator=options.target.emulator)
        for name in options.only
    }
    with ThreadPoolExecutor(2) as pool:
        built = dict(zip(reversed(programs), pool.map(build_both, reversed(programs)), strict=True))
    rows, ratios, status = [], [], 0
    for name in programs:
        if options.rounds == 0:
            same = len({race.output("tune.sh", folder) for folder in built[name].values()}) == 1
            print(f"{name}: {'the same' if same else 'other'} output", flush=True)
            status |= not same
            continue
        seconds, differing = compare(built[name], options.rounds)
        ratios.append(seconds["llvm"] / seconds["hone"])
        rows.append([name, *(f"{value:.3f}" for value in (*seconds.values(), ratios[-1]))])
        print(*rows[-1], "OTHER OUTPUT" if differing else "", file=sys.stderr, flush=True)
        status |= bool(differing)
    if rows:
        mean = statistics.geometric_mean(ratios)
        headlines.record("backend_speed/speed", mean, f"LLVM's at {options.flags}, on the same IR")
        rows.append(["**geometric mean**", "", "", f"{mean:.3f}"])
        print(table.markdown(["program", "LLVM s", "Hone s", "speed"], rows, 1))
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except tuning.CommandError as error:
        sys.exit(str(error))
