#!/usr/bin/env python3
"""Tunes each program for speed, and times it on other input beside gcc, clang, PGO and Polly.

Exits with 1 if a build or a run fails, or if Hone's program prints something else than clang's.
Each program's builds and hone.lock are kept in build/bench/speed-builds/NAME.
"""

import argparse
import shutil
import statistics
import sys
from pathlib import Path

import ablation
import builds
import corpus
import project
import race
import speed_results
import tuning
import workloads
from speed_results import Result
from workloads import Workload

BUDGETS = {"loops": "60s", "general": "5m"}
PREPARED = corpus.CACHE / "speed"
BUILDS = corpus.CACHE / "speed-builds"
RESULTS = corpus.CACHE / "speed-results"


def results_folder(options: argparse.Namespace) -> Path:
    """Apart, so that a quick run without Hone does not replace hours of tuning."""
    return RESULTS / ("peers" if options.no_hone else "hone")


def budget(workload: Workload, options: argparse.Namespace) -> str:
    return options.budget or BUDGETS[workload.group]


def settings(workload: Workload, options: argparse.Namespace) -> str:
    hone = "" if options.no_hone else builds.hone_digest(options.hone)
    chosen = f"{budget(workload, options)} {options.rounds} {options.without}"
    return f"{project.digest(workload.project())} {hone} {chosen}"


def slowdowns(tuned: Path, options: argparse.Namespace) -> dict[str, float]:
    """In a race of their own, so that the main one is the same with and without them."""
    environment = builds.hone_environment(options.hone, project.FLAGS)
    folders = ablation.replays(
        tuned, ablation.FOR_SPEED, lambda folder: builds.rebuild(environment, folder), environment
    )
    if not folders:
        return {}
    timed = race.run({"hone": tuned, **folders}, "hone", options.rounds)
    if timed.differing:
        raise tuning.CommandError(f"the output changes without: {', '.join(timed.differing)}")
    medians = {name: statistics.median(times) for name, times in timed.seconds.items()}
    return {name: medians[name] / medians["hone"] for name in folders}


def measure(workload: Workload, options: argparse.Namespace) -> Result:
    program, parent = workload.project(), BUILDS / workload.name
    used, timed, tuned, error = settings(workload, options), None, None, ""
    without = None
    try:
        folders = builds.build_peers(program, parent)
        if not options.no_hone:
            folders["hone"] = parent / "hone"
            limit = budget(workload, options)
            tuned = builds.build_tuned(options.hone, limit, program, folders["hone"])
        timed = race.run(folders, "clang", options.rounds)
        if "clang" in timed.differing:
            error = f"the output in {folders['clang']} changes from run to run"
        elif "hone" in timed.differing:
            error = f"the output in {folders['hone']} differs from that in {folders['clang']}"
        elif options.without:
            without = slowdowns(folders["hone"], options)
    except tuning.CommandError as failure:
        error = str(failure)
    return Result(workload.name, workload.group, used, timed, tuned, error, without)


def is_done(workload: Workload, options: argparse.Namespace) -> bool:
    result = speed_results.load(workload.name, results_folder(options))
    return (
        result is not None and not result.error and result.settings == settings(workload, options)
    )


def export(chosen: list[Workload], options: argparse.Namespace) -> list[Result]:
    """Reads the saved results, and writes them where --json says."""
    saved = (speed_results.load(workload.name, results_folder(options)) for workload in chosen)
    results = [result for result in saved if result]
    if options.json:
        options.json.write_text(speed_results.as_json(results))
    return results


def run(chosen: list[Workload], options: argparse.Namespace) -> None:
    for workload in chosen:
        if options.resume and is_done(workload, options):
            continue
        result = measure(workload, options)
        speed_results.save(result, results_folder(options))
        export(chosen, options)
        print(speed_results.line(result), flush=True)
    print()


def report(chosen: list[Workload], options: argparse.Namespace) -> int:
    results = export(chosen, options)
    if not results:
        sys.exit(f"There are no saved results for those programs in {results_folder(options)}")
    print(speed_results.summary(results), *speed_results.ablations(results), sep="\n\n")
    if not options.no_hone:
        speed_results.record(results)
    failed = [result.name for result in results if result.error]
    if failed:
        print(f"Failed, and left out of the means: {', '.join(failed)}")
    return 1 if failed else 0


def prepare(chosen: list[Workload]) -> None:
    for workload in chosen:
        project.lay_out(workload.project(), PREPARED / workload.name)
        print(PREPARED / workload.name)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a program, `loops` or `general`; default: all")
    add("--budget", type=tuning.duration, help="for each; default: 60s for loops, 5m for general")
    add("--rounds", type=int, default=11, help="timed runs of each build; default: 11")
    add("--hone", type=Path, default=corpus.ROOT / "build", metavar="DIR", help="default: build")
    add("--no-hone", action="store_true", help="only the others; their results are saved apart")
    add("--without", action="store_true", help="also replay without each kind of choice")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--resume", action="store_true", help="skip what has passed with the same settings")
    add("--table", action="store_true", help="only print the saved results")
    add("--prepare", action="store_true", help="only lay out build/bench/speed/NAME, for make")
    return parser


def parse_options() -> tuple[argparse.Namespace, list[Workload]]:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    every = workloads.every()
    known = [*workloads.GROUPS, *(workload.name for workload in every)]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(known)}")
    if options.without and options.no_hone:
        parser.error("--without needs Hone's builds")
    if options.rounds < 1:
        parser.error("--rounds takes a positive number")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    options.hone = options.hone.absolute()
    if not (options.no_hone or options.table or options.prepare):
        for name in ("hone", "hone-cc", "hone-c++"):
            if not shutil.which(options.hone / name):
                parser.error(f"{options.hone / name} is not a program; build Hone first")
    names = options.names or workloads.GROUPS
    return options, [each for each in every if each.name in names or each.group in names]


def main() -> int:
    options, chosen = parse_options()
    if options.table:
        return report(chosen, options)
    workloads.require_packages()
    if options.prepare:
        prepare(chosen)
        return 0
    run(chosen, options)
    return report(chosen, options)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except tuning.CommandError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print("\nInterrupted. Continue with --resume.", file=sys.stderr)
        sys.exit(130)
