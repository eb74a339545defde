"""What Hone costs: its compile time beside clang's, and a plain search loop to compare with."""

import math
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import tuning
from corpus import Unit

MIN_ROUNDS, MAX_ROUNDS = 2, 15
COMPILE_SECONDS = 3.0
LOOP_SECONDS = 2.0


@dataclass(frozen=True)
class Timing:
    clang_seconds: float
    replay_seconds: float
    no_entry_seconds: float
    loop_trials_per_second: float


def fastest(commands: Sequence[tuple[list[str], Path]]) -> list[float]:
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    best = [math.inf] * len(commands)
    deadline = time.monotonic() + COMPILE_SECONDS
    for rounds in range(1, MAX_ROUNDS + 1):
        for index, (command, folder) in enumerate(commands):
            start = time.monotonic()
            tuning.run(command, folder)
            best[index] = min(best[index], time.monotonic() - start)
        if rounds >= MIN_ROUNDS and time.monotonic() > deadline:
            break
    return best


def loop_rate(unit: Unit, folder: Path) -> float:
    """Trials a second of `opt | llc` on all cores, which is what a tuning script would run."""
    front_end = [unit.clang, *unit.clang_arguments, "-Xclang", "-disable-llvm-passes"]
    tuning.run([*front_end, "-emit-llvm", "-c", "-o", "unit.bc"], folder)
    pipeline = "opt-22 -passes='default<Oz>' unit.bc | llc-22 -filetype=obj -o /dev/null"

    def one_core(_: int) -> float:
        start, trials = time.monotonic(), 0
        while trials == 0 or time.monotonic() - start < LOOP_SECONDS:
            tuning.run(["bash", "-o", "pipefail", "-c", pipeline], folder)
            trials += 1
        return trials / (time.monotonic() - start)

    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as pool:
        return sum(pool.map(one_core, range(cores)))


def measure(hone: Path, unit: Unit, folder: Path) -> Timing:
    """`folder` holds the unit's hone.lock."""
    no_entry = folder / "no_entry"
    no_entry.mkdir(exist_ok=True)
    (no_entry / "hone.lock").write_text("hone-lock 1\n")
    clang = [unit.clang, *unit.clang_arguments, "-c", "-o", "timed.o"]
    replay = tuning.compile_command(hone, unit, "timed.o")
    seconds = fastest([(clang, folder), (replay, folder), (replay, no_entry)])
    return Timing(seconds[0], seconds[1], seconds[2], loop_rate(unit, folder))
