"""Tuning at the link, for programs built with -flto."""

import shutil
from pathlib import Path

from project import MAKEFILE, OBJECTS, OUTPUT, SOURCES, ProjectTest, entry, with_clang

_FIRMWARE = Path(__file__).resolve().parents[2] / "examples/firmware"


class LinkTimeTest(ProjectTest):
    def check_link(self, link: str, output: str = "program") -> None:
        """The gain is in the linked file, against what clang links."""
        self.shell(with_clang(link))
        before = self.size(output)
        sizes = entry(self.tune_until_smaller(link), output)
        self.assertEqual((sizes["before"], sizes["after"]), (before, self.size(output)))
        tuned = self.bytes_of(output)
        self.assert_replays(link, output, sizes["after"])
        self.assertTrue(self.bytes_of(output) == tuned)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_each_kind_with_each_linker(self) -> None:
        for kind in ("full", "thin"):
            for linker in ("bfd", "lld"):
                with self.subTest(kind=kind, linker=linker):
                    self.start_afresh()
                    self.check_link(
                        f"hone-cc -O2 -flto={kind} -fuse-ld={linker} {SOURCES} -o program"
                    )
                    self.assertEqual(self.shell("./program").stdout, OUTPUT)

    def test_a_library_of_bitcode_and_native_code(self) -> None:
        self.shell("hone-cc -O2 -flto -c main.c && hone-cc -O2 -flto=thin -c numbers.c")
        self.shell("hone-cc -O2 -c text.c")
        self.shell("mkdir 'my é' && hone-llvm-ar rcT 'my é/libboth.a' numbers.o text.o")
        libraries = "-L'my é' -Wl,--whole-archive -lboth -Wl,--no-whole-archive"
        self.check_link(f"hone-cc -flto=thin main.o {libraries} -o program")
        self.assertEqual(self.shell("./program").stdout, OUTPUT)

    def test_a_shared_library_exports_what_it_did(self) -> None:
        self.write("exports", "{ global: checksum; sort; evaluate; local: *; };\n")
        link = (
            "hone-cc -O2 -flto -fPIC -shared numbers.c text.c -Wl,--version-script=exports -o l.so"
        )
        self.shell(with_clang(link))
        symbols = "llvm-nm-22 -D --defined-only -j l.so"
        before = self.shell(symbols).stdout
        self.check_link(link, "l.so")
        self.assertEqual(self.shell(symbols).stdout, before)

    def test_a_member_that_only_dead_code_needs_keeps_its_constructor(self) -> None:
        self.write(
            "member.c",
            "#include <stdio.h>\nvoid needed(void) {}\n"
            '__attribute__((constructor)) static void greet(void) { puts("hello"); }\n',
        )
        self.write("dead.c", "void needed(void);\nvoid dead(void) { needed(); }\n")
        self.shell("hone-cc -c member.c && hone-llvm-ar rc libmember.a member.o")
        for linker in ("bfd", "lld"):
            link = f"hone-cc -O2 -flto -fuse-ld={linker} {SOURCES} dead.c libmember.a -o {linker}"
            self.check_link(link, linker)
            self.assertEqual(self.shell(f"./{linker}").stdout, "hello\n" + OUTPUT)

    def test_bitcode_that_a_script_names_is_not_linked_twice(self) -> None:
        self.write(
            "greet.c",
            '#include <stdio.h>\n__attribute__((constructor)) static void f() { puts("hi"); }\n',
        )
        self.write("more.ld", "INPUT(greet.o)\n")
        self.shell("hone-cc -O2 -flto -c greet.c")
        for linker in ("bfd", "lld"):
            self.tune(f"hone-cc -O2 -flto -fuse-ld={linker} {SOURCES} more.ld -o {linker}")
            self.assertEqual(self.shell(f"./{linker}").stdout, "hi\n" + OUTPUT)

    def test_a_changed_program_is_clangs_and_stale(self) -> None:
        self.write("Makefile", MAKEFILE.replace("-Oz", "-O2 -flto").replace("-o $@", "-flto -o $@"))
        self.tune_until_smaller("make")
        self.assertIn("up to date", self.shell("make").stdout)
        self.shell("hone report --check")
        self.shell("XDG_CACHE_HOME=$PWD/fresh hone report --check", 1)
        self.edit("numbers.c", "28 + leap", "27 + leap")
        self.shell("make")
        self.assertIn("program: stale", self.shell("hone report --check", 1).stdout)
        self.assert_same_as_clang(f"hone-cc -flto {OBJECTS} -o program", "program")

    def test_another_build_folder_finds_the_recipe(self) -> None:
        self.shell("mkdir one two")
        link = f"hone-cc -O2 -flto {SOURCES} -o "
        after = self.tune_until_smaller(link + "one/program")["after"]
        self.assert_replays(link + "two/program", "two/program", after)

    def test_a_build_folder_outside_the_project_finds_the_lock_file(self) -> None:
        sources = " ".join(str(self.folder / name) for name in SOURCES.split())
        self.shell(f"mkdir ../out && cd ../out && hone-cc -O2 -flto -c {sources}")
        link = f"sh -c 'cd ../out && hone-cc -flto {OBJECTS} -o program'"
        result = self.tune_until_smaller(link)
        self.assertEqual(result["notes"], [])
        self.assert_replays(link, "../out/program", result["after"])
        self.shell("rm hone.lock")
        self.assert_replays(link, "../out/program", result["before"])

    def test_the_linkers_dependency_file_names_the_real_inputs(self) -> None:
        self.shell(f"hone-cc -O2 -flto -c {SOURCES}")
        self.check_link(f"hone-cc -flto -fuse-ld=lld -Wl,--dependency-file=d {OBJECTS} -o program")
        names = [name.rstrip(":") for name in self.read("d").split() if name != "\\"]
        self.assertLessEqual(set(OBJECTS.split()), set(names))
        self.assertEqual([name for name in names if not (self.folder / name).exists()], [])

    def test_what_cannot_be_merged_is_linked_as_usual(self) -> None:
        for flags, cause in (
            ("-Wl,--exclude-libs,ALL", "--exclude-libs"),
            ("-femulated-tls", "emulated-tls"),
        ):
            link = f"hone-cc -O2 -flto {flags} {SOURCES} -o program"
            self.assertIn(cause, self.shell(f"hone tune --trials 5 -- {link}", 2).stderr)
            self.assertEqual(self.shell("./program").stdout, OUTPUT)

    def test_a_failing_link_says_why(self) -> None:
        link = f"hone-cc -O2 -flto {SOURCES} -o program"
        self.tune_until_smaller(link)
        self.assertIn("undefined", self.shell(link.replace("text.c", ""), 1).stderr)

    def test_the_firmware_runs_the_same_and_is_smaller(self) -> None:
        self.folder = Path(shutil.copytree(_FIRMWARE, self.root / "firmware"))
        self.shell("make CC=clang-22")
        size, printed = self.size("firmware.elf"), self.shell("make -s run").stdout
        self.assertIn("frame 3: mean", printed)
        self.tune_until_smaller("make", options="--check 'make run'")
        self.assertLess(self.size("firmware.elf"), size)
        self.assertEqual(self.shell("make -s run").stdout, printed)
