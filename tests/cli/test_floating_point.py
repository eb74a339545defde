"""Tuning for speed changes no floating-point result, unless the flags allow it."""

import re
import unittest
from pathlib import Path

from speed_project import SpeedTest

_HAS_FMA = re.search(r"\bfma\b", Path("/proc/cpuinfo").read_text()) is not None

# Unrolled, each product would be of two constants. Rounding it first makes the sum zero.
_RAMP = """\
__attribute__((noinline)) double ramp(const double* in) {
  double sum = 0;
  for (int i = 0; i < 100; i++) sum += 1 / (1e-17 + __builtin_fabs(i * 0.37 + in[i]));
  return sum;
}
"""
_MAIN = """\
#include <stdio.h>
double ramp(const double* in);
int main(void) {
  double in[100];
  for (int i = 0; i < 100; i++) in[i] = -(i * 0.37);
  printf("%a\\n", ramp(in));
}
"""
_SUM = """\
#include <stdio.h>
float values[4099];
int main(int count, char** arguments) {
  for (int i = 0; i < 4099; i++) values[i] = 1.0f / (count + i);
  float sum = 0;
  for (int turn = 0; turn < 3000; turn++)
    for (int i = turn; i < 4099; i++) sum += values[i];
  printf("%a\\n", sum);
}
"""


class FloatingPointTest(SpeedTest):
    @unittest.skipUnless(_HAS_FMA, "needs x86's fused multiply-add")
    def test_unrolling_keeps_a_multiply_add_fused(self) -> None:
        self.write("ramp.c", _RAMP)
        self.write("ramp_main.c", _MAIN)
        compile_ramp = "hone-cc -O2 -mfma -fno-vectorize -c ramp.c"
        run = f"{compile_ramp} && clang-22 ramp_main.c ramp.o -o ramp && ./ramp"
        expected = self.shell(run).stdout
        self.tune(compile_ramp, trials=1)
        head = self.read("hone.lock").partition("  trials")[0].replace("goal size", "goal speed")
        recipe = '  function "ramp"\n    loop 0 unroll=full\nend\n'
        self.write("hone.lock", head + recipe)
        self.assertNotEqual(self.shell(run).stdout, expected)
        self.write("hone.lock", f"{head}  module fused\n{recipe}")
        self.assertEqual(self.shell(run).stdout, expected)

    @unittest.skipUnless(_HAS_FMA, "needs x86's fused multiply-add")
    def test_only_what_clang_leaves_fused_is_kept_so(self) -> None:
        source = self.read("nest.c")
        for function, fused in (
            ("double line(double x, double y) { return x * 0.37 + y; }", True),
            ("double line(double y) { double x = 2; return x * 0.37 + y; }", True),
            ("double line(double y) { double x = 3; return x * 0.37 + y; }", False),
        ):
            with self.subTest(function):
                self.remove("hone.lock", "nest.o", "nest_main.o")
                self.write("nest.c", f"{source}\n{function}\n")
                self.tune_to_a_gain("make CFLAGS='-O2 -mfma'")
                nest = self.read("hone.lock").partition('file "nest.c"')[2].partition("\nend")[0]
                self.assertEqual("module fused" in nest, fused, nest)

    def test_fast_math_is_not_taken_for_a_fault_of_the_program(self) -> None:
        self.write("sum.c", _SUM)
        result = self.tune_speed("hone-cc -O2 -ffast-math sum.c -o sum", "./sum; sleep 0.02")
        self.assertIn("-ffast-math", " ".join(result["notes"]))
        self.shell("clang-22 -O2 -ffast-math sum.c -o untuned")
        self.assertEqual(self.shell("./sum").stdout, self.shell("./untuned").stdout)
