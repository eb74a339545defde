#!/usr/bin/env python3
"""Counts the gains that `hone tune --goal speed` claims when there is none to be had.

The workload runs the tuned program on a tiny input, and then a fixed copy on a large one. So the
candidates differ, and all take the same time to within a thousandth.
"""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import builds
import corpus
import project
import table
import tuning
import workloads

FOLDER = corpus.CACHE / "false-gains"
WORKLOAD = "./program 12 12 1 1 && ./fixed 300 300 3 1"
# Uneven, and hard on the caches.
LOAD = "while :; do clang-22 -O3 -c matmul.c -o /dev/null; ./fixed 500 500 1 1; done"


@contextlib.contextmanager
def loaded(cores: int) -> Iterator[None]:
    loads = [
        subprocess.Popen(LOAD, shell=True, cwd=FOLDER, stdout=subprocess.DEVNULL, process_group=0)
        for _ in range(cores)
    ]
    try:
        yield
    finally:
        for load in loads:
            os.killpg(load.pid, signal.SIGKILL)
            load.wait()


def count(hone: Path, runs: int, budget: str) -> tuple[int, int]:
    """The runs whose best candidate came to be confirmed, and those that then kept it."""
    settings = builds.environment(str(hone.with_name("hone-cc")), "false", project.FLAGS)
    tested = claimed = 0
    for seed in range(runs):
        (FOLDER / "hone.lock").unlink(missing_ok=True)
        tuning.run(["make", "clean"], FOLDER)
        options = ["--json", "--seed", str(seed), "--budget", budget, "--run", WORKLOAD]
        command = [*settings, str(hone), "tune", "--goal", "speed", *options, "--", *builds.MAKE]
        report = json.loads(tuning.run(command, FOLDER))
        tested += report["interval"] != [1, 1]
        claimed += report["confirmed"]
    return tested, claimed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tuning.add_hone_option(parser)
    parser.add_argument("--runs", type=int, default=20, help="idle, and again loaded; default: 20")
    parser.add_argument("--budget", default="12s", help="for each run; default: 12s")
    options = parser.parse_args()
    builds.start_afresh(workloads.loop(workloads.LOOPS / "matmul.c"), FOLDER)
    tuning.run(["clang-22", "-O3", "matmul.c", "-o", "fixed"], FOLDER)
    rows = []
    for name, cores in (("idle", 0), ("loaded", len(os.sched_getaffinity(0)) - 1)):
        with loaded(cores):
            counts = count(options.hone, options.runs, options.budget)
        rows.append([name, str(options.runs), *map(str, counts)])
    print(table.markdown(["other cores", "runs", "candidates tested", "gains claimed"], rows, 1))


if __name__ == "__main__":
    try:
        main()
    except tuning.CommandError as error:
        sys.exit(str(error))
