"""Random loop nests, on arrays that may overlap: what Csmith does not write.

Most statements are ones that a loop's iterations could run in any order, so that nests are indeed
reordered. The others are near misses.
"""

import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from process import Shell
from program import Program

_KERNELS = 8
_ELEMENTS = ["double", "float", "uint32_t", "uint32_t", "uint8_t", "uint64_t", "uint16_t"]
_INDICES = ["int", "int", "int", "long", "size_t", "unsigned"]

_PRELUDE = r"""
#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { ROWS = 100, WIDE = 128, SPAN = 24000 };
static uint64_t state = 1, hash;

static uint32_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}
static void mix(uint64_t bits) { hash = (hash ^ bits) * 0x9e3779b97f4a7c15 + (hash >> 29); }
static void mix_real(double value) {
  union { double real; uint64_t bits; } both = {value};
  mix(value != value ? 1 : both.bits);
}
#define MIX(value) _Generic((value), float: mix_real, double: mix_real, default: mix)(value)
struct shape { int n, m, w; uint32_t sum; };
static inline int clamp(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

// In half of the runs the arrays lie apart. In the others they overlap, by a little or by a row.
#define TEST(kernel, T)                                                                       \
  for (int run = 0; run < 14; run++) {                                                        \
    static T arena[5 * SPAN];                                                                 \
    static T *r[ROWS], *s[ROWS];                                                              \
    int n = run == 0 ? next() % 3 : 1 + next() % 70, m = run == 1 ? next() % 3 : 1 + next() % 70; \
    int w = next() % 4 ? (n > m ? n : m) + next() % 4 : next() % 70;                          \
    int near[] = {0, 1, -1, 2, 5, -7, 16, 33, w, -w, w + 1, w - 1, n * w, m * w - 1};         \
    T *a = arena + SPAN / 4, *b = a + SPAN, *c = b + SPAN;                                    \
    if (run % 4 == 1) b = a + near[next() % 14];                                              \
    if (run % 4 == 3) c = (next() % 2 ? a : b) + near[next() % 14];                           \
    for (int row = 0; row < ROWS; row++) {                                                    \
      r[row] = arena + 3 * SPAN + 64 + (run % 3 ? row : row * 37 % ROWS) * 2 * WIDE;          \
      s[row] = r[row] + WIDE;                                                                 \
    }                                                                                         \
    if (run % 5 == 4) r[next() % 20] = r[next() % 20] + next() % 3;                           \
    if (run % 7 == 6) s[next() % 20] = (next() % 2 ? r[next() % 20] : a) + next() % 3;        \
    for (int at = 0; at < 5 * SPAN; at++) arena[at] = (T)(next() % 251) / (T)((T)0.5 ? 97 : 1); \
    struct shape own = {n, m, w, 7}, *p = &own;                                               \
    uint32_t* u = run % 3 ? &own.sum : (uint32_t*)((uintptr_t)(a + next() % 90) & -4);        \
    if (!_Generic((T)0, uint8_t: 1, uint32_t: 1, default: 0)) u = &own.sum;                   \
    errno = 0;                                                                                \
    MIX(kernel(a, b, c, r + 4, s + 4, n, m, w, p, u));                                        \
    mix(own.sum);                                                                             \
    mix(errno);                                                                               \
    for (int at = 0; at < 5 * SPAN; at++) MIX(arena[at]);                                     \
    printf(#kernel " %d %016llx\n", run, (unsigned long long)hash);                           \
  }
"""


@dataclass
class _Kernel:
    choices: random.Random
    element: str
    index: str
    wildness: float
    counters: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    names: Iterator[int] = field(default_factory=itertools.count)
    habits: dict[str, tuple[str, list[int]]] = field(default_factory=dict)

    @property
    def is_real(self) -> bool:
        return self.element in ("float", "double")

    def pick(self, *options: str) -> str:
        return self.choices.choice(options)

    def chance(self, probability: float) -> bool:
        return self.choices.random() < probability

    def subscript(self, depth: int, may_shift: bool) -> str:
        if depth >= len(self.counters):
            return self.pick("0", "1", *self.counters)
        counter = self.counters[depth]
        if not self.chance(0.4 if may_shift else self.wildness):
            return counter
        shift = self.pick("+ 1", "+ 2", "- 1", "- 2", f"+ {self.pick(*self.counters)} % 4")
        if self.index in ("unsigned", "size_t"):
            shift = shift.replace("-", "+ 3 -")
        return self.pick(
            f"({counter} {shift})",
            f"({counter} {shift})",
            f"clamp((int){counter} {shift}, n)",
            f"(70 - {counter})",
        )

    def place(self, array: str) -> str:
        """Each array is mostly indexed in one way, as in real code."""
        if array not in self.habits or self.chance(self.wildness):
            shape = self.pick("flat", "flat", "flat", "flat", "line", "struct", "fixed")
            self.habits[array] = shape, self.choices.sample([0, 1, self.choices.choice([2, 3])], 2)
            if self.chance(0.6):
                self.habits[array] = shape, self.choices.sample([0, 1], 2)
        shape, depths = self.habits[array]
        row, column = (self.subscript(depth, array in "bcs") for depth in depths)
        if array in "rs":
            return f"{array}[{row}][{column}]"
        if self.chance(self.wildness / 3):
            return f"{array}[(uint8_t)({row} * 37 + {column})]"
        if shape == "line":
            return f"{array}[{row}]"
        if shape == "struct":
            return f"{array}[({row} * w + {column}) * 3 + {self.pick('0', '1', '2')}]"
        return f"{array}[{row} * {'w' if shape == 'flat' else '74'} + {column}]"

    def source(self) -> str:
        return self.pick("a", "b", "b", "c", "c", *("rs" if "r" in self.habits else ""))

    def target(self) -> str:
        if self.chance(self.wildness):
            return self.source()
        return "r" if "r" in self.habits else "a"

    def value(self, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.25):
            if self.values and self.chance(0.4):
                return self.pick(*self.values)
            if self.chance(0.15):
                return f"(T){self.pick('3', *self.counters)}"
            return self.place(self.source())
        left, right = self.value(depth - 1), self.value(depth - 1)
        if self.chance(0.12):
            return f"({self.condition(0)} ? {left} : {right})"
        if self.is_real:
            root = "sqrt" if self.element == "double" else "sqrtf"
            return self.pick(
                f"({left} + {right})",
                f"({left} * (T)0.37 - {right})",
                f"({left} * {right} * (T)0.21)",
                f"({left} / ((T)1.5 + {right} * {right}))",
                f"{root}({left} + {self.pick('(T)9', '(T)9', '(T)-0.05')})",
            )
        operator = self.pick("+", "-", "*", "^", "|", "/")
        if operator == "/":
            return f"(T)({{ T divisor = {right}; divisor ? {left} / divisor : 1; }})"
        return f"(T)(1u * {left} {operator} {right})"

    def condition(self, depth: int = 1) -> str:
        counter = self.pick(*self.counters)
        limit = "(T)1.3" if self.is_real else "(T)120"
        return self.pick(
            f"{self.value(depth)} > {limit}",
            f"{self.value(depth)} < {self.value(0)}",
            f"{counter} != {self.pick('5', *self.counters)}",
            f"{counter} % 3 == 0",
            f"{counter} > 1 && {self.value(0)} < {limit}",
            "w > 30",
            self.border(),
            f"{self.border()} {self.pick('&&', '||')} {self.border()}",
        )

    def border(self) -> str:
        """The narrow types wrap around while the loop runs."""
        cast = self.pick("", "", "(uint8_t)", "(int8_t)")
        moving = f"{self.pick(*self.counters)} * {self.pick('1', '1', '-1', '3', '-7', '16')}"
        limit = self.pick("0", "2", "n - 2", "m", "w - 9", "w * 5")
        relation = self.pick("<", "<=", ">", ">=", "!=", "==")
        return f"{cast}({moving} + {self.pick('0', '1', 'w')}) {relation} {cast}({limit})"

    def declaration(self) -> str:
        name = f"v{next(self.names)}"
        text = f"T {name} = {self.value(1)};"
        self.values.append(name)
        return text

    def statement(self, nesting: int) -> str:
        kind = self.choices.random()
        if kind < 0.15 and nesting < 2:
            otherwise = f" else {self.block(nesting + 1)}" if self.chance(0.4) else ""
            return f"if ({self.condition()}) {self.block(nesting + 1)}{otherwise}"
        if kind < 0.2 and len(self.counters) > 1:
            return f"if ({self.condition()}) {self.pick('break', 'continue')};"
        if kind < 0.22:
            return self.divergent_loop()
        if kind < 0.3:
            return self.idiom()
        if kind < 0.35:
            step = f"(uint32_t)({self.condition(0)}) + {self.pick(*self.counters)}"
            return self.pick(
                f"count += {step};",
                f"count -= {step};",
                f"{{ uint32_t next = {step}; if (next > most) most = next; }}",
                f"count = count * 3 + {step};" if self.chance(self.wildness) else "count++;",
            )
        if kind < 0.4 and (len(self.counters) == 1 or self.chance(self.wildness)):
            return f"total += {self.value(1)};"
        if kind < 0.65 and self.values:
            return f"{self.pick(*self.values)} {self.pick('=', '+=', '+=')} {self.value()};"
        return f"{self.place(self.target())} {self.pick('=', '+=')} {self.value()};"

    def idiom(self) -> str:
        start, size = self.pick(*self.counters), self.value(1)
        fields = self.choices.randint(2, 4)
        reach = fields + self.choices.choice([0, 0, 1, 1, fields, fields + 1])
        order = self.choices.sample(range(reach), reach - self.chance(self.wildness))
        pixel = " ".join(
            f"a[{self.counters[-1]} * {fields} + {k}] = {self.value(1)};" for k in order
        )
        test = self.pick(
            f"b[{start} + t] != c[t]",
            f"c[{start} + t] > 3",
            "(b[t] > 1) == (c[t] > 1)",
            "c[t] != 7 && c[t] != 44",
        )
        magnitude = f"{'fabs' if self.element == 'double' else 'fabsf'}({size})"
        return self.pick(
            f"{{ {pixel} }}",
            f"{{ {pixel} }}",
            f"{{ total += {size}; {self.place(self.target())} = total * 3 - total / 7 + 1; }}",
            f"{{ I t = 0; while (t < m && {test}) t++; count += t; }}",
            f"*u += (uint32_t){start} + (*u >> 3);",
            f"count += *u + {start};",
            f"{{ T x = {magnitude if self.is_real else size}; if (x > largest) largest = x; }}",
        )

    def divergent_loop(self) -> str:
        start, result = self.value(0), self.pick(*self.values, "total")
        step = "x = x * (T)1.7 + (T)0.01" if self.is_real else "x = x * 3u + 1"
        goes_on = "x < 40" if self.is_real else "x % 8"
        return (
            f"{{ T x = {start}; int t = 0; while (t < m && {goes_on}) {{ {step}; t++; }} "
            f"{result} += {self.pick('x', 't')}; }}"
        )

    def block(self, nesting: int) -> str:
        count = self.choices.randint(1, 2)
        return "{ " + " ".join(self.statement(nesting) for _ in range(count)) + " }"

    def head(self, counter: str) -> str:
        outer = self.pick("0", *self.counters)
        first = self.pick("0", "0", "0", "1", "2", outer)
        end = self.pick("n", "n", "m", "m", "n", "7", outer if self.counters else "m")
        if self.index in ("int", "long") and self.chance(0.12):
            return f"for (I {counter} = {end} - 1; {counter} >= {first}; {counter}--)"
        step = self.pick(*[f"{counter}++"] * 7, f"{counter} += 2")
        return f"for (I {counter} = {first}; {counter} < {end}; {step})"

    def loop(self, depth: int) -> str:
        counter = f"i{next(self.names)}"
        lines = [self.head(counter) + " {"]
        known = len(self.values)
        self.counters.append(counter)
        if len(self.counters) == 1 and self.chance(0.2):
            lines.append("seed = seed * 5 + 1; T drawn = (T)(seed % 7);")
            self.values.append("drawn")
        lines += [self.declaration() for _ in range(self.choices.randint(0, 2))]
        if depth > 1:
            lines += [self.statement(0)] if self.chance(0.25) else []
            for _ in range(self.choices.choice([1, 1, 1, 2])):
                guard = f"if ({self.condition()}) " if self.chance(0.12) else ""
                lines.append(guard + self.loop(depth - 1))
        if depth == 1 or self.chance(0.3):
            lines += [self.statement(0) for _ in range(self.choices.randint(1, 2))]
        if self.values[known:] and self.chance(0.85):
            kept = " + ".join(self.values[known:])
            places = [self.place(self.target()), *self.values[:known]]
            lines.append(f"{self.pick(*places)} += {kept};")
        self.counters.pop()
        del self.values[known:]
        return "\n".join([*lines, "}"])


def _kernel(name: str, choices: random.Random) -> tuple[str, str]:
    kernel = _Kernel(
        choices, choices.choice(_ELEMENTS), choices.choice(_INDICES), choices.choice([0, 0.05, 0.2])
    )
    if kernel.chance(0.25):
        kernel.habits["r"] = "flat", choices.sample([0, 1], 2)
    body = kernel.loop(choices.choice([1, 2, 2, 2, 2, 3, 3]))
    if kernel.chance(0.3):
        body = re.sub(r"\b([nmw])\b", r"(I)p->\1", body)
    text = f"""
#define T {kernel.element}
#define I {kernel.index}
__attribute__((noinline)) T {name}(T* a, T* b, T* c, T** r, T** s, I n, I m, I w,
  const struct shape* p, uint32_t* u) {{
T total = 0, largest = 0;
uint32_t count = 0, most = 0, seed = n;
{body}
return total + largest + (T)(count % 1009) + (T)most + (T)(seed % 5);
}}
#undef T
#undef I
"""
    return text, f"  TEST({name}, {kernel.element})\n"


def _generate(seed: int, _shell: Shell) -> bytes:
    choices = random.Random(seed)
    kernels, tests = zip(*(_kernel(f"kernel{n}", choices) for n in range(_KERNELS)), strict=True)
    return f"{_PRELUDE}{''.join(kernels)}\nint main(void) {{\n{''.join(tests)}}}\n".encode()


def programs(first_seed: int) -> Iterator[Program]:
    """One program for each seed, without end."""
    return (
        Program(f"nests-{seed}", seed, partial(_generate, seed), libraries=["-lm"])
        for seed in itertools.count(first_seed)
    )
