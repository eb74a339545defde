#!/usr/bin/env python3
"""A project of 1,000 generated files and 20,000 functions: does tuning keep its budget, and what
does `hone cc` then add to each compile?"""

import argparse
import json
import random
import shutil
import statistics
import time
from pathlib import Path

import corpus
import tuning

FOLDER = corpus.CACHE / "scale"
FUNCTIONS = 20
SAMPLES = 100
MAKEFILE = "CFLAGS = -Oz\nall: $(patsubst %.c,%.o,$(wildcard unit*.c))\n"


def source(number: int) -> str:
    draw = random.Random(number).randrange
    return "int report(const char*, int);\n" + "".join(
        f"int f{number}_{index}(int* items, int count) {{\n"
        f"  for (int at = 0; at < count; ++at)\n"
        f'    if (items[at] > {draw(999)}) items[at] = report("high", items[at] * {draw(99)});\n'
        f'  return count > {draw(9)} ? report("many", items[{draw(9)}]) + 1 : {draw(99)};\n}}\n'
        for index in range(FUNCTIONS)
    )


def milliseconds(command: list[str]) -> float:
    began = time.monotonic()
    tuning.run(command, FOLDER)
    return 1000 * (time.monotonic() - began)


def compare(hone: Path, what: str, names: list[str]) -> None:
    def added(name: str) -> tuple[float, float]:
        flags = ["-Oz", "-c", name, "-o", "timed.o"]
        compilers = ([str(hone), "cc"], ["clang-22"])
        rounds = [[milliseconds([*each, *flags]) for each in compilers] for _ in range(3)]
        own, clangs = (min(times) for times in zip(*rounds, strict=True))
        return own - clangs, clangs

    extra, usual = map(statistics.median, zip(*map(added, names), strict=True))
    print(f"{what}: {extra:+.1f} ms on clang's {usual:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000, help="default: 1000")
    parser.add_argument("--seconds", type=int, default=180, help="the budget; default: 180")
    tuning.add_hone_option(parser)
    options = parser.parse_args()
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    (FOLDER / "Makefile").write_text(MAKEFILE)
    (FOLDER / "new.c").write_text(source(options.files))
    for number in range(options.files):
        (FOLDER / f"unit{number}.c").write_text(source(number))
    command = [str(options.hone), "tune", "--json", "--budget", f"{options.seconds}s"]
    began = time.monotonic()
    report = json.loads(
        tuning.run([*command, "--", "make", "-j2", f"CC={options.hone} cc"], FOLDER)
    )
    lock = (FOLDER / "hone.lock").read_text()
    print(
        f"tuned in {time.monotonic() - began:.0f} s of {options.seconds}, to "
        f"{report['after'] / report['before']:.3f}; {lock.count('  function '):,} functions in "
        f"{len(lock) / 1e6:.1f} MB"
    )
    compare(options.hone, "a file without an entry", ["new.c"] * (SAMPLES // 4))
    numbers = random.Random(1).sample(range(options.files), min(options.files, SAMPLES))
    compare(options.hone, "a file with a recipe", [f"unit{number}.c" for number in numbers])


if __name__ == "__main__":
    main()
