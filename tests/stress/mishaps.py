"""What can befall a command, and what must hold afterwards. test_commands.py has the commands."""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from mounts import nearly_full, read_only

from project import MAKEFILE, OUTPUT, Finished, ProjectTest

# Rewrites would take most of the time of a short run.
QUICK_TUNE = "hone tune --jobs 2 --trials 4 --no-rewrites"
LINK_TIME_MAKEFILE = MAKEFILE.replace("-MMD", "-MMD -flto").replace("$(CC)", "$(CC) -flto")

_ROUNDS = int(os.environ.get("HONE_ROUNDS", "1"))
_FIRST_SEED = int(os.environ.get("HONE_FIRST_SEED", "0"))

# In the words of Hone, the C and C++ libraries, LLVM or the loader.
_NO_MEMORY = r"(?i)memory|alloc|failed to map segment|cannot map|temporarily unavailable"
# Clang leaves these when it crashes or is killed, with or without Hone.
_CLANGS_TEMPORARY = re.compile(r"\w+-[0-9a-f]{6,8}\.\w+(\.tmp)?|symbolizer-.*")


class StressTest(ProjectTest):
    def rounds(self) -> Iterator[random.Random]:
        """The rounds go on in one folder, as a user would, and stop at the first that fails."""
        for seed in range(_FIRST_SEED, _FIRST_SEED + _ROUNDS):
            self.seed = seed
            yield random.Random(f"{self.id()} {seed}")

    @contextlib.contextmanager
    def after(self, mishap: str) -> Iterator[None]:
        try:
            yield
        except AssertionError as error:
            error.add_note(f"with seed {self.seed}, after: {mishap}")
            raise

    def processes(self) -> list[int]:
        """Those that this test started. Watchdogs leave the session, but keep the environment."""
        mark = f"HOME={self.root}".encode()
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if mark in environment.read_bytes().split(b"\0"):
                    found.append(int(environment.parent.name))
        return sorted(found)

    def wait_for_every_process(self) -> None:
        self.wait_until("every process has ended", lambda: not self.processes())

    def capped(self, command: str, chance: random.Random) -> tuple[Finished, str]:
        """Most caps are a little above what it takes to load LLVM."""
        mebibytes = 220 + int(2 ** chance.uniform(3, 10))
        command = f"prlimit --core=0 --as={mebibytes << 20} {command}"
        finished = self.shell(command, None)
        return finished, f"{command}\nexit status {finished.returncode}\n{finished.stderr[-1500:]}"

    def assert_done_or_says(self, finished: Finished, cause: str) -> None:
        if finished.returncode != 0:
            self.assertTrue(re.search(cause, finished.stderr), f"it does not say {cause}")
            # A compile exits as clang does, which may be with a crash.
            if "hone-cc" not in finished.args[-1]:
                self.assertIn(finished.returncode, (1, 2))

    def assert_done_or_out_of_memory(self, finished: Finished) -> None:
        # The loader exits with 127 before Hone starts.
        if "error while loading shared libraries" not in finished.stderr:
            self.assert_done_or_says(finished, _NO_MEMORY)


class Mishaps(StressTest):
    """Each test starts with the results of an earlier run of the command."""

    command: ClassVar[str]
    # The text files that the command writes, from the project's folder.
    results: ClassVar[tuple[str, ...]]

    seconds: ClassVar[float]
    earlier: ClassVar[dict[str, str]]

    def prepare(self) -> None:
        """Writes what the command needs."""

    def build(self) -> None:
        """Makes what the user would have made from the earlier results."""

    def assert_nothing_is_lost(self) -> None:
        raise NotImplementedError

    def setUp(self) -> None:
        super().setUp()
        self.cache = Path(self.environment["XDG_CACHE_HOME"])
        self.cache.mkdir()
        self.prepare()
        kind = type(self)
        if "earlier" not in vars(kind):
            began = time.monotonic()
            self.shell(self.command)
            kind.seconds = time.monotonic() - began
            kind.earlier = {name: self.read(name) for name in self.results}
        for name, text in self.earlier.items():
            self.write(name, text)
        self.build()

    def litter(self) -> list[str]:
        found = [*self.temporary.iterdir(), *self.root.rglob("*.tmp"), *self.root.rglob(".hone*")]
        return [str(path) for path in found if not _CLANGS_TEMPORARY.fullmatch(path.name)]

    def assert_all_is_well(self) -> None:
        self.wait_for_every_process()
        self.assert_nothing_is_lost()

    def launch(self, log: str = "log") -> subprocess.Popen[bytes]:
        return self.start(f"{self.command} > /dev/null 2> ../{log}")

    def kill(self, whom: str, chance: random.Random) -> None:
        # A second run is quicker than the first, so a moment that comes too late is drawn again.
        moment = self.seconds
        while True:
            moment = chance.uniform(0, moment)
            leader = self.launch()
            with contextlib.suppress(subprocess.TimeoutExpired):
                leader.wait(moment)
            if leader.returncode is None:
                break
        helpers = [process for process in self.processes() if process != leader.pid]
        victim = {"group": -leader.pid, "helper": chance.choice(helpers or [leader.pid])}.get(
            whom, leader.pid
        )
        name = ""
        with contextlib.suppress(OSError):
            name = Path(f"/proc/{abs(victim)}/cmdline").read_text().replace("\0", " ")[:80]
            os.kill(victim, signal.SIGKILL)
        status = self.finish(leader)
        said = self.read("../log")
        with self.after(f"kill -9 of the {whom} ({name}) at {moment:.3f} s\n{said[-1500:]}"):
            if victim not in (leader.pid, -leader.pid):
                self.assertTrue(status == 0 or said, f"it exits with {status} and says nothing")
            self.assert_all_is_well()

    def test_kill(self) -> None:
        for chance in self.rounds():
            for whom in ("command", "group", "helper"):
                self.kill(whom, chance)
        self.shell(self.command)
        self.assert_all_is_well()
        self.assertEqual(self.litter(), [])

    def run_on(self, disk: contextlib.AbstractContextManager[None], what: str, cause: str) -> None:
        with disk:
            finished = self.shell(self.command, None)
            self.wait_for_every_process()
        with self.after(f"{what}\nexit status {finished.returncode}\n{finished.stderr[-1500:]}"):
            self.assert_nothing_is_lost()
            self.assertEqual(self.litter(), [])
            # The linker's plugin names no file, with or without Hone.
            file = r"(/\w|\w\.\w|IO failure on output stream)"
            self.assert_done_or_says(finished, rf"{file}.*{cause}|{cause}.*{file}")

    def fill(self, folder: Path, most_pages: int) -> None:
        for chance in self.rounds():
            pages = int((most_pages + 1) ** chance.random()) - 1
            self.run_on(nearly_full(folder, pages), f"{pages} pages free", "No space left")

    def test_a_full_disk_for_the_project(self) -> None:
        self.fill(self.folder, 12)

    def test_a_full_disk_for_temporary_files(self) -> None:
        self.fill(self.temporary, 60)

    def test_a_read_only_project(self) -> None:
        self.seed = _FIRST_SEED
        # The second is what clang says.
        cause = "(Read-only file system|Operation not permitted)"
        self.run_on(read_only(self.folder), "a read-only mount", cause)

    def test_a_memory_cap(self) -> None:
        for chance in self.rounds():
            finished, what = self.capped(self.command, chance)
            with self.after(what):
                self.assert_all_is_well()
                self.assert_done_or_out_of_memory(finished)

    def test_two_at_once(self) -> None:
        for chance in self.rounds():
            first = self.launch("first")
            delay = chance.uniform(0, self.seconds / 2)
            time.sleep(delay)
            second = self.launch("second")
            statuses = [self.finish(first), self.finish(second)]
            said = self.read("../first") + self.read("../second")
            with self.after(f"a second run {delay:.3f} s later\n{said[-1500:]}"):
                self.assertEqual(statuses, [0, 0])
                self.assert_all_is_well()
                self.assertEqual(self.litter(), [])


def sizes_in(lock: str) -> dict[str, int]:
    """Each entry's bytes with its recipe. Those of a linked program come after its object's."""
    pattern = r'^file "(.*)"\n(?:  .*\n)*  (?:size|program) \d+ (\d+)$'
    return {file: int(size) for file, size in re.findall(pattern, lock, re.MULTILINE)}


class Tuning(Mishaps):
    results = ("hone.lock",)
    makefile = MAKEFILE
    output = OUTPUT

    def prepare(self) -> None:
        self.write("Makefile", self.makefile)

    def build(self) -> None:
        self.shell("make -s -j 2")

    def assert_no_gain_is_lost(self) -> None:
        now = sizes_in(self.read("hone.lock"))
        for file, size in sizes_in(self.earlier["hone.lock"]).items():
            self.assertLessEqual(now[file], size, f"{file} has lost its gain")

    def assert_nothing_is_lost(self) -> None:
        self.assertEqual(self.shell("make -s -j 2 && ./program").stdout, self.output)
        program = self.bytes_of("program")
        self.shell("make -s -B -j 2")
        self.assertTrue(self.bytes_of("program") == program, "a clean build differs")
        report = json.loads(self.shell("hone report --check --json").stdout)
        files = [file["file"] for file in report["files"]]
        self.assertCountEqual(files, sizes_in(self.earlier["hone.lock"]))
        self.assert_no_gain_is_lost()
