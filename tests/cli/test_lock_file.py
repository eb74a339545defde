"""hone.lock: where it is found, how it ages, what it refuses, and hone report."""

import re

from project import COMPILE, OUTPUT, SOURCES, ProjectTest, entry


class TunedTest(ProjectTest):
    """Starts with a recipe for numbers.c."""

    def setUp(self) -> None:
        super().setUp()
        result = self.tune_until_smaller()
        self.before, self.after = result["before"], result["after"]
        self.lock = self.read("hone.lock")


class PathTest(ProjectTest):
    def test_a_moved_project_replays(self) -> None:
        for index, flags in enumerate(["numbers.c", '-g -I"$PWD" "$PWD/numbers.c"']):
            with self.subTest(flags):
                self.start_afresh()
                command = f"hone-cc -Oz -c {flags}"
                after = self.tune_until_smaller(command)["after"]
                self.assertNotIn(str(self.root), self.read("hone.lock"))
                self.folder = self.folder.rename(self.root / f"moved {index}")
                self.assert_replays(command, "numbers.o", after)
                self.assertFalse(entry(self.report(), "numbers.c")["stale"])

    def test_unusual_file_names(self) -> None:
        for name in ("my code/numéros à 数.c", 'a "b" #c\\d.c', "end"):
            with self.subTest(name):
                self.start_afresh()
                self.write(name, self.read("numbers.c"))
                command = f"hone-cc -Oz -I. -x c -c '{name}' -o numbers.o"
                after = self.tune_until_smaller(command, name)["after"]
                self.assert_replays(command, "numbers.o", after)
                self.assertFalse(entry(self.report(), name)["stale"])

    def test_a_lock_file_in_the_build_folder(self) -> None:
        self.folder = self.root / self.folder.name / "out"
        self.folder.mkdir()
        command = "hone-cc -Oz -c ../numbers.c"
        after = self.tune_until_smaller(command, "../numbers.c")["after"]
        self.assert_replays(command, "numbers.o", after)

    def test_a_project_reached_through_a_link(self) -> None:
        after = self.tune_until_smaller()["after"]
        (self.root / "link").symlink_to(self.folder)
        self.assert_replays("hone-cc -Oz -c ../link/numbers.c", "numbers.o", after)

    def test_hone_lock_names_another_file(self) -> None:
        (self.folder / "locks").mkdir()
        self.environment["HONE_LOCK"] = "locks/small.lock"
        after = self.tune_until_smaller()["after"]
        self.assertFalse((self.folder / "hone.lock").exists())
        self.write("hone.lock", "not a lock file\n")
        self.assert_replays(COMPILE, "numbers.o", after)
        self.assertEqual(self.report()["after"], after)
        del self.environment["HONE_LOCK"]
        self.shell("rm hone.lock")
        self.assert_same_as_clang(COMPILE, "numbers.o")

    def test_hone_lock_names_a_missing_file(self) -> None:
        self.environment["HONE_LOCK"] = "missing.lock"
        self.assertIn("missing.lock", self.shell(COMPILE, status=1).stderr)
        self.assertIn("missing.lock", self.shell("hone report", status=2).stderr)

    def test_entries_are_sorted(self) -> None:
        for source in ("text.c", "main.c", "numbers.c"):
            self.tune(f"hone-cc -Oz -c {source}", trials=10)
        self.assertEqual(re.findall(r'(?m)^file "(.*)"', self.read("hone.lock")), SOURCES.split())


class TextTest(TunedTest):
    def test_what_editors_and_checkouts_do_to_it(self) -> None:
        report = self.report()
        for name, text in {
            "CRLF": self.lock.replace("\n", "\r\n"),
            "BOM": "\ufeff" + self.lock,
            "blank lines": "\n" + self.lock.replace("\n", "\n\n  \n"),
            "no last newline": self.lock.rstrip(),
            "tabs": self.lock.replace("  ", "\t"),
            "comments": "# tuned\n" + self.lock.replace("\n", " # note\n"),
        }.items():
            with self.subTest(name):
                self.write("hone.lock", text)
                self.assert_replays(COMPILE, "numbers.o", self.after)
                self.assertEqual(self.report(), report)
                self.assert_same_as_clang("hone-cc -Oz -c text.c", "text.o")

    def test_a_source_checked_out_with_crlf(self) -> None:
        self.edit("numbers.c", "\n", "\r\n")
        self.assert_replays(COMPILE, "numbers.o", self.after)
        self.assertFalse(entry(self.report(), "numbers.c")["stale"])


class StaleTest(TunedTest):
    def assert_stale(self, cause: str) -> None:
        numbers = entry(self.report(), "numbers.c")
        self.assertTrue(numbers["stale"])
        self.assertIn(cause, numbers["stale_because"])
        self.assertRegex(self.shell("hone report").stdout, f"stale: .*{cause}")

    def test_an_edited_source(self) -> None:
        self.edit("numbers.c", "28 + leap", "27 + leap")
        self.assert_stale("source file has changed")
        finished = self.shell(f"hone-cc -Oz {SOURCES} && ./a.out")
        self.assertEqual(finished.stdout, OUTPUT.replace("366", "365"))
        self.assertEqual(self.read("hone.lock"), self.lock)

    def test_tuning_again_renews_the_entry(self) -> None:
        self.edit("numbers.c", "28 + leap", "27 + leap")
        after = self.tune_until_smaller()["after"]
        self.assert_replays(COMPILE, "numbers.o", after)
        self.assertFalse(entry(self.report(), "numbers.c")["stale"])

    def test_an_edited_header(self) -> None:
        self.edit("library.h", "int evaluate", "__attribute__((weak)) int evaluate")
        self.assertIn("W evaluate", self.shell(f"{COMPILE} && llvm-nm-22 numbers.o").stdout)
        self.assert_works()
        self.assert_stale("headers")

    def test_other_flags(self) -> None:
        for flags in ("-O2", "-O0", "-Oz -fwrapv"):
            with self.subTest(flags):
                self.assert_same_as_clang(f"hone-cc {flags} -c numbers.c", "numbers.o")
                self.assert_stale("other flags")
                self.assert_replays(COMPILE, "numbers.o", self.after)
                self.assertFalse(entry(self.report(), "numbers.c")["stale"])

    def test_another_llvm(self) -> None:
        self.write("hone.lock", re.sub(r'llvm ".*"', 'llvm "21.1.0"', self.lock))
        self.shell(COMPILE)
        self.assert_works()
        self.assert_stale("LLVM 21.1.0")
        self.tune()
        self.assertFalse(entry(self.report(), "numbers.c")["stale"])

    def test_a_deleted_source(self) -> None:
        self.shell("rm numbers.c")
        self.assert_stale("gone")
        self.assertEqual(self.report()["before"], 0)


class DamageTest(TunedTest):
    def assert_refused(self, text: str, line: int, cause: str) -> None:
        self.write("hone.lock", text)
        self.shell("rm -f numbers.o")
        for command, status in [
            (COMPILE, 1),
            ("hone report", 2),
            (f"hone tune --trials 10 -- {COMPILE}", 2),
        ]:
            complaint = self.shell(command, status).stderr
            self.assertRegex(complaint, rf"hone\.lock:{line}: .*{re.escape(cause)}")
            self.assertNotIn("\x1b", complaint)
        self.assertEqual(self.bytes_of("hone.lock"), text.encode())
        self.assertFalse((self.folder / "numbers.o").exists())

    def assert_line_refused(self, before: str, added: str, cause: str) -> None:
        """Inserts lines before the first that starts as given. The last of them is at fault."""
        lines = self.lock.splitlines()
        at = next(at for at, line in enumerate(lines) if line.strip().startswith(before))
        text = "\n".join([*lines[:at], added, *lines[at:], ""])
        self.assert_refused(text, at + 1 + added.count("\n"), cause)

    def test_a_damaged_file(self) -> None:
        last = self.lock.count("\n")
        for text, line, cause in [
            ("", 1, "empty"),
            ("\x7fELF\x00\x1b[2J", 1, "expected 'hone-lock"),
            (re.sub(r"hone-lock \d+", "hone-lock 99", self.lock), 1, "version 99"),
            (self.lock.removesuffix("end\n"), last - 1, "middle of an entry"),
        ]:
            with self.subTest(cause):
                self.assert_refused(text, line, cause)

    def test_a_damaged_line(self) -> None:
        for before, added, cause in [
            ("size", "<<<<<<< HEAD", "merge conflict"),
            ("size", "  size 600 many", "expected a number"),
            ("size", "  size 600 99999999999999999999999", "expected a number"),
            ("size", "  goal size", "a second 'goal'"),
            ("size", "  colour red", "'colour'"),
            ("end", '  function "unclosed', "double quotes"),
            ("end", 'file "text.c"', "no 'end'"),
            ("file", 'file "/numbers.c"', "relative"),
        ]:
            with self.subTest(added):
                self.assert_line_refused(before, added, cause)

    def test_only_names_from_the_pool_are_accepted(self) -> None:
        for field, name in [
            ("passes", "no-such-pass"),
            ("passes", "dot-cfg"),
            ("passes", "function(print)"),
            ("passes", "-load=./plugin.so"),
            ("settings", "-load=./plugin.so"),
            ("settings", "-info-output-file=written"),
        ]:
            with self.subTest(name):
                self.assert_line_refused("end", f'  function "new"\n    {field} {name}', name)

    def test_the_same_holds_for_a_whole_file(self) -> None:
        self.lock = re.sub(r"(?m)^  (start|module) .*\n", "", self.lock)
        for field in ("start", "module"):
            with self.subTest(field):
                self.assert_line_refused("size", f"  {field} -load=./plugin.so", "-load=")

    def test_damage_done_while_tuning_is_not_overwritten(self) -> None:
        build = f"sh -c '{COMPILE} && echo damaged > hone.lock'"
        self.assertIn("hone.lock:1:", self.shell(f"hone tune --trials 10 -- {build}", 2).stderr)
        self.assertEqual(self.read("hone.lock"), "damaged\n")

    def test_a_link_to_another_file_is_not_written_through(self) -> None:
        source = self.read("text.c")
        self.shell("ln -sf text.c hone.lock")
        self.shell(f"hone tune --trials 10 -- {COMPILE}", status=2)
        self.assertEqual(self.read("text.c"), source)

    def test_calls_and_functions_that_do_not_exist_do_no_harm(self) -> None:
        head = re.sub(r"(?s)(  function .*)?end\n$", "", self.lock)
        rest = '  function "sort"\n    inline "absent" 1 99\n  function "absent"\nend\n'
        self.write("hone.lock", head + rest)
        self.shell(COMPILE)
        self.assert_works()


class ReportTest(TunedTest):
    def test_json(self) -> None:
        report = self.report()
        numbers = entry(report, "numbers.c")
        for sizes in (report, numbers):
            self.assertEqual((sizes["before"], sizes["after"]), (self.before, self.after))
        self.assertIn("linux", numbers["target"])
        self.assertFalse(numbers["stale"])
        symbols = self.shell("llvm-nm-22 --print-size numbers.o").stdout
        real = {name: int(size, 16) for size, name in re.findall(r"(\w+) T (\w+)", symbols)}
        listed = {one["name"]: one["after"] for one in numbers["functions"] if one["name"] in real}
        self.assertNotEqual(listed, {})
        self.assertEqual(listed, {name: real[name] for name in listed})

    def test_text_says_what_json_says(self) -> None:
        text = self.shell("hone report").stdout
        change = re.escape(f"{self.after / self.before - 1:+.1%}")
        for name in (r"numbers\.c", "total"):
            self.assertRegex(text, rf"{self.before:,} +{self.after:,} +{change} +{name}")
        for function in entry(self.report(), "numbers.c")["functions"]:
            self.assertRegex(
                text, rf"{function['before']} +{function['after']} .*{function['name']}"
            )
            self.assertIn(function["passes"], text)
        self.assertNotIn("stale", text)

    def test_it_finds_the_lock_file_above(self) -> None:
        below = self.shell("mkdir below && cd below && hone report").stdout
        self.assertEqual(below, self.shell("hone report").stdout)

    def test_without_a_lock_file_it_says_what_to_do(self) -> None:
        self.assertIn("hone tune", self.shell("rm hone.lock && hone report", status=2).stderr)

    def test_control_characters_do_not_reach_the_terminal(self) -> None:
        self.edit("hone.lock", 'file "numbers.c"', r'file "\x1b[2Jnumbers.c"')
        self.assertNotIn("\x1b", self.shell("hone report").stdout)

    def test_a_report_that_cannot_be_written_fails(self) -> None:
        self.shell("hone report --json > /dev/full", status=1)


class HarmlessEditTest(ProjectTest):
    def test_a_new_comment_is_stale_only_until_the_next_build(self) -> None:
        after = self.tune_until_smaller()["after"]
        self.write("numbers.c", "// A comment.\n" + self.read("numbers.c"))
        self.assertTrue(entry(self.report(), "numbers.c")["stale"])
        self.assert_replays(COMPILE, "numbers.o", after)
        self.assertFalse(entry(self.report(), "numbers.c")["stale"])


class SeveralLocksTest(ProjectTest):
    def test_a_build_folder_replays_what_was_tuned_in_it(self) -> None:
        self.tune_until_smaller()
        self.shell("mkdir out")
        self.folder /= "out"
        command = "hone-cc -Oz -c ../numbers.c"
        result = self.tune(command, "--seed 7", trials=120)
        self.assertEqual(result["notes"], [])
        tuned = self.bytes_of("numbers.o")
        self.assert_replays(command, "numbers.o", result["after"])
        self.assertEqual(self.bytes_of("numbers.o"), tuned)

    def test_a_lock_file_that_builds_will_not_find_is_pointed_out(self) -> None:
        self.shell("mkdir aside")
        self.folder /= "aside"
        [note] = self.tune(f"sh -c 'cd .. && {COMPILE}'")["notes"]
        self.assertIn("set HONE_LOCK", note)
