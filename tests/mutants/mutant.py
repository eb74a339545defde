"""From a seed to a pair of functions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import edits
import insertions
import needles
from listing import InapplicableError, Listing
from needles import Shape
from state import Witness
from subject import CLANG, COMPILERS, Subject, compiled, subjects


@dataclass(frozen=True)
class Mutant:
    seed: int
    kind: str
    subject: Subject
    original: str
    mutated: str
    witness: Witness
    # If Hone is to read the C file: the flags with which clang makes `original` of it.
    c_flags: tuple[str, ...] | None


@dataclass
class _Draft:
    random: Random
    subject: Subject
    original: Listing
    code: Listing
    is_c: bool
    witness: Witness = ()


_Edit = Callable[[Random, Listing], None]
_Mutation = Callable[[_Draft], None]
_FAULTS: list[_Edit] = [
    edits.opcode,
    edits.condition,
    edits.immediate,
    edits.register,
    edits.delete,
]


def _edit(edit: _Edit) -> _Mutation:
    return lambda draft: edit(draft.random, draft.code)


def _needle(shape: Shape) -> _Mutation:
    def mutate(draft: _Draft) -> None:
        draft.witness = needles.plant(draft.random, draft.subject, draft.code, shape)

    return mutate


def _needle_in_original(draft: _Draft) -> None:
    draft.is_c = False
    draft.witness = needles.plant(draft.random, draft.subject, draft.original, Shape.WORD, True)


def _jump_and_fault(draft: _Draft) -> None:
    """The jump stands just before or after the fault, or is in the original."""
    before = list(draft.code.lines)
    draft.random.choice(_FAULTS)(draft.random, draft.code)
    pairs = enumerate(zip(before, draft.code.lines, strict=False))
    fault = edits.pick(draft.random, [at for at, (old, new) in pairs if old != new][:1])
    if not draft.is_c and draft.random.random() < 0.3:
        insertions.jump_to_next(draft.random, draft.original)
    else:
        insertions.jump_to_next(draft.random, draft.code, near=fault)


def _jump_and_needle(draft: _Draft) -> None:
    _needle(Shape.WORD)(draft)
    near = draft.code.entry() + draft.random.randrange(10)
    insertions.jump_to_next(draft.random, draft.code, near)


def _several(draft: _Draft) -> None:
    mild = [edits.rewrite, edits.swap, insertions.nearly_harmless, insertions.jump_to_next]
    for edit in draft.random.choices(mild, k=3):
        edit(draft.random, draft.code)


# Each kind's weight, and what it does.
KINDS: dict[str, tuple[int, _Mutation]] = {
    "opcode": (7, _edit(edits.opcode)),
    "condition": (5, _edit(edits.condition)),
    "register": (5, _edit(edits.register)),
    "operand order": (2, _edit(edits.operand_order)),
    "width": (6, _edit(edits.width)),
    "immediate": (6, _edit(edits.immediate)),
    "displacement": (4, _edit(edits.displacement)),
    "data": (2, _edit(edits.data)),
    "delete": (4, _edit(edits.delete)),
    "duplicate": (3, _edit(edits.duplicate)),
    "swap": (5, _edit(edits.swap)),
    "rewrite": (4, _edit(edits.rewrite)),
    "rename": (2, _edit(edits.rename)),
    "move slot": (2, _edit(edits.move_slot)),
    "insert": (3, _edit(insertions.instruction)),
    "harmless": (2, _edit(insertions.harmless)),
    "nearly harmless": (4, _edit(insertions.nearly_harmless)),
    "clobber flags": (3, _edit(insertions.clobber_flags)),
    "clobber saved": (2, _edit(insertions.clobber_saved)),
    "stray access": (4, _edit(insertions.stray_access)),
    "several": (2, _several),
    "retarget": (2, _edit(edits.retarget)),
    "retarget to next": (2, _edit(edits.retarget_to_next)),
    "jump to next": (3, _edit(insertions.jump_to_next)),
    "jump and fault": (3, _jump_and_fault),
    "jump and needle": (2, _jump_and_needle),
    "needle 2^32": (6, _needle(Shape.WORD)),
    "needle 2^64": (2, _needle(Shape.DOUBLE_WORD)),
    "needle in junk": (2, _needle(Shape.JUNK)),
    "needle in original": (1, _needle_in_original),
    "dud needle": (2, _needle(Shape.DUD)),
}


def candidates(seed: int, work: Path) -> Iterator[Mutant]:
    """Endless mutants of one kind. The seed's mutant is the first of them that assembles."""
    random = Random(seed)
    [kind] = random.choices(list(KINDS), [weight for weight, _ in KINDS.values()])
    while True:
        subject = random.choice(subjects())
        # Only a signature can say that a part of a vector register is dead.
        is_c = random.random() < (0.5 if subject.result.is_real else 0.12)
        first = random.choice([c for c in COMPILERS if c[0] == CLANG or not is_c])
        second = random.choice([first, random.choice(COMPILERS)])
        original, code = (
            Listing(compiled(subject, compiler, work), subject.name) for compiler in (first, second)
        )
        if original.instructions("^call") or code.instructions("^call"):
            continue  # To the compiler's library, which is never decided.
        draft = _Draft(random, subject, original, code, is_c)
        before = (original.text() + code.text()).split()
        try:
            KINDS[kind][1](draft)
        except InapplicableError:
            continue
        if (original.text() + code.text()).split() != before:
            flags = first[1:] if draft.is_c else None
            yield Mutant(seed, kind, subject, original.text(), code.text(), draft.witness, flags)
