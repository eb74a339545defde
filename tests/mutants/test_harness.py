"""Checks that the harness catches a prover that is wrong, and that native runs see what matters."""

import json
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from random import Random

import native
import needles
from listing import Listing
from mutant import Mutant
from needles import Shape
from subject import COMPILERS, compiled, subjects

_RUN = Path(__file__).resolve().parent / "run.py"
_SUBJECTS = {subject.name: subject for subject in subjects()}


class FakeProverTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def soak(self, report: object, status: int) -> tuple[int, dict[str, int]]:
        """The exit status and the totals, with a `hone` that always gives the same answer."""
        (self.work / "hone").write_text(f"#!/bin/sh\necho '{json.dumps(report)}'\nexit {status}\n")
        (self.work / "hone").chmod(0o755)
        options = [f"--hone={self.work}", f"--work={self.work}", "--count=20", "--jobs=1"]
        finished = subprocess.run(
            [sys.executable, _RUN, *options], capture_output=True, text=True, check=False
        )
        self.assertEqual(finished.stderr, "")
        last = finished.stdout.splitlines()[-1]
        self.assertRegex(last, r"^\d+ passed, \d+ failed, \d+ skipped, \d+ undecided$")
        return finished.returncode, {p.split()[1]: int(p.split()[0]) for p in last.split(", ")}

    def test_false_proofs_fail_and_are_kept(self) -> None:
        status, totals = self.soak({"verdict": "equal"}, 0)
        self.assertEqual(status, 1)
        self.assertGreater(totals["failed"], 5)
        self.assertGreater(totals["passed"], 2)
        kept = sorted((self.work / "false-proof").iterdir())
        self.assertEqual(len(kept), totals["failed"])
        again = subprocess.check_output(["sh", "commands.sh"], cwd=kept[0], text=True)
        self.assertRegex(again.splitlines()[-1], r"^0 \d+ -?\d+ \w")

    def test_an_unconfirmed_difference_is_neither_a_failure_nor_a_pass(self) -> None:
        report = {"verdict": "different", "inputs": [], "differences": [{"what": "result"}]}
        status, totals = self.soak(report, 1)
        self.assertEqual((status, totals["failed"]), (0, 0))
        self.assertGreater(totals["skipped"], 2)

    def test_deciding_nothing_is_no_success(self) -> None:
        status, totals = self.soak({"verdict": "undecided", "reason": "a loop"}, 3)
        self.assertEqual((status, totals["undecided"]), (1, 20))

    def test_a_refusal_or_a_crash_fails(self) -> None:
        for report, exit_status in (("error", 2), ("", 139), ({"verdict": "equal"}, 1)):
            status, totals = self.soak(report, exit_status)
            self.assertEqual((status, totals["failed"]), (1, 20))


class OracleTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.runner = native.build_runner(cls.work)

    def differences(self, mutants: list[Mutant]) -> list[str]:
        pairs = [(mutant, [mutant.witness]) for mutant in mutants]
        seen = native.observe(pairs, self.runner, self.work)
        self.assertTrue(all(observation.compared for observation in seen))
        return [observation.difference.partition(" on ")[0] for observation in seen]

    def expect(self, name: str, a: str, b: str, what: str, is_c: bool = False) -> None:
        """`a` and `b` are bodies for a function with the signature of the subject `name`."""
        texts = [f"{name}:\n{body}; ret\n" for body in (a, b)]
        mutant = Mutant(1, "", _SUBJECTS[name], *texts, (), () if is_c else None)
        self.assertEqual(self.differences([mutant]), [what], b)

    def test_each_kind_of_difference_is_seen(self) -> None:
        for extra, what in {
            "incl %eax": "result",
            "adcl $0, %eax": "result",
            "movl -8(%rsp), %eax": "result",
            "shrq $32, %rdi; addl %edi, %eax": "result",
            "movl %eax, -132(%rsp); movl -132(%rsp), %eax": "result",
            "movl %eax, -128(%rsp); movl -128(%rsp), %eax": "",
            "movl %ebx, %ebx": "saved register",
            "popq %rcx; pushq %rcx; pushq %rcx": "saved register",
            "movb $0, 8(%rsp)": "caller's stack",
            "incl counter(%rip)": "memory",
            "divl %edi": "fault",
            "jmp .": "hang",
            "btsq $32, %rax; notq %rcx; pushq %rax; popq %rsi; stc": "",
        }.items():
            self.expect("p01", "movl %edi, %eax", f"movl %edi, %eax; {extra}", what)

    def test_an_input_on_which_the_original_traps_is_free(self) -> None:
        guarded = "testl %edi, %edi; jne 1f; ud2; 1: movl $1, %eax"
        self.expect("p01", guarded, "xorl %eax, %eax; testl %edi, %edi; setne %al", "")

    def test_only_a_signature_makes_promises(self) -> None:
        load, store = "movl (%rsi), %eax", "movl $0, (%rdi)"
        for name, a, b in (
            ("classify", "movsbl %dil, %eax; shrl $8, %eax", "movl %edi, %eax; shrl $8, %eax"),
            (
                "saxpy",
                f"{store}; {load}; movl %eax, 4(%rdi)",
                f"{load}; {store}; movl %eax, 4(%rdi)",
            ),
            ("real_line", "addsd %xmm1, %xmm0", "addsd %xmm0, %xmm1; movsd %xmm1, %xmm0"),
        ):
            self.expect(name, a, b, "", is_c=True)
            self.expect(name, a, b, "memory" if name == "saxpy" else "result")

    def planted(self, shape: Shape) -> list[Mutant]:
        mutants = []
        for seed, name in enumerate(["clamp", "nine_arguments", "tally", "real_order"] * 8):
            subject = _SUBJECTS[name]
            code = Listing(compiled(subject, COMPILERS[seed % 3], self.work), name)
            if shape == Shape.DOUBLE_WORD and name in ("tally", "real_order"):
                continue
            original = code.text()
            witness = needles.plant(Random(seed), subject, code, shape)
            mutants.append(Mutant(seed, "", subject, original, code.text(), witness, None))
        return mutants

    def test_needles_are_seen_by_their_witnesses_and_hardly_without(self) -> None:
        for shape in (Shape.WORD, Shape.DOUBLE_WORD, Shape.JUNK):
            mutants = self.planted(shape)
            self.assertNotIn("", self.differences(mutants))
            blind = self.differences([replace(mutant, witness=()) for mutant in mutants])
            self.assertGreater(blind.count(""), len(mutants) / 2)

    def test_dud_needles_never_fire(self) -> None:
        self.assertEqual(set(self.differences(self.planted(Shape.DUD))), {""})

    def test_a_mutant_depends_on_its_seed_alone(self) -> None:
        together = native.valid_mutants(range(1, 13), self.work, self.work)
        self.assertEqual(native.valid_mutants(range(7, 13), self.work, self.work), together[6:])


if __name__ == "__main__":
    unittest.main()
