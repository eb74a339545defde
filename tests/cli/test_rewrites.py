"""Proved rewrites in tuned builds."""

import json
import re

from project import COMPILE, ProjectTest

_SOURCE = """\
int next(void);
int f(volatile int *port) {
  int first = next();
  *port = 0;
  return first * next();
}
"""
_BUILD = "hone-cc -Oz -c f.c"
# Its checksum is right, and its meaning is not.
_FORGED = 'rewrite 27efc140d0734d3a "movl %eax, %ecx => xchgl %ecx, %eax"'


class RewriteTest(ProjectTest):
    def rewrites(self) -> list[str]:
        return re.findall(r'rewrite \w+ "(.*)"', self.read("hone.lock"))

    def test_they_are_found_stored_and_replayed(self) -> None:
        result = self.tune(options="--rule-cache off", trials=60)
        self.assertTrue(self.rewrites())
        self.assert_replays(COMPILE, "numbers.o", result["after"])
        self.assert_works()
        proved = json.loads(self.shell("hone rewrites prove --json").stdout)
        self.assertEqual(proved["proved"], len(self.rewrites()))
        self.write("hone.lock", re.sub(r"  rewrite .*\n", "", self.read("hone.lock")))
        self.shell(COMPILE)
        self.assertGreater(self.size("numbers.o"), result["after"])

    def test_they_can_be_left_out(self) -> None:
        self.tune(options="--no-rewrites")
        self.assertEqual(self.rewrites(), [])

    def test_a_volatile_store_gains_no_load_and_lines_stay(self) -> None:
        self.write("f.c", _SOURCE)
        self.tune(f"{_BUILD} -g")
        code = self.shell("llvm-objdump-22 -dl f.o").stdout
        self.assertRegex(code, r"f\.c:\d\n(.*\t.*\n)*.*xchgl")
        self.assertRegex(code, r"movl\t\$0x0, \(")
        self.shell("llvm-dwarfdump-22 --verify f.o")

    def test_an_edited_one_is_an_error(self) -> None:
        self.write("f.c", _SOURCE)
        self.tune(_BUILD)
        self.edit("hone.lock", " if dead rax", "")
        said = self.shell(_BUILD, 1).stderr
        self.assertRegex(said, r"hone\.lock:\d+: this rewrite has changed since it was proved")

    def test_a_forged_one_is_not_proved(self) -> None:
        self.write("f.c", _SOURCE)
        self.tune(_BUILD)
        self.edit("hone.lock", "  rewrite ", f"  {_FORGED}\n  rewrite ")
        self.assertIn(
            "f.c: not proved: movl %eax, %ecx", self.shell("hone rewrites prove", 1).stdout
        )

    def test_the_cache_is_filled_and_not_trusted(self) -> None:
        wrong = "movl %eax, %ecx =>"
        self.write("rules/x86_64-size.rules", f"{wrong}\nnonsense\n")
        self.write("f.c", _SOURCE)
        self.tune(_BUILD, "--rule-cache rules")
        self.assertTrue(self.rewrites())
        self.assertNotIn(wrong, self.rewrites())
        self.assertLessEqual(
            set(self.rewrites()), set(self.read("rules/x86_64-size.rules").splitlines())
        )
