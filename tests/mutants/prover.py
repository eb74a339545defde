"""Asks `hone verify` about a pair."""

import json
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import counterexample
import state
from mutant import Mutant
from state import Witness
from subject import Subject

_VERDICTS = {0: "equal", 1: "different", 3: "undecided"}
_BUDGET = "5s"
_HANG_SECONDS = 120


@dataclass(frozen=True)
class Answer:
    verdict: str  # Hone's, or "broken".
    reason: str = ""  # Why it is undecided or broken, or what differs.
    counterexample: Witness = ()
    output: str = ""


def _registers(subject: Subject) -> list[str]:
    inputs = []
    for parameter in subject.parameters:
        bits = 64 if parameter.is_pointer else max(32, parameter.type.bits)
        if state.VECTORS <= parameter.offset < state.STACK:
            inputs.append(f"xmm{(parameter.offset - state.VECTORS) // 32}")
        else:
            inputs += [state.NAMES[bits][at // 8] for at in parameter.offsets if at < state.FLAGS]
    result = subject.result
    numbers = [state.RAX, state.RDX][: result.lanes]
    outputs = [state.NAMES[max(8, result.bits)][number] for number in numbers]
    return ["--in", ",".join(inputs), "--out", "xmm0" if result.in_vector else ",".join(outputs)]


def write_pair(mutant: Mutant, hone: Path, folder: Path) -> list[str]:
    """Returns the command that compares the files, when run in `folder`."""
    (folder / "a.s").write_text(mutant.original)
    (folder / "b.s").write_text(mutant.mutated)
    options = ["--function", mutant.subject.name, "--budget", _BUDGET, "--json"]
    if mutant.c_flags is None:
        return [str(hone), "verify", "a.s", "b.s", *options, *_registers(mutant.subject)]
    (folder / "a.c").write_text(mutant.subject.path.read_text())
    return [str(hone), "verify", "a.c", "b.s", *options, "--", *mutant.c_flags]


def ask(mutant: Mutant, hone: Path, folder: Path) -> Answer:
    command = write_pair(mutant, hone, folder)
    try:
        finished = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=_HANG_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return Answer("broken", f"no answer in {_HANG_SECONDS} s")
    status, output = finished.returncode, finished.stdout + finished.stderr
    if status in (-signal.SIGINT, 128 + signal.SIGINT):
        raise KeyboardInterrupt
    try:
        report = json.loads(finished.stdout)
        verdict = report["verdict"]
    except (ValueError, KeyError, TypeError):
        verdict = None
    if verdict is None or verdict != _VERDICTS.get(status):
        ending = f"exit {status}" if status >= 0 else f"signal {-status}"
        return Answer("broken", f"{ending}: {' '.join(output.split())[:200]}", output=output)
    if verdict == "different":
        what = report["differences"][0]["what"]
        witness = counterexample.witness(mutant.subject, report["inputs"])
        return Answer(verdict, what, witness, output)
    return Answer(verdict, report.get("reason", ""), output=output)
