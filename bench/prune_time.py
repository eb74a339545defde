#!/usr/bin/env python3
"""What -fhone-prune costs in compile time: on SQLite, and on functions of n diamonds in a row."""

import argparse
import json
import math
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import corpus
import diamonds
import downloads
import prune_plugins
import table
import tuning
from prune_programs import C_CHECKS

FOLDER = corpus.CACHE / "prune-time"
PARTS = ("sqlite", "diamonds")
WITHOUT_Z3 = "-fhone-prune=ranges,abcd,split,version"
SIZES = (10, 20, 100, 1_000, 10_000, 100_000)
PATHS_LIMIT_SECONDS = 10
HONE_LIMIT_SECONDS = 120


def traced_seconds(trace: Path, name: str) -> float:
    """The total for what LLVM's time trace calls `name`, with the analyses and passes it ran."""
    for event in json.loads(trace.read_text())["traceEvents"]:
        if event["name"].startswith("Total ") and event["name"].endswith(name):
            return float(event["dur"]) / 1e6
    raise tuning.CommandError(f"{trace} has no total for {name}")


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    tuning.run(command, FOLDER)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def pass_share(command: list[str]) -> float:
    """Beside the rest of the same compile, which the machine's slow spells hit alike."""
    trace = FOLDER / "trace.json"
    tuning.run([*command, f"-ftime-trace={trace}", "-ftime-trace-granularity=1000000"], FOLDER)
    own = traced_seconds(trace, "::PrunePass")
    return own / (traced_seconds(trace, "ExecuteCompiler") - own)


def compile_times(source: Path, options: argparse.Namespace) -> str:
    flags = ["-O3", *(C_CHECKS if options.sanitize else ())]
    arguments = [*flags, "-w", "-c", str(source), "-o", "unit.o"]
    commands = {"clang": ["clang-22", *arguments]}
    for flag in (WITHOUT_Z3, "-fhone-prune"):
        commands[flag] = [str(options.hone / "hone-cc"), flag, *arguments]
    least = dict.fromkeys(commands, math.inf)
    for _ in range(options.runs):
        for name, command in commands.items():
            least[name] = min(least[name], cpu_seconds(command))
    body = [["clang", f"{least['clang']:.2f}", "", ""]]
    for flag in list(commands)[1:]:
        added, share = least[flag] / least["clang"] - 1, pass_share(commands[flag])
        body.append([f"`{flag}`", f"{least[flag]:.2f}", f"{added:+.1%}", f"{share:.1%}"])
    header = [f"{source.name} `{' '.join(flags)}`", "CPU s", "added", "the pass / the rest"]
    return table.markdown(header, body, 1)


@dataclass(frozen=True)
class Trial:
    family: diamonds.Family
    name: str
    plugin: Path
    # What the trace calls the pass.
    traced: str
    limit_seconds: int
    # Whether it is a failure to leave a dead test or to reach the limit.
    must_succeed: bool


def time_pass(trial: Trial, size: int, runs: int) -> tuple[float, int]:
    """The least time of the pass alone, and how many dead tests it left."""
    (FOLDER / "diamonds.ll").write_text(diamonds.module(trial.family, size))
    command = ["opt-22", f"-load-pass-plugin={trial.plugin}", f"-passes={trial.name}"]
    command += ["-time-trace", "-time-trace-file=trace.json", "-S", "diamonds.ll"]
    least, left = math.inf, size
    for _ in range(runs):
        ended = subprocess.run(
            command,
            cwd=FOLDER,
            capture_output=True,
            text=True,
            check=False,
            timeout=trial.limit_seconds,
        )
        if ended.returncode != 0 or ended.stdout.count(diamonds.LIVE_CALL) != size:
            problem = ended.stderr[-2000:] or "it removed live code"
            raise tuning.CommandError(f"{trial.name} on {FOLDER / 'diamonds.ll'}: {problem}")
        least = min(least, traced_seconds(FOLDER / "trace.json", trial.traced))
        left = ended.stdout.count(diamonds.DEAD_CALL)
    return least, left


def growth(trial: Trial, runs: int) -> tuple[list[str], bool]:
    """A cell for each size, and whether all the dead tests went."""
    cells: list[str] = []
    complete = True
    for size in SIZES:
        try:
            seconds, left = time_pass(trial, size, runs)
        except subprocess.TimeoutExpired:
            untried = ["not tried"] * (len(SIZES) - len(cells) - 1)
            return [*cells, f"stopped at {trial.limit_seconds} s", *untried], False
        cells.append(f"{seconds * 1e3:,.2f}" + (f" ({left:,} left)" if left else ""))
        complete = complete and not left
    return cells, complete


def experiment(options: argparse.Namespace) -> bool:
    hone = (options.hone / "hone-prune.so", "::PrunePass", HONE_LIMIT_SECONDS, True)
    baseline = prune_plugins.build("hone-paths", [prune_plugins.PASSES / "paths.cc"])
    paths = (baseline, "::PathsPass", PATHS_LIMIT_SECONDS, False)
    trials = [
        Trial(diamonds.RANGES, "hone-ranges", *hone),
        Trial(diamonds.RANGES, "hone-abcd", *hone),
        Trial(diamonds.RANGES, "hone-paths", *paths),
        Trial(diamonds.RELATIONS, "hone-abcd", *hone),
        Trial(diamonds.RELATIONS, "hone-paths", *paths),
    ]
    body, failed = [], []
    for trial in trials:
        cells, complete = growth(trial, options.runs)
        body.append([trial.family.name, trial.name, *cells])
        if trial.must_succeed and not complete:
            failed.append(f"{trial.name} on {trial.family.name}")
    print(table.markdown(["dead by", "pass", *(f"n = {size:,}" for size in SIZES)], body, 2))
    print(
        "\nMilliseconds in the pass. It removed all n dead tests, unless the cell says otherwise."
    )
    if failed:
        print(f"Failed: {', '.join(failed)}")
    return not failed


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="`sqlite` or `diamonds`; default: both")
    add("--hone", type=Path, default=corpus.ROOT / "build", metavar="DIR", help="default: build")
    add(
        "--runs", type=int, default=3, help="of each command, of which the least counts; default: 3"
    )
    add("--sanitize", action="store_true", help=f"compile SQLite with {' '.join(C_CHECKS)}")
    add("--source", type=Path, metavar="FILE", help="compile this C file in place of SQLite")
    options = parser.parse_intermixed_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(PARTS)}")
    if options.runs < 1:
        parser.error("--runs takes a positive number")
    options.hone = options.hone.absolute()
    if not shutil.which(options.hone / "hone-cc"):
        parser.error(f"{options.hone / 'hone-cc'} is not a program; build Hone first")
    options.parts = options.parts or PARTS
    return options


def main() -> int:
    options = parse_options()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if "sqlite" in options.parts:
        source = options.source or downloads.sqlite() / "sqlite3.c"
        print(compile_times(source.absolute(), options), end="\n\n", flush=True)
    return 1 if "diamonds" in options.parts and not experiment(options) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except tuning.CommandError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
