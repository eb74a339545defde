"""`hone verify` on the cases in tests/verify.

A file in pairs/ holds two versions of a function `f`, each after a line such as `--- a.c` or
`--- b.s`. Before them come comments, and these fields:

    options: --in edi --out eax     The rest of the command line.
    verdict: different              Or `equal`, or `undecided`.
    difference: eax                 How the name of one of the differences starts.
    input: edi = 0x10               A value that the counterexample must have.
    reason: a loop                  Part of the reason for `undecided`.

That reason must name the line that ends in `# here` or `// here`, if there is one.
"""

import json
import re
import shlex
from pathlib import Path

from project import Json, ProjectTest

_CASES = Path(__file__).resolve().parent.parent / "verify"
_STATUS = {"equal": 0, "different": 1, "undecided": 3}
_FIELDS = {"options", "verdict", "difference", "input", "reason"}
# Without popcnt, gcc calls a function in ceil_pow2.
_RIVALS = (("clang-22", "-march=x86-64-v3"), ("gcc", "-mpopcnt"))
# bench/verify.py runs all of more/.
_SELECTION = {
    "bits": ("rotate_u8", "funnel_u64"),
    "branches": ("operate", "days_in_month"),
    "bytes": ("encode_utf8",),
    "division": ("divide_i32_by_7", "divide_u64_by_7"),
    "hashes": ("pcg",),
    "memory": ("record", "pick_over_aligned"),
    "overflow": ("saturating_add_i32",),
    "reals": ("cubic",),
    "structs": ("cross_product", "ten_arguments"),
    "vectors": ("add_eight",),
    "wide": ("multiply_add_carry",),
}


class CasesTest(ProjectTest):
    def cases(self, pattern: str) -> list[Path]:
        found = sorted(_CASES.glob(pattern))
        self.assertTrue(found, f"there is no {pattern}")
        return found

    def verify(self, a: str | Path, b: str | Path, function: str, options: str = "") -> Json:
        files = shlex.join([str(a), str(b)])
        finished = self.shell(f"hone verify {files} --function {function} --json {options}", None)
        self.assertIn(finished.returncode, _STATUS.values(), finished.stderr)
        result = dict(json.loads(finished.stdout))
        self.assertEqual(finished.returncode, _STATUS[result["verdict"]])
        return result


class PairsTest(CasesTest):
    def test_pairs(self) -> None:
        for case in self.cases("pairs/*/*.pair"):
            with self.subTest(f"{case.parent.name}/{case.name}"):
                self.check(case.read_text())

    def check(self, case: str) -> None:
        head, a, a_text, b, b_text = re.split(r"^--- (.*)\n", case, flags=re.M)
        fields = dict(line.split(": ", 1) for line in head.splitlines() if line[0] != "#")
        self.assertLessEqual(set(fields), _FIELDS)
        self.write(a, a_text)
        self.write(b, b_text)
        result = self.verify(a, b, "f", fields.get("options", ""))
        self.assertEqual(result["verdict"], fields["verdict"], result)
        if "difference" in fields:
            names = [each["what"] for each in result["differences"]]
            self.assertTrue(any(name.startswith(fields["difference"]) for name in names), result)
        if "input" in fields:
            name, value = fields["input"].split(" = ")
            values = [int(each["value"], 16) for each in result["inputs"] if each["name"] == name]
            self.assertEqual(values, [int(value, 0)], result)
        if "reason" in fields:
            self.assertIn(fields["reason"], result["reason"])
        for file, text in ((a, a_text), (b, b_text)):
            for number, line in enumerate(text.splitlines(), 1):
                if line.endswith(("# here", "// here")):
                    self.assertIn(f"{file}:{number}: ", result["reason"])


class CompiledTest(CasesTest):
    def assert_proved(self, source: Path, *functions: str) -> None:
        for compiler, features in _RIVALS:
            flags = f"{features} -ffp-contract=off"
            self.shell(f"{compiler} -O3 {flags} -S -o fast.s {shlex.quote(str(source))}")
            for function in functions:
                with self.subTest(function, compiler=compiler):
                    result = self.verify(source, "fast.s", function, f"-- {flags}")
                    self.assertEqual(result["verdict"], "equal", result)

    def test_kernels(self) -> None:
        for source in self.cases("kernels/*.c"):
            if source.stem != "list":
                self.assert_proved(source, source.stem)

    def test_the_kernel_with_a_loop(self) -> None:
        source = _CASES / "kernels/list.c"
        self.assertIn("list.c:10: a loop", self.verify(source, source, "list")["reason"])

    def test_kernels_against_one_multiplication(self) -> None:
        for written in self.cases("by_hand/*.s"):
            with self.subTest(written.stem):
                result = self.verify(_CASES / f"kernels/{written.stem}.c", written, written.stem)
                self.assertEqual(result["verdict"], "equal", result)

    def test_peepholes(self) -> None:
        for source in self.cases("peep/*.c"):
            self.assert_proved(source, source.stem)

    def test_some_of_each_kind(self) -> None:
        for kind, functions in _SELECTION.items():
            self.assert_proved(_CASES / f"more/{kind}.c", *functions)
