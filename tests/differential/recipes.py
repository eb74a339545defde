"""The ways to build the object file under test, p.o."""

import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from process import TOOL_SECONDS, SetupError, Shell, require
from program import Program
from targets import Target

_SCRAMBLE_REFUSED = 3
_SECONDS_PER_TRIAL = 10


@dataclass(frozen=True)
class Step:
    command: list[str]
    # Whether a failure with this status means that LLVM refused the recipe, and not a fault.
    is_refusal: Callable[[int], bool] = lambda _status: False
    seconds: int = TOOL_SECONDS
    files: dict[str, str] = field(default_factory=dict)  # Written before it runs.


Recipe = Callable[[Program, list[str]], list[Step]]


def _tool(folder: Path, name: str) -> str:
    path = folder / name
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise SetupError(f"{path} is not a program; build Hone, or name its folder with --hone")
    return str(path)


def _hone_compile(hone: str, program: Program, flags: list[str]) -> list[str]:
    return [hone, "c++" if program.is_cxx else "cc", *flags, "-c", program.file_name, "-o", "p.o"]


def tuned(folder: Path, trials: int) -> Recipe:
    hone = _tool(folder, "hone")

    def steps(program: Program, flags: list[str]) -> list[Step]:
        search = ["--trials", str(trials), "--seed", str(program.seed), "--jobs", "1"]
        build = _hone_compile(hone, program, flags)
        command = [hone, "tune", "--goal", "size", *search, "--", *build]
        return [Step(command, seconds=TOOL_SECONDS + _SECONDS_PER_TRIAL * trials)]

    return steps


def scrambled(folder: Path, goal: str) -> Recipe:
    hone, scramble = _tool(folder, "hone"), _tool(folder, "hone-scramble")

    def steps(program: Program, flags: list[str]) -> list[Step]:
        build = _hone_compile(hone, program, [*flags, "-fverify-intermediate-code"])
        command = [scramble, goal, str(program.seed), *build]
        return [Step(command, is_refusal=lambda status: status == _SCRAMBLE_REFUSED)]

    return steps


def everything(folder: Path, trials: int, target: Target) -> Recipe:
    """Pruning and a search with rewrites, by turns with what cannot be combined."""
    for_size, for_speed = tuned(folder, trials), scrambled(folder, "speed")

    def steps(program: Program, flags: list[str]) -> list[Step]:
        flags = [*flags, "-fhone-prune"]
        way = program.seed % 5
        if program.seed % 3 != 0:
            flags.append("-fno-asynchronous-unwind-tables")
        if way == 0:
            return for_speed(program, [*flags, "-O3"])
        if way == 1:
            return for_size(program, [*flags, "-fhone-backend=check"])
        (step,) = for_size(program, flags)
        if way == 2 or target.linker:
            return [step]
        command = [word for word in step.command[:-2] if word != "-c"]
        command += ["-flto", *program.libraries, *target.libraries, "-o", "p"]
        return [Step(command, seconds=step.seconds)]

    return steps


def pruned(folder: Path, stages: str | None) -> Recipe:
    hone = _tool(folder, "hone")
    prune = "-fhone-prune" if stages is None else f"-fhone-prune={stages}"

    def steps(program: Program, flags: list[str]) -> list[Step]:
        return [Step(_hone_compile(hone, program, [*flags, prune, "-fverify-intermediate-code"]))]

    return steps


def backend(folder: Path, is_shuffled: bool, target: str) -> Recipe:
    """Hone's code generator, which checks its allocation."""
    hone = _tool(folder, "hone")
    listed = subprocess.check_output([hone, "rules", "list", "--target", target], text=True)
    heading, *rules = listed.splitlines()

    def steps(program: Program, flags: list[str]) -> list[Step]:
        own = [*flags, "-fhone-backend=check", "-fhone-order=p.order"]
        order = random.Random(program.seed).sample(rules, len(rules)) if is_shuffled else rules
        files = {"p.order": "\n".join([heading, *order])}
        return [Step(_hone_compile(hone, program, own), files=files)]

    return steps


def passes(pipeline: str, target: Target) -> Recipe:
    require({"/usr/bin/opt-22": "llvm-22"})
    opt = ["opt-22", f"-passes={pipeline}"]
    with tempfile.TemporaryDirectory() as folder:
        finished = Shell(Path(folder)).run([*opt, "-disable-output"])
    if finished.status != 0:
        raise SetupError(f"opt cannot run --passes on an empty module: {finished.complaint()}")
    model = "pic" if target.position_independent else "static"
    llc = ["llc-22", "-filetype=obj", f"-relocation-model={model}"]

    def steps(program: Program, flags: list[str]) -> list[Step]:
        unoptimized = ["-Xclang", "-disable-llvm-passes", "-emit-llvm"]
        return [
            Step([program.clang, *flags, *unoptimized, "-c", program.file_name, "-o", "p.bc"]),
            Step([*opt, "p.bc", "-o", "optimized.bc"], is_refusal=lambda _status: True),
            Step([*llc, "optimized.bc", "-o", "p.o"], is_refusal=lambda _status: True),
        ]

    return steps
