"""Checks that the harness tells a miscompile from a correct build."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

_RUN = Path(__file__).resolve().parent / "run.py"


class HarnessTest(unittest.TestCase):
    def setUp(self) -> None:
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def expect(self, options: list[str], status: int, last_line: str) -> None:
        command = [sys.executable, str(_RUN), "--programs=gzappend", f"--work={self.work}"]
        finished = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
        self.assertEqual(finished.stdout.splitlines()[-1:], [last_line], finished)
        self.assertEqual(finished.returncode, status)

    def scrambler(self, script: str) -> list[str]:
        """Options that put a shell script in the place of Hone's tools."""
        for name in ("hone", "hone-scramble"):
            (self.work / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.work / name).chmod(0o755)
        return ["--recipes=random", f"--hone={self.work}"]

    def test_a_sound_pipeline_passes(self) -> None:
        options = ["--recipes=passes", "--passes=default<Oz>"]
        self.expect(options, 0, "1 passed, 0 failed, 0 skipped, 0 rejected")
        self.assertFalse((self.work / "failures").exists())

    def test_a_miscompile_fails_and_is_kept(self) -> None:
        options = ["--recipes=passes", "--passes=attributor,attributor,default<Oz>"]
        self.expect(options, 1, "0 passed, 1 failed, 0 skipped, 0 rejected")
        [kept] = (self.work / "failures").iterdir()
        for name in ("p.c", "commands.sh", "reference.out", "p.out"):
            self.assertTrue((kept / name).exists(), name)

    def test_a_wrong_file_fails_despite_exit_status_0(self) -> None:
        options = self.scrambler("echo 'int main() {}' | clang-22 -xc -c - -o p.o")
        self.expect(options, 1, "0 passed, 1 failed, 0 skipped, 0 rejected")

    def test_a_link_error_fails(self) -> None:
        options = self.scrambler("clang-22 -xc -c /dev/null -o p.o")
        self.expect(options, 1, "0 passed, 1 failed, 0 skipped, 0 rejected")

    def test_a_refused_recipe_is_neither_a_failure_nor_a_pass(self) -> None:
        self.expect(self.scrambler("exit 3"), 1, "0 passed, 0 failed, 0 skipped, 1 rejected")


if __name__ == "__main__":
    unittest.main()
