"""The test of the machine description against the CPU must say no to a wrong one."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from project import BUILD

_TARGETS = Path(__file__).resolve().parents[2] / "targets"

# File, the right text, the wrong one, and the forms that show it.
_OF_X86 = (
    ("integer.hone", "CF := (a + b <u a) | (r <u a + b)", "CF := r <u a", "adcq r64, r64"),
    ("integer.hone", "AF := undefined", "AF := a_flag(r)", "andl r32, r32"),
    ("integer.hone", "if HIGH >=u s { trap }", "if HIGH >u s { trap }", "divl r32"),
    ("machine.hone", "r64[0, 32] zeroes", "r64[0, 32] keeps", "movl r32, r32"),
    ("machine.hone", "b + i * s + d", "b + i + d", "leaq"),
    ("bits.hone", "64 ? 63 : 31", "64 ? 63 : width(x) - 1", "shlb %cl"),
    ("control.hone", "(be, CF | ZF)", "(be, CF)", "jbe"),
    ("control.hone", "mem(rsp - 8, 64) := x", "mem(rsp, 64) := x", "pushq r64"),
    ("control.hone", '"set{CODE} {d}"', '"set{CODE}b {d}"', "seteb"),
    ("vector.hone", "if a & (bits / 8 - 1) != 0 { trap }", "", "movaps i64(r64),"),
    ("float.hone", "(min, less(x, y) ? x : y)", "(min, less(y, x) ? y : x)", "minsd xmm"),
)
_OF_ARM = (
    ("integer.hone", "CF := a >=u b", "CF := a >u b", "subs r32, s32, r32"),
    ("float.hone", "is_nan(a) ? 0 : clamped(VALUE, W)", "clamped(VALUE, W)", "fcvtzs r32"),
    ("memory.hone", "mem(b, 2 * W) := join(t, s)", "mem(b, 2 * W) := join(s, t)", "stp r64"),
)
_OF_POWER = (
    ("integer.hone", "CA := a >=u b", "CA := a <u b", "subfic"),
    ("control.hone", "(dnz, ctr != 1)", "(dnz, ctr != 0)", "bdnz"),
)
_MISTAKES = [
    (target, *mistake)
    for target, mistakes in (("x86-64", _OF_X86), ("aarch64", _OF_ARM), ("ppc64le", _OF_POWER))
    for mistake in mistakes
]


def conform(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [str(BUILD / "hone-conform"), "--states", "1000", "--solver-states", "4", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Conformance(unittest.TestCase):
    def test_a_planted_mistake_is_caught_and_named(self) -> None:
        for target, file, right, wrong, forms in _MISTAKES:
            with self.subTest(wrong), tempfile.TemporaryDirectory() as folder:
                copy = Path(shutil.copytree(_TARGETS, Path(folder) / "targets")) / target
                text = (copy / file).read_text()
                self.assertIn(right, text)
                (copy / file).write_text(text.replace(right, wrong) + "def a_flag(r) = r[4]\n")
                description = str(copy / "machine.hone")
                ended = conform("--target", target, "--description", description, "--only", forms)
                self.assertEqual(ended.returncode, 1, ended.stdout + ended.stderr)
                self.assertRegex(ended.stdout, r"\.hone:\d+:\d+: " + forms.split()[0])

    def test_the_same_forms_pass_without_the_mistake(self) -> None:
        for forms in ("adcq r64, r64", "divl r32", "jbe", "movaps i64(r64),"):
            with self.subTest(forms):
                self.assertEqual(conform("--only", forms).returncode, 0)

    def test_forms_that_the_cpu_lacks_are_skipped(self) -> None:
        ended = conform("--only", "pdepl", "--without", "bmi2")
        self.assertIn("Skipped 6 forms: this CPU lacks bmi2", ended.stdout)
        self.assertIn("0 passed, 0 failed, 6 skipped", ended.stdout)
