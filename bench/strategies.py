#!/usr/bin/env python3
"""Compares the search strategies: bytes saved against clang -Oz, as the trials go by."""

import argparse
import statistics
import sys
from pathlib import Path

import corpus
import plots
import table
import tuning
from corpus import Unit

UNITS = ("gzappend", "k_rem_pio2", "enough")
STRATEGIES = {"local": plots.BLUE, "genetic": plots.RED, "hill": plots.GREEN, "random": plots.GREY}
CHECKPOINTS = (10, 30, 100, 300)

# The percentage saved with each seed, by unit and strategy, and then by the number of trials.
Curve = dict[int, list[float]]
Results = dict[tuple[str, str], Curve]


def search(hone: Path, unit: Unit, strategy: str, seed: int, trials: int) -> float:
    folder = corpus.CACHE / "strategies" / unit.name
    options = ("--strategy", strategy, "--trials", str(trials), "--seed", str(seed))
    report = tuning.tune(hone, unit, folder, *options)
    print(unit.name, *options, f"{report.before} -> {report.after}", file=sys.stderr)
    return 100 * (1 - report.after / report.before)


def points(curve: Curve) -> str:
    return "\n".join(
        f"{at} {statistics.mean(gains):.3f} {min(gains):.3f} {max(gains):.3f}"
        for at, gains in curve.items()
    )


def panel(results: Results, name: str) -> list[str]:
    script, bands, means = [f"set title '{name}'"], [], []
    for strategy, colour in STRATEGIES.items():
        script.append(f"${strategy} << END\n{points(results[name, strategy])}\nEND")
        bands.append(f"${strategy} using 1:3:4 with filledcurves linecolor '{colour}' notitle")
        means.append(f"${strategy} using 1:2 with lines lw 2 lc '{colour}' title '{strategy}'")
    # Only the first panel has the key and the axis label.
    return [*script, f"plot {', '.join(bands + means)}", "unset key", "set ylabel ' '"]


def plot(results: Results, trials: int, output: Path) -> None:
    script = [
        f"set multiplot layout 1,{len(UNITS)}",
        "set style fill transparent solid 0.15 noborder",
        "set border 3; set tics nomirror; set grid ytics; set key top left Left reverse samplen 1",
        f"set xlabel 'trials'; set logscale x; set xrange [{CHECKPOINTS[0]}:{trials}]",
        "set ylabel '% saved against clang -Oz'",
        *(line for name in UNITS for line in panel(results, name)),
        "unset multiplot",
    ]
    plots.draw(script, 360 * len(UNITS), 340, output)


def summary(results: Results, checkpoints: list[int]) -> str:
    body = [
        [strategy]
        + [
            f"{statistics.mean(statistics.mean(results[n, strategy][at]) for n in UNITS):.1f}%"
            for at in checkpoints
        ]
        for strategy in STRATEGIES
    ]
    return table.markdown(["strategy", *(f"{at:,} trials" for at in checkpoints)], body, 1)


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
    if options.seeds < 1 or options.trials <= CHECKPOINTS[0]:
        parser.error(f"--seeds must be at least 1, and --trials above {CHECKPOINTS[0]}")
    plots.require_gnuplot()
    corpus.prepare()
    units = {unit.name: unit for unit in corpus.UNITS}
    checkpoints = [*(at for at in CHECKPOINTS if at < options.trials), options.trials]
    seeds = range(1, options.seeds + 1)
    try:
        results = {
            (name, strategy): {
                at: [search(options.hone, units[name], strategy, seed, at) for seed in seeds]
                for at in checkpoints
            }
            for name in UNITS
            for strategy in STRATEGIES
        }
    except tuning.CommandError as error:
        sys.exit(str(error))
    print(summary(results, checkpoints))
    plot(results, options.trials, options.output)


if __name__ == "__main__":
    main()
