#!/usr/bin/env python3
"""What proved rewrites add to each program of the speed corpus, after a short search for a recipe.

The figure is `hone tune`'s own, from at least 8 pairs of runs with the rewrites and without.
"""

import argparse
import re
import statistics
import subprocess
import sys

import builds
import corpus
import project
import table
import tuning
import workloads


def main() -> None:
    every = {workload.name: workload for workload in workloads.every()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=every, default=every, metavar="NAME")
    parser.add_argument("--trials", default="6", help="default: 6")
    tuning.add_hone_option(parser)
    options = parser.parse_args()
    workloads.require_packages()
    hone = str(options.hone)
    command = [*builds.environment(f"{hone} cc", f"{hone} c++", project.FLAGS), hone, "tune"]
    command += ["--goal", "speed", "--trials", options.trials, "--rule-cache", "off", "--trace"]
    command += ["--run", "./tune.sh", "--", *builds.MAKE]
    rows, gains = [], []
    for name in options.only:
        folder = corpus.CACHE / "speed-rewrites" / name
        builds.start_afresh(every[name].project(), folder)
        said = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stderr
        [used] = re.findall(r"(\d+) rules used", said)
        gains.append(float([*re.findall(r"rewrites: (\S+) times", said), 1][0]))
        rows.append([name, used, f"{gains[-1]:.3f}"])
        print(*rows[-1], file=sys.stderr, flush=True)
    rows.append(["**geometric mean**", "", f"{statistics.geometric_mean(gains):.3f}"])
    print(table.markdown(["program", "rewrites", "speed-up"], rows, 1))


if __name__ == "__main__":
    main()
