"""Bad workloads, bad candidates and signals leave the original program or a confirmed winner."""

import json
import signal
import subprocess

from speed_project import RUN, SpeedTest, speed_command

# Hangs the first time that it runs after a candidate has won.
_AFTER_A_WIN = (
    'if grep -qs " wins :" errors && [ ! -e searching ]; then touch searching; sleep 600; fi'
)
# It tells the test that it has begun, the first time only, and then hangs.
_PAUSE = "if [ ! -e paused ]; then touch paused; sleep 600; fi"


class RefusalTest(SpeedTest):
    def setUp(self) -> None:
        super().setUp()
        self.original = self.untuned()

    def assert_untouched(self) -> None:
        self.assertEqual(self.contents(), self.original)
        self.assert_no_recipe()
        self.assert_no_litter()
        self.shell("make")
        self.assertEqual(self.contents(), self.original)

    def refuse(self, run: str, message: str, options: str = "--trials 3") -> str:
        finished = self.shell(speed_command("make -s", run, options), status=2)
        self.assertIn(message, finished.stderr)
        self.assert_untouched()
        return finished.stderr

    def test_no_workload(self) -> None:
        for options in ("", "--run ''"):
            finished = self.shell(f"hone tune --goal speed {options} -- make", status=2)
            self.assertIn("needs a workload", finished.stderr)
        self.assertFalse((self.folder / "program").exists())

    def test_a_workload_for_size(self) -> None:
        finished = self.shell("hone tune --goal size --run ./program -- make", status=2)
        self.assertIn("--goal speed", finished.stderr)

    def test_too_short(self) -> None:
        self.refuse("true", "too short to time")

    def test_failing(self) -> None:
        message = self.refuse("echo no such input >&2; exit 7", "exit status 7")
        self.assertIn("no such input", message)

    def test_a_misspelt_program(self) -> None:
        self.assertIn("not found", self.refuse("./porgram", "exit status 127"))

    def test_varying_output(self) -> None:
        self.refuse(f"{RUN}; echo $$", "output varies")

    def test_output_that_varies_with_counters(self) -> None:
        self.refuse(self.wrapper(counting=f"{RUN}; echo more"), "output varies")

    def test_output_that_varies_only_later(self) -> None:
        run = self.wrapper(candidate=f"touch late; {RUN}", original=f"{RUN}; ! ls late")
        self.refuse(run, "output varies")

    def test_a_source_that_is_edited_meanwhile(self) -> None:
        edit = "grep -q edited nest.c || echo '#error edited' >> nest.c"
        finished = self.shell(speed_command("make -s", self.wrapper(f"{edit}; {RUN}")), status=1)
        self.assertIn("nest.c changed while it was being tuned", finished.stderr)
        self.assert_no_recipe()

    def test_a_silent_workload(self) -> None:
        result = self.tune_speed(run=f"({RUN}) > /dev/null", options="--trials 1")
        self.assertIn("prints nothing", " ".join(result["notes"]))

    def test_not_using_the_built_program(self) -> None:
        self.shell("clang-22 -O2 nest.c nest_main.c -o installed")
        self.refuse(RUN.replace("program", "installed"), "does not use the built program")

    def test_rebuilding_the_program(self) -> None:
        self.refuse(f"make -sB && {RUN}", "builds the program again")

    def test_a_workload_longer_than_the_budget(self) -> None:
        self.refuse("./program; sleep 600", "did not end within the budget", "--budget 2s")

    def test_a_budget_too_small_to_search(self) -> None:
        result = self.tune_speed(run="./program; sleep 0.5", options="--budget 5s")
        self.assertEqual((result["confirmed"], result["trials"]), (False, 0))
        self.assertRegex(" ".join(result["notes"]), r"budget must be at least \d+s")
        self.assert_untouched()

    def test_a_refusal_keeps_an_earlier_gain(self) -> None:
        self.copy_a_gain()
        self.shell("make")
        kept = ("hone.lock", "hone.profile", "nest.o", "program")
        before = self.contents(*kept)
        self.shell(speed_command(run="sleep 0.03"), status=2)
        self.shell("make")
        self.assertEqual(self.contents(*kept), before)


class BadCandidateTest(SpeedTest):
    def reject(self, run: str, note: str, options: str = "") -> None:
        original = self.untuned()
        command = speed_command("make -s", run, f"--json --trials 3 {options}")
        tuner = self.start(f"{command} > result 2> errors")
        self.assertEqual(self.finish(tuner), 0, self.read("errors"))
        self.wait_for_every_process()
        result = json.loads(self.read("result"))
        self.assertIs(result["confirmed"], False)
        self.assertGreater(result["trials"], 0)
        self.assertIn(note, " ".join(result["notes"]))
        self.assert_no_recipe()
        self.assertEqual(self.contents(), original)
        self.assert_no_litter()
        self.shell("make -q")

    def test_hanging_with_children_in_another_group(self) -> None:
        self.reject(self.wrapper("timeout 600 sleep 600 & sleep 600"), "hung")

    def test_crashing_and_leaving_a_child(self) -> None:
        self.reject(self.wrapper("timeout 600 sleep 600 & ./program; kill -SEGV $$"), "status 139")

    def test_printing_something_else(self) -> None:
        self.reject(self.wrapper("./program | tr 1 2"), "printed something else")

    def test_printing_without_end(self) -> None:
        self.reject(self.wrapper("yes"), "hung")

    def test_failing_the_check(self) -> None:
        self.shell("make CC=clang-22 && cp program untuned")
        self.reject(RUN, "check", "--check 'cmp program untuned'")

    def test_a_check_that_fails_for_one_unit_keeps_the_rest(self) -> None:
        self.shell("clang-22 -O2 -c nest_main.c -o untuned.o")
        self.tune_to_a_gain(options="--check 'cmp nest_main.o untuned.o'")
        self.shell("cmp nest_main.o untuned.o && make -q")
        self.assert_a_clean_build_agrees()


class SpeedSignalTest(SpeedTest):
    def setUp(self) -> None:
        super().setUp()
        self.original = self.untuned()

    def start_until_paused(self, run: str, options: str = "--trials 3") -> subprocess.Popen[bytes]:
        command = speed_command("make -s", run, f"--json {options}")
        tuner = self.start(f"{command} > result 2> errors")
        self.wait_until("the tuner is at that stage", (self.folder / "paused").exists)
        return tuner

    def start_search(self, run: str, options: str = "") -> subprocess.Popen[bytes]:
        self.write("errors", "")
        command = speed_command("make -s", run, f"--json --trace --trials 10000 {options}")
        tuner = self.start(f"{command} > result 2> errors")
        self.wait_until("the search runs", lambda: self.read("errors"))
        self.wait_until("the search has paused", (self.folder / "searching").exists)
        return tuner

    def stop(self, tuner: subprocess.Popen[bytes], number: int) -> None:
        tuner.send_signal(number)
        statuses = (-number,) if number == signal.SIGKILL else (130, -number)
        self.assertIn(self.finish(tuner), statuses, self.read("errors"))
        self.wait_for_every_process()

    def assert_original(self) -> None:
        self.assertEqual(self.contents(), self.original)
        self.assert_no_recipe()
        self.assertEqual(list(self.folder.glob(".hone*")), [])
        self.shell("make")
        self.assertEqual(self.contents(), self.original)

    def test_ctrl_c_while_timing_the_original(self) -> None:
        self.stop(self.start_until_paused(_PAUSE), signal.SIGINT)
        self.assert_original()
        self.assert_no_litter()

    def test_ctrl_c_while_counting(self) -> None:
        self.stop(self.start_until_paused(self.wrapper(counting=_PAUSE)), signal.SIGINT)
        self.assert_original()
        self.assert_no_litter()

    def assert_ctrl_c_saves_the_winner(self, tuner: subprocess.Popen[bytes]) -> None:
        self.stop(tuner, signal.SIGINT)
        self.assertEqual(tuner.returncode, 130)
        result = json.loads(self.read("result"))
        self.assertIs(result["interrupted"], True)
        # So few runs follow an interrupt that one slow one leaves the gain unconfirmed.
        if not result["confirmed"]:
            self.assertGreater(result["speedup"], 1)
            self.assert_original()
            return
        self.assertNotEqual(self.contents(), self.original)
        self.assert_no_litter()
        self.shell("make -q")
        self.assert_a_clean_build_agrees()

    def test_ctrl_c_while_timing_candidates(self) -> None:
        self.assert_ctrl_c_saves_the_winner(self.start_search(f"{_AFTER_A_WIN}; {RUN}"))

    def test_ctrl_c_while_a_winner_is_linked(self) -> None:
        self.edit("Makefile", "$(CC)", f"{_AFTER_A_WIN}; $(CC)")
        self.assert_ctrl_c_saves_the_winner(self.start_search(RUN))

    def test_ctrl_c_twice_keeps_nothing(self) -> None:
        check = f"--check 'if [ -e searching ]; then {_PAUSE}; fi'"
        tuner = self.start_search(f"{_AFTER_A_WIN}; {RUN}", check)
        tuner.send_signal(signal.SIGINT)
        self.wait_until("the winner is checked", (self.folder / "paused").exists)
        self.stop(tuner, signal.SIGINT)
        self.assert_original()

    def test_kill_while_counting(self) -> None:
        self.stop(self.start_until_paused(self.wrapper(counting=_PAUSE)), signal.SIGKILL)
        self.assert_original()

    def test_kill_ends_a_candidate_and_its_children(self) -> None:
        run = self.wrapper(f"timeout 600 sleep 600 & {_PAUSE}")
        self.stop(self.start_until_paused(run), signal.SIGKILL)
        self.assert_original()

    def test_kill_while_the_winner_is_checked(self) -> None:
        check = f"--check 'if [ -e tried ]; then {_PAUSE}; fi'"
        run = self.wrapper(f"touch tried; {RUN}")
        self.stop(self.start_until_paused(run, f"--trials 2 {check}"), signal.SIGKILL)
        self.assert_original()

    def test_kill_loses_no_earlier_gain(self) -> None:
        self.copy_a_gain()
        self.shell("make")
        tuned = self.contents()
        self.stop(self.start_until_paused(self.wrapper(_PAUSE)), signal.SIGKILL)
        self.assertIn(self.contents(), (self.original, tuned))
        self.shell("make")
        self.assertEqual(self.contents(), tuned)
