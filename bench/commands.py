#!/usr/bin/env python3
"""Times every command on a generated input of a usual size, and on one ten times as large.

Searches get a fixed number of trials, since a budget would hide how their cost grows. Memory is
that of the largest process. Exits with 1 if a command fails.
"""

import argparse
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import builds
import corpus
import headlines
import scale
import table
import tuning
import usage
import verify
from usage import Usage

FOLDER = corpus.CACHE / "commands"
FACTOR = 10
UNDECIDED = 3
MAIN = """
int printf(const char*, ...);
__attribute__((noinline)) int report(const char* what, int value) { return *what + value % 997; }

int main(void) {
  static int items[256];
  unsigned sum = 0;
  for (unsigned call = 0; call < CALLS; ++call) {
    items[call % 256] = call % 1000;
    sum += all[call % (sizeof all / sizeof *all)](items, call % 256);
  }
#ifndef SILENT
  printf("%u\\n", sum);
#endif
  return 0;
}
"""


def write_program(functions: int, folder: Path) -> None:
    parts = range(functions // scale.FUNCTIONS)
    names = ", ".join(f"f{part}_{index}" for part in parts for index in range(scale.FUNCTIONS))
    every = f"int (*all[])(int*, int) = {{{names}}};\n"
    (folder / "input.c").write_text("".join([*map(scale.source, parts), every, MAIN]))


def write_function(statements: int, folder: Path) -> None:
    (folder / "input.c").write_text(verify.generated("straight", statements))


def write_rules(count: int, folder: Path) -> None:
    """Each multiplies by a constant of its own, so that no proof is another's."""
    rules = (
        f"rule times{n} (d: int32, a: int32) "
        f'assembles "multI {{a}}, {n} => {{d}}" means d := a * {n - 1} + a'
        for n in range(3, count + 3)
    )
    (folder / "input.hone").write_text("\n".join(['include "iloc/rules.hone"', *rules, ""]))


@dataclass(frozen=True)
class Input:
    unit: str
    usual: int
    write: Callable[[int, Path], None]


@dataclass(frozen=True)
class Command:
    title: str
    # In this and in `before`, {size} is the size of the input.
    line: str
    # Not timed.
    before: str = ""


FILE = Input("functions", 40, write_program)
COMPILE = "hone cc -DCALLS=1 -c input.c"
LINK = "hone cc -O3 -DCALLS=300000 input.c -o program"
# The commands of a group share a folder, so later ones see the lock file of an earlier one.
GROUPS: dict[str, tuple[Input, list[Command]]] = {
    "cc": (
        FILE,
        [
            Command("clang -O2, as a peer", "clang-22 -O2 -DCALLS=1 -c input.c"),
            Command("cc, without an entry", f"{COMPILE} -O2"),
            Command("cc -fhone-prune", f"{COMPILE} -O2 -fhone-prune"),
            Command("cc -fhone-backend", f"{COMPILE} -O2 -fno-vectorize -fhone-backend"),
        ],
    ),
    "size": (
        FILE,
        [
            Command(
                "tune, size, 10 trials", f"hone tune --trials 10 --rule-cache off -- {COMPILE} -Oz"
            ),
            Command("cc, with an entry", f"{COMPILE} -Oz"),
            Command("report", "hone report"),
            Command("report --check", "hone report --check"),
            Command("report --html", "hone report --html report.html"),
        ],
    ),
    "speed": (
        Input("functions", 20, write_program),
        [
            Command(
                "tune, speed, 4 trials",
                f"hone tune --goal speed --trials 4 --rule-cache off --run ./program -- {LINK}",
            ),
        ],
    ),
    "superopt": (
        Input("statements", 4, write_function),
        [
            Command(
                "superopt, a million trials",
                "hone superopt input.c --function straight -o found.s --trials 1000000",
            ),
        ],
    ),
    "verify": (
        Input("statements", 30, write_function),
        [
            Command(
                "verify",
                "hone verify input.c input.s --function straight",
                before="clang-22 -O3 -S input.c",
            ),
        ],
    ),
    "train": (
        FILE,
        [
            Command(
                "train, size, 10 trials",
                "hone train --target x86-64 --goal size --trials 10 -- input.c -DCALLS=1000",
            ),
        ],
    ),
    "run": (
        FILE,
        [
            Command(
                "run, 50 calls of each",
                "hone run input.iloc",
                before="hone cc --target=iloc -O2 -DSILENT -DCALLS=50*{size} input.c",
            ),
        ],
    ),
    "rules": (
        Input("rules", 100, write_rules),
        [
            Command(
                "rules prove",
                "hone rules prove --target iloc --description input.hone --only times",
            ),
        ],
    ),
}


def measure(group: str, size: int, hone: Path) -> list[Usage]:
    source, commands = GROUPS[group]
    folder = FOLDER / group / str(size)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    source.write(size, folder)
    settings = builds.hone_environment(hone.parent, "")
    used = []
    for command in commands:
        before, line = (
            shlex.split(each.format(size=size)) for each in (command.before, command.line)
        )
        if before:
            tuning.run([*settings, *before], folder)
        used.append(usage.measure([*settings, *line], folder, (0, UNDECIDED)))
    return used


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    tuning.add_hone_option(parser)
    options = parser.parse_args()
    rows, ratios, failed = [], {}, False
    for group in options.only:
        source, commands = GROUPS[group]
        sizes = (source.usual, FACTOR * source.usual)
        try:
            results = [measure(group, size, options.hone) for size in sizes]
        except tuning.CommandError as error:
            print(error, file=sys.stderr)
            failed = True
            continue
        for command, small, large in zip(commands, *results, strict=True):
            ratios[command.title] = large.wall_seconds / small.wall_seconds
            note = " (undecided)" if small.status or large.status else ""
            rows.append(
                [
                    command.title + note,
                    f"{source.usual} {source.unit}",
                    *(f"{each.wall_seconds:.2f}" for each in (small, large)),
                    f"{ratios[command.title]:.1f}",
                    f"{large.cpu_seconds / small.cpu_seconds:.1f}",
                    *(f"{each.peak_mib:.0f}" for each in (small, large)),
                ]
            )
            print(*rows[-1], file=sys.stderr)
    if rows:
        header = ["command", "usual input", "s", f"s at {FACTOR}x", "ratio", "CPU ratio"]
        print(table.markdown([*header, "MiB", f"MiB at {FACTOR}x"], rows, 2))
        worst = max(ratios, key=ratios.__getitem__)
        headlines.record("commands/growth", ratios[worst], f"{worst}, on its usual input")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
