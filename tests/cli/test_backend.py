"""Hone's own code generator on x86-64."""

import json
import re

from project import COMPILE, OUTPUT, SOURCES, ProjectTest

_STRICT = "hone-cc -fhone-backend=strict,check -w -fno-vectorize -fno-slp-vectorize"
_MIXED = """\
int printf(const char *, ...);
__attribute__((noinline)) static int twice(int x) { return 2 * x; }
__attribute__((noinline)) static int precise(int x) { return twice(x) * 1.5L; }
__attribute__((noinline)) int timed(int x) { __asm__("incl %0" : "+r"(x)); return precise(x); }
int main(int count, char **words) { printf("%d\\n", twice(timed(count)) + precise(count)); }
"""


class BackendTest(ProjectTest):
    def output(self, build: str) -> tuple[int, str]:
        self.shell(f"{build} -lm -o program")
        finished = self.shell("./program", None)
        return finished.returncode, finished.stdout

    def test_programs_do_what_clangs_do(self) -> None:
        for name in ("control", "integers", "reals"):
            expected = self.output(f"clang-22 -w -O1 backend/{name}.c")
            self.assertGreater(len(expected[1]), 40)
            for flags in ("-O0", "-O2 -masm=intel", "-Oz -fPIC -fhone-order=alphabetical -g"):
                with self.subTest(name=name, flags=flags):
                    build = f"{_STRICT} {flags} backend/{name}.c"
                    self.assertEqual(self.output(build), expected)

    def test_it_links_with_gccs_code_both_ways(self) -> None:
        expected = self.output("gcc backend/caller.c backend/callee.c")
        for own, other in (("caller", "callee"), ("callee", "caller")):
            self.shell(f"gcc -O2 -fPIC -c backend/{other}.c")
            for level in ("-O0", "-O2"):
                with self.subTest(own=own, level=level):
                    build = f"{_STRICT} {level} backend/{own}.c {other}.o"
                    self.assertEqual(self.output(build), expected)
        self.shell(f"{_STRICT} -O2 -fPIC -shared backend/callee.c -o libcallee.so")
        build = f"{_STRICT} -O2 -fno-plt backend/caller.c ./libcallee.so"
        self.assertEqual(self.output(build), expected)

    def test_its_assembly_is_for_any_assembler(self) -> None:
        self.shell(f"{_STRICT} -O2 -fno-addrsig -S {SOURCES}")
        self.assertEqual(self.output("gcc main.s numbers.s text.s"), (0, OUTPUT))

    def test_a_fallback_is_explained_and_the_rest_is_hones(self) -> None:
        self.write("mixed.c", _MIXED)
        said = self.shell("hone-cc -O2 -fhone-backend=trace mixed.c && ./a.out")
        self.assertEqual(said.stdout, "15\n")
        self.assertIn("'precise' falls back to LLVM: it has a long double", said.stderr)
        self.assertIn("'timed' falls back to LLVM: it has inline assembly", said.stderr)
        self.assertEqual(re.findall(r"(\w+): allocated", said.stderr), ["main", "twice"])
        self.assertEqual(self.shell("hone-cc -fhone-backend=quiet -c mixed.c").stderr, "")
        said = self.shell("hone-cc -fhone-backend=strict -c mixed.c -o strict.o", 1)
        self.assertIn("mixed.c: Hone cannot compile 'timed'", said.stderr)
        self.assertFalse((self.folder / "strict.o").exists())

    def test_hardening_is_never_dropped(self) -> None:
        for flag in ("-fstack-protector-all", "-fcf-protection", "-fstack-clash-protection"):
            self.shell(f"{_STRICT} {flag} -c numbers.c", 1)

    def test_exceptions_pass_through_its_frames(self) -> None:
        self.write(
            "middle.c",
            "long middle(long (*f)(long), long n) {\n  if (n == 0) return 0;\n"
            "  volatile char room[n];\n  room[0] = 1;\n  return f(n) * f(n + 1) + room[0];\n}\n"
            "long outer(long (*f)(long), long n) { return middle(f, n) + n * middle(f, n + 9); }\n",
        )
        self.write(
            "thrower.cc",
            '#include <cstdio>\nextern "C" long outer(long (*)(long), long);\n'
            "int main(int n, char**) {\n  long a = n * 3, b = n * 5, c = n * 7;\n"
            "  try { outer([](long x) -> long { if (x > 10) throw x; return x; }, n); }\n"
            '  catch (long x) { std::printf("%ld %ld %ld %ld", x, a, b, c); }\n}\n',
        )
        self.shell(f"{_STRICT} -O2 -fno-inline -fexceptions -c middle.c")
        self.assertEqual(self.output("clang++-22 -O2 thrower.cc middle.o"), (0, "11 3 5 7"))

    def test_it_writes_line_tables(self) -> None:
        self.write("f.c", "int g(int);\nint f(int x) {\n  x *= 77;\n  return g(x) + 1;\n}\n")
        self.shell(f"{_STRICT} -O1 -g -c f.c && llvm-dwarfdump-22 --verify f.o")
        self.assertRegex(self.shell("llvm-objdump-22 -dl f.o").stdout, r"f\.c:3\n.*imull")

    def test_the_order_decides_between_rules(self) -> None:
        self.write("f.c", "int f(int x) { return x * 8; }\n")
        build = f"{_STRICT} -O2 -S -o - f.c"
        self.assertIn("shll", self.shell(build).stdout)
        self.write("é 1.order", "\ufeffhone-order 1 x86-64\r\n\r\n\tIMUL_constant32 # first")
        self.assertIn("imull", self.shell(f"{build} '-fhone-order=é 1.order'").stdout)
        self.write("bad.order", "hone-order 1 x86-64\nadd32\nadd33\n")
        said = self.shell(f"{build} -fhone-order=bad.order", 1).stderr
        self.assertIn("bad.order:3: x86-64 has no rule named 'add33'", said)

    def test_a_lock_file_can_choose_it_for_one_function(self) -> None:
        self.tune_until_smaller()
        before = self.bytes_of("numbers.o")
        lock = re.sub(r"    (backend|settings) .*\n", "", self.read("hone.lock"))
        chosen, count = re.subn(
            r'(  function "\w+"\n)', r"\1    settings backend=small\n", lock, count=2
        )
        self.assertEqual(count, 2)
        self.write("hone.lock", chosen)
        self.shell(COMPILE)
        self.assertNotEqual(self.bytes_of("numbers.o"), before)
        self.assert_works()

    def test_training_undoes_a_bad_order(self) -> None:
        self.write("p.c", "int f(int x) { return x * 2 + 1; }\nint main() { return f(99); }\n")
        options = "--goal size --from alphabetical --trials 28 --json"
        command = f"hone train --target x86-64 {options} -- p.c -O0"
        result = json.loads(self.shell(command).stdout)
        self.assertLess(result["after"], result["before"])
        self.assertEqual(result["failures"], 0)
        self.assertEqual(self.output(f"{_STRICT} -fhone-order=x86-64.order p.c"), (199, ""))
