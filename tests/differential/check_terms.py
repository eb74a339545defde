"""Random C expressions of one 8-bit variable, with their values, so that a check can be tight."""

import itertools
import operator
import random
from collections.abc import Callable
from dataclasses import dataclass

_EDGES = [0, 1, 2, 7, 15, 16, 63, 64, 100, 126, 127, 128, 129, 200, 254, 255]
_CASTS = {"uint8_t": 0, "U": 0, "int8_t": -128, "S": -128}  # With each type's least value.
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} & {})": operator.and_,
    "({} | {})": operator.or_,
    "({} ^ {})": operator.xor,
    "MIN({}, {})": min,
    "MAX({}, {})": max,
}
# The right operand of these is in 1..7.
_SCALING: dict[str, Callable[[int, int], int]] = {
    "({} / {})": lambda x, y: int(x / y),
    "({} % {})": lambda x, y: x - y * int(x / y),
    "({} >> {})": operator.rshift,
    "((uint8_t){} << {})": lambda x, y: x % 256 << y,
}


@dataclass(frozen=True)
class Term:
    text: str  # Of type int, and within 8 bits, so that one more operation cannot overflow.
    values: list[int]  # For each value of the variable.


def _constant(value: int) -> Term:
    return Term(str(value), [value] * 256)


def _narrowed(choices: random.Random, text: str, values: list[int]) -> Term:
    cast, least = choices.choice(list(_CASTS.items()))
    return Term(f"(int)({cast}){text}", [(value - least) % 256 + least for value in values])


def term(choices: random.Random, variable: str, depth: int) -> Term:
    if depth == 0:
        return _narrowed(choices, variable, list(range(256)))
    left = term(choices, variable, depth - 1)
    other = term(choices, variable, choices.randrange(depth))
    edge = _constant(choices.choice(_EDGES))
    kind = choices.random()
    if kind < 0.3:
        limit = choices.choice(left.values)
        taken = choices.choice([left, edge])
        rows = zip(left.values, taken.values, other.values, strict=True)
        values = [yes if tested < limit else no for tested, yes, no in rows]
        return Term(f"({left.text} < {limit} ? {taken.text} : {other.text})", values)
    if kind < 0.6:
        operations, right = _SCALING, _constant(choices.randint(1, 7))
    else:
        operations, right = _ARITHMETIC, choices.choice([edge, other])
    form, apply = choices.choice(list(operations.items()))
    values = list(map(apply, left.values, right.values))
    return _narrowed(choices, form.format(left.text, right.text), values)


def _claim(choices: random.Random, values: set[int], slips: bool) -> str:
    """A condition on v that just holds for these values or, if it slips, fails for one of them."""
    seen = sorted(values)
    claims = [f"v <= {seen[-1] - slips}", f"v >= {seen[0] + slips}"]
    low, high = max(itertools.pairwise(seen), key=lambda gap: gap[1] - gap[0], default=(0, 0))
    if high - low > 1:
        claims += [f"v <= {low - slips} || v >= {high}", f"v <= {low} || v >= {high + slips}"] * 2
    return choices.choice(claims)


def guarded_check(choices: random.Random, variable: str, slips: bool) -> str:
    """A tight check on one term, under a test of another."""
    guard, checked = term(choices, variable, 1), term(choices, variable, choices.randint(1, 3))
    limit = choices.choice(guard.values)
    sign, holds = choices.choice([("<=", operator.le), (">=", operator.ge)])
    pairs = zip(guard.values, checked.values, strict=True)
    claim = _claim(choices, {value for tested, value in pairs if holds(tested, limit)}, slips)
    test = f"{guard.text} {sign} {limit}"
    return f"{{ int v = {checked.text}; note(v);\nif ({test}) CHECK({claim}); }}"


def _band(choices: random.Random, variable: str) -> Term:
    inner = term(choices, variable, choices.randint(0, 1))
    width = choices.choice([4, 7, 10, 16, 32])
    start = choices.choice([*_EDGES, 128 - width, 256 - width])
    text = f"((uint8_t){inner.text} % {width} + {start})"
    return _narrowed(choices, text, [value % 256 % width + start for value in inner.values])


def joined_check(choices: random.Random, first: str, second: str, slips: bool) -> str:
    """A tight check where two paths meet. Sometimes only one of them keeps to it."""
    one, other = _band(choices, first), _band(choices, second)
    values = {*one.values, *other.values}
    if choices.random() < 0.3:
        other, values = term(choices, second, 1), {*one.values}
    return (
        f"{{ int v; if (table[{first} ^ {second}] & 1) {{ v = {one.text}; mark({second}); }}\n"
        f"else {{ v = {other.text}; note({first}); }}\n"
        f"CHECK({_claim(choices, values, slips)}); note(v); }}"
    )
