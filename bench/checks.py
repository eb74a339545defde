#!/usr/bin/env python3
"""How many of the checks that LLVM's -O3 leaves in real code -fhone-prune removes, and the gain.

Each program is built by LLVM alone, with the stages that only prove, and with all stages. The tests
before versioned loops count as executed checks. Builds are kept in build/bench/checks.
"""

import argparse
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus
import prune_builds
import prune_plugins
import prune_programs
import prune_results
import race
import tuning
from prune_builds import BUILDS, Build
from prune_programs import LANGUAGES, Program
from prune_results import Result


def build_all(chosen: list[Program], hone: Path) -> tuple[dict[str, dict[str, Build]], list[str]]:
    """The builds of each program for which all succeeded, and the errors of the others."""
    counter = prune_plugins.counter()
    # One at a time, since programs share their inputs.
    for program in chosen:
        program.project()
    built: dict[str, dict[str, Build]] = {}
    errors = []
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        list(pool.map(prune_builds.rust_bitcode, (p for p in chosen if p.language == "rust")))
        # The longest compiles are listed last, and should not be left to run alone.
        jobs = {
            program.name: {
                kind: pool.submit(prune_builds.build, program, kind, hone, counter)
                for kind in BUILDS
            }
            for program in reversed(chosen)
        }
        for name, kinds in jobs.items():
            try:
                built[name] = {kind: job.result() for kind, job in kinds.items()}
                print(f"built {name}", file=sys.stderr)
            except tuning.CommandError as error:
                errors.append(f"{name}: {error}")
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()
    return built, errors


def measure(program: Program, builds: dict[str, Build], rounds: int) -> Result:
    expected = builds["llvm"].outputs
    differing = [kind for kind, build in builds.items() if build.outputs != expected]
    timed = None
    if rounds and not differing:
        timed = race.run({kind: build.folder for kind, build in builds.items()}, "llvm", rounds)
        differing = timed.differing
    if differing:
        raise tuning.CommandError(f"the output in {builds[differing[0]].folder} is not LLVM's")
    return Result(program, builds, timed)


def parse_options() -> tuple[argparse.Namespace, list[Program]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a program, `rust`, `cxx` or `c`; default: all")
    add("--hone", type=Path, default=corpus.ROOT / "build", metavar="DIR", help="default: build")
    add("--rounds", type=int, default=9, help="timed runs of each build; default: 9")
    add("--no-time", action="store_true", help="only count")
    add("--survivors", type=int, default=0, metavar="N", help="list the most executed checks left")
    options = parser.parse_intermixed_args()
    every = prune_programs.every()
    known = [*LANGUAGES, *(program.name for program in every)]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(known)}")
    if options.rounds < 1 or options.survivors < 0:
        parser.error("--rounds and --survivors take a positive number")
    options.hone = options.hone.absolute()
    if not shutil.which(options.hone / "hone-cc"):
        parser.error(f"{options.hone / 'hone-cc'} is not a program; build Hone first")
    names = options.names or LANGUAGES
    return options, [each for each in every if each.name in names or each.language in names]


def main() -> int:
    options, chosen = parse_options()
    prune_programs.require_packages()
    if any(program.language == "rust" for program in chosen):
        prune_builds.require_rust()
    built, errors = build_all(chosen, options.hone)
    rounds = 0 if options.no_time else options.rounds
    results = []
    for program in (program for program in chosen if program.name in built):
        try:
            results.append(measure(program, built[program.name], rounds))
        except tuning.CommandError as error:
            errors.append(f"{program.name}: {error}")
    if options.survivors:
        for result in results:
            print(prune_results.survivors(result, options.survivors), end="\n\n")
    if results:
        print(prune_results.summary(results))
        prune_results.record(results)
    for message in errors:
        print(f"Failed, and left out of the means: {message}")
    return 1 if errors else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except tuning.CommandError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
