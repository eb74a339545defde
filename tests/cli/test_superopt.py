"""`hone superopt`, as users meet it."""

import json
import signal
from pathlib import Path

from project import Json, ProjectTest

_TESTS = Path(__file__).resolve().parent.parent
_V3 = "-march=x86-64-v3"

_MEAN = """\
\t.text
\t.globl f
\t.type f, @function
f:
\t.cfi_startproc
\tendbr64
\tpushq %rbp
\t.cfi_def_cfa_offset 16
\tmovl %edi, %eax
\tandl %esi, %eax
\txorl %esi, %edi
\tshrl %edi
\taddl %edi, %eax
\tpopq %rbp
\t.cfi_def_cfa_offset 8
\tret
\t.cfi_endproc
"""

_INTEL = """\
.intel_syntax noprefix
.globl f, g
f: mov eax, edi ; add eax, edi ; add eax, edi ; add eax, esi
  ret
g: mov eax, 7
  ret
"""

# Gcc lets a caller keep values in registers that a function of the same file does not write.
_CALLED = """\
f:
  movl %edi, %eax
  ret
.globl g
g:
  call f
  addl %edi, %eax
  ret
"""

_CALLS = """\
#include <stdio.h>
int total;
int f(const int *values, int count) {
  for (int at = 0; at < count; at++) {
    total += values[at] * 3;
    printf("%d ", total);
  }
  return total;
}
int main(void) { return f((int[]){4, -9, 100}, 3) != 285; }
"""


class SuperoptTest(ProjectTest):
    def search(self, file: str, options: str = "", flags: str = _V3, name: str = "f") -> Json:
        trials = "" if "--trials" in options else "--trials 300000"
        command = f"hone superopt {file} --function {name} -o out.s --json {trials} {options}"
        result = dict(json.loads(self.shell(f"{command} -- {flags}").stdout))
        self.shell("as out.s -o out.o && clang-22 -c out.s -o clang.o")
        return result

    def case(self, name: str, options: str) -> Json:
        """Searches for a shorter version, and compares it with its source on the CPU."""
        source = next((_TESTS / "verify").glob(f"*/{name}.c"))
        result = self.search(str(source), f"--goal length {options}", name=name)
        defines = f"'-DSOURCE=\"{source}\"' -DFUNCTION={name}"
        self.shell(f"g++ -std=c++23 {defines} -c {_TESTS}/superopt/compare.cc")
        self.shell("g++ compare.o out.o -o compare && ./compare")
        return result

    def test_it_beats_the_compiler_and_the_comparison_can_fail(self) -> None:
        result = self.case("sign_to_two", "")
        self.assertEqual((result["after"], result["proved"]), (2, True))
        self.assertGreater(result["before"], 2)
        self.assertGreaterEqual(result["proposals"], result["evaluated"])
        self.write(
            "wrong.s", ".globl sign_to_two\nsign_to_two: shrl $30, %edi; movl %edi, %eax; ret\n"
        )
        self.shell("g++ compare.o wrong.s -o compare")
        self.shell("./compare", 1)

    def test_from_nothing_and_from_unoptimized_code(self) -> None:
        self.assertEqual(self.case("p01", "--from empty")["after"], 1)
        self.assertLessEqual(self.case("p16", "--from given --trials 1000000")["after"], 3)

    def test_memory_and_loops(self) -> None:
        result = self.case("saxpy", "--from given --trials 1000000")
        self.assertLess(result["after"], 30)
        result = self.case("list", "--from given")
        self.assertEqual(result["regions"], 1)
        self.assertLess(result["after"], result["before"])

    def test_calls_and_globals_and_the_rest_of_the_file(self) -> None:
        self.write("calls.c", _CALLS)
        for flags in ("", "-g", "-fPIC"):
            with self.subTest(flags):
                result = self.search("calls.c", "--from given", flags)
                self.assertLess(result["after"], result["before"])
                self.assertEqual(self.shell("gcc out.o -o calls && ./calls").stdout, "12 -15 285 ")

    def test_a_version_that_passes_almost_every_test_is_refuted(self) -> None:
        self.write(
            "needle.c", "unsigned f(unsigned x) { return x * 0x9e3779b1 == 0x1234567 ? 1 : x; }\n"
        )
        self.assertGreater(self.search("needle.c")["refuted"], 0)
        self.shell("hone verify needle.c out.s --function f")

    def test_pointers_may_overlap(self) -> None:
        self.write("twice.c", "int f(int *a, int *b) { *a = 1; *b = 2; return *a; }\n")
        self.search("twice.c", "--from given")
        self.write("main.c", "int f(int *, int *);\nint main(void) { int x; return f(&x, &x); }\n")
        self.shell("gcc main.c out.o -o twice")
        self.shell("./twice", 2)

    def test_the_same_trials_give_the_same_code_on_any_number_of_cores(self) -> None:
        self.write("mean.s", _MEAN)
        texts = set()
        for jobs in (1, 3):
            self.search("mean.s", f"--in edi,esi --out eax --jobs {jobs}")
            texts.add(self.read("out.s"))
        [text] = texts
        self.assertIn("endbr64", text)
        self.assertNotIn("cfi_def_cfa_offset", text)

    def test_files_as_people_save_them(self) -> None:
        self.write("mean.s", _MEAN)
        self.write("mé an.s", "\ufeff" + _MEAN.replace("\n", "\r\n").rstrip())
        clean, saved = (
            self.search(file, "--in edi,esi --out eax") for file in ("mean.s", "'mé an.s'")
        )
        self.assertEqual(clean["result"]["code"], saved["result"]["code"])

    def test_intel_syntax_goes_on_after_the_new_code(self) -> None:
        self.write("intel.s", _INTEL)
        self.assertTrue(self.search("intel.s", "--in edi,esi --out eax")["improved"])
        self.write(
            "main.c", "int f(int, int), g(void);\nint main(void) { return f(5, 1) + g(); }\n"
        )
        self.shell("gcc main.c out.o -o intel")
        self.shell("./intel", 23)

    def test_callers_in_the_file_keep_their_registers(self) -> None:
        self.write("called.s", _CALLED)
        self.assertFalse(self.search("called.s", "--in edi --out eax")["improved"])
        self.write("alone.s", _CALLED.replace("call f", "nop"))
        self.assertTrue(self.search("alone.s", "--in edi --out eax")["improved"])

    def test_a_caller_in_the_file_may_read_the_flags(self) -> None:
        self.write(
            "flags.s", _CALLED.replace("movl %edi, %eax", "cmpl %esi, %edi").replace("addl", "adcl")
        )
        self.assertFalse(self.search("flags.s", "--in edi,esi --out eax")["improved"])

    def test_a_budget_that_is_too_short_still_gives_the_best_level(self) -> None:
        self.write("same.c", "unsigned f(unsigned x) { return x & (x - 1); }\n")
        result = self.search("same.c", "--goal length --budget 0.001s")
        self.assertEqual(result["after"], 1)
        self.assertIn("budget ran out", " ".join(result["notes"]))

    def test_nothing_better_writes_the_given_version(self) -> None:
        self.write("same.c", "unsigned f(unsigned x) { return x & (x - 1); }\n")
        said = self.shell(
            f"hone superopt same.c --function f -o out.s --goal length --trials 50000 -- {_V3}"
        )
        self.assertIn("Found nothing better", said.stdout)
        self.assertIn("blsrl", self.read("out.s"))

    def test_volatile_accesses_stay(self) -> None:
        self.write("device.c", "int f(volatile int *port) { *port = 1; *port = 1; return 0; }\n")
        result = self.search("device.c")
        self.assertEqual((result["improved"], result["evaluated"]), (False, 0))
        self.assertIn("device.c:1: a volatile", result["notes"][0])

    def test_bad_input(self) -> None:
        self.write("mean.s", _MEAN)
        for arguments, cause in (
            ("mean.s --function g -o out.s", "no code for 'g'"),
            ("mean.s --function f -o mean.s", "overwrite the input"),
            ("mean.s --function f -o none/out.s", "cannot be written"),
            ("mean.s --function f -o out.s --out exa", "'exa' is not a register"),
            ("mean.s --function f -o out.s --budget soon", "not a time"),
        ):
            self.assertIn(cause, self.shell(f"hone superopt {arguments}", 2).stderr)
        self.assertEqual(self.read("mean.s"), _MEAN)

    def test_an_interrupt_saves_the_best_so_far(self) -> None:
        self.write("mean.s", _MEAN)
        process = self.start(
            "hone superopt mean.s --function f -o out.s --out eax --budget 1h --trace >log 2>&1"
        )
        self.wait_until(
            "a proof", lambda: (self.folder / "log").exists() and "proved" in self.read("log")
        )
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process), 130)
        self.assertNotIn("pushq", self.read("out.s"))
        self.shell("hone verify mean.s out.s --function f --out eax")
