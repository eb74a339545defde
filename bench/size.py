#!/usr/bin/env python3
"""Tunes each unit of the corpus for size, checks the result, and compares it with clang and gcc.

Exits with 1 if a tuned object is larger than clang's, behaves differently or does not replay.
Each unit's objects and hone.lock are kept in build/bench/size/TARGET/NAME.
"""

import argparse
import dataclasses
import json
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import ablation
import corpus
import drivers
import machines
import table
import timing
import tuning
from corpus import Unit
from table import Row


def loaded_size(path: Path) -> int:
    text, data = tuning.run(["llvm-size-22", path.name], path.parent).splitlines()[1].split()[:2]
    return int(text) + int(data)


def build(command: list[str], target: Path) -> Path:
    target.unlink(missing_ok=True)
    tuning.run(command, target.parent)
    return target


def problems(hone: Path, unit: Unit, folder: Path, report: tuning.Report) -> Iterator[str]:
    clang, tuned = folder / "clang.o", folder / tuning.TUNED
    replay = build(tuning.compile_command(hone, unit, "replay.o"), folder / "replay.o")
    if loaded_size(tuned) > loaded_size(clang):
        yield "larger than clang's"
    if loaded_size(replay) != report.after:
        yield f"the replay has {loaded_size(replay)} bytes, but {report.after} were reported"
    if replay.read_bytes() != tuned.read_bytes():
        yield "the replay differs from the tuned object"
    expected = drivers.output(unit, clang)
    try:
        printed = drivers.output(unit, tuned)
    except drivers.DriverError as error:
        yield f"the tuned object does not work: {error}"
        return
    if printed != expected:
        (folder / "clang.out").write_bytes(expected)
        (folder / "tuned.out").write_bytes(printed)
        yield f"the output differs: compare clang.out and tuned.out in {folder}"


def code_bytes(path: Path) -> int:
    rows = (
        line.split()
        for line in tuning.run(["llvm-size-22", "-A", path.name], path.parent).splitlines()
    )
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def code_with_rewrites(hone: Path, unit: Unit, folder: Path) -> float:
    """As a share of what the same recipe gives without them."""
    lock = ablation.without(ablation.REWRITES, (folder / "hone.lock").read_text())
    (folder / "without.lock").write_text(lock)
    command = [
        "env",
        f"HONE_LOCK={folder / 'without.lock'}",
        *tuning.compile_command(hone, unit, "without.o"),
    ]
    return code_bytes(folder / tuning.TUNED) / code_bytes(build(command, folder / "without.o"))


def measure(hone: Path, unit: Unit, budget: str, sizes_only: bool, starters: bool) -> Row:
    folder = corpus.CACHE / "size" / unit.machine.name / unit.name
    folder.mkdir(parents=True, exist_ok=True)
    clang = build([unit.clang, *unit.clang_arguments, "-c", "-o", "clang.o"], folder / "clang.o")
    gcc = build([*unit.gcc, *unit.gcc_arguments, "-c", "-o", "gcc.o"], folder / "gcc.o")
    shutil.rmtree(folder / "rules", ignore_errors=True)
    cache = "rules" if starters else "off"
    start = time.monotonic()
    report = tuning.tune(hone, unit, folder, "--budget", budget, "--rule-cache", cache)
    wall_seconds = time.monotonic() - start
    return Row(
        name=unit.name,
        half=unit.half,
        clang=loaded_size(clang),
        gcc=loaded_size(gcc),
        tuned=loaded_size(folder / tuning.TUNED),
        rewritten=code_with_rewrites(hone, unit, folder),
        budget_seconds=tuning.seconds(budget),
        wall_seconds=wall_seconds,
        report=report,
        problems=list(problems(hone, unit, folder, report)),
        timing=None if sizes_only else timing.measure(hone, unit, folder),
    )


def parse_options() -> tuple[argparse.Namespace, list[Unit]]:
    names = [unit.name for unit in corpus.UNITS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=(*corpus.HALVES, "both"), default="both")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument(
        "--budget", type=tuning.duration, default="60s", help="for each unit; default: 60s"
    )
    tuning.add_hone_option(parser)
    machines.add_option(parser)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--sizes-only", action="store_true", help="skip the timing measurements")
    parser.add_argument("--starters", action="store_true", help="use the starter set of rewrites")
    options = parser.parse_args()
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    units = [
        dataclasses.replace(unit, machine=options.target)
        for unit in corpus.UNITS
        if unit.name in options.only
        and options.half in (unit.half, "both")
        and not (unit.thumb and options.target.triple)
    ]
    if not units:
        parser.error(f"none of those units is in the {options.half} half")
    return options, units


def main() -> int:
    options, units = parse_options()
    corpus.prepare()
    rows: list[Row] = []
    errors: dict[str, str] = {}
    for unit in units:
        try:
            rows.append(
                measure(options.hone, unit, options.budget, options.sizes_only, options.starters)
            )
            print(table.line(rows[-1]), flush=True)
        except (tuning.CommandError, drivers.DriverError) as error:
            errors[unit.name] = str(error)
            print(f"{unit.name}: {error}", file=sys.stderr)
        # After every unit, so that an interrupted run keeps what it has.
        if options.json:
            results = {"units": [dataclasses.asdict(row) for row in rows], "errors": errors}
            options.json.write_text(json.dumps(results) + "\n")
    if rows:
        print(f"\n{table.summary(rows)}")
        table.record(rows)
    if errors:
        print(f"\nFailed, and left out of the means: {', '.join(errors)}")
    return 1 if errors or any(row.problems for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
