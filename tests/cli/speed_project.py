"""A project with a loop nest in a plainly wrong order, and the means to tune it for speed."""

import contextlib
import json
import shlex
from pathlib import Path
from typing import ClassVar

from project import Json, ProjectTest, with_clang

NEST_MAKEFILE = """\
CFLAGS = -O2 -MMD
program: nest.o nest_main.o
\t$(CC) -o $@ $^
-include $(wildcard *.d)
"""
COMPILE_NEST = "hone-cc -O2 -MMD -c -o nest.o nest.c"
OUTPUTS = ("nest.o", "nest_main.o", "program")
# The sleep keeps the workload long enough to time on any machine.
RUN = "./program && sleep 0.02"

# The first program that a workload meets is the original, and the second counts branches.
_WRAPPER = """\
hash=$(cksum < program)
grep -qsx "$hash" seen || echo "$hash" >> seen
case $(grep -nx "$hash" seen) in
  1:*) {original} ;;
  2:*) {counting} ;;
  *) {candidate} ;;
esac
"""


def speed_command(build: str = "make", run: str = RUN, options: str = "--trials 3") -> str:
    return f"hone tune --goal speed --run {shlex.quote(run)} {options} -- {build}"


class SpeedTest(ProjectTest):
    # Tuning takes seconds, so tests that only need its result share one.
    _stored: ClassVar[dict[str, str]] = {}

    def start_afresh(self) -> None:
        super().start_afresh()
        self.write("Makefile", NEST_MAKEFILE)

    def tune_speed(
        self, build: str = "make", run: str = RUN, options: str = "--trials 3", status: int = 0
    ) -> Json:
        finished = self.shell(speed_command(build, run, f"--json {options}"), status)
        return dict(json.loads(finished.stdout))

    def tune_to_a_gain(self, build: str = "make", run: str = RUN, options: str = "") -> Json:
        result = self.tune_speed(build, run, f"--trials 3 {options}")
        self.assertIs(result["confirmed"], True, result)
        return result

    def copy_a_gain(self) -> None:
        """Leaves the project as a fresh checkout of a tuned one."""
        if not self._stored:
            self.tune_to_a_gain()
            self._stored.update({name: self.read(name) for name in ("hone.lock", "hone.profile")})
            self.start_afresh()
        for name, text in self._stored.items():
            self.write(name, text)

    def wrapper(self, candidate: str = RUN, counting: str = RUN, original: str = RUN) -> str:
        """A workload that runs other commands for each kind of program."""
        text = _WRAPPER.format(original=original, counting=counting, candidate=candidate)
        self.write("run.sh", text)
        return "sh run.sh"

    def contents(self, *names: str) -> dict[str, int]:
        """Hashes, which keep the message of a failed comparison short."""
        return {name: hash(self.bytes_of(name)) for name in names or OUTPUTS}

    def remove(self, *names: str) -> None:
        for name in names or OUTPUTS:
            (self.folder / name).unlink(missing_ok=True)

    def untuned(self, build: str = "make CC=hone-cc", *outputs: str) -> dict[str, int]:
        """What clang builds. Nothing of it is left."""
        self.shell(with_clang(build))
        contents = self.contents(*outputs)
        self.remove(*outputs)
        return contents

    def assert_a_clean_build_agrees(self, build: str = "make", *outputs: str) -> None:
        before = self.contents(*outputs)
        self.remove(*outputs)
        self.shell(build)
        self.assertEqual(self.contents(*outputs), before)

    def wait_for_every_process(self) -> None:
        """Also for those that have left the tuner's session, as its watchdogs do."""

        def any_works_here() -> bool:
            for link in Path("/proc").glob("[0-9]*/cwd"):
                with contextlib.suppress(OSError):
                    if link.readlink() == self.folder:
                        return True
            return False

        self.wait_until("every process has ended", lambda: not any_works_here())

    def assert_no_recipe(self) -> None:
        if (self.folder / "hone.lock").exists():
            self.assertNotRegex(self.read("hone.lock"), r"profile|module|function")

    def assert_no_litter(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual(list(self.folder.rglob(".hone*")), [])
