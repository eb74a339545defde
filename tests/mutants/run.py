#!/usr/bin/env python3
"""Mutation testing: `hone verify` must never call two functions equal that differ on the CPU.

A mutant passes if the verdict and the native runs agree. It fails on a false proof, a crash or a
refusal. It is skipped if the native runs cannot confirm the verdict: they do not see every new
read of memory, for one. All that do not pass are kept in the work folder, with their commands.

Exits with 0 if some passed and none failed, 1 otherwise, and 2 for bad usage or a missing tool.
"""

import argparse
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import native
import prover
from mutant import KINDS, Mutant
from state import Witness
from subject import CLANG, SetupError

_HERE = Path(__file__).resolve().parent
_BUILD = _HERE.parents[1] / "build"
_BATCH = 50


class Outcome(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNCONFIRMED = "unconfirmed"
    UNDECIDED = "undecided"
    FALSE_PROOF = "false proof"
    BROKEN = "broken"


_TOTALS = {
    "passed": [Outcome.PROVED, Outcome.REFUTED],
    "failed": [Outcome.FALSE_PROOF, Outcome.BROKEN],
    "skipped": [Outcome.UNCONFIRMED],
    "undecided": [Outcome.UNDECIDED],
}


@dataclass(frozen=True)
class Result:
    mutant: Mutant
    answer: prover.Answer
    seen: native.Observation

    @property
    def outcome(self) -> Outcome:
        if self.answer.verdict == "different":
            return Outcome.REFUTED if self.seen.difference else Outcome.UNCONFIRMED
        if self.answer.verdict != "equal":
            return Outcome(self.answer.verdict)
        if self.seen.difference:
            return Outcome.FALSE_PROOF
        return Outcome.PROVED if self.seen.compared else Outcome.UNCONFIRMED

    @property
    def reason(self) -> str:
        if self.answer.verdict == "equal":
            return self.seen.difference or "the original always traps"
        return self.answer.reason


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--count", type=_positive, default=200, help="default 200")
    add("--first-seed", type=_positive, default=1)
    add("--jobs", type=_positive, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--hone", type=Path, default=_BUILD, metavar="DIR", help="where hone is (default build/)")
    add("--work", type=Path, default=_BUILD / "mutants", metavar="DIR", help="kept files")
    options = parser.parse_args(words)
    options.hone, options.work = options.hone.resolve() / "hone", options.work.resolve()
    return options


def _witnesses(mutant: Mutant, answer: prover.Answer) -> list[Witness]:
    return [answer.counterexample, mutant.witness]


def _batch(seeds: range, options: argparse.Namespace, runner: list[Path]) -> list[Result]:
    with tempfile.TemporaryDirectory(dir=options.work) as name:
        folder = Path(name)
        mutants = native.valid_mutants(seeds, options.work, folder)
        asked = [(mutant, prover.ask(mutant, options.hone, folder)) for mutant in mutants]
        seen = native.observe([(m, _witnesses(m, answer)) for m, answer in asked], runner, folder)
    return [Result(*pair, observation) for pair, observation in zip(asked, seen, strict=True)]


def _keep(result: Result, options: argparse.Namespace) -> Path:
    mutant = result.mutant
    folder = (
        options.work / result.outcome.replace(" ", "-") / f"{mutant.seed}-{mutant.subject.name}"
    )
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "native.s").write_text(native.program([(mutant, _witnesses(mutant, result.answer))]))
    sources = ["native.s", str(_HERE / "enter.s"), str(_HERE / "runner.c")]
    commands = [
        prover.write_pair(mutant, options.hone, folder),
        [CLANG, "-O2", "-no-pie", *sources, "-o", "native"],
        ["./native"],
    ]
    (folder / "commands.sh").write_text("".join(f"{shlex.join(words)}\n" for words in commands))
    (folder / "log.txt").write_text(f"{mutant.kind}\n{result.seen}\n{result.answer.output}")
    return folder


def _print_table(tally: Counter[tuple[str, Outcome]]) -> None:
    rows = {kind: [tally[kind, outcome] for outcome in Outcome] for kind in KINDS}
    rows["all"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    print(f"{'mutation':18}", *(f"{name:>11}" for name in ["mutants", *Outcome]))
    for kind, counts in rows.items():
        if any(counts):
            print(f"{kind:18}", *(f"{count:11}" for count in [sum(counts), *counts]))


def _in_general(reason: str) -> str:
    return re.sub(r"\b0x\w+", "N", re.sub(r"\S+:\d+: ", "", reason).split(": ")[0])


def _run(options: argparse.Namespace) -> int:
    for tool in (str(options.hone), CLANG, "gcc", "as"):
        if not shutil.which(tool):
            raise SetupError(f"{tool} is missing; run scripts/test")
    options.work.mkdir(parents=True, exist_ok=True)
    seeds = range(options.first_seed, options.first_seed + options.count)
    batches = [seeds[at : at + _BATCH] for at in range(0, len(seeds), _BATCH)]
    tally: Counter[tuple[str, Outcome]] = Counter()
    reasons: Counter[tuple[Outcome, str]] = Counter()
    status = replayed = 0
    with (
        tempfile.TemporaryDirectory(dir=options.work) as folder,
        ThreadPoolExecutor(options.jobs) as pool,
    ):
        runner = native.build_runner(Path(folder))
        try:
            for results in pool.map(lambda batch: _batch(batch, options, runner), batches):
                for result in results:
                    tally[result.mutant.kind, result.outcome] += 1
                    replayed += result.outcome == Outcome.REFUTED and result.seen.witness == 0
                    if result.outcome in _TOTALS["passed"]:
                        continue
                    kept = _keep(result, options)
                    if result.outcome in _TOTALS["failed"]:
                        print(f"{kept}: {result.outcome}: {result.reason}", flush=True)
                    else:
                        reasons[result.outcome, _in_general(result.reason)] += 1
        except KeyboardInterrupt:
            status = 130
        finally:
            pool.shutdown(cancel_futures=True)

    _print_table(tally)
    print(f"{replayed:6} of the refuted differed natively on Hone's own counterexample")
    for (outcome, reason), count in sorted(reasons.items(), key=lambda row: (row[0][0], -row[1])):
        print(f"{count:6} {outcome}: {reason}")
    totals = {
        name: sum(tally[kind, outcome] for kind in KINDS for outcome in outcomes)
        for name, outcomes in _TOTALS.items()
    }
    print(", ".join(f"{count} {name}" for name, count in totals.items()))
    return status or int(totals["failed"] > 0 or totals["passed"] == 0)


def main() -> int:
    try:
        return _run(_parse(sys.argv[1:]))
    except SetupError as error:
        print(f"run.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
