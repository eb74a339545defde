"""Random C programs from Csmith."""

import itertools
import random
from collections.abc import Iterator
from functools import partial

from process import Shell, require
from program import Program

_HEADERS = "/usr/include/csmith"
_GENERATOR_SECONDS = 5
_SOURCE_BYTES = range(4_000, 120_000)  # Below this, a program does next to nothing.

# Leaving a feature out lets the others fill the program, and reach cases they otherwise would not.
_FEATURES = [
    "arrays",
    "bitfields",
    "consts",
    "divs",
    "jumps",
    "muls",
    "packed-struct",
    "pointers",
    "structs",
    "unions",
    "volatiles",
]


def _options(seed: int) -> list[str]:
    choices = random.Random(seed)
    return [
        *("--seed", str(seed), "--concise", "--no-argc"),
        *("--max-funcs", str(choices.randint(3, 8))),
        *("--max-block-depth", str(choices.randint(2, 4))),
        *("--max-block-size", str(choices.randint(3, 5))),
        *("--max-expr-complexity", str(choices.randint(3, 8))),
        *("--max-array-dim", str(choices.randint(1, 3))),
        *("--max-array-len-per-dim", str(choices.randint(4, 8))),
        choices.choice(["--inline-function", "--no-inline-function"]),
        *(f"--no-{feature}" for feature in _FEATURES if choices.random() < 0.25),
    ]


def _generate(seed: int, shell: Shell) -> bytes | None:
    finished = shell.run(["csmith", *_options(seed)], _GENERATOR_SECONDS)
    usable = finished.status == 0 and len(finished.stdout) in _SOURCE_BYTES
    return finished.stdout if usable else None


def programs(first_seed: int) -> Iterator[Program]:
    """One program for each seed, without end."""
    require({"/usr/bin/csmith": "csmith", f"{_HEADERS}/csmith.h": "libcsmith-dev"})
    return (
        Program(f"csmith-{seed}", seed, partial(_generate, seed), flags=[f"-I{_HEADERS}"])
        for seed in itertools.count(first_seed)
    )
