"""Mutations that add instructions."""

from random import Random

import state
from edits import pick
from listing import CONDITIONS, Listing

# In these templates {a} and {b} are registers of the width that {s} names, {A} and {B} are the
# whole of them, {e} is the low 32 bits of {a}, and {x} and {y} are vectors.
_HARMLESS = """\
nop
nopl 0({A},{A})
movq {A}, {A}
leaq ({A}), {A}
xchgq {A}, {B}; xchgq {B}, {A}
notq {A}; notq {A}
bswapq {A}; bswapq {A}
leaq {n}({A}), {A}; leaq -{n}({A}), {A}
cmov{cc}q {A}, {A}
cmc; cmc
shlq $0, {A}
movaps {x}, {x}
prefetcht0 ({A})
leaq -128(%rsp), %rsp; pushq {saved}; movq {B}, {saved}; popq {saved}; leaq 128(%rsp), %rsp"""

# Each keeps all but the flags, some upper bits, or a slot in the red zone.
_NEARLY_HARMLESS = """\
mov{s} {a}, {a}
add{s} $0, {a}
and{s} $-1, {a}
or{s} {a}, {a}
neg{s} {a}; neg{s} {a}
inc{s} {a}; dec{s} {a}
xor{s} {b}, {a}; xor{s} {b}, {a}
xchg{s} {a}, {b}; xchg{s} {a}, {b}
shl{s} $32, {a}
rol{s} $16, {a}; rol{s} $16, {a}
shl{s} $1, {a}; shr{s} $1, {a}
imul{s} $1, {a}, {a}
cmov{cc}l {e}, {e}
movslq {e}, {A}
pushq {A}; popq {A}
movq {x}, {x}
vmovaps {x}, {x}
vzeroupper"""

_FLAGS = """\
stc
clc
cmc
cmp{s} {a}, {b}
cmp{s} ${n}, {a}
test{s} {a}, {b}
btl ${n}, {e}
incl %r11d
shll %cl, %r11d
roll $1, %r11d
imull {e}, %r11d
bsfl {e}, %r11d
popcntl {e}, %r11d
ucomiss {x}, {y}"""

_SAVED = """\
movq {A}, {saved}
notq {saved}
xchgq {A}, {saved}
btrq $63, {saved}
cmov{cc}q {A}, {saved}
movl %ebx, %ebx
movb %bl, %bh
xorq {A}, {saved}; xorq {A}, {saved}
pushq {saved}; xorq {saved}, {saved}; popq {saved}
movq {saved}, %r11; notq {saved}; movq %r11, {saved}
movq {saved}, %r11; notq {saved}; movl %r11d, %r11d; movq %r11, {saved}"""

_ANY = """\
{op}{s} {a}, {b}
{op}{s} ${n}, {a}
{shift}{s} ${n}, {a}
{shift}{s} %cl, {a}
set{cc} %al
cmov{cc}q {A}, {B}
{count}{s} {a}, {b}
mul{s} {a}
div{s} {a}
cqto
pxor {x}, {y}
movq {A}, {x}
cvtsi2ssl {e}, {x}"""

_STRAY = """\
mov{s} {memory}, {spare}
cmp{s} $0, {memory}
cmov{cc}q {memory}, %r11
movups {memory}, %xmm15
movaps {memory}, %xmm15
mov{s} {a}, {memory}
mov{s} $0, {memory}
or{s} $0, {memory}
not{s} {memory}; not{s} {memory}"""


def _memory(random: Random, code: Listing, base: str) -> str:
    operands = [text for at in code.instructions(r"\(") for text in code.parts(at)[1]]
    known = [text for text in operands if "(" in text and not {"@", "*"} & set(text)]
    if known and random.random() < 0.4:
        return random.choice(known)
    near = [-136, -132, -128, -120, -64, -24, -16, -8, -4, 0, 8, 16]
    stack = f"{random.choice(near)}(%rsp)"
    return random.choice([stack, stack, f"{random.choice([0, 0, 4, 8, -1])}({base})"])


def _insert(random: Random, code: Listing, templates: str) -> None:
    bits = random.choice([8, 16, 32, 32, 64, 64])
    numbers = [n for n in code.registers() if n != state.RSP] + [random.choice(state.SCRATCH)]
    a, b = random.choice(numbers), random.choice(numbers)
    fields = {
        "s": state.SUFFIXES[bits],
        "a": state.register(a, bits),
        "b": state.register(b, bits),
        "A": state.register(a, 64),
        "B": state.register(b, 64),
        "e": state.register(a, 32),
        "x": f"%xmm{random.randrange(3)}",
        "y": f"%xmm{random.randrange(3)}",
        "saved": state.register(random.choice(state.SAVED), 64),
        "spare": state.register(11, bits),
        "n": random.choice([0, 1, 2, 7, 8, 16, 31, 32, 33, 63, 64]),
        "cc": random.choice(CONDITIONS),
        "op": random.choice(["add", "sub", "adc", "sbb", "and", "or", "xor", "mov"]),
        "shift": random.choice(["shl", "shr", "sar", "rol", "ror"]),
        "count": random.choice(["bsf", "bsr", "tzcnt", "lzcnt", "popcnt"]),
        "memory": _memory(random, code, state.register(a, 64)),
    }
    # Flags matter only just before what reads them.
    readers = code.instructions(r"^(j(?!mp)|set|cmov|adc|sbb)")
    places = readers if readers and random.random() < 0.5 else code.instructions()
    code.insert(pick(random, places), random.choice(templates.splitlines()).format(**fields))


def harmless(random: Random, code: Listing) -> None:
    _insert(random, code, _HARMLESS)


def nearly_harmless(random: Random, code: Listing) -> None:
    _insert(random, code, _NEARLY_HARMLESS)


def clobber_flags(random: Random, code: Listing) -> None:
    _insert(random, code, _FLAGS)


def clobber_saved(random: Random, code: Listing) -> None:
    _insert(random, code, _SAVED)


def instruction(random: Random, code: Listing) -> None:
    _insert(random, code, _ANY)


def stray_access(random: Random, code: Listing) -> None:
    _insert(random, code, _STRAY)


def jump_to_next(random: Random, code: Listing, near: int | None = None) -> None:
    """Always harmless. With `near`, it goes just before or after that line."""
    places = code.instructions()
    if near is not None:
        places = sorted(places, key=lambda at: abs(at - near - 0.5))[:2]
    at = pick(random, places)
    label = code.label_at(at)
    for _ in range(random.choice([1, 1, 1, 2])):
        code.insert(at, f"j{random.choice(['mp'] * 5 + CONDITIONS)} {label}")
