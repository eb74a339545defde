#!/usr/bin/env python3
"""Table 1 of Cockshott and Gdura: rule orders are learnt on three programs and timed on others.

The untuned order is the written one reversed. The test set is the rest of the speed corpus. For an
emulated target, time is modelled cycles. The plot shows fitness by generation.
"""

import argparse
import dataclasses
import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import backend_speed
import corpus
import machines
import table
import tuning
import workloads
from machines import HOST, Machine
from project import Project

FOLDER = corpus.CACHE / "training"
TRAINING = {"nbody": "250 40 1", "sieve": "1000000 6 1", "vector_ops": "2003 3000 1"}
# Counts have no noise and an emulator is slow, so there the loops run for less long.
EMULATED = {
    "bit_counts": "50001 20 1",
    "blur": "300 200 2 1",
    "covariance": "300 110 1",
    "edit_distance": "6 300 1",
    "fdtd2d": "2 1",
    "floyd_warshall": "200 1",
    "heat3d": "40 51 60 4 1",
    "jacobi2d": "6 1",
    "knapsack": "150 15000 1",
    "lu": "250 1",
    "mandelbrot": "150 120 200 1",
    "matmul": "130 120 2 1",
    "matvec_transpose": "300 400 8 1",
    "nbody": "60 6 1",
    "sha": "500009 5 1",
    "sieve": "100000 2 1",
    "sobel": "400 300 8 1",
    "spectral_norm": "200 5 1",
    "spline": "1000 7001 20 1",
    "vector_ops": "503 100 1",
}
RUNS = (("reversed", "genetic"), ("reversed", "local"), ("written", "local"))
COMPARED = (("reversed", "reversed-local"), ("written", "written-local"), ("reversed", "written"))


def order_file(machine: Machine, run: str) -> Path:
    return FOLDER / f"{machine.name}-{run}.order"


def train(hone: Path, machine: Machine, options: list[str], programs: list[str]) -> dict[str, Any]:
    command = [str(hone), "train", "--target", machine.name, "--json", *options, "--", *programs]
    return dict(json.loads(tuning.run(command, workloads.LOOPS)))


def modelled(hone: Path, machine: Machine, folder: Path) -> tuple[float, str]:
    """The cycles of the program's shorter run, and what it prints."""
    with tempfile.TemporaryDirectory() as counts:
        meter = [f"QEMU_PLUGIN=file={hone.parent}/hone-meter.so", f"HONE_METER_FOLDER={counts}"]
        meter += [f"HONE_METER_TRIPLE={machine.triple}", f"HONE_METER_CPU={machine.cpu}"]
        printed = tuning.run(["env", *meter, "./tune.sh"], folder)
        lines = (line for file in Path(counts).iterdir() for line in file.read_text().splitlines())
        return sum(float(line.split()[0]) for line in lines), printed


def costs(options: argparse.Namespace, program: Project, name: str) -> dict[str, float]:
    hone, machine = options.hone, options.target
    tune = EMULATED[name].split() if machine != HOST and name in EMULATED else program.tune
    program = dataclasses.replace(program, tune=tune, emulator=machine.emulator)
    flags = " ".join(["-O2", backend_speed.SCALAR, *machine.flags, "-fhone-order="])

    def build(order: str) -> Path:
        given = str(order_file(machine, order)) if "-" in order else order
        return backend_speed.build(
            hone, program, flags + given, FOLDER / name / order, strict=False
        )

    orders = sorted({order for pair in COMPARED for order in pair})
    with ThreadPoolExecutor(2) as pool:
        folders = dict(zip(orders, pool.map(build, orders), strict=True))
        if machine == HOST:
            cost, differing = backend_speed.compare(folders, options.rounds)
        else:
            runs = list(pool.map(lambda order: modelled(hone, machine, folders[order]), orders))
            cost = {order: run[0] for order, run in zip(orders, runs, strict=True)}
            differing = [a for a, run in zip(orders, runs, strict=True) if run[1] != runs[0][1]]
    if differing:
        sys.exit(f"{name} prints something else with {differing[0]}")
    return cost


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
    parser.add_argument("--budget", default="60s", help="for each training; default: 60s")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    tuning.add_hone_option(parser)
    machines.add_option(parser)
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    arguments = TRAINING if options.target == HOST else EMULATED
    programs = [f"{name}.c {arguments[name]}" for name in TRAINING]
    reports = {}
    for start, strategy in RUNS:
        name = f"{start}-{strategy}"
        how = ["--from", start, "--strategy", strategy, "--budget", options.budget]
        how += ["-o", str(order_file(options.target, name))]
        report = reports[name] = train(options.hone, options.target, how, programs)
        saved = 1 - report["after"] / report["before"]
        print(f"{name}: {saved:.0%} saved in training, {report['trials']:,} orders", flush=True)
    plot(reports, corpus.ROOT / f"docs/training-{options.target.name}.svg")
    gains: dict[str, list[float]] = {}
    for each in workloads.every():
        if each.name not in TRAINING:
            cost = costs(options, each.project(), each.name)
            gains[each.name] = [cost[after] / cost[before] for before, after in COMPARED]
            print(each.name, *(f"{ratio:.3f}" for ratio in gains[each.name]), file=sys.stderr)
    gains["**geometric mean**"] = [
        statistics.geometric_mean(column) for column in zip(*gains.values(), strict=True)
    ]
    rows = [[name, *(f"{1 - ratio:.0%}" for ratio in ratios)] for name, ratios in gains.items()]
    print(table.markdown(["time saved", *(" to ".join(pair) for pair in COMPARED)], rows, 1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
