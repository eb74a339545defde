"""Hone's machine passes and IPRA keep x86-64 programs working."""

import re

from project import ProjectTest, with_clang

_SYNCHRONOUS = "-fno-asynchronous-unwind-tables"


class OutlinerTest(ProjectTest):
    def compare(self, flags: str, arguments: str = "") -> str:
        command = f"hone-c++ -Oz {flags} repeats.cc -o program"
        self.shell(with_clang(command))
        expected = self.shell(f"./program {arguments}").stdout
        self.tune_until_smaller(command)
        self.assertIn("OUTLINED_FUNCTION", self.shell("llvm-nm-22 program").stdout)
        self.assertEqual(self.shell(f"./program {arguments}").stdout, expected)
        return expected

    def test_stack_slots_exceptions_and_the_red_zone(self) -> None:
        for flags in ("", _SYNCHRONOUS, f"{_SYNCHRONOUS} -g", "-fPIC", "-fno-omit-frame-pointer"):
            with self.subTest(flags):
                self.start_afresh()
                self.compare(flags)

    def test_the_stack_unwinds_from_every_instruction(self) -> None:
        self.assertIn("stepped, lost at 0", self.compare("", "step"))

    def test_hardened_returns_stay_hardened(self) -> None:
        self.tune_until_smaller("hone-c++ -Oz -mfunction-return=thunk-extern -c repeats.cc")
        # One is in the inline assembly.
        self.assertEqual(self.shell("llvm-objdump-22 -d repeats.o").stdout.count("\tretq"), 1)


class FrameTest(ProjectTest):
    def code_of(self, flags: str) -> str:
        command = f"hone-cc -Oz {flags} frames.c -o program"
        self.start_afresh()
        expected = self.shell(f"{with_clang(command)} && ./program").stdout
        self.assertIn("misaligned 0", expected)
        self.tune_until_smaller(command)
        self.assertEqual(self.shell("./program").stdout, expected)
        return self.shell("llvm-objdump-22 -d --no-show-raw-insn program").stdout

    def test_calls_are_nested_only_where_nothing_unwinds(self) -> None:
        for flags, nests in ((_SYNCHRONOUS, True), (f"{_SYNCHRONOUS} -g", False), ("", False)):
            with self.subTest(flags):
                outlined = re.findall(r"<OUTLINED_FUNCTION_\d+>:\n(?:.+\n)+", self.code_of(flags))
                self.assertTrue(outlined)
                self.assertEqual(any("\tcallq" in each for each in outlined), nests)

    def test_prologues_are_shared_and_moves_go_by_the_stack(self) -> None:
        code = self.code_of(_SYNCHRONOUS)
        self.assertRegex(code, r"<OUTLINED_FUNCTION_\d+>:\n.*popq\t%rax\n.*pushq")
        self.assertRegex(code, r"pushq\t%r\D+\n.*popq\t%rdi")

    def test_other_frames(self) -> None:
        for flags in ("-fno-omit-frame-pointer", "-fstack-protector-all", "-fcf-protection"):
            with self.subTest(flags):
                self.code_of(f"{_SYNCHRONOUS} -flto {flags}")

    def test_only_a_program_finds_the_c_library_at_its_start(self) -> None:
        self.assertNotIn("printf@plt", self.code_of("-flto"))
        self.assertIn("printf@plt", self.code_of("-flto -Wl,-z,lazy"))
        self.tune_until_smaller("hone-cc -Oz -flto -fPIC -shared frames.c -o library.so")
        self.assertIn("printf@plt", self.shell("llvm-objdump-22 -d library.so").stdout)


class JumpTest(ProjectTest):
    def test_branches_to_a_far_place_go_by_way_of_each_other(self) -> None:
        steps = "".join(f"if (step({3 + 7 * n}) > limit + {n}) goto fail;\n" for n in range(80))
        self.write(
            "far.c",
            "#include <stdio.h>\n"
            "static volatile int total;\n"
            "__attribute__((noinline)) int step(int by) { return total += by; }\n"
            f'__attribute__((noinline)) int walk(int limit) {{\n{steps}return puts("all");\n'
            'fail: return printf("%d\\n", total) + 1; }\n'
            "int main(void) { for (int n = 0; n < 30000; n += 997) total = 0, walk(n); }\n",
        )
        for flags in ("", "-g", "-fbasic-block-sections=all"):
            with self.subTest(flags):
                command = f"hone-cc -Oz {flags} far.c -o program"
                expected = self.shell(f"{with_clang(command)} && ./program").stdout
                before = self.long_branches()
                self.tune_until_smaller(command)
                self.assertEqual(self.shell("./program").stdout, expected)
                self.assertEqual(self.long_branches() < before / 4, "sections" not in flags)

    def long_branches(self) -> int:
        return len(re.findall(r": 0f 8. ", self.shell("llvm-objdump-22 -d program").stdout))


class UnwindTableTest(ProjectTest):
    def rows_per_entry(self, flags: str) -> float:
        self.start_afresh()
        self.tune_until_smaller(f"hone-c++ -Oz {_SYNCHRONOUS} {flags} -c repeats.cc")
        tables = self.shell("llvm-dwarfdump-22 --eh-frame repeats.o").stdout
        return len(re.findall(r"DW_CFA_advance_loc", tables)) / tables.count(" FDE ")

    def test_tables_are_packed_unless_a_debugger_needs_them(self) -> None:
        self.assertLess(2 * self.rows_per_entry(""), self.rows_per_entry("-g"))


class RegisterTest(ProjectTest):
    def test_a_function_of_a_shared_library_can_be_replaced(self) -> None:
        self.write(
            "library.c",
            "__attribute__((noinline)) long next(long x) { return x + 1; }\n"
            "long use(long a, long b, long c, long d) {\n"
            "  return next(a) * b + next(c) * d + next(a + d) * c;\n"
            "}\n",
        )
        scratch = ("rcx", "rdx", "rsi", "r8", "r9", "r10", "r11")
        ruin = "".join(f'__asm__ volatile("mov $-1, %%{r}" ::: "{r}");' for r in scratch)
        self.write(
            "user.c",
            "long use(long, long, long, long);\n"
            f"long next(long x) {{ {ruin} return x + 1; }}\n"
            "int main(void) { return use(1, 2, 3, 4); }\n",
        )
        self.tune_until_smaller("hone-cc -Oz -fPIC -shared library.c numbers.c -o library.so")
        self.shell("clang-22 user.c ./library.so && ./a.out", status=38)
