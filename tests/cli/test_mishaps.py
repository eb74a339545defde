"""The lock file survives Ctrl-C, kill -9, a full disk and a second tuner."""

import json
import signal
import subprocess

from project import COMPILE, MAKEFILE, OUTPUT, ProjectTest, entry, survivors

_ENDLESS = "hone tune --goal size --json --jobs 1 --trials 1000000"
_SLOW_BUILD = "sh -c 'make && touch built && sleep 600'"


class SignalTest(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("Makefile", MAKEFILE)

    def start_search(self, options: str = "") -> subprocess.Popen[bytes]:
        """Returns once the search has traced its first step."""
        self.write("trace", "")
        tuner = self.start(f"{_ENDLESS} --trace {options} -- make -s > result 2> trace")
        self.wait_until("the search runs", lambda: self.read("trace"))
        return tuner

    def start_build(self, build: str) -> subprocess.Popen[bytes]:
        tuner = self.start(f"{_ENDLESS} -- {build} > /dev/null 2>&1")
        self.wait_until("the build has compiled", (self.folder / "built").exists)
        return tuner

    def stop(self, tuner: subprocess.Popen[bytes], number: int, status: int) -> None:
        tuner.send_signal(number)
        self.assertEqual(self.finish(tuner), status)
        self.wait_until("every process has ended", lambda: not survivors(tuner))

    def assert_the_next_build_replays(self, at_most: int | None = None) -> None:
        report = self.report()
        self.assertEqual(self.shell("make -s && ./program").stdout, OUTPUT)
        for file in report["files"]:
            self.assertEqual(self.size(file["file"].replace(".c", ".o")), file["after"])
        if at_most is not None:
            self.assertEqual(len(report["files"]), 3)
            self.assertLessEqual(report["after"], at_most)

    def test_ctrl_c_saves_the_best_so_far(self) -> None:
        self.stop(self.start_search(), signal.SIGINT, 130)
        result = json.loads(self.read("result"))
        self.assertIs(result["interrupted"], True)
        self.assertEqual(self.report()["after"], result["after"])
        self.assert_the_next_build_replays(at_most=result["before"])
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_an_interrupted_run_loses_no_earlier_gain(self) -> None:
        after = self.tune_until_smaller("make")["after"]
        self.stop(self.start_search(), signal.SIGTERM, 130)
        self.assert_the_next_build_replays(at_most=after)

    def test_ctrl_c_saves_nothing_that_fails_the_check(self) -> None:
        self.shell("clang-22 -Oz -c numbers.c -o untuned.o")
        self.tune_until_smaller("make", "numbers.c")
        self.stop(self.start_search("--check 'cmp numbers.o untuned.o'"), signal.SIGINT, 130)
        self.assert_the_next_build_replays()
        self.shell("cmp numbers.o untuned.o")

    def test_ctrl_c_during_the_build(self) -> None:
        after = self.tune_until_smaller("make")["after"]
        self.stop(self.start_build(_SLOW_BUILD), signal.SIGINT, 130)
        self.assert_the_next_build_replays(at_most=after)

    def test_kill_during_the_search(self) -> None:
        after = self.tune_until_smaller("make")["after"]
        self.stop(self.start_search(), signal.SIGKILL, -signal.SIGKILL)
        self.assert_the_next_build_replays(at_most=after)

    def test_kill_during_the_first_search(self) -> None:
        self.stop(self.start_search(), signal.SIGKILL, -signal.SIGKILL)
        self.assert_the_next_build_replays()
        self.tune("make")
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_kill_during_the_build_ends_the_build(self) -> None:
        self.stop(self.start_build(_SLOW_BUILD), signal.SIGKILL, -signal.SIGKILL)
        self.assert_the_next_build_replays()

    def test_kill_during_the_build_leaves_no_untuned_output_for_good(self) -> None:
        after = self.tune_until_smaller("make")["after"]
        tuner = self.start_build(_SLOW_BUILD)
        tuner.kill()
        self.finish(tuner)
        self.assert_the_next_build_replays(at_most=after)


class WriteTest(ProjectTest):
    def test_a_failing_write_keeps_the_old_lock_file(self) -> None:
        self.tune_until_smaller()
        # Entries for other files make the lock file the only one that passes the limit.
        limit = 200_000
        version, body = self.read("hone.lock").split("\n", 1)
        copies = (body.replace("numbers.c", f"{n}.c") for n in range(2 * limit // len(body)))
        lock = f"{version}\n{body}{''.join(copies)}"
        self.write("hone.lock", lock)
        files = set(self.folder.iterdir())
        command = f"prlimit --fsize={limit} hone tune --trials 10 -- {COMPILE}"
        self.assertIn("hone.lock: cannot write", self.shell(command, status=1).stderr)
        self.assertTrue(self.read("hone.lock") == lock)
        self.assertEqual(set(self.folder.iterdir()), files)

    def test_no_room_for_temporary_files(self) -> None:
        self.tune_until_smaller()
        lock = self.read("hone.lock")
        self.shell(f"prlimit --fsize=1000 --core=0 hone tune --trials 10 -- {COMPILE}", status=1)
        self.assertEqual(self.read("hone.lock"), lock)

    def test_the_lock_file_keeps_its_permissions(self) -> None:
        self.tune()
        (self.folder / "hone.lock").chmod(0o640)
        self.tune()
        self.assertEqual((self.folder / "hone.lock").stat().st_mode & 0o777, 0o640)


class TwoTunersTest(ProjectTest):
    def tune_at_once(self, *sources: str) -> list[int]:
        tuners = [
            self.start(
                f"hone tune --json --jobs 1 --trials 30 --seed {seed}"
                f" -- hone-cc -Oz -c {source} > result{seed}"
            )
            for seed, source in enumerate(sources)
        ]
        self.assertEqual([self.finish(tuner) for tuner in tuners], [0] * len(tuners))
        return [json.loads(self.read(f"result{seed}"))["after"] for seed in range(len(tuners))]

    def test_both_keep_their_entries(self) -> None:
        sizes = self.tune_at_once("numbers.c", "text.c")
        for name, size in zip(("numbers", "text"), sizes, strict=True):
            self.assertEqual(entry(self.report(), f"{name}.c")["after"], size)
            self.assert_replays(f"hone-cc -Oz -c {name}.c", f"{name}.o", size)

    def test_the_better_recipe_for_one_file_stays(self) -> None:
        best = min(self.tune_at_once("numbers.c", "numbers.c"))
        self.assertEqual(entry(self.report(), "numbers.c")["after"], best)
        self.assert_replays(COMPILE, "numbers.o", best)
