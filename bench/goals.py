"""Every headline figure, with what Hone must reach and what it aims for."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass

import table
from headlines import Headline

COMPARISONS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class Goal:
    title: str
    style: str
    # A comparison and a number.
    must: str = ""
    aim: str = ""


# The part of all.py that measures a figure is before the slash.
GOALS = {
    "size/clang": Goal("Size of single files, against the peer's", ".3f", "≤ 0.90", "≤ 0.86"),
    "size/gcc": Goal("The same", ".3f", "< 1"),
    "size/worst": Goal("The same, for the worst file", ".3f", "≤ 1"),
    "size/rewrites": Goal("Code that rewrites save, on x86-64", ".1%", "≥ 2%", "≥ 4%"),
    "size/rate": Goal("Trials a second, against the peer's", ".1f", "≥ 5", "≥ 10"),
    "size/replay": Goal("Compile time with an entry, against the peer's", ".2f", "≤ 1.3"),
    "size/no-entry": Goal("The same without an entry", ".2f", "≤ 1.05"),
    "programs/plain": Goal(
        "Size of unseen programs, against the peer's", ".3f", "≤ 0.88", "≤ 0.86"
    ),
    "programs/clang": Goal("The same", ".3f", "≤ 0.88", "≤ 0.86"),
    "programs/gcc": Goal("The same", ".3f"),
    "programs/early": Goal("Share of that gain at a budget of 10 s", ".0%", "≥ 50%"),
    "programs/early-seconds": Goal("Seconds that the slowest of those tunes takes", ".0f"),
    "projects/size": Goal("Size of whole projects, against the peer's", ".3f", "≤ 0.92", "≤ 0.86"),
    "speed/loops": Goal("Speed-up of loops", ".2f", "≥ 1.5", "≥ 2.7"),
    "speed/general": Goal("Speed-up of general code", ".3f", "≥ 1.15", "≥ 1.25"),
    "speed/pgo": Goal("The same", ".3f", "> 1"),
    "speed/slower": Goal("Programs confirmed slower", ".0f", "≤ 0"),
    "checks/executed": Goal("Executed checks removed", ".1%", aim="≥ 45%"),
    "checks/speed": Goal("Speed-up from that", ".3f"),
    "superopt/rate": Goal("Million proposals a second on one core", ".1f", "≥ 2", "≥ 10"),
    "superopt/cores": Goal("Proposals on two cores, against one", ".2f", "≥ 1.8"),
    "superopt/shorter": Goal("Kernels that are shorter, of 25", ".0f", "≥ 4"),
    "superopt/longer": Goal("Kernels that are longer", ".0f", "≤ 0"),
    "superopt/given": Goal("Kernels as short from -O0, in 10 s", ".0f", "≥ 22"),
    "superopt/empty": Goal("Kernels as short from nothing, in 60 s", ".0f", "≥ 22"),
    "superopt/peep": Goal("Missed peepholes found, of 12", ".0f", "≥ 9"),
    "superopt/montgomery": Goal("Instructions in `montgomery`", ".0f", "≤ 11"),
    "superopt/montgomery-speed": Goal("Its speed, against the peer's", ".2f", aim="≥ 2"),
    "backend_time/sqlite": Goal("Speed of code generation for SQLite", ".1f", "≥ 4", "≥ 10"),
    "backend_time/memory": Goal("Its memory, against the peer's", ".2f", "≤ 1"),
    "backend_speed/speed": Goal("Speed of the generated code", ".3f", "≥ 0.85", "≥ 0.95"),
    "verify/proved": Goal("Pairs proved equal", ".1%"),
    "verify/undecided": Goal("Loop-free kernels and peepholes not proved in 10 s", ".0f", "≤ 2"),
    "verify/seconds": Goal("Seconds for a proof, median", ".2f"),
    "commands/growth": Goal("Time on ten times the input, for the worst command", ".1f"),
}


def judged(value: float, bound: str) -> str:
    if not bound:
        return ""
    sign, number = bound.split()
    limit = float(number[:-1]) / 100 if number.endswith("%") else float(number)
    return bound if COMPARISONS[sign](value, limit) else f"**{bound}, missed**"


def summary(parts: Mapping[str, Mapping[str, Headline]]) -> str:
    body = []
    for name, goal in GOALS.items():
        if (measured := parts.get(name.partition("/")[0])) is None:
            continue
        if figure := measured.get(name):
            bounds = (judged(figure.value, bound) for bound in (goal.must, goal.aim))
            body.append([goal.title, format(figure.value, goal.style), figure.peer, *bounds])
        else:
            body.append([goal.title, "not measured", "", goal.must, goal.aim])
    return table.markdown(["figure", "Hone", "peer", "must", "aim"], body, 5)
