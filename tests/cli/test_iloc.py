"""ILOC: the lecture's examples, the simulator, and training on its cycles."""

import json
import re

from project import Json, ProjectTest

_SIEVE = """\
int composite[300];
int main(void) {
  int count = 0;
  for (int n = 2; n < 300; n++) {
    count += !composite[n];
    for (int m = 2 * n; m < 300; m += n) composite[m] = 1;
  }
  return count;
}
"""
_OWN = """\
include "iloc/rules.hone"
rule multiply_add inst (d: r, a: r, b: r, c: r) takes 2 assembles "madd {a}, {b}, {c} => {d}"
  means d := a * b + c
"""


class IlocTest(ProjectTest):
    def stages(self, source: str, flags: str = "") -> dict[str, list[str]]:
        self.write("f.c", source)
        said = self.shell(f"hone cc --target=iloc -fhone-backend=trace {flags} f.c").stderr
        parts = re.split(r"^f: (\w+)\n", said, flags=re.MULTILINE)[1:]
        return {
            name: re.findall(r"^  (?!entry|return)(.*)", text, re.MULTILINE)
            for name, text in zip(parts[::2], parts[1::2], strict=True)
        }

    def result(self, file: str, options: str = "") -> Json:
        return dict(json.loads(self.shell(f"hone run --json {options} {file}").stdout))

    def test_twelve_transfers_become_five_operations(self) -> None:
        stages = self.stages("void f(void) { int w, x, y; w = x - 2 * y; }\n")
        self.assertEqual((len(stages["expanded"]), len(stages["simplified"])), (12, 5))
        code = ["loadAI r0, @x => r1", "loadAI r0, @y => r2", "multI r2, 2 => r2"]
        code += ["sub r1, r2 => r1", "storeAI r1 => r0, @w"]
        self.assertEqual(stages["allocated"][1:-2], code)

    def test_a_product_by_two_has_both_its_forms(self) -> None:
        source = "int f(int *record) { return record[1] * 2; }\n"
        self.assertEqual(
            self.stages(source, "-O1")["allocated"][:2],
            ["loadAI r1, 4 => r1", "multI r1, 2 => r1"],
        )
        self.write("add.order", "hone-order 1 iloc\ndouble32 double64\n")
        code = self.stages(source, "-O1 -fhone-order=add.order")["allocated"]
        self.assertEqual(code[1], "add r1, r1 => r1")

    def test_two_globals_share_their_offset(self) -> None:
        code = self.stages("int G[2], H[2];\nint f(void) { return G[1] * H[1]; }\n")["allocated"]
        self.assertRegex(
            "; ".join(code),
            r"^loadI 4 => (r.); loadAI \1, @G => r.; loadAI \1, @H => r.; mult r., r. => r1; jump",
        )

    def test_c_programs_run(self) -> None:
        expected = self.shell("clang-22 -w backend/integers.c && ./a.out", None)
        for level in ("-O0", "-O2"):
            self.shell(f"hone cc --target=iloc -fhone-backend=check -w {level} backend/integers.c")
            result = self.result("integers.iloc")
            self.assertEqual(result["output"], expected.stdout)
            self.assertEqual(result["result"], expected.returncode)

    def test_freed_memory_is_used_again_and_widths_can_be_arguments(self) -> None:
        self.write(
            "p.c",
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n"
            "  for (int n = 0; n < 2000; n++) {\n"
            "    char *p = calloc(1, 1 << 19);\n    if (!p || p[9]++) return 1;\n"
            "    free(p);\n  }\n"
            '  printf("%*d|%-*.*s|", 4, -7, 3, 2, "abc");\n}\n',
        )
        self.shell("hone cc --target=iloc p.c")
        self.assertEqual(self.result("p.iloc")["output"], "  -7|ab |")

    def test_cycles_wait_for_operands_in_text_as_people_save_it(self) -> None:
        lines = ["loadI 6 => r1", "store r1 => r0", "load r0 => r2", "mult r2, r2 => r1"]
        self.write("a.iloc", "\n".join(lines) + "\n")
        self.assertEqual(self.shell("hone run a.iloc").stdout, "result 36\ncycles 7\n")
        messy = "\ufeff" + "\r\n\r\n\t".join(lines).upper().replace(" =>", "⇒")
        self.write("b.iloc", messy + " // end")
        self.assertEqual(self.result("b.iloc"), self.result("a.iloc"))

    def test_mistakes_name_their_line(self) -> None:
        for text, status, said in (
            ("nop\nadd r1 => r2\n", 2, "a.iloc:2: 'add r1 => r2' should be like"),
            ("\njumpI -> nowhere\n", 2, "a.iloc:2: 'nowhere' is not defined"),
            ("nop\nnop\ndiv r1, r2 => r3\n", 1, "a.iloc:3: the operation traps"),
            ("loadI -9 => r1\nload r1 => r1\n", 1, "a.iloc:2: there is no memory at"),
        ):
            self.write("a.iloc", text)
            self.assertIn(said, self.shell("hone run a.iloc", status).stderr)

    def test_each_strategy_saves_cycles_whatever_the_jobs(self) -> None:
        self.write("sieve.c", _SIEVE)
        for strategy in ("local", "genetic", "layered"):
            command = f"hone train --target iloc --strategy {strategy} --trials 92 --json"
            result = json.loads(self.shell(f"{command} --jobs 2 -- sieve.c").stdout)
            self.assertLess(result["after"], result["before"])
            self.assertEqual(result["failures"], 0)
        self.shell(f"{command} --jobs 1 -o again.order -- sieve.c")
        self.assertEqual(self.read("again.order"), self.read("iloc.order"))
        self.shell("hone cc --target=iloc -O2 -fhone-order=iloc.order sieve.c")
        run = self.result("sieve.iloc")
        self.assertEqual((run["result"], run["cycles"]), (62, result["after"]))

    def test_a_new_instruction_is_selected_simulated_and_proved(self) -> None:
        self.write("own.hone", _OWN)
        self.write("own.order", "hone-order 1 iloc\nmultiply_add\n")
        self.write("p.c", "long a = 6, b = 7, c = 8;\nint main(void) { return a * b + c; }\n")
        self.shell("hone cc --target=iloc -fhone-description=own.hone -fhone-order=own.order p.c")
        self.assertIn("madd", self.read("p.iloc"))
        self.assertEqual(self.result("p.iloc", "--description own.hone")["result"], 50)
        prove = "hone rules prove --target iloc --description own.hone --only madd"
        rule = 'rule madd (d: r, a: r, b: r, c: r) assembles "madd {%s}, {b}, {%s} => {d}"'
        for first, last, status, verdict in (("a", "c", 0, "1 of 1"), ("c", "a", 1, "may differ")):
            self.write("own.hone", f"{_OWN}{rule % (first, last)} means d := c + b * a\n")
            self.assertIn(verdict, self.shell(prove, status).stdout)
