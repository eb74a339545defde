"""The options of hone tune: repeatable searches, later runs, output and --check."""

import re

from project import COMPILE, OBJECTS, OUTPUT, SOURCES, Json, ProjectTest, entry

_STRATEGIES = ("local", "genetic", "hill", "random")
_TWO_FILES = "hone-cc -Oz -c numbers.c text.c"


class SearchTest(ProjectTest):
    def lock_from(self, build: str, options: str) -> str:
        self.start_afresh()
        self.tune(build, options, trials=30)
        return self.read("hone.lock")

    def test_a_search_ends_where_all_functions_are_empty(self) -> None:
        self.write("empty.c", "void never(void) { __builtin_unreachable(); }\n")
        build = "hone-cc -Oz -fno-asynchronous-unwind-tables -c empty.c"
        self.shell(f"timeout 60 hone tune --trials 20 -- {build}")
        self.assertEqual(self.size("empty.o"), 0)

    def test_the_result_does_not_depend_on_jobs(self) -> None:
        for strategy in _STRATEGIES:
            with self.subTest(strategy):
                options = f"--strategy {strategy} --seed 7"
                alone = self.lock_from(_TWO_FILES, f"{options} --jobs 1")
                self.assertEqual(self.lock_from(_TWO_FILES, f"{options} --jobs 2"), alone)

    def test_the_result_does_not_depend_on_the_order_of_the_build(self) -> None:
        backwards = self.lock_from("hone-cc -Oz -c text.c numbers.c", "--seed 7")
        self.assertEqual(self.lock_from(_TWO_FILES, "--seed 7"), backwards)

    def test_every_strategy_gives_a_working_program_of_the_reported_size(self) -> None:
        for strategy in _STRATEGIES:
            with self.subTest(strategy):
                self.start_afresh()
                result = self.tune(COMPILE, f"--strategy {strategy}", trials=20)
                self.assertGreater(result["trials"], 0)
                self.assertLessEqual(result["after"], result["before"])
                self.assert_replays(COMPILE, "numbers.o", result["after"])
                self.assert_works()

    def test_later_runs_continue(self) -> None:
        earlier = self.tune(trials=30)
        trials = entry(self.report(), "numbers.c")["trials"]
        for runs, options in enumerate(["", "--seed 2", "--strategy random"], start=2):
            result = self.tune(COMPILE, options, trials=10)
            self.assertEqual(result["before"], earlier["before"])
            self.assertLessEqual(result["after"], earlier["after"])
            trials += result["trials"]
            # Each run's count is rounded.
            self.assertAlmostEqual(entry(self.report(), "numbers.c")["trials"], trials, delta=runs)
            earlier = result
        self.assert_replays(COMPILE, "numbers.o", earlier["after"])

    def test_tuning_one_file_leaves_the_other_entries(self) -> None:
        self.tune_until_smaller()
        numbers = entry(self.report(), "numbers.c")
        self.tune("hone-cc -Oz -c text.c")
        self.assertEqual(entry(self.report(), "numbers.c"), numbers)

    def test_nothing_to_gain_is_success(self) -> None:
        self.write("empty.c", "")
        self.write("data.c", "int table[4] = {1, 2, 3, 4};\n")
        command = "hone-cc -Oz -c empty.c data.c"
        result = self.tune(command)
        self.assertEqual((result["before"], result["after"]), (16, 16))
        self.assert_same_as_clang(command, "empty.o", "data.o")

    def test_tuning_leaves_only_the_lock_file_and_the_outputs(self) -> None:
        before = {path.name for path in self.folder.iterdir()}
        self.tune()
        after = {path.name for path in self.folder.iterdir()}
        self.assertEqual(after - before, {"hone.lock", "numbers.o"})
        self.assertEqual(list(self.temporary.iterdir()), [])


class OutputTest(ProjectTest):
    def test_json_is_alone_on_standard_output(self) -> None:
        result = self.tune(f"sh -c 'echo building; {_TWO_FILES}'", "--check 'echo checking'")
        for key in ("before", "after", "trials"):
            self.assertIsInstance(result[key], int, key)
        for key in ("before", "after"):
            self.assertEqual(result[key], sum(one[key] for one in result["files"]))
        self.assertEqual(result["after"], self.size("numbers.o") + self.size("text.o"))
        self.assertEqual(result["goal"], "size")
        self.assertIs(result["interrupted"], False)

    def test_the_closing_table(self) -> None:
        finished = self.shell(f"hone tune --goal size --trials 20 -- {_TWO_FILES}")
        report = self.report()
        for row in [*report["files"], {**report, "file": "total"}]:
            pattern = rf"(?m)^ *{row['before']:,} +{row['after']:,} +\S+% +{row['file']}$"
            self.assertRegex(finished.stdout, pattern)
        self.assertIn("hone.lock", finished.stdout)
        self.assertNotIn("\x1b", finished.stdout + finished.stderr)

    def test_bad_usage_exits_2_before_the_build_runs(self) -> None:
        for options in [
            "--goal beauty",
            "--strategy guess",
            "--trials 0",
            "--trials -5",
            "--trials many",
            "--jobs 0",
            "--jobs -1",
            "--seed x",
            "--budget 90",
            "--budget 0s",
            "--budget=-1m",
            "--budget nans",
            "--budget ''",
            "--no-such-option",
        ]:
            with self.subTest(options):
                self.start_afresh()
                finished = self.shell(f"hone tune {options} -- touch built", status=2)
                self.assertIn(re.split("[ =]", options)[0], finished.stderr)
                self.assertFalse((self.folder / "built").exists())
                self.assertFalse((self.folder / "hone.lock").exists())

    def test_a_missing_or_unknown_command_exits_2(self) -> None:
        for command in ("hone", "hone polish", "hone tune", "hone tune --", "hone report extra"):
            with self.subTest(command):
                self.assertNotEqual(self.shell(command, status=2).stderr, "")

    def test_help_and_version(self) -> None:
        self.assertIn("tune", self.shell("hone --help").stdout)
        self.assertIn("--check", self.shell("hone tune --help").stdout)
        self.assertIn("LLVM 22.", self.shell("hone --version").stdout)


class CheckTest(ProjectTest):
    def function_sizes(self) -> dict[str, str]:
        symbols = self.shell("llvm-nm-22 --print-size numbers.o").stdout
        return {name: size for size, name in re.findall(r"(\w+) T (\w+)", symbols)}

    def function_recipes(self) -> dict[str, Json]:
        functions = entry(self.report(), "numbers.c")["functions"]
        recipes = {
            one["name"]: {key: one[key] for key in ("inlines", "passes", "settings")}
            for one in functions
        }
        return {name: recipe for name, recipe in recipes.items() if any(recipe.values())}

    def function_with_a_telling_size(self) -> str | None:
        """One of several functions with a recipe, whose size shows whether that recipe ran."""
        recipes, tuned, lock = (
            self.function_recipes(),
            self.function_sizes(),
            self.read("hone.lock"),
        )
        if len(recipes) < 2:
            return None
        self.shell("clang-22 -Oz -c numbers.c")
        clangs = self.function_sizes()
        for name in recipes:
            self.write("without.lock", re.sub(rf'  function "{name}"\n(    .*\n)*', "", lock))
            self.shell(f"HONE_LOCK=without.lock {COMPILE}")
            if tuned[name] not in (clangs[name], self.function_sizes()[name]):
                return name
        return None

    def test_a_passing_check_keeps_everything(self) -> None:
        build = f"hone-cc -Oz {SOURCES}"
        self.write("expected", OUTPUT)
        self.tune(build, "--seed 3", trials=30)
        unchecked = self.read("hone.lock")
        self.shell("rm hone.lock")
        check = "./a.out | cmp - expected && cp a.out checked"
        self.tune(build, f"--seed 3 --check '{check}'", trials=30)
        self.assertEqual(self.read("hone.lock"), unchecked)
        self.assertEqual(self.bytes_of("checked"), self.bytes_of("a.out"))

    def test_a_check_that_fails_before_tuning(self) -> None:
        check = "echo 3 tests are broken; exit 7"
        finished = self.shell(f"hone tune --trials 10 --check '{check}' -- {COMPILE}", status=2)
        self.assertIn("fails before any tuning", finished.stderr)
        self.assertIn("3 tests are broken", finished.stderr)
        self.assertFalse((self.folder / "hone.lock").exists())

    def test_only_the_rejected_files_recipe_goes(self) -> None:
        build = f"hone-cc -Oz -c {SOURCES}"
        earlier = self.tune_until_smaller(build, "numbers.c", "text.c")
        self.shell("clang-22 -Oz -c text.c -o untuned.o")
        result = self.tune(build, "--check 'cmp text.o untuned.o'")
        self.assertEqual(entry(result, "text.c")["after"], entry(result, "text.c")["before"])
        after = entry(result, "numbers.c")["after"]
        self.assertLessEqual(after, entry(earlier, "numbers.c")["after"])
        [note] = [note for note in result["notes"] if "dropped" in note]
        self.assertIn("text.c", note)
        for command in ("true", f"rm {OBJECTS} && {build}"):
            self.shell(f"{command} && cmp text.o untuned.o")
            self.assertEqual(self.size("numbers.o"), after)

    def test_only_the_rejected_functions_recipe_goes(self) -> None:
        for seed in range(1, 13):
            self.start_afresh()
            self.tune(COMPILE, f"--seed {seed}", trials=30)
            recipes, sizes = self.function_recipes(), self.function_sizes()
            if culprit := self.function_with_a_telling_size():
                break
        else:
            self.fail("no search gave recipes to two functions")

        self.start_afresh()
        check = f"! llvm-nm-22 --print-size numbers.o | grep -w '{sizes[culprit]} T {culprit}'"
        result = self.tune(COMPILE, f'--seed {seed} --check "{check}"', trials=30)
        del recipes[culprit]
        self.assertEqual(self.function_recipes(), recipes)
        self.assertIn(culprit, "".join(result["notes"]))
        self.shell(check)
        self.assert_replays(f"{COMPILE} && {check}", "numbers.o", result["after"])

    def test_a_check_that_rejects_everything_leaves_clangs_code(self) -> None:
        self.tune_until_smaller()
        self.shell("clang-22 -Oz -c numbers.c -o untuned.o")
        result = self.tune(COMPILE, "--check 'cmp numbers.o untuned.o'")
        self.assertEqual(result["after"], result["before"])
        self.assert_same_as_clang(COMPILE, "numbers.o")

    def test_a_check_that_passes_only_once_keeps_no_recipe(self) -> None:
        finished = self.shell(f"hone tune --trials 15 --check 'mkdir once' -- {COMPILE}", status=1)
        self.assertIn("without any recipe", finished.stderr)
        self.assert_same_as_clang(COMPILE, "numbers.o")


class SmallBudgetTest(ProjectTest):
    def test_files_without_a_search_get_what_usually_pays(self) -> None:
        command = "hone-c++ -Oz -c repeats.cc"
        result = self.tune(command, "--budget 0.001s")
        self.assertEqual(result["trials"], 0)
        self.assertLess(result["after"], result["before"])
        self.assertIn("no room to search 1 of 1", result["notes"][0])
        self.assert_replays(command, "repeats.o", result["after"])
        searched = self.tune(command, trials=30)
        self.assertLessEqual(searched["after"], result["after"])
        self.assertEqual(searched["notes"], [])
