"""Assembly, ILOC and descriptions read the same however an editor saved them.

The lock file's turn is in test_lock_file.py.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from project import ProjectTest

_ILOC = Path(__file__).resolve().parents[2] / "targets/iloc"


def as_saved(text: str) -> Iterator[tuple[str, str]]:
    tabs = re.sub(r"(?m)^ +", lambda indent: "\t" * len(indent[0]), text).replace(" = ", "\t=\t")
    yield "CRLF", text.replace("\n", "\r\n")
    yield "BOM", "\ufeff" + text
    yield "tabs", tabs
    yield "blank lines", "\n" + text.replace("\n", "\n\n \t\n")
    yield "no last newline", text.rstrip()
    yield "all", "\ufeff" + tabs.replace("\n", "\r\n\r\n").rstrip()


class SavedFileTest(ProjectTest):
    def check(self, command: str, files: dict[str, str], expected: str) -> None:
        for name, text in files.items():
            self.write(name, text)
        clean = self.shell(command).stdout
        self.assertIn(expected, clean)
        for forms in zip(*map(as_saved, files.values()), strict=True):
            with self.subTest(forms[0][0]):
                for name, (_, text) in zip(files, forms, strict=True):
                    self.write(name, text)
                self.assertEqual(self.shell(command).stdout, clean)

    def test_assembly(self) -> None:
        self.write("f.c", "int f(int a, int b) { return a + 2 * b; }\n")
        text = "two = 2\n  .globl f\nf:\n  leal (%rdi,%rsi,two), %eax\n  ret\n"
        self.check(
            "hone verify f.c f.s --function f >/dev/null && echo equal", {"f.s": text}, "equal"
        )

    def test_iloc(self) -> None:
        text = "  loadI 6 => r1\n  mult r1, r1 => r1\n"
        self.check("hone run a.iloc", {"a.iloc": text}, "result 36")

    def test_a_description(self) -> None:
        files = {path.name: path.read_text() for path in _ILOC.glob("*.hone")}
        self.write("f.c", "int main(void) { volatile int x = 6; return x * x + 1; }\n")
        compiling = "hone cc -O2 --target=iloc -fhone-description=rules.hone f.c"
        self.check(f"{compiling} && cat f.iloc && hone run f.iloc", files, "result 37")
