#!/usr/bin/env python3
"""Builds the corpus with random recipes. Each object must print what clang's does."""

import argparse
import subprocess
import sys

import corpus
import drivers
import tuning
from corpus import Unit

_REFUSED = 3


def check(options: argparse.Namespace, unit: Unit, seed: int) -> str:
    folder = corpus.CACHE / "pool" / f"{unit.name}-{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    clang = folder.parent / f"{unit.name}.o"
    if seed == options.first_seed:
        tuning.run([unit.clang, *unit.clang_arguments, "-c", "-o", str(clang)], folder)
    scramble = [str(options.hone.with_name("hone-scramble")), "size", str(seed)]
    command = [*scramble, *tuning.compile_command(options.hone, unit, tuning.TUNED)]
    status = subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
    if status == _REFUSED:
        return "rejected"
    expected = drivers.output(unit, clang)
    try:
        if status == 0 and drivers.output(unit, folder / tuning.TUNED) == expected:
            return "passed"
    except drivers.DriverError as error:
        print(error)
    print(f"{unit.name} with seed {seed} failed; see {folder}", flush=True)
    return "failed"


def main() -> int:
    names = [unit.name for unit in corpus.UNITS]
    parser = argparse.ArgumentParser(description=__doc__)
    tuning.add_hone_option(parser)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument("--count", type=int, default=3, help="recipes for each unit; default: 3")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    corpus.prepare()
    verdicts = [
        check(options, unit, seed)
        for unit in corpus.UNITS
        if unit.name in options.only
        for seed in range(options.first_seed, options.first_seed + options.count)
    ]
    print(", ".join(f"{verdicts.count(each)} {each}" for each in ("passed", "failed", "rejected")))
    return int("failed" in verdicts or "passed" not in verdicts)


if __name__ == "__main__":
    sys.exit(main())
