"""hone-cc and hone-c++ take clang's place, whatever the command line looks like."""

from project import COMPILE, OBJECTS, OUTPUT, SOURCES, ProjectTest, entry, with_clang


class WithoutEntryTest(ProjectTest):
    def test_outputs_are_clangs(self) -> None:
        for command, *outputs in [
            ("hone-cc -c numbers.c", "numbers.o"),
            ("hone-cc -Oz -g -c numbers.c", "numbers.o"),
            ("hone-cc -O2 -S numbers.c", "numbers.s"),
            ("hone-cc -Oz -MD -c numbers.c", "numbers.o", "numbers.d"),
            ("hone-cc -E numbers.c",),
            (f"hone-cc -Oz {SOURCES}", "a.out"),
            ("hone-c++ -Oz exceptions.cc", "a.out"),
        ]:
            with self.subTest(command):
                self.assert_same_as_clang(command, *outputs)

    def test_another_files_entry_changes_nothing(self) -> None:
        self.tune_until_smaller()
        for flags in ("", "-g", "-MD", "-frecord-command-line"):
            with self.subTest(flags):
                self.assert_same_as_clang(f"hone-cc -Oz {flags} -c text.c", "text.o")

    def test_a_namesake_in_another_folder_changes_nothing(self) -> None:
        self.tune_until_smaller()
        self.write("other/numbers.c", self.read("numbers.c"))
        self.assert_same_as_clang("hone-cc -Oz -I. -c other/numbers.c", "numbers.o")

    def test_assembly_sources(self) -> None:
        self.tune_until_smaller()
        self.write("data.S", "#define VALUE 7\n.data\n.long VALUE\n")
        self.assert_same_as_clang("hone-cc -Werror -c data.S", "data.o")

    def test_questions_get_clangs_answers(self) -> None:
        for question in ("-dumpversion", "-dumpmachine", "-print-resource-dir"):
            with self.subTest(question):
                self.assert_same_as_clang(f"hone-cc {question}")
        self.assertIn("clang version 22.", self.shell("hone-cc --version").stdout)


class ReplayTest(ProjectTest):
    def test_the_reported_sizes_are_clangs_and_the_replays(self) -> None:
        result = self.tune_until_smaller()
        tuned = self.bytes_of("numbers.o")
        self.assert_replays(with_clang(COMPILE), "numbers.o", result["before"])
        finished = self.assert_replays(COMPILE, "numbers.o", result["after"])
        self.assertEqual(finished.stdout + finished.stderr, "")
        self.assertEqual(self.bytes_of("numbers.o"), tuned)
        self.assert_works()

    def test_size_means_text_plus_data(self) -> None:
        variables = 'int data[9] = {1}, zeros[99];\nconst char words[] = "read only";\n'
        self.write("numbers.c", self.read("numbers.c") + variables)
        result = self.tune_until_smaller()
        text, data = self.shell("size numbers.o").stdout.splitlines()[1].split()[:2]
        self.assertEqual(int(text) + int(data), result["after"])

    def test_the_subcommands(self) -> None:
        result = self.tune_until_smaller("hone cc -Oz -c numbers.c")
        self.assert_replays(COMPILE, "numbers.o", result["after"])
        self.shell("hone c++ -Oz exceptions.cc && ./a.out")

    def test_the_same_compile_spelled_otherwise(self) -> None:
        after = self.tune_until_smaller()["after"]
        for command in [
            "hone-cc -c -o out.o ./numbers.c -Oz",
            "hone-cc -Oz -c numbers.c -oout.o",
            'hone-cc -Oz -c "$PWD/numbers.c" -o out.o',
            "hone-cc -Oz -c numbers.c -o - > out.o",
            "hone-cc -Oz -Wall -DUNUSED -pipe -c numbers.c -o out.o",
            "hone-cc -Oz -c -o out.o -- numbers.c",
            "mkdir below && cd below && hone-cc -Oz -c ../numbers.c -o ../out.o",
        ]:
            with self.subTest(command):
                self.assert_replays(command, "out.o", after)

    def test_response_files(self) -> None:
        self.shell("mkdir 'my code' && mv numbers.c 'my code'")
        self.write("outer.rsp", "-Oz -I.\r\n'@inner file.rsp'\n-o my\\ numbers.o\n")
        self.write("inner file.rsp", '-c "my code/numbers.c"')
        result = self.tune_until_smaller("hone-cc @outer.rsp", "my code/numbers.c")
        self.assert_replays("hone-cc @outer.rsp", "my numbers.o", result["after"])
        self.assert_works("my numbers.o")

    def test_a_language_named_with_x(self) -> None:
        self.shell("mv numbers.c numbers.txt")
        command = "hone-cc -Oz -x c -c numbers.txt"
        result = self.tune_until_smaller(command, "numbers.txt")
        self.assert_replays(command, "numbers.o", result["after"])
        self.assert_works()

    def test_standard_input(self) -> None:
        self.tune_until_smaller()
        self.assert_same_as_clang("hone-cc -Oz -x c -c - -o piped.o < numbers.c", "piped.o")
        self.assert_works("piped.o")

    def test_standard_input_beside_a_tuned_source(self) -> None:
        command = "hone-cc -Oz numbers.c text.c -x c - -o program < main.c"
        result = self.tune_until_smaller(f"sh -c '{command}'")
        self.assertEqual([one["file"] for one in result["files"]], ["numbers.c", "text.c"])
        self.assertEqual(self.shell(f"{command} && ./program").stdout, OUTPUT)

    def test_several_sources(self) -> None:
        command = f"hone-cc -Oz -c {SOURCES}"
        result = self.tune_until_smaller(command, "numbers.c", "text.c")
        self.shell(f"rm {OBJECTS} && {command}")
        for source, output in zip(SOURCES.split(), OBJECTS.split(), strict=True):
            self.assertEqual(self.size(output), entry(result, source)["after"], source)
        self.assertEqual(self.shell(f"hone-cc {OBJECTS} && ./a.out").stdout, OUTPUT)

    def test_compile_and_link_in_one_step(self) -> None:
        command = f"hone-cc -Oz {SOURCES} -o program"
        self.tune_until_smaller(command)
        tuned = self.bytes_of("program")
        self.assertEqual(self.shell(f"rm program && {command} && ./program").stdout, OUTPUT)
        self.assertEqual(self.bytes_of("program"), tuned)
        self.shell(f"clang-22 -Oz {SOURCES} -o untuned")
        self.assertLess(self.size("program"), self.size("untuned"))

    def test_steps_that_generate_no_code(self) -> None:
        self.tune_until_smaller()
        for flags in ("-E", "-E -dM", "-M", "-MM", "-fsyntax-only"):
            with self.subTest(flags):
                self.assert_same_as_clang(f"hone-cc -Oz -Werror {flags} numbers.c")

    def test_assembly_output_is_tuned(self) -> None:
        after = self.tune_until_smaller()["after"]
        self.assert_replays("hone-cc -Oz -S numbers.c && hone-cc -c numbers.s", "numbers.o", after)
        self.assert_works()

    def test_link_time_optimization_still_builds(self) -> None:
        self.tune_until_smaller()
        self.assert_same_as_clang(f"hone-cc -Oz -flto -fuse-ld=lld-22 {SOURCES}", "a.out")

    def test_precompiled_headers(self) -> None:
        self.shell("hone-cc -Oz -x c-header library.h -o library.pch")
        command = f"{COMPILE} -include-pch library.pch"
        result = self.tune_until_smaller(command)
        self.assert_replays(command, "numbers.o", result["after"])
        self.assert_works()

    def test_a_header_precompiled_by_the_tuned_build(self) -> None:
        command = f"hone-cc -Oz -x c-header library.h && {COMPILE} -include library.h"
        result = self.tune_until_smaller(f"sh -c '{command}'")
        self.assertEqual([one["file"] for one in result["files"]], ["numbers.c"])
        self.assert_replays(command, "numbers.o", result["after"])


class DependencyFileTest(ProjectTest):
    def rules(self, name: str) -> dict[str, list[str]]:
        """From each target to the base names of its prerequisites."""
        lines = self.read(name).replace("\\\n", " ").splitlines()
        pairs = (line.split(":") for line in lines if line)
        return {
            target.rpartition("/")[2]: [word.rpartition("/")[2] for word in rest.split()]
            for target, rest in pairs
        }

    def test_each_form_lists_the_lock_file_and_replays(self) -> None:
        after = self.tune_until_smaller()["after"]
        for flags, file, target in [
            ("-MD", "numbers.d", "numbers.o"),
            ("-MMD", "numbers.d", "numbers.o"),
            ("-MD -MF other.d", "other.d", "numbers.o"),
            ("-MMD -MFjoined.d -MT named", "joined.d", "named"),
            ("-MMD -MP -MQ 'a$b'", "numbers.d", "a$$b"),
            ("-Wp,-MMD,kernel.d", "kernel.d", "numbers.o"),
        ]:
            with self.subTest(flags):
                self.assert_replays(f"rm -f *.d && {COMPILE} -Werror {flags}", "numbers.o", after)
                prerequisites = self.rules(file)[target]
                self.assertEqual(set(prerequisites), {"numbers.c", "library.h", "hone.lock"})

    def test_the_source_stays_the_first_prerequisite(self) -> None:
        # Make's $< and the Linux kernel's fixdep both take the first one for the source.
        self.tune()
        self.shell(f"{COMPILE} -MMD")
        self.assertEqual(self.rules("numbers.d")["numbers.o"][0], "numbers.c")

    def test_system_headers_are_listed_only_by_md(self) -> None:
        self.tune()
        self.shell("hone-cc -Oz -c main.c -MD -MF all.d && hone-cc -Oz -c main.c -MMD -MF own.d")
        self.assertIn("stdio.h", self.rules("all.d")["main.o"])
        self.assertNotIn("stdio.h", self.rules("own.d")["main.o"])

    def test_mp_gives_empty_rules_to_the_headers_and_the_lock_file(self) -> None:
        self.tune()
        self.shell(f"{COMPILE} -MMD -MP")
        self.assertLessEqual({"library.h", "hone.lock"}, set(self.rules("numbers.d")))

    def test_tuning_leaves_the_dependency_file_of_a_replay(self) -> None:
        command = f"{COMPILE} -MMD -MF other.d -MT named"
        self.tune_until_smaller(command)
        tuned = self.read("other.d")
        self.shell(f"rm other.d && {command}")
        self.assertEqual(self.read("other.d"), tuned)


class DiagnosticsTest(ProjectTest):
    def add_warning(self) -> None:
        self.write("numbers.c", self.read("numbers.c") + "void idle(void) { int unused; }\n")

    def test_a_warning_appears_once(self) -> None:
        self.add_warning()
        tuning = self.shell(f"hone tune --trials 10 -- {COMPILE} -Wall")
        self.assertEqual(tuning.stderr.count("warning: unused variable"), 1, tuning.stderr)
        self.tune_until_smaller(f"{COMPILE} -Wall")
        replay = self.shell(f"{COMPILE} -Wall").stderr
        self.assertEqual(replay.count("warning:"), 1, replay)
        self.assertEqual(replay, self.shell(with_clang(f"{COMPILE} -Wall")).stderr)

    def test_a_warning_from_the_code_generator_appears_once(self) -> None:
        large = "int large(int at) { volatile char bytes[900]; return bytes[at] = 1; }\n"
        self.write("numbers.c", self.read("numbers.c") + large)
        command = f"{COMPILE} -Wframe-larger-than=500"
        self.tune_until_smaller(command)
        self.assertEqual(self.shell(command).stderr.count("warning: stack frame size"), 1)

    def test_werror_finds_nothing_in_what_hone_adds(self) -> None:
        flags = "-Oz -Wall -Wextra -Werror -Wunused-command-line-argument"
        command = f"hone-cc {flags} -MD -c {SOURCES} && hone-cc {flags} {OBJECTS}"
        self.tune_until_smaller(f"sh -c '{command}'")
        self.assertEqual(self.shell(command).stderr, "")

    def test_werror_stops_a_replay(self) -> None:
        self.add_warning()
        self.tune_until_smaller()
        finished = self.shell(f"rm numbers.o && {COMPILE} -Wall -Werror", status=1)
        self.assertEqual(finished.stderr.count("error: unused variable"), 1)
        self.assertFalse((self.folder / "numbers.o").exists())

    def test_the_users_unused_arguments_are_still_reported(self) -> None:
        self.tune_until_smaller()
        self.assertIn("unused", self.shell(f"{COMPILE} -lm -Werror", status=1).stderr)

    def test_probes_fail_as_with_clang(self) -> None:
        self.tune_until_smaller()
        self.write("header.c", "#include <no_such_header.h>\n")
        self.write("assertion.c", '_Static_assert(sizeof(int) == 3, "");\n')
        self.write("symbol.c", "char no_such(void);\nint main(void) { return no_such(); }\n")
        self.write("assembly.c", 'void probe(void) { __asm__("no_such_instruction"); }\n')
        self.write("loop.rsp", "@loop.rsp")
        probes = [
            "-Oz -c header.c",
            "-E header.c",
            "-Oz -c assertion.c",
            "-Oz symbol.c",
            "-Oz -c assembly.c",
            f"-Oz {SOURCES} -lno_such_library",
            "-Oz -c numbers.c -fno-such-flag",
            "-Oz -c numbers.c -Werror -Wno-such-warning",
            "-Oz -c numbers.c -march=no-such-cpu",
            "-Oz -c numbers.c -o no/such/folder.o",
            "-Oz -c numbers.c -o",
            "-c missing.c",
            "@missing.rsp",
            "@loop.rsp",
            "",
        ]
        script = "".join(f"hone-cc {probe} > /dev/null; echo $?\n" for probe in probes)
        expected = self.shell(with_clang(script)).stdout.split()
        self.assertNotIn("0", expected)
        self.assertEqual(self.shell(script).stdout.split(), expected)

        self.write("configure", f"{{\n{script}}} > statuses\n{COMPILE}\n")
        result = self.tune("sh configure")
        self.assertEqual(self.read("statuses").split(), expected)
        self.assertEqual(entry(result, "numbers.c")["after"], self.size("numbers.o"))

    def test_probes_that_pass_get_no_entry(self) -> None:
        probes = "cp text.c conftest.c && hone-cc -Oz -c conftest.c && rm conftest.*"
        probes += " && hone-cc -Oz -c text.c -o /dev/null"
        self.tune(f"sh -c '{probes} && {COMPILE}'")
        self.assertEqual([one["file"] for one in self.report()["files"]], ["numbers.c"])
