"""Tuned code keeps what the language, the flags and the target promise."""

import re
import signal

from project import COMPILE, ProjectTest

_ABORTED = 128 + signal.SIGABRT


class ProgramTest(ProjectTest):
    def build_tuned(self, compiler: str, source: str) -> None:
        """Leaves `program`, linked from a replay that is smaller than clang's object."""
        command = f"{compiler} -c {source} -o tuned.o"
        self.assert_replays(command, "tuned.o", self.tune_until_smaller(command)["after"])
        self.shell(f"{compiler} tuned.o -o program")


class LanguageTest(ProgramTest):
    def test_exceptions(self) -> None:
        self.build_tuned("hone-c++ -Oz", "exceptions.cc")
        expected = "~1 ~2 42\n~1 ~2 -120\n~1 ~2 999\n~1 ~2 escaped\n"
        self.assertEqual(self.shell("./program").stdout, expected)

    def test_coroutines(self) -> None:
        self.build_tuned("hone-c++ -Oz -std=c++20", "coroutines.cc")
        self.assertEqual(self.shell("./program").stdout, "6 3 10 5 16 8 4 2 1 ")

    def test_an_inline_function_stays_one_function_across_files(self) -> None:
        shared = "inline int next() { static int count; return ++count; }\n"
        for name in ("numbers", "text"):
            user = f"int (*from_{name}())() {{ next(); return next; }}\n"
            self.write(f"{name}.cc", self.read(f"{name}.c") + shared + user)
        self.write(
            "main.cc",
            "int (*from_numbers())(), (*from_text())();\n"
            "int main() { return from_numbers() == from_text() ? from_text()() : 0; }\n",
        )
        self.tune_until_smaller("hone-c++ -Oz main.cc numbers.cc text.cc")
        self.shell("./a.out", status=4)


class ProtectionTest(ProgramTest):
    def test_address_sanitizer(self) -> None:
        # The leak checker cannot run where tracing is forbidden, as in many containers.
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0:symbolize=0"
        self.build_tuned("hone-cc -Os -fsanitize=address", "bugs.c")
        for place in ("heap", "stack"):
            self.assertEqual(self.shell(f"./program {place} 16").stdout, "97\n")
            finished = self.shell(f"./program {place} 17", status=1)
            self.assertIn(f"AddressSanitizer: {place}-buffer-overflow", finished.stderr)

    def test_undefined_behaviour_sanitizer(self) -> None:
        self.build_tuned("hone-cc -Oz -fsanitize=undefined -fno-sanitize-recover=all", "bugs.c")
        self.assertEqual(self.shell("./program overflow 19").stdout, f"{3**19}\n")
        finished = self.shell("./program overflow 20", status=1)
        self.assertRegex(finished.stderr, r"bugs\.c:\d+:\d+: runtime error: signed integer over")

    def test_stack_protector(self) -> None:
        self.build_tuned("hone-cc -Oz -fstack-protector-strong", "bugs.c")
        self.assertEqual(self.shell("./program stack 16").stdout, "97\n")
        finished = self.shell("ulimit -c 0; ./program stack 64; exit", status=_ABORTED)
        self.assertIn("stack smashing detected", finished.stderr)

    def test_fortify_source(self) -> None:
        self.build_tuned("hone-cc -Oz -D_FORTIFY_SOURCE=2", "bugs.c")
        self.assertEqual(self.shell("./program copy 16").stdout, "none\n")
        finished = self.shell("ulimit -c 0; ./program copy 17; exit", status=_ABORTED)
        self.assertIn("buffer overflow detected", finished.stderr)

    def test_a_protection_added_after_tuning_is_honoured(self) -> None:
        self.tune_until_smaller("hone-cc -Oz -c bugs.c")
        self.shell("hone-cc -Oz -fstack-protector-strong bugs.c")
        self.shell("ulimit -c 0; ./a.out stack 64; exit", status=_ABORTED)

    def test_the_stack_can_be_unwound(self) -> None:
        self.build_tuned("hone-cc -Oz", "backtrace.c")
        self.assertEqual(self.shell("./program").stdout, "1 4 9 ")

    def test_every_function_keeps_its_unwind_table(self) -> None:
        self.tune_until_smaller()
        tables = self.shell("llvm-dwarfdump-22 --eh-frame numbers.o").stdout
        starts = {int(start, 16) for start in re.findall(r" FDE .* pc=(\w+)\.\.\.", tables)}
        symbols = self.shell("llvm-nm-22 numbers.o").stdout
        functions = {int(start, 16) for start in re.findall(r"(\w+) T ", symbols)}
        self.assertEqual(len(functions), 4)
        self.assertLessEqual(functions, starts)


class DebugInformationTest(ProjectTest):
    def test_it_is_valid_and_the_size_exact(self) -> None:
        for compiler, source, function in [
            ("hone-cc -Oz -g", "numbers.c", "day_of_year"),
            ("hone-cc -O2 -gdwarf-4", "text.c", "count_words"),
            ("hone-c++ -Oz -g", "exceptions.cc", "attempt"),
        ]:
            with self.subTest(source):
                command = f"{compiler} -c {source} -o tuned.o"
                self.assert_replays(command, "tuned.o", self.tune_until_smaller(command)["after"])
                self.shell("llvm-dwarfdump-22 --verify tuned.o >&2")
                found = self.shell(f"llvm-dwarfdump-22 --name={function} tuned.o").stdout
                self.assertIn("DW_TAG_subprogram", found)

    def test_the_program_works(self) -> None:
        self.tune_until_smaller(f"{COMPILE} -g")
        self.assert_works()

    def test_split_dwarf(self) -> None:
        command = f"{COMPILE} -g -gsplit-dwarf"
        after = self.tune_until_smaller(command)["after"]
        tuned = self.bytes_of("numbers.dwo")
        self.assert_replays(command, "numbers.o", after)
        self.assertEqual(self.bytes_of("numbers.dwo"), tuned)


class TargetTest(ProjectTest):
    def check_target(self, target: str, object_format: str) -> None:
        command = f"{COMPILE} -ffreestanding --target={target}"
        result = self.tune_until_smaller(command)
        self.assert_replays(command, "numbers.o", result["after"])
        self.assertIn(object_format, self.shell("llvm-objdump-22 -h numbers.o").stdout)
        self.shell("rm hone.lock")
        self.assert_same_as_clang(command, "numbers.o")
        self.assertEqual(self.size("numbers.o"), result["before"])

    def test_x86_64(self) -> None:
        self.check_target("x86_64-linux-gnu", "elf64-x86-64")

    def test_aarch64(self) -> None:
        self.check_target("aarch64-linux-gnu", "elf64-littleaarch64")

    def test_thumbv7m(self) -> None:
        self.check_target("thumbv7m-none-eabi", "elf32-littlearm")

    def test_riscv32(self) -> None:
        self.check_target("riscv32", "elf32-littleriscv")

    def test_wasm32(self) -> None:
        self.check_target("wasm32", "wasm")

    def test_one_file_keeps_an_entry_for_each_target(self) -> None:
        commands = [COMPILE, f"{COMPILE} --target=thumbv7m-none-eabi"]
        sizes = [self.tune_until_smaller(command)["after"] for command in commands]
        for command, size in zip(commands, sizes, strict=True):
            self.assert_replays(command, "numbers.o", size)
        self.assertEqual([one["stale"] for one in self.report()["files"]], [False, False])
