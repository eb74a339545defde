"""`hone tune --goal speed` keeps a confirmed gain, and later builds replay it."""

import re

from project import entry, with_clang
from speed_project import COMPILE_NEST, RUN, SpeedTest, speed_command


class GainTest(SpeedTest):
    def test_the_main_job(self) -> None:
        self.shell("make CC=clang-22")
        output = self.shell("./program").stdout
        untuned = self.contents()
        self.remove()

        result = self.tune_to_a_gain()
        low, high = result["interval"]
        self.assertTrue(1 < low <= result["speedup"] <= high, result)
        self.assertAlmostEqual(result["before"] / result["after"], result["speedup"])
        self.assertEqual((result["goal"], result["trials"], result["notes"]), ("speed", 3, []))
        self.assertIn("goal speed", self.read("hone.lock"))
        for profile in re.findall(r"profile \w+", self.read("hone.lock")):
            self.assertIn(profile, self.read("hone.profile"))
        self.assertIn('function "multiply"', self.read("hone.profile"))

        for name in ("nest.o", "program"):
            self.assertNotEqual(self.contents()[name], untuned[name], name)
        self.assertEqual(self.shell("./program").stdout, output)
        self.assertIn("nest.h", self.read("nest.d"))
        self.assertIn("hone.lock", self.read("nest.d"))
        self.assertNotIn(str(self.temporary) + "/", self.read("nest.d"))
        self.assert_no_litter()
        self.shell("make -q")
        self.assert_a_clean_build_agrees()
        reported = entry(self.report(), "nest.c")["seconds"]
        self.assertAlmostEqual(reported["after"], result["after"], places=5)

    def test_the_report(self) -> None:
        self.copy_a_gain()
        self.shell("make")
        text = self.shell("hone report").stdout
        self.assertRegex(text, r"[\d.]+ times as fast \(99% confidence: [\d.]+ to [\d.]+\)")
        nest = entry(self.report(), "nest.c")
        self.assertEqual((nest["goal"], nest["stale"]), ("speed", False))
        self.assertEqual(nest["after"], self.size("nest.o"))
        least, most = nest["seconds"]["interval"]
        self.assertTrue(least <= nest["seconds"]["after"] <= most < nest["seconds"]["before"])
        [function] = nest["functions"]
        self.assertTrue(function["loops"])
        for number, settings in function["loops"].items():
            self.assertIn(f"loop {number}: {settings}", text)

    def test_a_second_run_builds_on_the_first(self) -> None:
        self.copy_a_gain()
        self.shell("make")
        # One trial is too few to find the loop's recipe again.
        finished = self.shell(speed_command(options="--trials 1"))
        self.assertIn("times as fast", finished.stdout + finished.stderr)
        self.assertIn("    loop ", self.read("hone.lock"))
        self.assertIn("the gain is theirs", finished.stderr)
        self.assertIn("  trials 4\n", self.read("hone.lock"))
        self.assertEqual(self.read("hone.lock").count('file "nest.c"'), 1)
        self.shell("make -q")
        self.assert_a_clean_build_agrees()

    def test_equal_candidates_leave_no_recipe(self) -> None:
        untuned = self.untuned()
        # The program runs only to be counted, so the time is that of the sleep.
        run = self.wrapper("sleep 0.04", "./program > /dev/null", "sleep 0.04")
        result = self.tune_speed(run=run)
        self.assertIs(result["confirmed"], False, result)
        self.assertEqual(result["after"], result["before"])
        self.assert_no_recipe()
        self.assertEqual(self.contents(), untuned)
        self.shell("make -q")

    def test_from_size_to_speed_and_back(self) -> None:
        self.tune("make", trials=2)
        self.assertIn("nest.c: this replaces its recipe for size", self.tune_to_a_gain()["notes"])
        self.assertEqual(entry(self.report(), "nest.c")["goal"], "speed")
        self.assert_a_clean_build_agrees()
        result = self.tune("make", trials=2)
        self.assertIn("nest.c: this replaces its recipe for speed", result["notes"])
        self.assertLessEqual(result["after"], result["before"])
        self.assertEqual({file["goal"] for file in self.report()["files"]}, {"size"})
        self.assertEqual(self.size("nest.o"), entry(result, "nest.c")["after"])
        self.assertNotIn("profile", self.read("hone.lock"))
        self.shell("make -q")
        self.assert_a_clean_build_agrees()


class BuildShapeTest(SpeedTest):
    def check(self, build: str, *outputs: str, run: str = RUN) -> None:
        """Every named output must be tuned, and as a clean build makes it."""
        self.shell(f"CC=clang-22 {with_clang(build)}")
        printed, untuned = self.shell(run).stdout, self.contents(*outputs)
        self.shell("rm -f *.o")
        self.remove(*outputs)
        self.tune_to_a_gain(build, run)
        self.assertEqual(self.shell(run).stdout, printed)
        for name, contents in self.contents(*outputs).items():
            self.assertNotEqual(contents, untuned[name], name)
        self.assert_no_litter()
        if build == "make":
            self.shell("make -q")
        self.shell("rm -f *.o")
        self.assert_a_clean_build_agrees(build, *outputs)

    def rules(self, text: str) -> None:
        self.write("Makefile", f"CFLAGS = -O2 -fPIC\n{text}\n")

    def test_one_command(self) -> None:
        self.check("hone-cc -O2 -g nest.c nest_main.c -o program", "program")

    def test_with_a_sanitizer_that_needs_the_whole_file(self) -> None:
        build = "hone-cc -O2 -fsanitize=address nest.c nest_main.c -o program"
        self.assertIn("only the profile was tried", " ".join(self.tune_speed(build)["notes"]))
        self.shell("./program")

    def test_a_static_archive(self) -> None:
        self.rules(
            "program: nest_main.o libnest.a; $(CC) -o $@ $^\n"
            "libnest.a: nest.o; llvm-ar-22 rcs $@ $^"
        )
        self.check("make", "libnest.a", "program")

    def test_a_shared_library(self) -> None:
        self.rules(
            "program: nest_main.o libnest.so; $(CC) -o $@ $< ./libnest.so\n"
            "libnest.so: nest.o; $(CC) -shared -o $@ $^"
        )
        self.check("make", "libnest.so")

    def test_a_program_that_the_build_copies(self) -> None:
        self.rules("program: linked; cp $< $@\nlinked: nest.o nest_main.o; $(CC) -o $@ $^")
        self.check("make", "linked", "program")

    def test_a_program_that_the_build_strips(self) -> None:
        self.rules("program: nest.o nest_main.o; $(CC) -o $@ $^ && llvm-strip-22 $@")
        self.check("make", "program")

    def test_an_inline_function_in_two_units(self) -> None:
        nest = self.read("nest.c").replace("restrict", "__restrict")
        self.write("inline.h", nest.replace("void", "[[gnu::noinline]] inline void"))
        self.edit("nest.h", "void", "inline void")
        call = "void again(double (*c)[SIZE], double (*a)[SIZE])"
        self.write("one.cc", f'#include "inline.h"\n{call} {{ multiply(SIZE / 2, c, a, a); }}\n')
        main = self.read("nest_main.c").replace('"nest.h"', f'"inline.h"\n{call};')
        self.write("two.cc", main.replace("  double sum", "  again(c, b);\n  double sum"))
        self.check("hone-c++ -O2 one.cc two.cc -o program", "program")

    def test_paths_with_spaces_and_accents(self) -> None:
        self.folder = self.folder.rename(self.root / "mon été")
        self.temporary = self.temporary.rename(self.root / "côté tmp")
        self.environment["TMPDIR"] = str(self.temporary)
        self.shell("mv nest.c 'nid à part.c'")
        build = "hone-cc -O2 'nid à part.c' nest_main.c -o 'le  progrès'"
        self.check(build, "le  progrès", run=RUN.replace("./program", "'./le  progrès'"))


class ProfileFileTest(SpeedTest):
    def setUp(self) -> None:
        super().setUp()
        self.copy_a_gain()
        self.shell(COMPILE_NEST)
        self.tuned = self.contents("nest.o")
        self.assertIs(entry(self.report(), "nest.c")["stale"], False)

    def assert_stale(self, because: str) -> None:
        self.assert_same_as_clang(COMPILE_NEST, "nest.o")
        self.assertNotEqual(self.contents("nest.o"), self.tuned)
        nest = entry(self.report(), "nest.c")
        self.assertIs(nest["stale"], True)
        self.assertIn(because, nest["stale_because"])
        self.assertIn("stale", self.shell("hone report").stdout)

    def test_missing(self) -> None:
        self.remove("hone.profile")
        self.assert_stale("profile")

    def test_truncated(self) -> None:
        text = self.read("hone.profile")
        for size in (0, text.index("multiply"), text.index("\nend", text.index("multiply")) - 1):
            with self.subTest(size):
                self.write("hone.profile", text[:size])
                self.assert_stale("profile")

    def test_edited(self) -> None:
        text = self.read("hone.profile")
        self.write("hone.profile", re.sub(r'("multiply" \w+) 1', r"\1 2", text))
        self.assert_stale("profile")

    def test_restoring_it_revives_the_recipe(self) -> None:
        self.shell(f"mv hone.profile aside && {COMPILE_NEST} && mv aside hone.profile")
        self.shell(COMPILE_NEST)
        self.assertEqual(self.contents("nest.o"), self.tuned)
        self.assertIs(entry(self.report(), "nest.c")["stale"], False)

    def test_make_notices_its_return(self) -> None:
        self.shell("mv hone.profile aside && make -B && mv aside hone.profile")
        self.shell("touch hone.profile && make")
        self.assertEqual(self.contents("nest.o"), self.tuned)

    def test_crlf_and_a_byte_order_mark_change_nothing(self) -> None:
        self.write("hone.profile", "\ufeff" + self.read("hone.profile").replace("\n", "\r\n"))
        self.assert_a_clean_build_agrees(COMPILE_NEST, "nest.o")
        self.assertIs(entry(self.report(), "nest.c")["stale"], False)

    def test_a_changed_source(self) -> None:
        self.edit("nest.c", "+=", "-=")
        self.assert_stale("changed")

    def test_tuning_again_repairs_it(self) -> None:
        self.write("hone.profile", "\0 rubbish")
        self.tune_to_a_gain()
        self.assertIs(entry(self.report(), "nest.c")["stale"], False)
        self.assert_a_clean_build_agrees()
