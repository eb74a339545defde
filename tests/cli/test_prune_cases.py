"""-fhone-prune removes the checks in tests/prune/dead, and keeps those in tests/prune/live."""

import re
import shlex
from pathlib import Path

from project import ProjectTest

_CASES = Path(__file__).resolve().parent.parent / "prune"
_FIRED = 42
_MAIN = f"""\
#include <stdlib.h>
void witness(void);
void live(void) {{ exit({_FIRED}); }}
int main(void) {{ witness(); }}
"""


class PruneCasesTest(ProjectTest):
    def cases(self, kind: str) -> list[Path]:
        found = sorted((_CASES / kind).glob("*.c"))
        self.assertTrue(found, f"there are no {kind} cases")
        return found

    def calls_dead(self, compiler: str, case: Path) -> bool:
        code = self.shell(f"{compiler} -S -emit-llvm -o - {shlex.quote(str(case))}").stdout
        return re.search(r"\bcall void @dead\(", code) is not None

    def test_clang_keeps_every_dead_check(self) -> None:
        for case in self.cases("dead"):
            with self.subTest(case.stem):
                self.assertTrue(self.calls_dead("clang-22 -O3", case), "the case shows nothing")

    def test_dead_checks_go(self) -> None:
        for case in self.cases("dead"):
            with self.subTest(case.stem):
                self.assertFalse(self.calls_dead("hone-cc -O3 -fhone-prune", case), "a check stays")

    def test_live_checks_still_fire(self) -> None:
        self.write("fire.c", _MAIN)
        self.shell("clang-22 -c fire.c")
        for case in self.cases("live"):
            source = shlex.quote(str(case))
            # The function is compiled apart from its witness, so it cannot see the arguments.
            # The witness's own copy is weak, and gives way to that one in the link.
            self.write("weak.h", f"#pragma weak {case.stem}\n")
            self.shell(f"clang-22 -DWITNESS -include weak.h -c {source} -o witness.o")
            self.assertIn(f" W {case.stem}\n", self.shell("llvm-nm-22 witness.o").stdout)
            for level in ("-O3", "-O2", "-Oz"):
                with self.subTest(case.stem, level=level):
                    self.shell(f"hone-cc {level} -fhone-prune -c {source} -o pruned.o")
                    self.shell("clang-22 fire.o witness.o pruned.o -o program")
                    self.shell("./program", _FIRED)
