#!/usr/bin/env python3
"""Makes the starter set of rewrites: those that several files use after one long search.

The files are the dev half of the size corpus, zlib and SQLite. The held half is left out, so that
it can show what the set is worth.
"""

import argparse
import dataclasses
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus
import downloads
import machines
import tuning
from corpus import Unit
from machines import Machine

LEAST_UNITS = 2


def units() -> list[Unit]:
    libraries = [downloads.sqlite() / "sqlite3.c", *sorted(downloads.zlib().glob("*.c"))]
    return [
        *(Unit(source.stem, "", source, ("-DHAVE_UNISTD_H",)) for source in libraries),
        *(unit for unit in corpus.UNITS if unit.half == "dev" and not unit.thumb),
    ]


def search(hone: Path, machine: Machine, session: Path, seconds: str) -> Counter[str]:
    def harvest(unit: Unit) -> None:
        command = tuning.compile_command(
            hone, dataclasses.replace(unit, machine=machine), f"{unit.name}.o"
        )
        tuning.run(["env", f"HONE_SESSION={session}", *command], session)

    (session / "harvesting").touch()
    (session / "candidates.lock").write_text("hone-lock 1\n")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(harvest, units()))
    options = ["--goal", "size", "--seconds", seconds, "--jobs", "2", "--rule-cache", "off"]
    tuning.run([str(hone), "rewrites", "find", *options, str(session)], session)
    return Counter(
        rule for used in session.glob("*.rules") for rule in used.read_text().splitlines()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", default="420", help="of search; default: 420")
    tuning.add_hone_option(parser)
    machines.add_option(parser)
    options = parser.parse_args()
    corpus.prepare()
    with tempfile.TemporaryDirectory() as session:
        users = search(options.hone, options.target, Path(session), options.seconds)
    rules = sorted(rule for rule, count in users.items() if count >= LEAST_UNITS)
    starters = corpus.ROOT / "targets" / options.target.name / "size.rules"
    starters.write_text(
        "".join(f"{line}\n" for line in ["# Made by bench/starter_rules.py.", *rules])
    )
    print(f"{len(rules)} of {len(users)} rules are in {starters}")


if __name__ == "__main__":
    main()
