#!/usr/bin/env python3
"""What `hone superopt` finds for the kernels and the missed peepholes, and how fast it searches.

Every output is assembled by GNU as and compared with its source on the CPU, or under an emulator.
Exits with 1 if one differs.
"""

import argparse
import json
import re
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import corpus
import headlines
import machines
import table
import tuning
from machines import HOST, Machine

CASES = corpus.ROOT / "tests/verify"
FOLDER = corpus.CACHE / "superopt"
MARCH = "-march=x86-64-v3"
SMALL = tuple(f"p{number:02}" for number in range(1, 26))
COMPILERS = "the shorter of gcc and clang -O3"
PARTS = ("rate", "best", "given", "empty", "peep", "large")
# What the paper reached for montgomery, and the length of saxpy in vectors.
LARGE = {"montgomery": ("best", 300, 11), "saxpy": ("given", 120, 6)}


@dataclass(frozen=True)
class Found:
    report: dict[str, Any]
    # Until the wanted length was proved, if it was.
    seconds: float | None
    assembly: Path

    @property
    def length(self) -> int:
        return int(self.report["result"]["instructions"])

    @property
    def rate(self) -> float:
        return float(self.report["evaluated"] / self.report["search_cpu_seconds"] / 1e6)


def source_of(name: str) -> Path:
    return next(CASES.glob(f"*/{name}.c"))


def flags_for(machine: Machine) -> list[str]:
    return [f"--target={machine.triple}" if machine.triple else MARCH]


def compiled(compiler: str, name: str, machine: Machine = HOST) -> Path:
    output = FOLDER / f"{name}-{machine.name}-{compiler}.s"
    flags = [*flags_for(machine), *(["-fno-addrsig"] if "clang" in compiler else [])]
    tuning.run([compiler, "-O3", *flags, "-S", str(source_of(name)), "-o", str(output)], FOLDER)
    return output


def compilers_length(name: str, machine: Machine = HOST) -> int:
    peers = ("gcc", "clang-22") if machine == HOST else ("clang-22",)
    texts = (compiled(compiler, name, machine).read_text() for compiler in peers)
    return min(len(re.findall(r"^\t(?!ret|blr$|endbr)[a-z]", text, re.MULTILINE)) for text in texts)


def check(name: str, assembly: Path, machine: Machine) -> None:
    assembler = [machine.gnu("as"), *(["-mpower8"] if machine.name == "ppc64le" else [])]
    found, program = f"found-{machine.name}.o", f"./compare-{machine.name}"
    tuning.run([*assembler, str(assembly), "-o", found], FOLDER)
    compiler = ["clang++-22", *machine.flags] if machine.triple else ["g++"]
    driver = FOLDER / f"{name}-{machine.name}-driver.o"
    if not driver.is_file():
        flags = ["-std=c++23", "-O1", f'-DSOURCE="{source_of(name)}"', f"-DFUNCTION={name}"]
        compare = str(corpus.ROOT / "tests/superopt/compare.cc")
        tuning.run([*compiler, *flags, "-c", compare, "-o", str(driver)], FOLDER)
    tuning.run([*compiler, str(driver), found, "-o", program], FOLDER)
    tuning.run([*machine.emulator, program], FOLDER)


def search(
    hone: Path, name: str, options: Sequence[str], enough: int = -1, machine: Machine = HOST
) -> Found:
    """It is interrupted once it has proved a version of `enough` instructions."""
    output = FOLDER / f"{name}-{machine.name}.s"
    command = [str(hone), "superopt", str(source_of(name)), "--function", name, "-o", str(output)]
    command += [*options, "--json", "--trace", "--", *flags_for(machine)]
    began = time.monotonic()
    seconds = None
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout and process.stderr
        for line in process.stderr:
            if seconds is None and " proved after" in line and line.count(";") <= enough:
                seconds = time.monotonic() - began
                process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.read())
    check(name, output, machine)
    return Found(report, seconds, output)


def by_length(start: str, seconds: int, seed: int) -> list[str]:
    return ["--goal", "length", "--from", start, "--budget", f"{seconds}s", "--seed", str(seed)]


def reach(hone: Path, wanted: dict[str, int], start: str, seconds: int, seed: int) -> int:
    found = {
        name: search(hone, name, by_length(start, seconds, seed), wanted[name]) for name in wanted
    }
    missed = [
        f"{name} ({each.length} for {wanted[name]})"
        for name, each in found.items()
        if each.length > wanted[name]
    ]
    times = [each.seconds for each in found.values() if each.seconds]
    reached = f"{len(wanted) - len(missed)} of {len(wanted)} within {seconds} s"
    took = f"median {statistics.median(times or [0]):.1f} s, slowest {max(times, default=0):.1f} s"
    print(f"from {start}: {reached}, {took}; missed: {', '.join(missed) or 'none'}", flush=True)
    return len(wanted) - len(missed)


def measure_rate(hone: Path, seed: int) -> None:
    ratios = []
    for name, start in (("p01", "best"), ("p14", "best"), ("p21", "best"), ("p10", "empty")):
        options = by_length(start, 5, seed)
        one, two = (search(hone, name, [*options, "--jobs", jobs]) for jobs in "12")
        ratio = two.report["evaluated"] / one.report["evaluated"]
        ratios.append(ratio)
        print(
            f"{name} from {start}: {one.rate:.2f} million a second; 2 cores {ratio:.2f} times",
            flush=True,
        )
    headlines.record("superopt/cores", statistics.median(ratios))


def measure_best(hone: Path, seed: int, machine: Machine = HOST) -> None:
    rows = []
    for name in SMALL:
        found = search(
            hone, name, by_length("best", 10 if machine == HOST else 20, seed), machine=machine
        )
        rows.append((name, compilers_length(name, machine), found.length, found.rate))
    header = ["kernel", "gcc or clang" if machine == HOST else "clang", "Hone", "million a second"]
    print(table.markdown(header, ([a, str(b), str(c), f"{d:.2f}"] for a, b, c, d in rows), 1))
    shorter, longer = (sum((new - old) * sign > 0 for _, old, new, _ in rows) for sign in (-1, 1))
    rate = statistics.median(row[3] for row in rows)
    print(f"{shorter} shorter, {longer} longer; median rate {rate:.2f}", flush=True)
    headlines.record("superopt/rate", rate)
    headlines.record("superopt/shorter", shorter, COMPILERS)
    headlines.record("superopt/longer", longer, COMPILERS)


def cycles_of(hone: Path, name: str, assembly: Path) -> float:
    """A search of one trial is a measurement of what it is given."""
    command = [str(hone), "superopt", str(assembly), "--function", name, "-o", "timed.s", "--json"]
    command += ["--in", "rdi,rsi,edx,ecx,r8", "--out", "rax,rdx", "--trials", "1", "--", MARCH]
    runs = (json.loads(tuning.run(command, FOLDER)) for _ in range(5))
    return statistics.median(float(run["original"]["measured_cycles"]) for run in runs)


def measure_large(hone: Path, seed: int) -> None:
    for name, (start, seconds, enough) in LARGE.items():
        found = search(hone, name, by_length(start, seconds, seed), enough)
        print(f"{name} from {start}: length {found.length} after {found.seconds or seconds:.0f} s")
        print(f"  {'; '.join(found.report['result']['code'])}", flush=True)
        if name == "montgomery":
            peer = f"{COMPILERS}: {compilers_length(name)}"
            headlines.record("superopt/montgomery", found.length, peer)
            own = cycles_of(hone, name, found.assembly)
            for compiler in ("gcc", "clang-22"):
                theirs = cycles_of(hone, name, compiled(compiler, name))
                print(f"  {own:.1f} cycles, {compiler} {theirs:.1f}: {theirs / own:.2f} times")
                if compiler == "gcc":
                    headlines.record("superopt/montgomery-speed", theirs / own, "gcc -O3")
    found = search(hone, "list", by_length("given", 10, seed))
    print(f"list from given: {found.report['before']} instructions, then {found.length}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=1)
    tuning.add_hone_option(parser)
    machines.add_option(parser)
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    hone, seed = options.hone, options.seed
    try:
        if options.target != HOST:
            measure_best(hone, seed, options.target)
            return 0
        for part in options.only:
            if part in ("given", "empty"):
                wanted = {name: compilers_length(name) for name in SMALL}
                count = reach(hone, wanted, part, 10 if part == "given" else 60, seed)
                headlines.record(f"superopt/{part}", count, COMPILERS)
            elif part == "peep":
                files = sorted((CASES / "peep").glob("*.c"))
                known = {path.stem: int(re.findall(r"\d+", path.read_text())[0]) for path in files}
                count = reach(hone, known, "best", 30, seed)
                headlines.record("superopt/peep", count, "the best known lengths")
            elif part == "best":
                measure_best(hone, seed)
            else:
                {"rate": measure_rate, "large": measure_large}[part](hone, seed)
    except tuning.CommandError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
