"""Mutations that are wrong on one value of 32 or 64 bits, which only the generator knows.

A needle computes its trigger on entry, when r10 and r11 are free, and leaves it in ZF.
"""

from dataclasses import dataclass
from enum import Enum, auto
from random import Random

import state
from edits import pick
from listing import InapplicableError, Listing
from state import Assignment, Witness
from subject import Subject


class Shape(Enum):
    WORD = auto()  # One value of a 32-bit input.
    DOUBLE_WORD = auto()  # One of a 64-bit input, or of two 32-bit ones.
    JUNK = auto()  # One of 32 bits that are no input.
    DUD = auto()  # None: the trigger cannot fire.


@dataclass(frozen=True)
class _Source:
    load: str  # Into r11.
    bits: int
    offsets: tuple[int, ...]  # Of each 32 bits in the runner's state.


def _load(offset: int) -> str:
    """Loads the 64 bits that start there."""
    if offset < state.FLAGS:
        return f"movq {state.register(offset // 8, 64)}, %r11"
    if offset < state.STACK:
        return f"movq %xmm{(offset - state.VECTORS) // 32}, %r11"
    return f"movq {offset - state.RETURN_ADDRESS}(%rsp), %r11"


def _sources(subject: Subject, code: Listing, shape: Shape) -> list[_Source]:
    # With a pointer or an index set at random, the original would only trap.
    values = [p for p in subject.parameters if not p.is_pointer and not p.is_index]
    wide = [p.offset for p in values if p.type.bits * p.type.lanes >= 64]
    narrow = [p.offset for p in values if p.offset not in wide]
    if shape == Shape.JUNK:
        unused = [8 * number for number in (state.RAX, 3, 10)]
        return [_Source(f"{_load(at)}; shrq $32, %r11", 32, (at + 4,)) for at in narrow or unused]
    if shape == Shape.DOUBLE_WORD:
        sources = [_Source(_load(at), 64, (at, at + 4)) for at in wide]
        if len(narrow) > 1 and narrow[1] < state.FLAGS:
            low = f"movl {state.register(narrow[1] // 8, 32)}, %r10d"
            load = f"{_load(narrow[0])}; shlq $32, %r11; {low}; orq %r10, %r11"
            sources.append(_Source(load, 64, (narrow[1], narrow[0])))
        return sources
    sources = [_Source(_load(at), 32, (at,)) for at in narrow + wide]
    if code.instructions(r"\bcounter\b"):
        sources.append(_Source("movl counter(%rip), %r11d", 32, (state.GLOBALS["counter"],)))
    return sources


def _disguise(random: Random, bits: int, value: int) -> tuple[str, int]:
    """An invertible step on r11, and what it makes of `value`."""
    s, r11, r10 = state.SUFFIXES[bits], state.register(11, bits), state.register(10, bits)
    odd, count = random.getrandbits(31) | 1, random.randrange(1, bits)
    text, result = random.choice(
        [
            (f"imul{s} ${odd}, {r11}, {r11}", value * odd),
            (f"xor{s} ${odd}, {r11}", value ^ odd),
            (f"add{s} ${odd}, {r11}", value + odd),
            (f"rol{s} ${count}, {r11}", value << count | value >> bits - count),
            (f"bswap{s} {r11}", int.from_bytes(value.to_bytes(bits // 8, "little"), "big")),
            (
                f"mov{s} {r11}, {r10}; shr{s} ${count}, {r10}; xor{s} {r10}, {r11}",
                value ^ value >> count,
            ),
        ]
    )
    return text, result % (1 << bits)


def _trigger(random: Random, source: _Source, value: int, is_dud: bool) -> str:
    steps = [source.load]
    for _ in range(random.choice([0, 1, 2, 3])):
        text, value = _disguise(random, source.bits, value)
        steps.append(text)
    if is_dud:
        steps.append(random.choice(["addl %r11d, %r11d", "imull $6, %r11d", "andl $-2, %r11d"]))
        value |= 1
    if source.bits == 64:
        return "; ".join([*steps, f"movabsq ${value}, %r10", "cmpq %r10, %r11"])
    return "; ".join([*steps, f"{random.choice(['cmpl', 'xorl', 'subl'])} ${value}, %r11d"])


def _as_number(random: Random, code: Listing) -> str:
    """Turns ZF into 0 or 1 in r11."""
    label = code.new_label()
    return random.choice(
        [
            "sete %r11b; movzbl %r11b, %r11d",
            "movl $0, %r11d; movl $1, %r10d; cmovel %r10d, %r11d",
            f"movl $0, %r11d; jne {label}; incl %r11d; {label}:",
        ]
    )


def _spoil_result(random: Random, subject: Subject, code: Listing) -> str:
    """Flips one bit at every return, through a register that the function leaves alone."""
    result = subject.result
    if code.instructions(r"mm15"):
        raise InapplicableError
    if result.in_vector:
        flip = "pxor %xmm15, %xmm0"
    else:
        target = state.register([state.RAX, state.RDX][random.randrange(result.lanes)], 64)
        flip = f"movq %xmm15, %r11; xorq %r11, {target}"
    for at in reversed(code.instructions(r"^(rep\s+)?ret")):
        code.insert(at, flip)
    bit = random.choice([0, result.bits - 1, random.randrange(result.bits)])
    return f"{_as_number(random, code)}; shlq ${bit}, %r11; movq %r11, %xmm15"


def _side_effect(random: Random, code: Listing) -> str:
    label, saved = code.new_label(), state.register(random.choice(state.SAVED), 64)
    return random.choice(
        [
            f"jne {label}; ud2; {label}:",
            f"jne {label}; movl 0, %r11d; {label}:",
            f"jne {label}; notb 8(%rsp); notb 72(%rsp); {label}:",
            f"jne {label}; btcq ${random.randrange(64)}, {saved}; {label}:",
            f"{_as_number(random, code)}; xorq %r11, {saved}",
            "setne %r11b; movl $1, %eax; divb %r11b",
        ]
    )


def plant(
    random: Random, subject: Subject, code: Listing, shape: Shape, in_result: bool = False
) -> Witness:
    """With `in_result`, the code stays a function that keeps the calling convention."""
    source = pick(random, _sources(subject, code, shape))
    value = random.getrandbits(source.bits)
    if any(p.offset in source.offsets and p.type.bits < 32 for p in subject.parameters):
        # Where a signature says that it is extended, most values cannot occur.
        value = random.choice([value, value & ~0xFFFFFF80])
    if subject.result.lanes and (in_result or random.random() < 0.7):
        effect = _spoil_result(random, subject, code)
    elif in_result:
        raise InapplicableError
    else:
        effect = _side_effect(random, code)
    code.insert(code.entry(), f"{_trigger(random, source, value, shape == Shape.DUD)}; {effect}")
    return tuple(
        Assignment(offset, 4, value >> 32 * n & 0xFFFFFFFF)
        for n, offset in enumerate(source.offsets)
    )
