"""Mutations that change, move or remove what is there."""

import re
from collections.abc import Sequence
from random import Random
from typing import TypeVar

import state
from listing import CONDITIONS, InapplicableError, Listing

_T = TypeVar("_T")

# An opcode may become another of its line. A width suffix and the prefix `v` are kept.
_KINDRED = [
    line.split()
    for line in """\
add sub adc sbb and or xor mov cmp test imul
shl sal shr sar rol ror
inc dec neg not bswap
mul imul div idiv
shld shrd
bt bts btr btc
bsf bsr tzcnt lzcnt popcnt
blsi blsr blsmsk
shlx shrx sarx bzhi bextr andn pdep pext
movzb movsb
movzw movsw
cltq cltd cqto cwtl cwtd cbtw
lea mov movbe
addss subss mulss divss minss maxss movss addps
addsd subsd mulsd divsd minsd maxsd movsd addpd
addps subps mulps divps minps maxps
andps andnps orps xorps pand pandn por pxor
ucomiss comiss ucomisd comisd
movaps movups movdqa movdqu movapd
paddd psubd paddq paddw pmulld pmuludq pcmpgtd pcmpeqd pmaxsd pminud pand por pxor
pslld psrld psrad psllq psrlq psraw
punpckldq punpckhdq punpcklqdq unpcklps""".splitlines()
]
_REGISTER = re.compile(r"%(\w+)")
_CONDITIONAL = r"^(j(?!mp)|set|cmov)(n?(?:[abgl]e?|[ecszop]))([wlq]?)\s"
JUMP = r"^j\w+\s+\.L"

# Usually the same in effect, unless something reads the flags or the upper bits.
_REWRITES = [
    (r"xorl (%\w+), \1", r"movl $0, \1"),
    (r"mov([lq]) \$0, (%\w+)", r"xor\1 \2, \2"),
    (r"mov([lq]) \$0, (.*)", r"and\1 $0, \2"),
    (r"mov([lq]) (%\w+), (%\w+)", r"xchg\1 \2, \3"),
    (r"movq (%r\w+), (%r\w+)", r"leaq (\1), \2"),
    (r"movq (%r\w+), (%r\w+)", r"pushq \1; popq \2"),
    (r"add([lq]) \$1, (.*)", r"inc\1 \2"),
    (r"inc([lq]) (.*)", r"add\1 $1, \2"),
    (r"dec([lq]) (.*)", r"sub\1 $1, \2"),
    (r"sub([lq]) \$(\d+), (.*)", r"add\1 $-\2, \3"),
    (r"addq \$(-?\d+), (%\w+)", r"leaq \1(\2), \2"),
    (r"add([bwlq]) (.*)", r"clc; adc\1 \2"),
    (r"sub([bwlq]) (.*)", r"clc; sbb\1 \2"),
    (r"sub([lq]) (.*), (%\w+)", r"not\1 \3; add\1 \2, \3; not\1 \3"),
    (r"neg([bwlq]) (.*)", r"not\1 \2; inc\1 \2"),
    (r"not([bwlq]) (.*)", r"xor\1 $-1, \2"),
    (r"test([bwlq]) (%\w+), \2", r"cmp\1 $0, \2"),
    (r"test([bwlq]) (%\w+), \2", r"or\1 \2, \2"),
    (r"cmp([bwlq]) \$0, (%\w+)", r"test\1 \2, \2"),
    (r"cltq", r"movslq %eax, %rax"),
    (r"cltd", r"movl %eax, %edx; sarl $31, %edx"),
    (r"leave", r"movq %rbp, %rsp; popq %rbp"),
    (r"pushq (%\w+)", r"movq \1, -8(%rsp); leaq -8(%rsp), %rsp"),
    (r"popq (%\w+)", r"addq $8, %rsp; movq -8(%rsp), \1"),
    (r"retq?", r"rep ret"),
    (r"(v?)mov(?:aps|dqa) (.*)", r"\1movups \2"),
    (r"(v?)mov(?:ups|dqu) (.*)", r"\1movaps \2"),
]


def pick(random: Random, choices: Sequence[_T]) -> _T:
    if not choices:
        raise InapplicableError
    return random.choice(choices)


def _find(random: Random, code: Listing, pattern: str) -> tuple[int, re.Match[str]]:
    places = [(at, m) for at in code.instructions() for m in re.finditer(pattern, code.lines[at])]
    return pick(random, places)


def _splice(code: Listing, at: int, found: re.Match[str], text: str) -> None:
    code.lines[at] = found.string[: found.start(1)] + text + found.string[found.end(1) :]


def _near(random: Random, value: int) -> int:
    flipped = value ^ 1 << random.randrange(max(8, value.bit_length()))
    others = [-value, value * 2, value // 2, value + 32, value + 64, 0]
    return random.choice([value + 1, value - 1, flipped, random.choice(others)])


def opcode(random: Random, code: Listing) -> None:
    at = pick(random, code.instructions())
    mnemonic, operands = code.parts(at)
    choices = [
        found[1] + other + found[2]
        for group in _KINDRED
        if (found := re.fullmatch(f"(v?)(?:{'|'.join(group)})([bwlq]?)", mnemonic))
        for other in group
    ]
    code.put(at, pick(random, choices), operands)


def condition(random: Random, code: Listing) -> None:
    at = pick(random, code.instructions(_CONDITIONAL))
    changed = rf"\g<1>{random.choice(CONDITIONS)}\3 "
    code.replace(at, re.sub(_CONDITIONAL, changed, code.lines[at][1:]))


def register(random: Random, code: Listing) -> None:
    at, found = _find(random, code, r"%(?!rip)(\w+)")
    if found[1] in state.GENERAL:
        bits = state.GENERAL[found[1]][1]
        names = [state.NAMES[bits][n] for n in [*code.registers(), random.randrange(16)]]
        names += ["ah", "ch"] if bits == 8 else []
    else:
        names = [f"{found[1][:3]}{n}" for n in range(4)]
    _splice(code, at, found, random.choice(names))


def operand_order(random: Random, code: Listing) -> None:
    at = pick(random, code.instructions(r"^[^$]*, "))
    mnemonic, operands = code.parts(at)
    code.put(at, mnemonic, [operands[1], operands[0], *operands[2:]])


def width(random: Random, code: Listing) -> None:
    # A narrowed address would not link.
    at = pick(random, code.instructions(r"^(?!.*(\$[.a-zA-Z]|@))\w+[bwlq]\s"))
    mnemonic, operands = code.parts(at)
    bits = random.choice([8, 16, 32, 32, 64, 64])
    for n, operand in enumerate(operands):
        number, old = state.GENERAL.get(operand[1:], (0, 0))
        if state.SUFFIXES.get(old) == mnemonic[-1]:
            operands[n] = state.register(number, bits)
    code.put(at, mnemonic[:-1] + state.SUFFIXES[bits], operands)


def immediate(random: Random, code: Listing) -> None:
    at, found = _find(random, code, r"\$(-?\d+)\b")
    _splice(code, at, found, str(_near(random, int(found[1]))))


def displacement(random: Random, code: Listing) -> None:
    if random.random() < 0.15:
        at, found = _find(random, code, r",([1248])\)")
        _splice(code, at, found, random.choice("1248"))
        return
    at, found = _find(random, code, r"(?<=[\s*])([-+\w.]*)\(")
    step = random.choice([-1, 1]) * random.choice([1, 2, 4, 4, 4, 8, 8, 16, 128])
    is_number = re.fullmatch(r"-?\d*", found[1])
    text = str(int(found[1] or 0) + step) if is_number else f"{found[1]}{step:+}"
    _splice(code, at, found, text)


def move_slot(random: Random, code: Listing) -> None:
    """Moves every use of a stack slot, perhaps onto another or out of the red zone."""
    _, found = _find(random, code, r"(?<=\s)(-\d+)(\(%r[bs]p\))")
    moved = f"{-4 * random.randrange(1, 40)}{found[2]}"
    code.lines = [re.sub(rf"(?<=\s){re.escape(found[0])}", moved, line) for line in code.lines]


def rename(random: Random, code: Listing) -> None:
    """Moves every use of a register to one that is not named."""
    used = code.registers()
    old = pick(random, [n for n in used if n != state.RSP])
    new = pick(random, [n for n in [*state.SCRATCH, 3, 12] if n not in used])

    def moved(found: re.Match[str]) -> str:
        number, bits = state.GENERAL.get(found[1], (-1, 0))
        return state.register(new, bits) if number == old else found[0]

    code.lines = [_REGISTER.sub(moved, line) for line in code.lines]
    if old in state.ARGUMENTS:
        bits = random.choice([32, 64, 64])
        copy = f"mov{state.SUFFIXES[bits]} {state.register(old, bits)}, {state.register(new, bits)}"
        code.insert(code.entry(), copy)


def delete(random: Random, code: Listing) -> None:
    del code.lines[pick(random, code.instructions(r"^(?!ret)"))]


def duplicate(random: Random, code: Listing) -> None:
    at = pick(random, code.instructions(r"^(?!ret)"))
    code.lines.insert(at, code.lines[at])


def swap(random: Random, code: Listing) -> None:
    movable = code.instructions(r"^(?!ret)")
    at = pick(random, [at for at in movable if at + 1 in movable])
    code.lines[at : at + 2] = code.lines[at + 1], code.lines[at]


def rewrite(random: Random, code: Listing) -> None:
    choices = [
        (at, found.expand(replacement))
        for at in code.instructions()
        for pattern, replacement in _REWRITES
        if (found := re.fullmatch(pattern, " ".join(code.lines[at].split())))
    ]
    code.replace(*pick(random, choices))


def data(random: Random, code: Listing) -> None:
    """Changes a number, a character or a jump table's entry."""
    pattern = r'\t\.(?:byte|short|value|long|quad|ascii|asciz|string)\s+"?(\\\d{3}|[-\w.]+)'
    places = [(at, m) for at, line in enumerate(code.lines) if (m := re.match(pattern, line))]
    at, found = pick(random, places)
    if found[1].startswith(".L"):
        text = pick(random, [m[1] for _, m in places if m[1].startswith(".L")])
    elif '"' in found[0]:
        characters = list(re.finditer(r'(\\\d{3}|\\.|[^\\"])(?=.*"$)', code.lines[at]))
        found = pick(random, [m for m in characters if m.start() >= found.start(1)])
        text = f"\\{random.randrange(256):03o}"
    else:
        text = str(_near(random, int(found[1], 0)))
    _splice(code, at, found, text)


def retarget(random: Random, code: Listing) -> None:
    """Mostly forwards, since a loop is never decided."""
    at = pick(random, code.instructions(JUMP))
    anywhere = random.random() < 0.1
    to = pick(random, [to for to in code.instructions() if anywhere or to > at])
    label = code.new_label()
    code.put(at, code.parts(at)[0], [label])
    code.insert(to, f"{label}:")


def retarget_to_next(random: Random, code: Listing) -> None:
    at = pick(random, code.instructions(JUMP))
    code.put(at, code.parts(at)[0], [code.label_at(at + 1)])
