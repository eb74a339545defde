"""The oracle: assembles many pairs into one program, and runs them on the CPU."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import state
from listing import renamed
from mutant import Mutant, candidates
from state import Witness
from subject import CLANG, Parameter, SetupError, run_tool

_HERE = Path(__file__).resolve().parent
_FEATURES = {"avx2", "bmi1", "bmi2", "fma", "movbe", "abm"}


class _Kind(IntEnum):
    """As in runner.c."""

    INTEGER = 0
    UNSIGNED = 1
    SIGNED = 2
    INDEX = 3
    REAL = 4
    POINTER = 5
    RESTRICT = 6


@dataclass(frozen=True)
class Observation:
    compared: int  # Inputs on which the original finished.
    witness: int  # The first that showed the difference, or -1.
    difference: str  # Empty if there was none.


def build_runner(folder: Path) -> list[Path]:
    if missing := _FEATURES - set(Path("/proc/cpuinfo").read_text().split()):
        raise SetupError(f"the mutants need an x86-64-v3 CPU; this lacks {sorted(missing)}")
    objects = [folder / "runner.o", folder / "enter.o"]
    run_tool([CLANG, "-O2", "-Wall", "-Werror", "-c", _HERE / "runner.c", "-o", objects[0]])
    run_tool(["as", _HERE / "enter.s", "-o", objects[1]])
    return objects


def _code(mutant: Mutant, n: int) -> str:
    # Code that runs off its end must not reach the next function.
    return "".join(
        f".text\n{renamed(text, f'.{side}{n}')}.text\nud2\n"
        for side, text in (("a", mutant.original), ("b", mutant.mutated))
    )


def _refused(mutants: Sequence[Mutant], folder: Path) -> set[int]:
    """The seeds of those about which GNU's or LLVM's assembler has anything to say."""
    texts = [_code(mutant, n) for n, mutant in enumerate(mutants)]
    owners = [m.seed for m, text in zip(mutants, texts, strict=True) for _ in text.splitlines()]
    (folder / "trial.s").write_text("".join(texts))
    refused = set()
    for assembler in (["as"], [CLANG, "-c"]):
        command = [*assembler, "trial.s", "-o", "trial.o"]
        finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        lines = re.findall(r"^trial\.s:(\d+):", finished.stderr, re.MULTILINE)
        if finished.returncode != 0 and not lines:
            raise SetupError(f"{assembler[0]} failed: {finished.stderr[-2000:]}")
        refused |= {owners[int(line) - 1] for line in lines}
    return refused


def valid_mutants(seeds: Iterable[int], work: Path, folder: Path) -> list[Mutant]:
    streams = {seed: candidates(seed, work) for seed in seeds}
    mutants: dict[int, Mutant] = {}
    pending = list(streams)
    while pending:
        mutants |= {seed: next(streams[seed]) for seed in pending}
        pending = sorted(_refused([mutants[seed] for seed in pending], folder))
    return list(mutants.values())


def _input(parameter: Parameter, is_c: bool) -> tuple[_Kind, int]:
    """Without a signature, nothing is known to be extended, aligned or restricted."""
    kind = parameter.type
    if parameter.is_pointer:
        alignment = kind.bits * kind.lanes // 8 if is_c else 1
        return _Kind.RESTRICT if is_c and parameter.is_restrict else _Kind.POINTER, alignment
    if parameter.is_index:
        return _Kind.INDEX, kind.bits
    if is_c and kind.bits < 32:
        return _Kind.SIGNED if kind.is_signed else _Kind.UNSIGNED, kind.bits
    return _Kind.REAL if kind.is_real else _Kind.INTEGER, kind.bits


def _outputs(mutant: Mutant) -> list[tuple[int, int, int]]:
    result = mutant.subject.result
    if not result.in_vector:
        numbers = [state.RAX, state.RDX][: result.lanes]
        return [(_Kind.INTEGER, 8 * number, max(8, result.bits)) for number in numbers]
    if mutant.c_flags is None:
        return [(_Kind.INTEGER, state.VECTORS + offset, 64) for offset in (0, 8)]
    kind = _Kind.REAL if result.is_real else _Kind.INTEGER
    return [(kind, state.VECTORS + n * result.bits // 8, result.bits) for n in range(result.lanes)]


def _case(mutant: Mutant, witnesses: Sequence[Witness], n: int) -> tuple[str, str]:
    """A `Case` of runner.c, and the arrays that it points to."""
    subject, is_c = mutant.subject, mutant.c_flags is not None
    inputs = []
    for parameter in subject.parameters:
        kind, bits = _input(parameter, is_c)
        inputs += [(kind, offset, bits) for offset in parameter.offsets]
    assignments = [
        (number, part.offset, part.size, part.value)
        for number, witness in enumerate(witnesses)
        for part in witness
    ]
    immediates = re.findall(r"\$(-?\d+)\b", mutant.original + mutant.mutated)
    constants = [(value,) for value in sorted({int(text) % 2**64 for text in immediates})]

    fields = [f"{subject.name}.a{n}", f"{subject.name}.b{n}", str(mutant.seed)]
    fields += [str(subject.stack_bytes if is_c else 0), str(len(witnesses))]
    arrays = ""
    for index, rows in enumerate([inputs, _outputs(mutant), assignments, constants]):
        start, end = f".Lstart{n}_{index}", f".Lend{n}_{index}"
        words = "".join(f".quad {', '.join(map(str, row))}\n" for row in rows)
        arrays += f"{start}:\n{words}{end}:\n"
        fields += [start, end]
    return f".quad {', '.join(fields)}\n", arrays


def program(pairs: Sequence[tuple[Mutant, Sequence[Witness]]]) -> str:
    """Assembly that makes a program when linked with runner.c and enter.s, without PIE."""
    cases = [_case(mutant, witnesses, n) for n, (mutant, witnesses) in enumerate(pairs)]
    return "".join(
        [
            *(_code(mutant, n) for n, (mutant, _) in enumerate(pairs)),
            ".section .rodata\n.balign 8\n.globl cases, cases_end\ncases:\n",
            *(case for case, _ in cases),
            "cases_end:\n",
            *(arrays for _, arrays in cases),
        ]
    )


def observe(
    pairs: Sequence[tuple[Mutant, Sequence[Witness]]], runner: list[Path], folder: Path
) -> list[Observation]:
    (folder / "native.s").write_text(program(pairs))
    run_tool(["gcc", "-no-pie", folder / "native.s", *runner, "-o", folder / "native"])
    observations = {}
    for line in run_tool([folder / "native"]).splitlines():
        index, compared, witness, *what = line.split()
        observations[int(index)] = Observation(int(compared), int(witness), " ".join(what))
    return [observations[n] for n in range(len(pairs))]
