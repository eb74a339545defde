"""Mishaps at moments that are too short for a random one to hit."""

import mishaps
from mishaps import LINK_TIME_MAKEFILE, QUICK_TUNE

from project import MAKEFILE, OUTPUT, SOURCES, with_clang

# It dies with half of the program written.
_LINKER = """\
#!/bin/sh
ld.lld-22 "$@" || exit
[ -e doomed ] || exit 0
case "$*" in *"-o program "*) truncate --size=100 program; kill -9 $$ ;; esac
"""


class MomentTest(mishaps.StressTest):
    def kill_while_a_recipe_is_checked(self, makefile: str) -> None:
        self.write("Makefile", makefile)
        self.shell(with_clang("make -s CC=hone-cc && mv program untuned && rm *.o"))
        check = "cmp -s program untuned || { touch checking; sleep 600; }"
        tuner = self.start(f"{QUICK_TUNE} --check '{check}' -- make -s")
        self.wait_until("a recipe is checked", (self.folder / "checking").exists)
        tuner.kill()
        self.finish(tuner)
        self.wait_for_every_process()
        self.shell("make -s && cmp program untuned")

    def test_kill_leaves_no_unchecked_recipe(self) -> None:
        self.kill_while_a_recipe_is_checked(MAKEFILE)

    def test_kill_leaves_no_unchecked_recipe_without_dependency_files(self) -> None:
        self.kill_while_a_recipe_is_checked(MAKEFILE.replace(" -MMD", ""))

    def test_kill_leaves_no_unchecked_recipe_at_the_link(self) -> None:
        self.kill_while_a_recipe_is_checked(LINK_TIME_MAKEFILE)

    def test_a_killed_linker_leaves_no_truncated_program(self) -> None:
        self.write("ld.lld", _LINKER)
        (self.folder / "ld.lld").chmod(0o755)
        link = f"hone-cc -Oz -flto -fuse-ld=lld --ld-path=./ld.lld {SOURCES} -o program"
        self.write("Makefile", f"program: {SOURCES}\n\t{link}\n")
        self.tune_until_smaller(link, options="--no-rewrites")
        for command in (with_clang(link), link):
            self.shell(f"touch doomed && {command}", 1)
            self.assertEqual(self.shell("rm doomed && make -s && ./program").stdout, OUTPUT)

    def test_a_killed_check_loses_no_earlier_gain(self) -> None:
        self.write("Makefile", LINK_TIME_MAKEFILE)
        after = self.tune_until_smaller("make", options="--no-rewrites")["after"]
        # The first run of the check is before any tuning.
        check = "echo >> runs; [ $(wc -l < runs) != 2 ] || kill -9 $$"
        self.shell(f"{QUICK_TUNE} --check '{check}' -- make -s")
        self.assertLessEqual(self.report()["after"], after)

    def test_a_new_recipe_that_fails_the_check_leaves_the_stored_one(self) -> None:
        self.write("Makefile", LINK_TIME_MAKEFILE)
        self.shell("make -s && cp program untuned")
        after = self.tune("make", "--no-rewrites", trials=3)["after"]
        check = "cmp -s program untuned || cmp -s program stored"
        self.shell("cp program stored")
        result = self.tune("make", f"--no-rewrites --check '{check}'", trials=100)
        self.assertIn("dropped", " ".join(result["notes"]))
        self.assertEqual(result["after"], after)
        self.shell("make -s && cmp program stored")

    def test_only_folders_that_a_killed_run_left_are_removed(self) -> None:
        self.write("Makefile", MAKEFILE)
        for name, file in (("unmade", ""), ("killed", "held"), ("sources", "mine.c")):
            (self.temporary / f"hone-tune-{name}").mkdir()
            if file:
                (self.temporary / f"hone-tune-{name}" / file).touch()
        self.shell(f"{QUICK_TUNE} -- make -s")
        self.assertEqual(list(self.temporary.iterdir()), [self.temporary / "hone-tune-sources"])
