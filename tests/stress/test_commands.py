"""Each command that writes files meets each mishap in mishaps.py."""

import mishaps
from mishaps import LINK_TIME_MAKEFILE, QUICK_TUNE
from mounts import nearly_full

from project import MAKEFILE, OUTPUT, SOURCES, with_clang
from speed_project import NEST_MAKEFILE, speed_command

_RULES = "../cache/rules/x86_64-size.rules"


class SizeTest(mishaps.Tuning):
    command = "hone tune --jobs 2 --trials 4 --rule-cache ../cache/rules -- make -s"
    results = ("hone.lock", _RULES)

    def assert_nothing_is_lost(self) -> None:
        super().assert_nothing_is_lost()
        earlier = set(self.earlier[_RULES].splitlines())
        self.assertLessEqual(earlier, set(self.read(_RULES).splitlines()))

    def test_a_full_disk_for_the_cache(self) -> None:
        self.fill(self.cache, 12)


class CheckedTest(mishaps.Tuning):
    command = f"{QUICK_TUNE} --check 'cmp text.o untuned.o' -- make -s"

    def prepare(self) -> None:
        super().prepare()
        self.shell("clang-22 -Oz -c text.c -o untuned.o")

    def assert_nothing_is_lost(self) -> None:
        super().assert_nothing_is_lost()
        self.shell("cmp text.o untuned.o")


class LinkTimeTest(mishaps.Tuning):
    command = f"{QUICK_TUNE} -- make -s"
    makefile = LINK_TIME_MAKEFILE


class CheckedLinkTimeTest(mishaps.Tuning):
    command = f"{QUICK_TUNE} --check ./program -- make -s"
    makefile = LINK_TIME_MAKEFILE


class SpeedTest(mishaps.Tuning):
    # Any change to the program is a gain that noise cannot hide.
    command = speed_command(
        "make -s",
        "./program && sleep 0.02 && if cmp -s program original; then sleep 0.03; fi",
        "--jobs 2 --trials 1 --no-rewrites",
    )
    results = ("hone.lock", "hone.profile")
    makefile = NEST_MAKEFILE

    def prepare(self) -> None:
        super().prepare()
        self.edit("nest.h", "256", "64")
        self.output = self.shell(with_clang("make -s CC=hone-cc && ./program")).stdout
        self.shell("mv program original && rm *.o")

    def assert_no_gain_is_lost(self) -> None:
        self.shell("cmp program original", 1)


class CompileTest(mishaps.Mishaps):
    command = "hone-cc -Oz -MMD -c numbers.c"
    results = ()
    makefile = MAKEFILE
    lock = ""

    def prepare(self) -> None:
        self.write("Makefile", self.makefile)
        if not self.lock:
            self.tune_until_smaller(self.command, options="--no-rewrites")
            type(self).lock = self.read("hone.lock")
        self.write("hone.lock", self.lock)

    def build(self) -> None:
        self.shell("make -s -j 2")

    def assert_nothing_is_lost(self) -> None:
        self.assertEqual(self.read("hone.lock"), self.lock)
        self.assertEqual(self.shell("make -s && ./program").stdout, OUTPUT)

    def test_a_full_disk_for_the_cache(self) -> None:
        self.fill(self.cache, 12)


class LinkTest(CompileTest):
    command = f"hone-cc -Oz -flto {SOURCES} -o program"
    makefile = f"program: {SOURCES}\n\t{command}\n"
    lock = ""


class SuperoptTest(mishaps.Mishaps):
    command = "hone superopt sign.c --function sign -o sign.s --goal length --jobs 2 --trials 5000"
    results = ("sign.s",)

    def prepare(self) -> None:
        self.write("sign.c", "int sign(int x) { return (x > 0) - (x < 0); }\n")
        self.write("use.c", "int sign(int);\nint main(void) { return sign(7) - sign(-7); }\n")

    def assert_nothing_is_lost(self) -> None:
        self.shell("clang-22 use.c sign.s -o use")
        self.shell("./use", 2)


class TrainTest(mishaps.Mishaps):
    command = "hone train --target x86-64 --goal size --jobs 2 --trials 3 -- p.c"
    results = ("x86-64.order",)

    def prepare(self) -> None:
        self.write("p.c", "int f(int x) { return x * 2 + 1; }\nint main() { return f(99); }\n")

    def assert_nothing_is_lost(self) -> None:
        self.assertCountEqual(
            self.read("x86-64.order").split(), self.earlier["x86-64.order"].split()
        )
        self.shell("hone-cc -fhone-backend=strict -fhone-order=x86-64.order p.c")
        self.shell("./a.out", 199)


class PageTest(mishaps.Mishaps):
    command = "hone report --html page.html"
    results = ("page.html",)

    def prepare(self) -> None:
        # The page is made from what tuning leaves in the cache.
        self.tune(options="--no-rewrites", trials=2)
        self.lock = self.read("hone.lock")

    def assert_nothing_is_lost(self) -> None:
        self.assertEqual(self.read("hone.lock"), self.lock)
        self.assertIn("numbers.c", self.read("page.html"))
        self.assertTrue(self.read("page.html").endswith("</html>\n"))


class RulesTest(mishaps.StressTest):
    """These commands only print."""

    def test_a_full_disk(self) -> None:
        with nearly_full(self.folder, 0):
            said = self.shell("hone rules list --target x86-64 > my.order", 1).stderr
        self.assertRegex(said, "output.*No space left")

    def test_a_memory_cap(self) -> None:
        for chance in self.rounds():
            finished, what = self.capped("hone rules prove --target iloc --only add", chance)
            with self.after(what):
                self.wait_for_every_process()
                self.assert_done_or_out_of_memory(finished)
