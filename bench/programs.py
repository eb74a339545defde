#!/usr/bin/env python3
"""Tunes whole programs for size, at a short and a long budget, beside clang and gcc at -Oz.

Exits with 1 if a tuned program prints something else than clang's, or if a clean build does not
give the same bytes. Each program's builds and lock files are kept in build/bench/programs/NAME.
"""

import argparse
import runpy
import sys
from pathlib import Path

import ablation
import builds
import corpus
import plots
import program_builds
import program_results
import tuning
from program_builds import FLAGS, LTO_FLAGS, PEERS, Program
from program_results import Result

SHORT_BUDGET = "10s"
DEFINITIONS = corpus.ROOT / "bench/unseen_programs.py"


def budgets(options: argparse.Namespace) -> dict[str, str]:
    both = {"short": min(SHORT_BUDGET, options.budget, key=tuning.seconds), "long": options.budget}
    return both | ({"per-file": options.budget} if options.per_file else {})


def labels(options: argparse.Namespace) -> dict[str, str]:
    names = budgets(options)
    if names["short"] == names["long"]:
        names["short"] += " again"
    return names | ({"per-file": "per file"} if options.per_file else {})


def measure(name: str, program: Program, options: argparse.Namespace) -> Result:
    parent = program_builds.FOLDER / name
    program_builds.lay_out(program, parent)
    peers = {peer.name: program_builds.build_peer(peer, parent) for peer in PEERS}
    expected = program_builds.run_workload(program, parent / "clang")
    tuned, growth = {}, {}
    for run, budget in budgets(options).items():
        flags = FLAGS if run == "per-file" else LTO_FLAGS
        settings = builds.hone_environment(options.hone.parent, flags)
        tuned[run] = program_builds.tune(settings, budget, parent / run)
        program_builds.check_output(program, parent / run, expected)
        if run == "long" and options.without:
            growth = program_builds.growth(program, settings, parent / run, expected)
    return Result(name, peers, tuned, growth)


def parse_options() -> tuple[argparse.Namespace, dict[str, Program]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", metavar="NAME")
    add("--budget", type=tuning.duration, default="60s", help="the long one; default: 60s")
    add("--per-file", action="store_true", help="also tune without -flto")
    add("--without", action="store_true", help="also replay without each kind of choice")
    add("--plot", type=Path, metavar="FILE", help="also draw the sizes, as SVG")
    add(
        "--definitions",
        type=Path,
        default=DEFINITIONS,
        metavar="FILE",
        help=f"Python that defines PROGRAMS; default: bench/{DEFINITIONS.name}",
    )
    tuning.add_hone_option(parser)
    options = parser.parse_args()
    if not options.definitions.is_file():
        parser.error(f"--definitions: there is no file {options.definitions}")
    every: dict[str, Program] = runpy.run_path(str(options.definitions))["PROGRAMS"]
    if unknown := [name for name in options.only or () if name not in every]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(every)}")
    return options, {name: every[name] for name in options.only or every}


def main() -> int:
    options, programs = parse_options()
    if options.plot:
        plots.require_gnuplot()
    results, failed = [], []
    for name, program in programs.items():
        try:
            results.append(measure(name, program, options))
            sizes = results[-1].peers | {run: each.size for run, each in results[-1].tuned.items()}
            print(name, *(f"{run} {size:,}" for run, size in sizes.items()), file=sys.stderr)
        except tuning.CommandError as error:
            failed.append(name)
            print(f"{name}: {error}", file=sys.stderr)
    if results:
        print(program_results.summary(results, labels(options)))
        program_results.record(results)
        if options.without:
            ratios = {result.name: result.growth for result in results}
            print(f"\n{ablation.summary('growth', ablation.FOR_SIZE, ratios)}")
        if options.plot:
            program_results.plot(results, labels(options), options.plot)
    if failed:
        print(f"\nFailed, and left out of the means: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
