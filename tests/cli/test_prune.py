"""-fhone-prune and its plugin, as users meet them."""

import re
import shutil
from pathlib import Path

from project import ProjectTest

_PASSES = Path(__file__).resolve().parent.parent / "prune/passes"
_PLUGIN = '"$(dirname "$(command -v hone)")/hone-prune.so"'
_OPT = f"opt-22 -load-pass-plugin {_PLUGIN} -S"
_PLAIN_IR = "clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm -o -"
_COMPILE = "hone-cc -O3 -fhone-prune -c checked.c"


class PassesTest(ProjectTest):
    def test_each_prover_alone(self) -> None:
        for case in sorted(_PASSES.iterdir()):
            with self.subTest(case.name):
                shutil.copy(case, self.folder)
                before = self.shell(f"{_PLAIN_IR} {case.name} | opt-22 -S -passes=sroa").stdout
                self.write("before.ll", before)
                after = self.shell(f"{_OPT} -passes={case.stem} before.ll").stdout
                self.assertIn("call void @dead", before)
                self.assertNotIn("call void @dead", after)
                self.assertEqual(after.count("call void @live"), before.count("call void @live"))

    def test_splitting_and_its_limit_for_size(self) -> None:
        command = "hone-cc -fhone-prune=split -Rpass=hone-prune -c correlated.c"
        lines = re.findall(
            r"^correlated.c:(\d+):.* copy of the path", self.remarks(f"{command} -O3"), re.M
        )
        self.assertEqual(lines, ["9", "19"])
        self.assert_pruning_changes_nothing("-Oz -c correlated.c", "correlated.o")

    def remarks(self, command: str) -> str:
        return self.shell(command).stderr

    def assert_pruning_changes_nothing(self, arguments: str, output: str) -> None:
        self.shell(f"clang-22 {arguments}")
        clangs = self.bytes_of(output)
        self.shell(f"hone-cc -fhone-prune {arguments}")
        self.assertTrue(self.bytes_of(output) == clangs)

    def test_assembly_that_defines_a_label_is_not_copied(self) -> None:
        self.write(
            "label.c",
            "long sum(const long* values, unsigned long size, unsigned long count) {\n"
            "  long total = 0;\n"
            "  for (unsigned long at = 0; at < count; at++) {\n"
            "    if (at >= size) __builtin_trap();\n"
            '    __asm__ volatile("only_once: nop");\n'
            "    total += values[at];\n"
            "  }\n"
            "  return total;\n"
            "}\n",
        )
        self.shell("hone-cc -O2 -fno-unroll-loops -fhone-prune -c label.c")
        self.assertEqual(self.shell("llvm-nm-22 label.o").stdout.count("only_once"), 1)

    def test_nothing_changes_where_nothing_is_proved(self) -> None:
        self.assert_pruning_changes_nothing("-O0 -c checked.c", "checked.o")
        self.assert_pruning_changes_nothing("-O3 -c main.c", "main.o")

    def test_remarks_tell_what_went_why_and_what_stayed(self) -> None:
        remarks = self.remarks(f"{_COMPILE} -g -Rpass=hone-prune -Rpass-missed=hone-prune")
        self.assertRegex(remarks, r"c:16:.* removed a check, by the solver: .*count.*\(invariant\)")
        self.assertRegex(remarks, r"c:27:.* removed a check from a copy of its loop")
        self.assertRegex(remarks, r"c:27:.* kept a check: this copy of its loop runs when")
        self.assertRegex(remarks, r"c:33:.* kept a check: nothing that is known rules out")

    def test_the_trace_shows_pi_nodes_and_facts(self) -> None:
        trace = self.remarks(f"{_COMPILE} -g -fhone-prune=trace")
        self.assertRegex(
            trace, r"function search\n(.*\n)*? +v\d+: i64 = pi\(v\d+, ult v\d+\) +low "
        )
        self.assertIn("search: line 16: removed a check, by the solver: ", trace)

    def test_remarks_traces_and_debug_information_change_no_code(self) -> None:
        def code(flags: str) -> str:
            return self.shell(f"{_COMPILE} {flags} && llvm-objdump-22 -d checked.o").stdout

        for flags in ("", "-g", "-Rpass=hone-prune", "-fhone-prune=trace"):
            self.assertEqual(code(flags), code(""), flags)

    def test_a_loop_without_its_check_is_vectorized_and_fails_as_before(self) -> None:
        self.assertIn("vectorized loop", self.remarks(f"{_COMPILE} -Rpass=loop-vectorize"))
        self.shell("clang-22 checked.o -o pruned && clang-22 checked.c -o plain")
        for arguments, start in (
            ("100 90", "91"),
            ("100 91", "failed at 100"),
            ("50 90", "failed"),
        ):
            printed = self.shell(f"./pruned {arguments}").stdout
            self.assertEqual(printed, self.shell(f"./plain {arguments}").stdout)
            self.assertTrue(printed.startswith(start), printed)

    def test_an_index_from_checked_arithmetic_in_an_outer_loop(self) -> None:
        self.write(
            "rows.c",
            "void f(short* a, int h, int w, int step) { for (int y = 0; y < h; y++)"
            " for (int x = 0; x < w; x++) a[y * step + x] += 1; }",
        )
        flags = "-fsanitize=signed-integer-overflow -fsanitize-trap=all -Rpass=hone-prune"
        self.assertIn(
            "copy of its loop", self.remarks(f"hone-cc -O3 -fhone-prune {flags} -c rows.c")
        )

    def test_a_long_function(self) -> None:
        lines = (
            f"if (next()) x = x > {n % 7} ? x - 1 : x; if (x > n) dead();" for n in range(3000)
        )
        head = "int next(void); _Noreturn void dead(void); void f(unsigned n) { unsigned x = n;"
        self.write("long.c", "\n".join([head, *lines, "}"]))
        after = self.shell(f"{_PLAIN_IR} long.c | {_OPT} -passes=sroa,hone-abcd").stdout
        self.assertNotIn("call void @dead", after)


class FlagTest(ProjectTest):
    def built(self, command: str) -> bytes:
        self.assertEqual(self.shell(command).stderr, "")
        return self.bytes_of("checked.o")

    def test_the_ways_to_ask_for_it(self) -> None:
        pruned = self.built(_COMPILE)
        self.assertNotEqual(pruned, self.built("clang-22 -O3 -c checked.c"))
        self.write("my flags", "\ufeff-O3\r\n-fhone-prune\r\n")
        self.assertEqual(self.built("hone-cc '@my flags' -c checked.c"), pruned)
        self.assertEqual(self.built(f"clang-22 -O3 -fpass-plugin={_PLUGIN} -c checked.c"), pruned)
        self.assertEqual(
            self.built(f"{_COMPILE} -fno-hone-prune"), self.built("clang-22 -O3 -c checked.c")
        )

    def test_commands_that_do_not_optimize_accept_it(self) -> None:
        self.write("empty.s", "\n")
        for arguments in ("-E checked.c", "-c empty.s", "-c checked.c", "checked.o -o program"):
            self.assertEqual(self.shell(f"hone-cc -Werror -fhone-prune {arguments}").stderr, "")

    def test_link_time_optimization(self) -> None:
        for kind in ("thin", "full"):
            self.assertIn(
                "removed a check", self.shell(f"{_COMPILE} -flto={kind} -Rpass=hone-prune").stderr
            )

    def test_a_misspelling_is_an_error(self) -> None:
        self.assertIn("choose from ranges", self.shell(f"{_COMPILE} -fhone-prune=range", 1).stderr)
        self.assertIn("choose from ranges", self.shell(f"{_COMPILE} -fhone-prune=", 1).stderr)
        stock = f"clang-22 -O3 -fpass-plugin={_PLUGIN} -mllvm -hone-prune-stages=range -c checked.c"
        self.assertIn("choose from ranges", self.shell(stock, 1).stderr)
        self.assertIn("'-fhone-prunes'", self.shell(f"{_COMPILE} -fhone-prunes", 1).stderr)

    def test_rusts_bitcode(self) -> None:
        # Its own home is where rustup looks for the compiler.
        self.environment["HOME"] = str(Path.home())
        self.shell("rustc -O --crate-type=lib --emit=llvm-bc partition.rs")
        command = "hone-cc -O3 -Wno-override-module -S -o - partition.bc"
        self.assertIn("panic_bounds_check", self.shell(command).stdout)
        self.assertNotIn("panic_bounds_check", self.shell(f"{command} -fhone-prune").stdout)

    def test_a_recipe_is_for_the_flag_that_it_was_tuned_with(self) -> None:
        command = "hone-cc -Oz -fhone-prune -c checked.c"
        tuned = self.tune_until_smaller(command)
        for stages in ("", " -fhone-prune=trace", " -fhone-prune=version,split,solve,abcd,ranges"):
            self.assert_replays(command + stages, "checked.o", tuned["after"])
        self.assert_same_as_clang("hone-cc -Oz -c checked.c", "checked.o")

    def test_the_passes_are_in_the_pool(self) -> None:
        command = "hone-cc -O2 -c checked.c"
        self.tune(command, trials=1)
        head = self.read("hone.lock").partition("  trials")[0]
        for goal in ("size", "speed"):
            recipe = (
                'function "search"\npasses hone-ranges hone-abcd hone-split hone-version {}\nend\n'
            )
            listings = []
            for last in ("", "hone-solve"):
                self.write(
                    "hone.lock", head.replace("goal size", f"goal {goal}") + recipe.format(last)
                )
                self.shell(command)
                listings.append(
                    self.shell("llvm-objdump-22 --disassemble-symbols=search checked.o").stdout
                )
            self.assertEqual(["<fail>" in code for code in listings], [True, False], goal)
