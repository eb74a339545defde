"""Random functions full of checks that are true or almost true, to catch an unsound proof.

Their inputs have 8 bits, so a program can try them all: a wrongly removed check always shows.
"""

import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from check_idioms import LOOPS, STRAIGHT
from check_terms import guarded_check, joined_check, term
from process import Shell
from program import Program

_FUNCTIONS = 12
_NARROW = [("uint8_t", 255), ("int8_t", 127), ("U", 255)]  # With each type's greatest value.
_WIDE = ["int", "unsigned", "long", "size_t", "uint16_t"]

_PRELUDE = r"""
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef unsigned _BitInt(8) U;
typedef signed _BitInt(8) S;
typedef unsigned Function(uint8_t, uint8_t, uint8_t);

uint8_t table[256], marks[256];
unsigned trace, failed;
static jmp_buf escape;

__attribute__((noinline)) _Noreturn void fail(unsigned check) {
  failed = check;
  _longjmp(escape, 1);
}

#define CHECK(condition) do { if (!(condition)) fail(__COUNTER__); } while (0)
#define ROUND if (++rounds > 70) break
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define note(value) (trace = trace * 33 + (unsigned)(value))
#define mark(value) (marks[(uint8_t)(value)] += 1)

static uint64_t hash;
static void mix(uint64_t bits) { hash = (hash ^ bits) * 0x9e3779b97f4a7c15 + (hash >> 29); }

static void test(const char* name, Function* volatile function, unsigned inputs) {
  static volatile unsigned next, failures;
  hash = next = failures = 0;
  if (_setjmp(escape)) {
    failures++;
    mix((uint64_t)next << 32 | failed);
  }
  while (next < inputs) {
    unsigned input = next++;
    mix(trace);
    mix(function(input, input >> 8, input >> 16));
  }
  mix(trace);
  for (int i = 0; i < 256; i++) mix(marks[i]);
  printf("%s %016llx, %u of %u failed\n", name, (unsigned long long)hash, failures, inputs);
}
"""


@dataclass(frozen=True)
class _Writer:
    choices: random.Random
    slip_rate: float
    has_third: bool

    def chance(self, rate: float) -> bool:
        return self.choices.random() < rate

    def operand(self, name: str, small: bool) -> str:
        text = name if self.chance(0.75) else term(self.choices, name, 1).text
        if not small:
            return text
        # A signed value that is small in magnitude crosses 127/128 and 255/0 when it is converted.
        return self.choices.choice([f"{text} & 15", f"(uint8_t){text} % 11", f"(int8_t){text} % 9"])

    def variant(self, idiom: str) -> str:
        def slip(match: re.Match[str]) -> str:
            right, *slips = match[1].split("~")
            return self.choices.choice(slips) if self.chance(self.slip_rate) else right

        text = re.sub("`(.*?)`", slip, idiom)
        return re.sub("@(.*?)@", lambda match: self.choices.choice(match[1].split("~")), text)

    def body(self, value: str, depth: int, nests: bool) -> str:
        if not nests and (depth > 0 or self.chance(0.7)):
            return self.choices.choice([f"note({value});", f"mark({value});", f"sum += {value};"])
        name = f"inner{depth}"
        inner = self.block([name, self.choices.choice("ab")], depth + 1, nests)
        return f"{{ uint8_t {name} = {value};\n{inner} }}"

    def block(self, names: list[str], depth: int, loops: bool) -> str:
        """Code that reads the two named values. A loop in or around another has few rounds."""
        pick = self.choices.choice
        first, second = self.choices.sample(names, 2)
        if not loops and self.chance(0.6):
            slips = self.chance(self.slip_rate)
            if self.chance(0.35):
                return guarded_check(self.choices, first, slips)
            return joined_check(self.choices, first, second, slips)
        idiom = self.variant(pick(LOOPS if loops else STRAIGHT))
        nests = depth == 0 and "BODY" in idiom and not self.has_third and self.chance(0.15)
        small = loops and (nests or depth > 0 or self.has_third)
        idiom = re.sub(r"BODY\((.*?)\);", lambda match: self.body(match[1], depth, nests), idiom)
        narrow, top = pick(_NARROW)
        step = "c * 2 + 1" if self.has_third else pick(["1", "3", "8", f"({second} & 7) + 1"])
        return (
            f"{{ typedef {narrow} T; typedef {pick(_WIDE)} W;\n"
            f"enum {{ K = {pick([2, 3, 4, 5, 7, 8, 10])}, TOP = {top} }};\n"
            f"T n = {self.operand(first, small)}, m = {self.operand(second, small)}, k = {step};\n"
            f"{idiom} }}"
        )


def _function(name: str, choices: random.Random) -> tuple[str, str]:
    writer = _Writer(choices, choices.choice([0, 0.2, 0.5]), has_third=choices.random() < 0.15)
    kinds = choices.choice([[True], [False, True], [True, False], [False, False, False]])
    body = "\n".join(writer.block(["a", "b"], 0, loops) for loops in kinds)
    text = f"""
__attribute__((noinline)) unsigned {name}(uint8_t a, uint8_t b, uint8_t c) {{
unsigned sum = 0, rounds = 0;
c &= 3;
{body}
return sum;
}}
"""
    return text, f'  test("{name}", {name}, 1 << {18 if writer.has_third else 16});\n'


def _generate(seed: int, _shell: Shell) -> bytes:
    choices = random.Random(seed)
    functions, tests = zip(*(_function(f"f{n}", choices) for n in range(_FUNCTIONS)), strict=True)
    fill = f"  for (int i = 0; i < 256; i++) mix(i + {seed}), table[i] = hash >> 56;\n"
    return f"{_PRELUDE}{''.join(functions)}\nint main(void) {{\n{fill}{''.join(tests)}}}\n".encode()


def programs(first_seed: int) -> Iterator[Program]:
    """One program for each seed, without end."""
    return (
        Program(f"checks-{seed}", seed, partial(_generate, seed))
        for seed in itertools.count(first_seed)
    )
