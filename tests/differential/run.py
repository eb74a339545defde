#!/usr/bin/env python3
"""Differential testing: programs built with a recipe must behave as plain clang's builds do.

Exits with 0 if some passed and none failed, 1 otherwise, and 2 for bad usage or a missing tool.
"""

import argparse
import itertools
import os
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

import checks
import csmith
import gcc_suite
import gzappend
import nests
import recipes
import targets
from behaviour import digest
from compare import Experiment, Result, Verdict, compare
from process import SetupError, require
from program import Program

_BUILD = Path(__file__).resolve().parents[2] / "build"
_PROGRAMS = ["csmith", "nests", "checks", "gcc", "gxx", "gzappend"]
_RECIPES = ["tuned", "random", "speed", "prune", "passes", "backend", "orders", "everything"]
_LIBSTDCXX = {
    "x86-64": {"/usr/include/c++/12": "libstdc++-12-dev"},
    "aarch64": {"/usr/aarch64-linux-gnu/include/c++/12": "libstdc++-12-dev-arm64-cross"},
    "ppc64le": {"/usr/powerpc64le-linux-gnu/include/c++/12": "libstdc++-12-dev-ppc64el-cross"},
}


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--programs", choices=_PROGRAMS, default="csmith")
    add("--recipes", choices=_RECIPES, default="tuned")
    add("--passes", metavar="PIPELINE", help="opt's pipeline, for --recipes passes")
    add("--stages", metavar="LIST", help="for --recipes prune (default: all)")
    add("--count", type=_natural, help="default 20, or 1 for gzappend; 0 is all of gcc or gxx")
    add("--first-seed", type=_natural, default=1)
    add("--trials", type=_natural, default=20, help="for each search (default 20)")
    add("--target", choices=targets.TARGETS, default="x86-64")
    add("--jobs", type=_natural, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--hone", type=Path, default=_BUILD, metavar="DIR", help="where hone is (default build/)")
    add("--flags", type=shlex.split, default=["-Oz"], help="clang's flags (default -Oz)")
    add("--work", type=Path, default=_BUILD / "differential", metavar="DIR", help="kept files")
    add("--verbose", action="store_true", help="print a line for every program")

    # argparse would take the value in `--flags -O2` for an option.
    rest = iter(words)
    options = parser.parse_args(
        [f"--flags={next(rest, '')}" if word == "--flags" else word for word in rest]
    )
    if options.count is None:
        options.count = 1 if options.programs == "gzappend" else 20
    if options.count == 0 and options.programs not in ("gcc", "gxx"):
        parser.error("--count 0 needs --programs gcc or gxx")
    if options.jobs == 0:
        parser.error("--jobs must be at least 1")
    if (options.recipes == "passes") != (options.passes is not None):
        parser.error("--recipes passes and --passes go together")
    if options.stages is not None and options.recipes != "prune":
        parser.error("--stages needs --recipes prune")
    if options.programs == "gzappend" and options.target != "x86-64":
        parser.error("--programs gzappend needs --target x86-64, which has zlib")
    if options.programs == "gxx" and options.target not in _LIBSTDCXX:
        parser.error(f"--programs gxx needs a C++ library: --target {' or '.join(_LIBSTDCXX)}")
    options.hone, options.work = options.hone.resolve(), options.work.resolve()
    return options


def _experiment(options: argparse.Namespace) -> Experiment:
    target = targets.prepare(options.target, options.work)
    if options.recipes == "tuned":
        recipe = recipes.tuned(options.hone, options.trials)
    elif options.recipes in ("random", "speed"):
        recipe = recipes.scrambled(options.hone, "size" if options.recipes == "random" else "speed")
    elif options.recipes == "everything":
        recipe = recipes.everything(options.hone, options.trials, target)
    elif options.recipes == "prune":
        recipe = recipes.pruned(options.hone, options.stages)
    elif options.recipes in ("backend", "orders"):
        recipe = recipes.backend(options.hone, options.recipes == "orders", options.target)
    else:
        recipe = recipes.passes(options.passes, target)
    pipeline = options.passes or options.stages
    settings = repr((options.flags, pipeline, options.trials, options.first_seed))
    label = f"{options.target}-{options.recipes}-{digest(settings.encode())[:6]}"
    return Experiment(label, target, recipe, options.flags, options.work)


def _programs(options: argparse.Namespace) -> Iterator[Program]:
    if options.programs == "csmith":
        # The bound ends a run in which nearly everything is skipped or rejected.
        return itertools.islice(csmith.programs(options.first_seed), 20 + 5 * options.count)
    if options.programs == "nests":
        return itertools.islice(nests.programs(options.first_seed), 20 + 5 * options.count)
    if options.programs == "checks":
        return itertools.islice(checks.programs(options.first_seed), 20 + 5 * options.count)
    if options.programs == "gzappend":
        return iter(gzappend.programs(options.count, options.first_seed))
    is_cxx = options.programs == "gxx"
    if is_cxx:
        require(_LIBSTDCXX[options.target])
    return iter(gcc_suite.programs(options.work, is_cxx, options.count, options.first_seed))


def _results(
    experiment: Experiment, programs: Iterator[Program], wanted: int, jobs: int
) -> Iterator[tuple[Program, Result]]:
    """Starts no more programs than may be needed, so the same ones run for any number of jobs."""
    running: dict[Future[Result], Program] = {}
    with ThreadPoolExecutor(jobs) as pool:
        while True:
            for program in itertools.islice(programs, min(jobs, wanted) - len(running)):
                running[pool.submit(compare, experiment, program)] = program
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = future.result()
                wanted -= result.verdict in (Verdict.PASSED, Verdict.FAILED)
                yield running.pop(future), result


def _run(options: argparse.Namespace) -> int:
    experiment, programs = _experiment(options), _programs(options)
    tally: Counter[Verdict] = Counter()
    unchanged = fallbacks = 0
    status = 0
    wanted = options.count or sys.maxsize
    try:
        for program, result in _results(experiment, programs, wanted, options.jobs):
            tally[result.verdict] += 1
            unchanged += result.same_object
            fallbacks += result.fell_back
            if result.notable or options.verbose:
                reason = result.reason and f": {result.reason}"
                print(f"{program.name} {result.verdict}{reason}", flush=True)
    except KeyboardInterrupt:
        status = 130
    compared = tally[Verdict.PASSED] + tally[Verdict.FAILED]
    if status == 0 and options.programs == "csmith" and compared < wanted:
        print(f"gave up with {compared} of {wanted} programs compared; --verbose says why")
        status = 1
    if fallbacks:
        print(f"{fallbacks} of the programs that passed had a function that fell back to LLVM")
    if unchanged:
        print(f"{unchanged} of the programs that passed had the same object file as clang's")
    print(", ".join(f"{tally[verdict]} {verdict}" for verdict in Verdict))
    return status or int(tally[Verdict.FAILED] > 0 or tally[Verdict.PASSED] == 0)


def main() -> int:
    try:
        return _run(_parse(sys.argv[1:]))
    except SetupError as error:
        print(f"run.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
