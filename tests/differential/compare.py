"""Judges one program: does the recipe's build behave as plain clang's does?"""

import re
import shutil
import tempfile
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from behaviour import Behaviour, Subject
from process import Shell
from program import Program
from recipes import Recipe
from targets import Target

_RUN_SECONDS = 10  # Far more than a reference may take: a slow recipe is not a wrong one.
_INTERRUPTED = 130
_FALLBACK = re.compile(rb"falls back to LLVM: .*(?= \[)")
_SOUNDNESS_CHECKS: dict[str, list[str]] = {
    "reference": [],
    "unoptimized": ["-O0"],
    "sanitized": ["-O0", "-fsanitize=undefined", "-fsanitize-trap=undefined"],
}


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    reason: str = ""
    notable: bool = False  # Worth a line of output, even without --verbose.
    same_object: bool = False  # The recipe changed nothing, so the pass says little.
    fell_back: bool = False  # LLVM compiled some function in place of Hone.


@dataclass(frozen=True)
class Experiment:
    label: str  # Tells this experiment's failures from another's.
    target: Target
    recipe: Recipe
    flags: list[str]
    work: Path


def _unsoundness(subject: Subject, expected: Behaviour) -> str | None:
    """Why the program, and not the recipe, may be to blame for a difference."""
    for name, flags in _SOUNDNESS_CHECKS.items():
        behaviour = subject.with_clang(name, _RUN_SECONDS, *flags)
        if behaviour != expected:
            return f"clang's {name} build differs too: {behaviour.summary}"
    return None


def _judge(experiment: Experiment, program: Program, shell: Shell) -> Result:
    source = program.source(shell)
    if source is None:
        return Result(Verdict.SKIPPED, "no usable source")
    (shell.folder / program.file_name).write_bytes(source)
    target = experiment.target
    # Old tests lean on what clang now makes an error by default, which -w would not lift.
    flags = [*target.flags, "-Wno-everything", *experiment.flags, *program.flags]
    subject = Subject(shell, program, target, flags)

    expected = subject.reference(experiment.work / "references")
    if expected.status != 0:
        return Result(Verdict.SKIPPED, f"reference: {expected.summary}")

    fallback = ""
    for step in experiment.recipe(program, flags):
        for name, text in step.files.items():
            (shell.folder / name).write_text(text)
        finished = shell.run(step.command, step.seconds)
        if finished.status == _INTERRUPTED:
            raise KeyboardInterrupt
        if finished.status != 0:
            verdict = Verdict.REJECTED if step.is_refusal(finished.status) else Verdict.FAILED
            reason = f"{Path(step.command[0]).name}: {finished.complaint()}"
            return Result(verdict, reason, notable=True)
        if remark := _FALLBACK.search(finished.stderr):
            fallback = remark[0].decode()

    actual = subject.link_and_run("p", _RUN_SECONDS)
    if actual == expected:
        return Result(
            Verdict.PASSED,
            fallback,
            same_object=actual.object_digest == expected.object_digest,
            fell_back=bool(fallback),
        )
    difference = "wrong output" if actual.status == 0 else actual.summary
    if excuse := _unsoundness(subject, expected):
        return Result(Verdict.SKIPPED, f"{difference}, but {excuse}", notable=True)
    return Result(Verdict.FAILED, difference, notable=True)


def compare(experiment: Experiment, program: Program) -> Result:
    with tempfile.TemporaryDirectory(prefix="hone-differential-") as folder:
        result = _judge(experiment, program, Shell(Path(folder)))
        if result.verdict is not Verdict.FAILED:
            return result
        kept = experiment.work / "failures" / f"{program.name}-{experiment.label}"
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(folder, kept)
        return Result(Verdict.FAILED, f"{result.reason}; see {kept}", notable=True)
