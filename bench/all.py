#!/usr/bin/env python3
"""Measures every headline figure beside its peer, by running the other benchmarks in turn.

It takes hours, and resumes where it stopped unless Hone has been rebuilt. Each part's tables, the
summary and the plot are kept in build/bench/all. Exits with 1 if a part fails.
"""

import argparse
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import builds
import corpus
import goals
import headlines
import plots
import tuning

FOLDER = corpus.CACHE / "all"
PLOT = FOLDER / "programs.svg"
# Each is a script in this folder, with its options.
PARTS: dict[str, list[str]] = {
    "size": [],
    "programs": ["--without", "--plot", str(PLOT)],
    "projects": [],
    "speed": ["--without"],
    "checks": [],
    "superopt": [],
    "backend_time": [],
    "backend_speed": [],
    "verify": [],
    "commands": [],
}
TAKE_A_FOLDER = ("speed", "checks")


def file(part: str, suffix: str) -> Path:
    return FOLDER / f"{part}.{suffix}"


def stamp(part: str, hone: Path) -> str:
    return f"{builds.hone_digest(hone.parent)} {shlex.join(PARTS[part])}\n"


def has(part: str, mark: str, hone: Path) -> bool:
    """Whether the part has been `started`, or is `done`, with these binaries and options."""
    path = file(part, mark)
    return path.exists() and path.read_text() == stamp(part, hone)


def forget(part: str) -> None:
    for path in FOLDER.glob(f"{part}.*"):
        path.unlink()


def run(part: str, hone: Path) -> None:
    command = [sys.executable, str(corpus.ROOT / f"bench/{part}.py"), *PARTS[part]]
    command += ["--hone", str(hone.parent if part in TAKE_A_FOLDER else hone)]
    # It alone is long enough to need resuming within.
    if part == "speed" and has(part, "started", hone):
        command.append("--resume")
    forget(part)
    file(part, "started").write_text(stamp(part, hone))
    file(part, "jsonl").touch()
    environment = os.environ | {headlines.VARIABLE: str(file(part, "jsonl"))}
    print(f"\n{time.strftime('%H:%M')} {shlex.join(command[1:])}", file=sys.stderr)
    with (
        file(part, "md").open("w", buffering=1) as tables,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process,
    ):
        assert process.stdout
        for line in process.stdout:
            tables.write(line)
            sys.stderr.write(line)
    if process.returncode == 0:
        file(part, "done").write_text(file(part, "started").read_text())


def summary(hone: Path) -> str:
    """Of every part that has results for these binaries, from this run or an earlier one."""
    started = [part for part in PARTS if has(part, "started", hone)]
    text = [goals.summary({part: headlines.load(file(part, "jsonl")) for part in started})]
    if unfinished := [part for part in started if not has(part, "done", hone)]:
        text.append(f"Failed or interrupted, so its figures are partial: {', '.join(unfinished)}")
    if absent := [part for part in PARTS if part not in started]:
        text.append(f"Not run with these binaries: {', '.join(absent)}")
    if "programs" in started and PLOT.exists():
        text.append(f"![Bytes saved in each program, at both budgets]({PLOT.name})")
    return "\n\n".join(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    add("--again", action="store_true", help="also run the parts that are done")
    tuning.add_hone_option(parser)
    options = parser.parse_intermixed_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(PARTS)}")
    chosen = options.parts or list(PARTS)
    if "programs" in chosen:
        plots.require_gnuplot()
    FOLDER.mkdir(parents=True, exist_ok=True)
    # All at once, so that resuming this run does not take the older results for its own.
    for part in chosen if options.again else ():
        forget(part)
    for part in chosen:
        if not has(part, "done", options.hone):
            run(part, options.hone)
    text = summary(options.hone)
    (FOLDER / "summary.md").write_text(f"{text}\n")
    print(f"\n{text}")
    return 0 if all(has(part, "done", options.hone) for part in chosen) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        print("\nInterrupted. Run it without --again to continue.", file=sys.stderr)
        sys.exit(130)
