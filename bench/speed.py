#!/usr/bin/env python3
"""Lays out the programs of the speed benchmark in build/bench/speed/NAME."""

import argparse

import corpus
import project
import workloads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--prepare", action="store_true", required=True)
    names = parser.parse_args().names or workloads.GROUPS
    for workload in workloads.every():
        if workload.name in names or workload.group in names:
            folder = corpus.CACHE / "speed" / workload.name
            project.lay_out(workload.project(), folder)
            print(folder)


if __name__ == "__main__":
    main()
