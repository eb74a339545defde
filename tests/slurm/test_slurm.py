"""`hone tune --slurm`, against a real slurmctld and slurmd.

`scripts/test slurm` runs this as root, in a network of its own that has only loopback.
"""

import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from project import OUTPUT, ProjectTest

_CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
"""
# Enough files for three jobs.
_COPIES = 15
_MAKEFILE = f"""\
CFLAGS = -O2
all: program $(patsubst %,copy%.o,{" ".join(map(str, range(_COPIES)))})
program: main.o numbers.o text.o
\t$(CC) -o $@ $^
"""
_TUNE = "hone tune --trials 150 --seed 3"


class SlurmTest(ProjectTest):
    configuration: Path

    @classmethod
    def setUpClass(cls) -> None:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
            raise unittest.SkipTest("these daemons trust anyone; run scripts/test slurm")
        # With no other address than 127.0.0.1, getaddrinfo finds none for Slurm.
        subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
        socket.sethostname("localhost")
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.configuration = folder / "slurm.conf"
        cls.configuration.write_text(_CONFIGURATION.format(folder=folder))
        for name in ("slurmctld", "slurmd"):
            log = cls.enterClassContext((folder / f"{name}.log").open("w"))
            command = [f"/usr/sbin/{name}", "-D", "-f", str(cls.configuration)]
            daemon = subprocess.Popen(command, stdout=log, stderr=log)
            cls.addClassCleanup(daemon.wait)
            cls.addClassCleanup(daemon.terminate)

    def setUp(self) -> None:
        super().setUp()
        self.environment["SLURM_CONF"] = str(self.configuration)
        self.folder = self.folder.rename(self.root / "100% café")
        self.write("Makefile", _MAKEFILE)
        for number in range(_COPIES):
            self.write(f"copy{number}.c", self.read("numbers.c").replace("28", str(30 + number)))
        self.wait_until("the node is idle", lambda: "idle" in self.shell("sinfo", None).stdout)
        self.addCleanup(self.shell, "scancel --me")

    def local_lock(self) -> str:
        self.shell(f"{_TUNE} -- make -j2")
        lock = self.read("hone.lock")
        self.assertIn("rewrite", lock)
        self.shell("rm hone.lock")
        return lock

    def running(self) -> list[str]:
        return self.shell("squeue -h -t running -o %i").stdout.split()

    def done(self) -> list[Path]:
        return list(self.folder.glob(".hone-jobs/*/done"))

    def test_the_lock_file_is_one_machines_though_a_job_is_lost(self) -> None:
        expected = self.local_lock()
        tuner = self.start(f"{_TUNE} --slurm -- make -j2")
        self.wait_until("a task runs", self.running)
        self.shell(f"scancel {self.running()[0]}")
        self.assertEqual(self.finish(tuner), 0)
        self.assertEqual(self.read("hone.lock"), expected)
        self.assertEqual(self.shell("./program").stdout, OUTPUT)
        self.assertFalse((self.folder / ".hone-jobs").exists())

    def test_what_a_killed_run_had_finished_is_not_done_again(self) -> None:
        tuner = self.start(f"{_TUNE} --slurm --jobs 1 -- make -j2")
        self.wait_until("a task runs", self.running)
        self.wait_until("a task is done", self.done)
        tuner.kill()
        self.shell("scancel --me")
        finished = self.done()[0]
        time = finished.stat().st_mtime_ns
        tuner = self.start(f"{_TUNE} --slurm -- make -j2")
        for count in (2, 3):
            self.wait_until("more are done", lambda count=count: len(self.done()) >= count)
        self.assertEqual(finished.stat().st_mtime_ns, time)
        self.assertEqual(self.finish(tuner), 0)

    def test_ctrl_c_keeps_what_is_done_and_cancels_the_rest(self) -> None:
        tuner = self.start(f"{_TUNE} --slurm --jobs 1 -- make -j2")
        self.wait_until("a task runs", self.running)
        self.wait_until("a task is done", self.done)
        tuner.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(tuner), 130)
        self.assertLess(self.report()["after"], self.report()["before"])
        self.assertEqual(self.shell("squeue -h -t pending,running").stdout, "")

    def test_jobs_that_never_start_are_left_out_at_the_budget(self) -> None:
        said = self.shell("hone tune --budget 8s --slurm --slurm-options=--hold -- make -j2").stderr
        self.assertIn("3 of 3 jobs on Slurm did not finish", said)
        self.assertEqual(self.shell("./program").stdout, OUTPUT)
        self.assertEqual(self.shell("squeue -h -t pending,running").stdout, "")

    def test_a_refused_array_is_an_error(self) -> None:
        said = self.shell(f"{_TUNE} --slurm --slurm-options='-p none' -- make -j2", 1).stderr
        self.assertIn("invalid partition", said.lower())
