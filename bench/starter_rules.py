#!/usr/bin/env python3
"""Makes the starter set of rewrites: those that several units use when tuned with no earlier rules.

It reads the lock files that `bench/size.py` leaves, so run that first. Only the dev half counts.
"""

import re
import sys
from collections import Counter

import corpus

STARTERS = corpus.ROOT / "targets/x86-64/size.rules"
LEAST_UNITS = 2


def main() -> int:
    users: Counter[str] = Counter()
    for unit in corpus.UNITS:
        lock = corpus.CACHE / "size" / unit.name / "hone.lock"
        if unit.half != "dev" or unit.thumb:
            continue
        if not lock.is_file():
            print(f"{lock} is missing; run bench/size.py --half dev", file=sys.stderr)
            return 2
        users.update(set(re.findall(r'^  rewrite \w+ "(.*)"$', lock.read_text(), re.MULTILINE)))
    rules = sorted(rule for rule, count in users.items() if count >= LEAST_UNITS)
    STARTERS.write_text(
        "".join(f"{line}\n" for line in ["# Made by bench/starter_rules.py.", *rules])
    )
    print(f"{len(rules)} rules in {STARTERS}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
