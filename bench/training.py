#!/usr/bin/env python3
"""Table 1 of Cockshott and Gdura: rule orders are learnt on three programs and timed on others.

The untuned orders are the alphabetical one and the written one reversed. For an emulated target,
time is modelled cycles, which needs programs of one file. The plot shows fitness by generation.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import backend_speed
import corpus
import machines
import table
import tuning
import workloads
from machines import HOST, Machine

FOLDER = corpus.CACHE / "training"
TRAINING = {"nbody": "250 40 1", "sieve": "1000000 6 1", "vector_ops": "2003 3000 1"}
TESTING = ("spectral_norm", "mandelbrot", "blur", "sha", "stb_png", "zlib")
RUNS = (
    ("reversed", "genetic"),
    ("reversed", "local"),
    ("alphabetical", "local"),
    ("written", "local"),
)


def train(hone: Path, machine: Machine, options: list[str], programs: list[str]) -> dict[str, Any]:
    command = [str(hone), "train", "--target", machine.name, "--json", *options, "--", *programs]
    return dict(json.loads(tuning.run(command, workloads.LOOPS)))


def costs(options: argparse.Namespace, name: str, orders: dict[str, str]) -> dict[str, float]:
    program = next(each for each in workloads.every() if each.name == name).project()
    if options.target != HOST:
        command = " ".join([f"{name}.c", *map(str, program.tune)])
        once = ["--trials", "1", "-o", str(FOLDER / "unused.order"), "--from"]
        return {
            order: train(options.hone, options.target, [*once, path], [command])["before"]
            for order, path in orders.items()
        }
    flags = f"-O2 {backend_speed.SCALAR} -fhone-order="
    folders = {
        order: backend_speed.build(options.hone, program, flags + path, FOLDER / name / order)
        for order, path in orders.items()
    }
    seconds, differing = backend_speed.compare(folders, options.rounds)
    if differing:
        sys.exit(f"{name} prints something else with {differing[0]}")
    return seconds


def plot(reports: dict[str, dict[str, Any]], output: Path) -> None:
    script = [
        "set terminal svg size 720,360 background 'white'",
        "set xlabel 'orders tried, with a point for each generation'",
        "set ylabel 'fitness: speed over the start'",
        "set key outside",
    ]
    curves = []
    for index, (name, report) in enumerate(reports.items(), 1):
        rows = (f"{each['trials']} {each['best']} {each['mean']}" for each in report["generations"])
        script += [f"$run{index} << END", *rows, "END"]
        for column, kind in ((2, "best"), (3, "mean")):
            style = f"with linespoints pt 7 ps 0.4 lc {index} dt {column - 1}"
            curves.append(f"$run{index} using 1:{column} {style} title '{name}, {kind}'")
    script.append(f"plot {', '.join(curves)}\n")
    output.write_text(subprocess.check_output(["gnuplot"], input="\n".join(script), text=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", default="100s", help="for each training; default: 100s")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    tuning.add_hone_option(parser)
    machines.add_option(parser)
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    programs = [f"{name}.c {arguments}" for name, arguments in TRAINING.items()]
    orders = {start: start for start, _ in RUNS}
    reports = {}
    for start, strategy in RUNS:
        name = f"{start}-{strategy}"
        orders[name] = str(FOLDER / f"{options.target.name}-{name}.order")
        how = ["--from", start, "--strategy", strategy, "--budget", options.budget]
        reports[name] = train(options.hone, options.target, [*how, "-o", orders[name]], programs)
    plot(reports, corpus.ROOT / f"docs/training-{options.target.name}.svg")
    gains: dict[str, list[float]] = {}
    for name in TESTING:
        if options.target == HOST or (workloads.LOOPS / f"{name}.c").exists():
            cost = costs(options, name, orders)
            pairs = [*((run.partition("-")[0], run) for run in reports), ("reversed", "written")]
            gains[name] = [cost[after] / cost[before] for before, after in pairs]
    gains["**geometric mean**"] = [
        statistics.geometric_mean(column) for column in zip(*gains.values(), strict=True)
    ]
    rows = [[name, *(f"{1 - ratio:.0%}" for ratio in ratios)] for name, ratios in gains.items()]
    saved = [f"{1 - report['after'] / report['before']:.0%}" for report in reports.values()]
    rows.append(["training programs", *saved, ""])
    rows.append(["orders tried", *(f"{report['trials']:,}" for report in reports.values()), ""])
    print(table.markdown(["time saved", *reports, "reversed to written"], rows, 1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
