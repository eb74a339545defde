#!/usr/bin/env python3
"""How much `hone verify` proves, and how fast: clang -O0 against clang -O3 and gcc -O3."""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import corpus
import headlines
import table
import tuning

CASES = corpus.ROOT / "tests/verify"
FOLDER = corpus.CACHE / "verify"
SETS = ("kernels", "peep", "more")
PARTS = (*SETS, "scaling")
COMPILERS = ("clang-22", "gcc")
CPUS = ("x86-64", "x86-64-v3")
BUDGET_SECONDS = 10
SLOW_SECONDS = 1
VERDICTS = {0: "equal", 1: "different", 3: "undecided"}

# What must hold of these sets. A function is undecided if any of its comparisons is.
REQUIRED_SETS = ("kernels", "peep")
MOST_UNDECIDED = 2
ALWAYS_PROVED = ("p25", "montgomery")
WITH_A_LOOP = "list"

# Each function that is defined in a file of cases, unless it is static.
DEFINITION = re.compile(r"^(?!static)\w[\w *]* (\w+)\(", re.MULTILINE)
STATEMENTS = (30, 300)
VARIABLES = "abcdef"


@dataclass(frozen=True)
class Pair:
    function: str
    source: Path
    assembly: Path
    # Who wrote the assembly.
    rival: str
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    # One of VERDICTS, or "failed".
    verdict: str
    detail: str
    # Of the whole command, with its runs of clang.
    seconds: float


def compiled_pairs(source: Path) -> Iterator[Pair]:
    for compiler in COMPILERS:
        for cpu in CPUS:
            flags = (f"-march={cpu}", "-ffp-contract=off")
            assembly = FOLDER / f"{source.stem}.{compiler}.{cpu}.s"
            tuning.run([compiler, "-O3", *flags, "-S", str(source), "-o", str(assembly)], FOLDER)
            for function in DEFINITION.findall(source.read_text()):
                yield Pair(function, source, assembly, f"{compiler} {cpu}", flags)


def pairs_in(name: str) -> Iterator[Pair]:
    for source in sorted((CASES / name).glob("*.c")):
        yield from compiled_pairs(source)
        if (written := CASES / "by_hand" / f"{source.stem}.s").exists():
            yield Pair(source.stem, source, written, "one multiplication")


def verify(hone: Path, pair: Pair) -> Outcome:
    command = [str(hone), "verify", str(pair.source), str(pair.assembly), "--json"]
    command += ["--function", pair.function, "--budget", f"{BUDGET_SECONDS}s", "--", *pair.flags]
    start = time.monotonic()
    try:
        ended = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=6 * BUDGET_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Outcome(pair, "failed", "it ignored its budget", time.monotonic() - start)
    seconds = time.monotonic() - start
    if ended.returncode not in VERDICTS or not ended.stdout:
        complaint = " ".join(ended.stderr.split())[:200]
        return Outcome(pair, "failed", f"status {ended.returncode}: {complaint}", seconds)
    fields = json.loads(ended.stdout)
    differences = ", ".join(each["what"] for each in fields.get("differences", ()))
    detail = (fields.get("reason") or differences).replace(f"{corpus.ROOT}/", "")
    return Outcome(pair, VERDICTS[ended.returncode], detail, seconds)


def verify_all(pairs: Iterator[Pair], options: argparse.Namespace) -> list[Outcome]:
    # Everything is compiled first, so that no compiler runs beside a timed proof.
    ready = list(pairs)
    with ThreadPoolExecutor(options.jobs) as pool:
        return list(pool.map(lambda pair: verify(options.hone, pair), ready))


def summary(results: dict[str, list[Outcome]]) -> str:
    body = []
    for name, outcomes in results.items():
        counts = Counter(each.verdict for each in outcomes)
        seconds = [each.seconds for each in outcomes]
        numbers = [len({each.pair.function for each in outcomes}), len(outcomes)]
        numbers += [counts[verdict] for verdict in (*VERDICTS.values(), "failed")]
        times = (statistics.median(seconds), max(seconds))
        body.append([name, *map(str, numbers), *(f"{each:.2f}" for each in times)])
    header = ["set", "functions", "pairs", "proved", "different", "undecided", "failed"]
    return table.markdown([*header, "median s", "worst s"], body, 1)


def exceptions(results: dict[str, list[Outcome]]) -> str:
    body = [
        [
            name,
            each.pair.function,
            each.pair.rival,
            each.verdict,
            each.detail,
            f"{each.seconds:.2f}",
        ]
        for name, outcomes in results.items()
        for each in outcomes
        if each.verdict != "equal" or each.seconds > SLOW_SECONDS
    ]
    if not body:
        return f"Every pair was proved within {SLOW_SECONDS} s."
    return table.markdown(["set", "function", "against", "verdict", "why", "s"], body, 5)


def is_proved_in_time(outcome: Outcome) -> bool:
    return outcome.verdict == "equal" and outcome.seconds <= BUDGET_SECONDS


def required(results: dict[str, list[Outcome]]) -> list[Outcome]:
    return [each for name in REQUIRED_SETS for each in results.get(name, ())]


def record(results: dict[str, list[Outcome]]) -> None:
    every = [each for outcomes in results.values() for each in outcomes]
    proved = statistics.fmean(each.verdict == "equal" for each in every)
    headlines.record("verify/proved", proved, f"{len(every)} pairs of clang -O0 and optimized code")
    headlines.record("verify/seconds", statistics.median(each.seconds for each in every))
    unproved = {each.pair.function for each in required(results) if not is_proved_in_time(each)}
    headlines.record("verify/undecided", len(unproved - {WITH_A_LOOP}))


def failures(outcomes: Sequence[Outcome]) -> Iterator[str]:
    undecided = set()
    for each in outcomes:
        function = each.pair.function
        if function == WITH_A_LOOP:
            if "a loop" not in each.detail:
                yield f"the loop in {function} is not named, against {each.pair.rival}"
        elif is_proved_in_time(each):
            continue
        elif each.verdict in ("different", "failed") or function in ALWAYS_PROVED:
            yield f"{function} against {each.pair.rival}: {each.verdict} in {each.seconds:.1f} s"
        else:
            undecided.add(function)
    if len(undecided) > MOST_UNDECIDED:
        yield f"more than {MOST_UNDECIDED} are undecided: {', '.join(sorted(undecided))}"


def straight_statement(dice: random.Random) -> str:
    target, x, y = dice.sample(VARIABLES, 3)
    shift = dice.randrange(1, 32)
    values = (
        f"{x} {dice.choice('+-&|^')} {y}",
        f"{x} >> {shift}",
        f"{x} << {shift} | {x} >> {32 - shift}",
        f"{x} * {dice.randrange(3, 100)}",
        f"~{x} & {y}",
    )
    return f"{target} {dice.choice('+-^')}= {dice.choice(values)};"


def branchy_statement(dice: random.Random) -> str:
    x, y = dice.sample(VARIABLES, 2)
    test = dice.choice((f"{x} < {y}", f"(int32_t){x} > 0", f"{x} & {1 << dice.randrange(31)}"))
    otherwise = f" else {straight_statement(dice)}" if dice.random() < 0.5 else ""
    return f"if ({test}) {straight_statement(dice)}{otherwise}"


def memory_statement(dice: random.Random) -> str:
    """Every store is of a byte, so C lets the two arrays overlap in any way."""
    x, y = dice.sample(VARIABLES, 2)
    index = f"{y} & 63" if dice.random() < 0.2 else str(dice.randrange(64))
    byte, word = f"bytes[{index}]", f"words[{index}]"
    return dice.choice((f"{x} += {byte};", f"{x} ^= {word};", f"{byte} = {x};", f"{byte} += {x};"))


SHAPES: dict[str, Callable[[random.Random], str]] = {
    "straight": straight_statement,
    "branchy": branchy_statement,
    "memory": memory_statement,
}


def generated(shape: str, statements: int) -> str:
    dice = random.Random(statements)
    parameters = ", ".join(f"uint32_t {name}" for name in VARIABLES)
    lines = [
        "#include <stdint.h>",
        f"uint32_t {shape}(uint8_t* bytes, const uint32_t* words, {parameters}) {{",
        *(f"  {SHAPES[shape](dice)}" for _ in range(statements)),
        f"  return {' ^ '.join(VARIABLES)};",
        "}\n",
    ]
    return "\n".join(lines)


def scaling(options: argparse.Namespace) -> str:
    body = []
    for shape in SHAPES:
        for statements in STATEMENTS:
            source = FOLDER / f"{shape}{statements}.c"
            source.write_text(generated(shape, statements))
            outcomes = verify_all(compiled_pairs(source), options)
            cells = [f"{each.verdict}, {each.seconds:.2f} s" for each in outcomes]
            body.append([shape, str(statements), *cells])
    rivals = [each.pair.rival for each in outcomes]
    return table.markdown(["shape", "statements", *rivals], body, 1)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    add("--jobs", type=int, default=1, help="proofs at a time; default: 1")
    tuning.add_hone_option(parser)
    options = parser.parse_intermixed_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(PARTS)}")
    if options.jobs < 1:
        parser.error("--jobs takes a positive number")
    options.parts = options.parts or PARTS
    return options


def main() -> int:
    options = parse_options()
    FOLDER.mkdir(parents=True, exist_ok=True)
    results = {name: verify_all(pairs_in(name), options) for name in SETS if name in options.parts}
    if results:
        print(summary(results), exceptions(results), sep="\n\n", end="\n\n", flush=True)
        record(results)
    if "scaling" in options.parts:
        print(scaling(options), end="\n\n")
    failed = list(failures(required(results)))
    for failure in failed:
        print(f"Failed: {failure}")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except tuning.CommandError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
