"""Times several builds of one program side by side, and tells whether one is really slower."""

import math
import os
import random
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import tuning

TIMEOUT = "2m"
SIGNIFICANCE = 0.01
TOLERANCE = 1.01


@dataclass(frozen=True)
class Race:
    # For each build, its time in each round.
    seconds: dict[str, list[float]]
    # The builds that at any point printed something else than the reference did.
    differing: list[str]
    # How many cores, on average, other processes kept busy meanwhile.
    other_load: float


def output(script: str, folder: Path) -> str:
    return tuning.run(["timeout", "--foreground", TIMEOUT, f"./{script}"], folder)


def others_cpu_seconds() -> float:
    with Path("/proc/stat").open() as counters:
        user, nice, system = map(int, counters.readline().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def run(folders: Mapping[str, Path], reference: str, rounds: int) -> Race:
    """The builds take turns in a new order each round, so that neither drift nor order biases."""
    differing = set()
    expected = {}
    # Untimed, which also brings the programs and their inputs into memory.
    for script in ("tune.sh", "time.sh"):
        printed = {name: output(script, folder) for name, folder in folders.items()}
        expected[script] = printed[reference]
        differing |= {name for name in folders if printed[name] != printed[reference]}
    seconds: dict[str, list[float]] = {name: [] for name in folders}
    race_start, others_start = time.monotonic(), others_cpu_seconds()
    for _ in range(rounds):
        for name in random.sample(list(folders), len(folders)):
            start = time.monotonic()
            text = output("time.sh", folders[name])
            seconds[name].append(time.monotonic() - start)
            if text != expected["time.sh"]:
                differing.add(name)
    load = (others_cpu_seconds() - others_start) / (time.monotonic() - race_start)
    return Race(seconds, sorted(differing), max(load, 0))


def confirmed_slower(times: Sequence[float], baseline: Sequence[float]) -> bool:
    """A one-sided sign test on the rounds. It takes at least seven to confirm anything."""
    ratios = [own / other for own, other in zip(times, baseline, strict=True)]
    losses = sum(ratio > 1 for ratio in ratios)
    decided = sum(ratio != 1 for ratio in ratios)
    as_extreme = sum(math.comb(decided, count) for count in range(losses, decided + 1))
    return as_extreme <= SIGNIFICANCE * (1 << decided) and statistics.median(ratios) > TOLERANCE
