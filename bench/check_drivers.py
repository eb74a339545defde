#!/usr/bin/env python3
"""Tests the drivers: sound objects of a unit give the same output, and broken objects do not.

An object is broken by inverting some of its comparisons. The share of such objects that a driver
notices shows how much of the unit it covers.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus
import drivers
from corpus import Unit

# A broken object may loop for ever; a sound one needs well under a second.
TIMEOUT_SECONDS = 3


def assemble(unit: Unit, code: str, target: Path) -> Path:
    flags = ["-w", *(corpus.CLANG_THUMB if unit.thumb else ())]
    command = [unit.clang, *flags, "-x", "ir", "-", "-c", "-o", str(target)]
    subprocess.run(command, input=code, text=True, check=True)
    return target


def broken(code: str, seed: int, faults: int) -> str:
    places = [match.end() for match in re.finditer(r"= icmp (?=eq )", code)]
    for place in random.Random(seed).sample(places, min(faults, len(places))):
        code = f"{code[:place]}ne{code[place + 2 :]}"
    return code


def differs(unit: Unit, unit_object: Path, expected: bytes) -> bool:
    try:
        return drivers.output(unit, unit_object, TIMEOUT_SECONDS) != expected
    except drivers.DriverError:
        return True


def check(unit: Unit, folder: Path, objects: int, faults: int) -> bool:
    plain, other = folder / "plain.o", folder / "other.o"
    compiler = [unit.clang, *unit.clang_arguments]
    subprocess.run([*compiler, "-c", "-o", plain], check=True)
    code = subprocess.check_output([*compiler, "-S", "-emit-llvm", "-o", "-"], text=True)
    expected = drivers.output(unit, plain)
    # Other machine code for the same program must pass, or every broken object would be noticed.
    steady = not differs(unit, assemble(unit, code, other), expected)
    noticed = sum(
        differs(unit, assemble(unit, broken(code, seed, faults), other), expected)
        for seed in range(objects)
    )
    verdict = "steady" if steady else "NOT STEADY"
    print(f"{unit.name}: {verdict}, noticed {noticed} of {objects} broken objects", flush=True)
    return steady and noticed > 0


def main() -> int:
    names = [unit.name for unit in corpus.UNITS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument("--objects", type=int, default=3, help="broken objects for each unit")
    parser.add_argument("--faults", type=int, default=3, help="inverted comparisons in each")
    options = parser.parse_args()
    corpus.prepare()
    with tempfile.TemporaryDirectory() as folder:
        passed = [
            check(unit, Path(folder), options.objects, options.faults)
            for unit in corpus.UNITS
            if unit.name in options.only
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
