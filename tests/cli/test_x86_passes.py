"""The outliner, the packed unwind tables and IPRA keep x86-64 programs working."""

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
