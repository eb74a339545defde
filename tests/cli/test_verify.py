"""`hone verify`, as users meet it."""

import json
import re
import shutil
from pathlib import Path

from project import Json, ProjectTest

_TARGET = Path(__file__).resolve().parent.parent.parent / "targets/x86-64"
_EQUAL, _DIFFERENT, _BAD_INPUT, _UNDECIDED = range(4)
_REGISTERS = "--in edi,esi --out eax"

_FILES = {
    "mean.c": "unsigned f(unsigned x, unsigned y) { return ((unsigned long)x + y) / 2; }\n",
    "wraps.c": "unsigned f(unsigned x, unsigned y) { return (x + y) / 2; }\n",
    "mean.s": """\
f:
  movl %edi, %eax
  addl %esi, %eax
  rcrl %eax
  ret
""",
    "wraps.s": """\
f:
  leal (%rdi,%rsi), %eax
  shrl %eax
  ret
""",
    "mean.ll": """\
define i32 @f(i32 %x, i32 %y) {
  %both = and i32 %x, %y
  %either = xor i32 %x, %y
  %half = lshr i32 %either, 1
  %mean = add i32 %both, %half
  ret i32 %mean
}
""",
}

# Compilers give this a jump table, a table of constants and a global.
_SWITCH = """\
static const short steps[4] = {3, -5, 700, 11};
unsigned calls;
unsigned f(unsigned choice, unsigned x) {
  calls++;
  switch (choice) {
    case 0: return x + 1;
    case 1: return x * 9;
    case 2: return x >> 3;
    case 3: return x ^ steps[x & 3];
    case 4: return -x;
    case 5: return x & 0xff00;
    default: return 0;
  }
}
"""

_OVERLOADS = """\
namespace math {
int twice(int x) { return x + x; }
long twice(long x) { return x + x; }
struct Counter {
  unsigned count;
  unsigned next();
};
unsigned Counter::next() { return ++count; }
}
extern "C" int plain(const int& x) { return ~x; }
"""


class VerifyTest(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        for name, text in _FILES.items():
            self.write(name, text)

    def verify(self, arguments: str, status: int = _EQUAL, function: str = "f") -> str:
        """All that the command prints."""
        finished = self.shell(f"hone verify --function '{function}' {arguments} 2>&1", None)
        self.assertEqual(finished.returncode, status, f"{arguments}\n{finished.stdout}")
        return finished.stdout

    def result(self, arguments: str, status: int | None) -> Json:
        finished = self.shell(f"hone verify --function f --json {arguments}", status)
        return dict(json.loads(finished.stdout))


class LanguagesTest(VerifyTest):
    def test_either_side_may_give_the_signature(self) -> None:
        for files in ("mean.c mean.s", "mean.s mean.c", "mean.ll mean.s", "mean.c mean.ll"):
            self.assertIn("equal", self.verify(files))
        self.verify("wraps.s mean.ll", _DIFFERENT)

    def test_ir_from_clang(self) -> None:
        self.shell("clang-22 -O2 -g -S -emit-llvm mean.c -o clang.ll")
        self.shell("clang-22 -O2 -c -emit-llvm wraps.c -o wraps.bc")
        self.verify("clang.ll mean.s")
        self.verify("wraps.bc wraps.s")
        self.verify("wraps.bc clang.ll", _DIFFERENT)

    def test_names_in_cxx(self) -> None:
        self.write("math.cc", _OVERLOADS)
        self.shell("g++ -O2 -S math.cc")
        for name in (
            "plain",
            "next",
            "math::Counter::next",
            "_ZN4math5twiceEl",
            "math::twice(int)",
        ):
            with self.subTest(name):
                self.verify("math.cc math.s", function=name)
        complaint = self.verify("math.cc math.s", _BAD_INPUT, "twice")
        self.assertRegex(complaint, "math.cc: .*_ZN4math5twiceEi.*_ZN4math5twiceEl")

    def test_c_against_cxx(self) -> None:
        self.write("mean.cpp", _FILES["mean.c"])
        self.verify("mean.c mean.cpp")

    def test_flags_reach_the_preprocessor_of_c_and_of_assembly(self) -> None:
        self.write("include/step.h", "#define STEP (2 * HALF)\n")
        self.write("step.c", '#include "step.h"\nint f(int x) { return x ^ STEP; }\n')
        body = "  movl $(STEP + EXTRA), %eax\n  xorl %edi, %eax\n  ret\n"
        self.write("step.S", f'#include "step.h"\nf:\n{body}')
        self.verify("step.c step.S -- -Iinclude -DHALF=3 -DEXTRA=0")
        self.verify("step.c step.S -- -Iinclude -DHALF=3 -DEXTRA=1", _DIFFERENT)

    def test_what_compilers_print(self) -> None:
        self.write("switch.c", _SWITCH)
        for compiler in ("gcc", "clang-22"):
            for flags, sign in (
                ("-masm=intel", ".intel_syntax"),
                ("-fcf-protection", "notrack"),
                ("-g -fverbose-asm -ffunction-sections", ".loc"),
                ("-fPIC -masm=intel", "@GOTPCREL"),
                ("-fno-pie", ".quad"),
                ("-fno-pie -masm=intel", ".quad"),
            ):
                with self.subTest(compiler, flags=flags):
                    self.shell(f"{compiler} -O2 {flags} -S switch.c")
                    self.assertIn(sign, self.read("switch.s"))
                    self.verify("switch.c switch.s")

    def test_an_address_in_the_intel_syntax_of_gcc(self) -> None:
        self.write("name.c", 'const char* f(int x) { return x ? "one" : "other"; }\n')
        self.shell("gcc -O2 -fno-pie -masm=intel -S name.c")
        self.assertIn("OFFSET FLAT:", self.read("name.s"))
        self.verify("name.c name.s")

    def test_comments_macros_and_upper_case(self) -> None:
        self.write(
            "free.s",
            "/* The mean,\n   rounded down. */\n.macro halve r\n  RCR \\r\n.endm\n"
            "f: MOV %EDI, %EAX; Add %esi, %eax  # not: ret\n  halve %eax  // nor: ret\n  RET",
        )
        self.verify("mean.s free.s --in EDI,%esi --out EAX")

    def test_files_from_windows(self) -> None:
        for name in ("mean.c", "mean.s", "mean.ll"):
            self.write(name, "\ufeff" + _FILES[name].replace("\n", "\r\n"))
        self.verify("mean.c mean.s")
        self.verify("mean.ll mean.s")
        self.edit("mean.s", "rcrl %eax", "cpuid")
        self.assertIn("mean.s:4: ", self.verify("mean.c mean.s", _UNDECIDED))

    def test_awkward_paths(self) -> None:
        self.write("mes données/la moyenne.c", _FILES["mean.c"])
        self.write("mes données/MEAN.S", _FILES["mean.s"])
        self.verify("'mes données/la moyenne.c' 'mes données/MEAN.S'")
        self.write('à "b".s', "f:\n  cpuid\n  ret\n")
        self.assertIn('à "b".s:2: ', self.result("mean.c 'à \"b\".s'", _UNDECIDED)["reason"])

    def test_it_leaves_no_files(self) -> None:
        before = set(self.folder.iterdir())
        self.verify("mean.c mean.ll")
        self.assertEqual(set(self.folder.iterdir()), before)
        self.assertEqual(list(self.temporary.iterdir()), [])


class ResultsTest(VerifyTest):
    def test_a_proof_as_json(self) -> None:
        result = self.result("mean.c mean.s --trace", _EQUAL)
        self.assertEqual(result["verdict"], "equal")
        self.assertFalse(result.get("differences"))
        self.assertIsInstance(result["seconds"], float)

    def test_a_counterexample_has_named_inputs_and_both_outputs(self) -> None:
        for arguments, names, output in (
            ("mean.c wraps.c", ("x", "y"), "result"),
            ("mean.ll wraps.s", ("x", "y"), "result"),
            (f"mean.s wraps.s {_REGISTERS}", ("edi", "esi"), "eax"),
        ):
            with self.subTest(arguments):
                result = self.result(arguments, _DIFFERENT)
                self.assertEqual(result["verdict"], "different")
                self.assertEqual(tuple(each["name"] for each in result["inputs"]), names)
                total = sum(int(each["value"], 16) for each in result["inputs"])
                [difference] = result["differences"]
                self.assertEqual(difference["what"], output)
                self.assertEqual(int(difference["a"], 16), total // 2)
                self.assertEqual(int(difference["b"], 16), total % 2**32 // 2)

    def test_a_counterexample_as_text(self) -> None:
        self.write("a.c", "int f(int key) { return key == 0x1234abcd ? 0x5151 : 0x7272; }\n")
        self.write("b.c", "int f(int key) { return 0x7272; }\n")
        text = self.verify("a.c b.c", _DIFFERENT)
        self.assertRegex(text, r"(?s)differ.*key.*0x1234abcd.*result.*0x0*5151.*0x0*7272")
        self.assertNotIn("\x1b", text)

    def test_a_counterexample_shows_the_junk_that_matters(self) -> None:
        self.write("a.s", "f:\n  movl %edi, %eax\n  ret\n")
        self.write("b.s", "f:\n  leal (%rdi,%r9), %eax\n  ret\n")
        result = self.result("a.s b.s --in edi --out eax", _DIFFERENT)
        values = {each["name"]: int(each["value"], 16) for each in result["inputs"]}
        self.assertEqual(set(values), {"edi", "r9"})
        self.assertEqual(int(result["differences"][0]["b"], 16), sum(values.values()) % 2**32)

    def test_a_counterexample_in_memory(self) -> None:
        self.write("a.c", "void f(unsigned char* p) { p[1] = p[0] + 1; }\n")
        self.write("b.c", "void f(unsigned char* p) { p[1] = p[0] | 1; }\n")
        result = self.result("a.c b.c", _DIFFERENT)
        [pointer] = [int(each["value"], 16) for each in result["inputs"] if each["name"] == "p"]
        memory = {
            int(each["address"], 16) + at: int(each["value"], 16) >> 8 * at & 255
            for each in result["inputs"]
            if each["name"] == "memory"
            for at in range(each["bytes"])
        }
        [difference] = result["differences"]
        self.assertEqual(int(difference["what"].removeprefix("memory at "), 16), pointer + 1)
        self.assertEqual(int(difference["a"], 16), (memory[pointer] + 1) % 256)
        self.assertEqual(int(difference["b"], 16), memory[pointer] | 1)

    def test_a_spent_budget_is_no_proof(self) -> None:
        # They differ only on the two prime factors of the constant.
        signature = "int f(unsigned long x, unsigned long y)"
        product = (2**61 - 1) * (2**64 - 59)
        constant = f"((unsigned __int128){product >> 64}u << 64 | {product % 2**64}u)"
        self.write("a.c", f"{signature} {{ return (unsigned __int128)x * y == {constant}; }}\n")
        self.write("b.c", f"{signature} {{ return 0; }}\n")
        self.assertNotEqual(self.result("a.c b.c --budget 1s", None)["verdict"], "equal")


class UndecidedTest(VerifyTest):
    def assert_named(self, file: str, text: str, reason: str) -> None:
        self.write(file, text)
        printed = self.verify(f"mean.c {file}", _UNDECIDED)
        self.assertIn("could not decide", printed.lower())
        self.assertRegex(printed, re.escape(f"{file}:") + reason)

    def test_lines_of_c(self) -> None:
        start = "unsigned g(unsigned);\nunsigned f(unsigned x, unsigned y) {\n"
        for statement, reason in (
            ("while (x > y) x--, y++;", "3: a loop"),
            ("x = g(y);", "3: a call"),
            ('__asm__ volatile("mfence");', "3: an instruction that is not described: mfence"),
        ):
            with self.subTest(statement):
                self.assert_named("b.c", f"{start}  {statement}\n  return x;\n}}\n", reason)

    def test_lines_of_ir(self) -> None:
        start = "declare i32 @g(i32)\ndefine i32 @f(i32 %x, i32 %y) {\n  br label %body\nbody:\n"
        for body, reason in (
            ("br label %body", "5: a loop"),
            ("%r = call i32 @g(i32 %x)\n  ret i32 %r", "5: a call"),
            ('call void asm "mfence", ""()\n  ret i32 %x', "5: an instruction that is not"),
        ):
            with self.subTest(body):
                self.assert_named("b.ll", f"{start}  {body}\n}}\n", reason)

    def test_lines_of_assembly(self) -> None:
        self.assert_named("b.s", "f:\n.L2:\n  decl %edi\n  jne .L2\n  ret\n", "4: a loop: jne .L2")
        self.assert_named("b.s", "# One\n\nf:\n  call g\n  ret\n", "4: a call: callq? g")
        self.write("two_lines.h", "#define ONE 1\n#define TWO 2\n")
        self.assert_named("b.S", '#include "two_lines.h"\nf:\n  fsin\n  ret\n', "3: .*: fsin")

    def test_a_loop_in_another_function_does_not_matter(self) -> None:
        self.write("b.c", "void spin(volatile int* p) { while (*p); }\n" + _FILES["mean.c"])
        self.verify("b.c mean.s")


class BadInputTest(VerifyTest):
    def assert_refused(self, arguments: str, complaint: str) -> None:
        self.assertRegex(self.verify(arguments, _BAD_INPUT), complaint)

    def test_usage(self) -> None:
        self.assertIn("--function", self.shell("hone verify --help").stdout)
        self.assertIn("--function", self.shell("hone verify mean.c mean.s", _BAD_INPUT).stderr)
        self.verify("mean.c", _BAD_INPUT)
        self.verify("mean.c mean.s wraps.s", _BAD_INPUT)
        self.assert_refused("mean.c mean.s --frobnicate", "--frobnicate")
        self.assert_refused("mean.c mean.s --budget soon", "soon")
        self.assert_refused("mean.c mean.s -- -march=abacus", "abacus")
        self.assert_refused("mean.c mean.c -- --target=mips-linux-gnu", "mips")

    def test_files_that_cannot_be_read(self) -> None:
        self.assert_refused("missing.c mean.s", "missing.c")
        self.assert_refused("mean.c missing.s", "missing.s")
        (self.folder / "folder.s").mkdir()
        self.assert_refused("mean.c folder.s", "folder.s")
        self.shell("clang-22 -c mean.s && cp mean.o binary.s && cp mean.o binary.bc")
        self.assert_refused("mean.c mean.o", r"mean\.o: .*\.s")
        self.assert_refused("mean.c binary.s", "binary.s:")
        self.assert_refused("mean.c binary.bc", "binary.bc:")

    def test_unknown_function(self) -> None:
        self.edit("wraps.s", "f:", "average:")
        self.assert_refused("mean.c wraps.s", "wraps.s: .*'f'.*average")
        self.write("empty.s", "")
        self.assert_refused("mean.c empty.s", "empty.s: .*'f'")
        self.write("unused.c", f"static {_FILES['mean.c']}")
        self.assert_refused("unused.c mean.s", "unused.c: .*static")

    def test_unknown_register(self) -> None:
        self.assert_refused("mean.s wraps.s --in edi,exi --out eax", "exi")
        self.assert_refused("mean.s wraps.s --in edi,esi --out w0", "w0")

    def test_syntax_errors(self) -> None:
        for name, old, new, line in (
            ("mean.c", "+ y", "+ z", 1),
            ("mean.ll", "lshr", "shift", 4),
            ("mean.s", "addl %esi", "addl %rsi", 3),
        ):
            with self.subTest(name):
                self.edit(name, old, new)
                self.assert_refused(f"wraps.c {name}", f"{name}:{line}:")

    def test_signatures_that_disagree(self) -> None:
        self.write("wide.c", "double f(double x) { return x; }\n")
        self.assertIn("different signatures", self.verify("mean.c wide.c", _BAD_INPUT))
        for name, kind in (("signed", "signed char"), ("unsigned", "unsigned char")):
            self.write(f"{name}.c", f"int f({kind} x) {{ return x * 3; }}\n")
        self.verify("signed.c unsigned.c -- -O2", _BAD_INPUT)

    def test_a_function_that_only_chooses_another(self) -> None:
        self.write("chooser.s", ".type f,@gnu_indirect_function\n" + self.read("mean.s"))
        self.assertIn("no code for 'f'", self.verify("mean.c chooser.s", _BAD_INPUT))

    def test_an_unknown_cpu(self) -> None:
        self.assertIn("no CPU named", self.verify("mean.s mean.s -- -march=none", _BAD_INPUT))

    def test_the_budget_also_ends_a_compile(self) -> None:
        self.write("slow.c", '#include "never"\n')
        self.shell("mkfifo never")
        self.assertIn("time allowed", self.verify("slow.c mean.s --budget 0.1s", _UNDECIDED))


class DescriptionTest(VerifyTest):
    _COMMAND = f"mean.s wraps.s {_REGISTERS} --description own/machine.hone"

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(_TARGET, self.folder / "own")

    def add(self, entry: str) -> int:
        """Returns the number of the new line."""
        self.write("own/integer.hone", f"{self.read('own/integer.hone')}{entry}\n")
        return self.read("own/integer.hone").count("\n")

    def test_one_entry_adds_an_instruction(self) -> None:
        self.write("wraps.s", _FILES["mean.s"].replace("  ret", "  lfence\n  ret"))
        self.verify(self._COMMAND, _UNDECIDED)
        self.add('inst () assembles "lfence" means {}')
        self.verify(self._COMMAND)

    def test_a_type_error_is_named_with_line_and_column(self) -> None:
        line = self.add('inst (d: r32, s: r64) assembles "movnti {s}, {d}" means d := d + s')
        complaint = self.verify(self._COMMAND, _BAD_INPUT)
        self.assertRegex(complaint, rf"own/integer\.hone:{line}:6[2-6]: .*(32.*64|64.*32)")

    def test_a_missing_description(self) -> None:
        complaint = self.verify("mean.c mean.s --description none.hone", _BAD_INPUT)
        self.assertIn("none.hone", complaint)
