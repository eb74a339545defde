#!/usr/bin/env python3
"""How much of the corpus's code the description of x86-64 covers, by count of instructions.

Also checks that each compiler's Intel syntax reads as the same instructions as its AT&T syntax.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus

VECTOR = re.compile(r"%[xyz]?mm\d|vzeroupper")
SETTINGS = [
    (compiler, flags)
    for compiler in ("clang", "gcc")
    for flags in (("-O2",), ("-Oz",), ("-O2", "-march=x86-64-v3"))
]
MUST = 0.99


def listing(build: Path, unit: corpus.Unit, compiler: str, flags: tuple[str, ...]) -> list[str]:
    """Each instruction, after "+ " if it is described and "- " if not."""
    assembly = corpus.CACHE / "described" / f"{unit.name}-{compiler}{''.join(flags)}.s"
    if not assembly.exists():
        assembly.parent.mkdir(exist_ok=True)
        command = [unit.clang] if compiler == "clang" else unit.gcc
        subprocess.run([*command, *unit.gcc_arguments, *flags, "-S", "-o", assembly], check=True)
    return subprocess.check_output([build / "hone-listing", assembly], text=True).splitlines()


def in_order(line: str) -> str:
    """An exchange has its operands in either order."""
    return "+ " + " ".join(sorted(re.split("[ ,]+", line))) if line.startswith("+ xchg") else line


def percent(lines: list[str]) -> float:
    return sum(line.startswith("+") for line in lines) / max(1, len(lines))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hone", type=Path, default=corpus.ROOT / "build", help="the build folder")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--intel", action="store_true", help="also compare the two syntaxes")
    options = parser.parse_args()
    corpus.prepare()
    units = [unit for unit in corpus.UNITS if not unit.thumb]

    def listings(compiler: str, flags: tuple[str, ...]) -> list[str]:
        with ThreadPoolExecutor(options.jobs) as pool:
            each = pool.map(lambda unit: listing(options.hone, unit, compiler, flags), units)
        return [line for lines in each for line in lines]

    missing: Counter[str] = Counter()
    passes = True
    print(f"{'':28} {'other':>9} {'described':>9} {'vector':>9} {'described':>9}")
    for compiler, flags in SETTINGS:
        lines = listings(compiler, flags)
        vector = [line for line in lines if VECTOR.search(line)]
        other = [line for line in lines if not VECTOR.search(line)]
        print(
            f"{' '.join((compiler, *flags)):28} {len(other):9,} {percent(other):9.2%}",
            f"{len(vector):9,} {percent(vector):9.2%}",
        )
        missing.update(line.split()[1] for line in lines if line.startswith("-"))
        passes &= percent(other) >= MUST
        if options.intel and "-march=x86-64-v3" in flags:
            intel = listings(compiler, (*flags, "-masm=intel"))
            pairs = list(zip(map(in_order, lines), map(in_order, intel), strict=True))
            lost = sum(one[0] != two[0] for one, two in pairs)
            unlike = [(one, two) for one, two in pairs if one != two and one[0] == two[0] == "+"]
            summary = f"  in Intel syntax, {lost} are not described and {len(unlike)} differ"
            print(summary, *unlike[:20], sep="\n  ")
            passes &= not unlike
    print("Most often missing:", ", ".join(f"{name} {n}" for name, n in missing.most_common(30)))
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
