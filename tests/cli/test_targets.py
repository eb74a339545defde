"""Every method on the machines that run under an emulator."""

import json
import re
from pathlib import Path

from project import OUTPUT, SOURCES, ProjectTest

_KERNELS = Path(__file__).resolve().parents[1] / "verify/kernels"
_STRICT = "hone-cc -fhone-backend=strict,check -w -fno-vectorize -fno-slp-vectorize"

# The frame and the jumps are too long for one instruction's constant.
_LONG = """\
int printf(const char *, ...);
#define TEN(x) x x x x x x x x x x
volatile long seen;
__attribute__((noinline)) long f(long n) {
  volatile long room[20000];
  room[0] = room[19999] = n;
  for (int turn = 0; turn < 3; turn++) {
    if (seen & 4) { TEN(TEN(TEN(seen += n; seen ^= room[19999]; seen -= turn;))) }
    seen += 4 + room[0];
  }
  return seen;
}
int main(int count, char **words) { printf("%ld %ld\\n", f(count + 2), f(8)); }
"""

_THROWER = """\
#include <cstdio>
extern "C" long outer(long (*)(long), long);
int main(int n, char**) {
  long a = n * 3, b = n * 5;
  double c = n * 0.5;
  try { outer([](long x) -> long { if (x > 10) throw x; return x; }, n); }
  catch (long x) { std::printf("%ld %ld %ld %g", x, a, b, c); }
}
"""
_MIDDLE = """\
long middle(long (*f)(long), long n) {
  volatile char room[n];
  room[0] = 1;
  return f(n) * 1.5 * f(n + 1) + room[0];
}
long outer(long (*f)(long), long n) { return middle(f, n) + n * middle(f, n + 9); }
"""

_SUMS = """\
int printf(const char *, ...);
unsigned items[999];
int main() {
  for (unsigned turn = 1; turn < 2000; turn++)
    for (unsigned at = 1; at < 999; at++) items[at] += items[at - 1] % turn + at;
  printf("%u\\n", items[998]);
}
"""


class Foreign:
    """Keeps unittest from running the tests without a target."""

    class Tests(ProjectTest):
        name: str
        triple: str
        vectors = "strict"

        def setUp(self) -> None:
            super().setUp()
            self.target = f"--target={self.triple}"

        def output(self, build: str) -> tuple[int, str]:
            self.shell(f"{build} {self.target} -fuse-ld=lld -lm -o program")
            finished = self.shell(f"qemu-{self.name} -L /usr/{self.triple} ./program", None)
            return finished.returncode, finished.stdout

        def test_programs_do_what_clangs_do(self) -> None:
            self.write("backend/long.c", _LONG)
            for name in ("control", "integers", "reals", "long"):
                expected = self.output(f"clang-22 -w -O1 -ffp-contract=off backend/{name}.c")
                self.assertTrue(expected[1])
                for flags in ("-O0", "-O2 -static -fno-pie", "-Oz -fPIC -fhone-order=reversed -g"):
                    with self.subTest(name=name, flags=flags):
                        own = (
                            _STRICT if name != "reals" else _STRICT.replace("strict", self.vectors)
                        )
                        build = f"{own} -ffp-contract=off {flags} backend/{name}.c"
                        self.assertEqual(self.output(build), expected)

        def test_it_links_with_llvms_code_both_ways(self) -> None:
            expected = self.output("clang-22 backend/caller.c backend/callee.c")
            for own, other in (("caller", "callee"), ("callee", "caller")):
                self.shell(f"clang-22 {self.target} -O2 -fPIC -c backend/{other}.c")
                for level in ("-O0", "-O2"):
                    with self.subTest(own=own, level=level):
                        build = f"{_STRICT} {level} backend/{own}.c {other}.o"
                        self.assertEqual(self.output(build), expected)
            shared = f"{self.target} -fuse-ld=lld -O2 -fPIC -shared"
            self.shell(f"{_STRICT} {shared} backend/callee.c -o libcallee.so")
            self.assertEqual(self.output(f"{_STRICT} backend/caller.c ./libcallee.so"), expected)

        def test_its_assembly_is_for_gnu_as(self) -> None:
            self.shell(f"{_STRICT} {self.target} -O2 -fno-addrsig -S {SOURCES}")
            build = "clang-22 -fno-integrated-as main.s numbers.s text.s"
            self.assertEqual(self.output(build), (0, OUTPUT))

        def test_exceptions_pass_through_its_frames(self) -> None:
            self.write("middle.c", _MIDDLE)
            self.write("thrower.cc", _THROWER)
            self.shell(f"{_STRICT} {self.target} -O2 -fno-inline -fexceptions -c middle.c")
            build = "clang++-22 -O2 -static thrower.cc middle.o"
            self.assertEqual(self.output(build), (0, "11 3 5 0.5"))

        def test_versions_are_proved_or_told_apart(self) -> None:
            body = "long f(int *p, long i, double x) { return p[i] %s 3 ? (long)x : i * 5; }\n"
            self.write("f.c", body % ">")
            self.write("other.c", body % ">=")
            self.shell(f"clang-22 {self.target} -O3 -S f.c other.c")
            self.shell(f"hone verify f.c f.s --function f -- {self.target}")
            self.shell(f"hone verify f.c other.s --function f -- {self.target}", 1)

        def test_a_shorter_function_is_found(self) -> None:
            options = "--function p18 --goal length --trials 1000000 --json -o p18.s"
            command = f"hone superopt {_KERNELS}/p18.c {options} -- {self.target}"
            result = json.loads(self.shell(command).stdout)
            self.assertLess(result["after"], result["before"])
            self.write(
                "use.c",
                "unsigned p18(unsigned);\n"
                "int main() { return p18(33) + "
                "2 * p18(4) + 4 * p18(1) + p18(0) + 8 * p18(1u << 31); }\n",
            )
            self.assertEqual(self.output("clang-22 -fno-integrated-as use.c p18.s"), (14, ""))

        def test_the_address_of_an_indirect_function_in_a_static_program(self) -> None:
            self.write(
                "f.c",
                "#include <string.h>\nchar *(*volatile find)(const char *, int);\n"
                'int main(void) { find = strrchr; return *find("ab", 98); }\n',
            )
            for mode in ("-static", "-fPIC -pie"):
                self.assertEqual(self.output(f"{_STRICT} -O2 {mode} f.c"), (98, ""))

        def test_another_targets_rewrites_are_not_tried(self) -> None:
            self.tune("hone-cc -Oz -c numbers.c", trials=100)
            self.assertIn("rewrite", self.read("hone.lock"))
            self.assertEqual(self.tune(f"hone-cc {self.target} -Oz -c numbers.c")["notes"], [])

        def test_a_division_is_no_longer_than_clangs(self) -> None:
            """Its result for a divisor of zero may be undefined."""
            options = "--function p20 -o p20.s --goal length --trials 1000 --json"
            result = self.shell(f"hone superopt {_KERNELS}/p20.c {options} -- {self.target}")
            self.assertLessEqual(json.loads(result.stdout)["after"], 11)

        def test_rewrites_are_stored_and_replayed(self) -> None:
            single = "long single(unsigned long x) { return (x & (x - 1)) == 0 & x != 0; }\n"
            self.write("numbers.c", self.read("numbers.c") + single)
            self.write(
                "use.c",
                "long single(unsigned long);\n"
                "int main() { return single(0) + 2 * single(64) + 4 * single(6); }\n",
            )
            build = f"hone-cc {self.target} -Oz -c numbers.c"
            result = self.tune(build, "--rule-cache off", trials=150)
            count = len(re.findall(r"\n  rewrite ", self.read("hone.lock")))
            self.assertGreater(count, 0)
            self.assert_replays(build, "numbers.o", result["after"])
            self.assertEqual(self.output("clang-22 main.c text.c numbers.o"), (0, OUTPUT))
            self.assertEqual(self.output("clang-22 use.c numbers.o"), (2, ""))
            proved = json.loads(self.shell("hone rewrites prove --json").stdout)
            self.assertEqual(proved["proved"], count)

        def test_tuning_for_speed_counts_modelled_cycles(self) -> None:
            self.write("p.c", _SUMS)
            build = f"hone-cc {self.target} -fuse-ld=lld -static -O2 p.c -o p"
            tune = "hone tune --goal speed --trials 4 --no-rewrites --json --run"
            runs = [
                json.loads(self.shell(f"{tune} 'qemu-{self.name} ./p' -- {build}").stdout)
                for _ in range(2)
            ]
            self.assertIn("time is modelled, not measured", " ".join(runs[0]["notes"]))
            self.assertGreater(runs[0]["before"], 0.001)
            self.assertAlmostEqual(runs[0]["before"], runs[1]["before"], places=5)
            said = self.shell(f"{tune} 'sleep 0.1' -- {build}", 2).stderr
            self.assertIn("ran nothing under a qemu", said)

        def test_training_counts_modelled_cycles(self) -> None:
            self.write(
                "p.c",
                "volatile int items[64];\nint main() {\n"
                "  for (int at = 0; at < 6400; at++) items[at & 63] += at * 8 + 1;\n"
                "  return items[3] & 127;\n}\n",
            )
            command = f"hone train --target {self.name} --from reversed --trials 28 -- p.c"
            said = self.shell(command).stdout
            self.assertRegex(said, r"modelled cycles\n.* -\d+\.\d%  p\.c\n.*not measured")
            self.assertNotIn("failed", said)
            build = f"{_STRICT} -O2 -fhone-order={self.name}.order p.c"
            self.assertEqual(self.output(build), self.output("clang-22 p.c"))


class AArch64Test(Foreign.Tests):
    name = "aarch64"
    triple = "aarch64-linux-gnu"


class PowerTest(Foreign.Tests):
    name = "ppc64le"
    triple = "powerpc64le-linux-gnu"
    vectors = "quiet"
