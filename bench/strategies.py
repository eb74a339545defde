#!/usr/bin/env python3
"""Compares the search strategies: bytes saved against clang -Oz, as the trials go by."""

import argparse
import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import corpus
import table
import tuning
from corpus import Unit
from tuning import Report

UNITS = ("gzappend", "k_rem_pio2", "enough")
# Colours that colour-blind readers can tell apart.
STRATEGIES = {"local": "#0072b2", "genetic": "#d55e00", "hill": "#009e73", "random": "#777777"}
CHECKPOINTS = (100, 300, 1000)
PLOT_POINTS = 100

# One report for each seed, by unit and strategy.
Results = dict[tuple[str, str], list[Report]]


def search(hone: Path, unit: Unit, strategy: str, seed: int, trials: int) -> Report:
    folder = corpus.CACHE / "strategies" / unit.name
    options = ("--strategy", strategy, "--trials", str(trials), "--seed", str(seed))
    report = tuning.tune(hone, unit, folder, *options)
    print(f"{unit.name} {strategy} seed {seed}: {report.before} -> {report.after}", file=sys.stderr)
    return report


def gain(report: Report, trials: int) -> float:
    best = min((size for at, size in report.history if at <= trials), default=report.before)
    return 100 * (1 - best / report.before)


def curve(reports: Sequence[Report], trials: int) -> str:
    lines = []
    for at in sorted({trials * point // PLOT_POINTS for point in range(PLOT_POINTS + 1)}):
        gains = [gain(report, at) for report in reports]
        lines.append(f"{at} {statistics.mean(gains):.3f} {min(gains):.3f} {max(gains):.3f}")
    return "\n".join(lines)


def panel(results: Results, name: str, trials: int) -> list[str]:
    script, bands, means = [f"set title '{name}'"], [], []
    for strategy, colour in STRATEGIES.items():
        script.append(f"${strategy} << END\n{curve(results[name, strategy], trials)}\nEND")
        bands.append(f"${strategy} using 1:3:4 with filledcurves linecolor '{colour}' notitle")
        means.append(f"${strategy} using 1:2 with lines lw 2 lc '{colour}' title '{strategy}'")
    # Only the first panel has the key and the axis label.
    return [*script, f"plot {', '.join(bands + means)}", "unset key", "set ylabel ' '"]


def plot(results: Results, trials: int, output: Path) -> None:
    script = [
        f"set terminal svg size {360 * len(UNITS)},340 font ',13' noenhanced background 'white'",
        f"set multiplot layout 1,{len(UNITS)}",
        "set style fill transparent solid 0.15 noborder",
        "set border 3; set tics nomirror; set grid ytics; set key bottom right samplen 1",
        f"set xlabel 'trials'; set xrange [0:{trials}]; set xtics {trials / 4}",
        "set ylabel '% saved against clang -Oz'; set yrange [0:1<*]",
        *(line for name in UNITS for line in panel(results, name, trials)),
        "unset multiplot",
    ]
    picture = subprocess.check_output(["gnuplot"], input="\n".join(script) + "\n", text=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(picture)


def summary(results: Results, trials: int) -> str:
    checkpoints = [*(at for at in CHECKPOINTS if at < trials), trials]
    body = [
        [name, strategy]
        + [f"{statistics.mean(gain(each, at) for each in reports):.2f}%" for at in checkpoints]
        for (name, strategy), reports in results.items()
    ]
    return table.markdown(["unit", "strategy", *(f"{at:,} trials" for at in checkpoints)], body, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tuning.add_hone_option(parser)
    parser.add_argument("--seeds", type=int, default=3, help="how many; default: 3")
    parser.add_argument("--trials", type=int, default=1000, help="default: 1000")
    parser.add_argument(
        "--output",
        type=Path,
        default=corpus.ROOT / "docs/strategies.svg",
        help="default: docs/strategies.svg",
    )
    options = parser.parse_args()
    if min(options.seeds, options.trials) < 1:
        parser.error("--seeds and --trials must be at least 1")
    if not shutil.which("gnuplot"):
        sys.exit("The plot needs gnuplot:\n  apt-get install gnuplot-nox")
    corpus.prepare()
    units = {unit.name: unit for unit in corpus.UNITS}
    try:
        results = {
            (name, strategy): [
                search(options.hone, units[name], strategy, seed, options.trials)
                for seed in range(1, options.seeds + 1)
            ]
            for name in UNITS
            for strategy in STRATEGIES
        }
    except tuning.CommandError as error:
        sys.exit(str(error))
    print(summary(results, options.trials))
    plot(results, options.trials, options.output)


if __name__ == "__main__":
    main()
