"""What one method adds when the others are on: a tuned build, replayed without one kind of choice.

Nothing is searched again, so the other choices cannot make up for the loss, and those that built on
the missing ones may stop paying too. The figures are therefore upper bounds, and do not add up.
"""

import os
import re
import shutil
import statistics
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import table
import tuning

# By the first word of a line in hone.lock, a pattern for the words to take from it.
Kind = Mapping[str, str]
ALL = ".*"

PRUNING: Kind = {"passes": "hone-.*"}
BACK_END: Kind = {"settings": "backend=.*"}
REWRITES: Kind = {"rewrite": ALL}
LLVM_SETTINGS: Kind = {"settings": "(?!backend=).*"}
OWN_METHODS = {"pruning passes": PRUNING, "Hone's back end": BACK_END, "rewrites": REWRITES}

FOR_SIZE: Mapping[str, Kind] = {
    "pass sequences": {"passes": ALL},
    # A deferral leaves clang's work to the search, so only these two rows let clang do it again.
    "pass sequences and `defer-passes`": {"passes": ALL, "start": "defer-passes"},
    "inlining": {"inline": ALL},
    "inlining and `defer-inlining`": {"inline": ALL, "start": "defer-inlining"},
    "code generator settings": LLVM_SETTINGS,
    **OWN_METHODS,
}
FOR_SPEED: Mapping[str, Kind] = {
    **OWN_METHODS,
    "loop nests": {"loop": ALL},
    "profile": {"profile": ALL},
    "other passes and settings": {"passes": "(?!hone-).*", **LLVM_SETTINGS},
}


def module_kinds(lock: str) -> dict[str, Kind]:
    return {
        f"`{keyword} {word}`": {keyword: re.escape(word)}
        for keyword, words in re.findall(r"^ *(start|module) (.*)", lock, re.MULTILINE)
        for word in words.split()
    }


def without(kind: Kind, lock: str) -> str:
    def edit(line: re.Match[str]) -> str:
        indent, keyword, words = line.groups()
        kept = [word for word in words.split() if not re.fullmatch(kind[keyword], word)]
        return f"{indent}{keyword} {' '.join(kept)}\n" if kept else ""

    return re.sub(rf"^( *)({'|'.join(kind)}) (.*)\n", edit, lock, flags=re.MULTILINE)


def read_lock(folder: Path) -> str:
    """Tuning that finds nothing may leave no file."""
    path = folder / "hone.lock"
    return path.read_text() if path.exists() else ""


def replays(
    tuned: Path, kinds: Mapping[str, Kind], build: Callable[[Path], object], settings: list[str]
) -> dict[str, Path]:
    """Builds a copy of the folder for each kind that its lock file has."""
    parent, lock = tuned.with_name("without"), read_lock(tuned)
    shutil.rmtree(parent, ignore_errors=True)

    def replay(name: str) -> Path:
        folder = parent / re.sub(r"\W+", "-", name).strip("-")
        shutil.copytree(tuned, folder, symlinks=True)
        (folder / "hone.lock").write_text(without(kinds[name], lock))
        build(folder)
        # A stale entry builds as with clang, which would credit this kind with the whole gain.
        tuning.run([*settings, "hone", "report", "--check"], folder)
        return folder

    names = [name for name, kind in kinds.items() if without(kind, lock) != lock]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip(names, pool.map(replay, names), strict=True))


def summary(what: str, kinds: Mapping[str, Kind], ratios: Mapping[str, Mapping[str, float]]) -> str:
    """`ratios` is by program and kind. A program that lacks a kind loses nothing without it."""
    found = sorted({name for each in ratios.values() for name in each} - set(kinds))
    body = []
    for name in (*kinds, *found):
        own = {program: each[name] for program, each in ratios.items() if name in each}
        mean = statistics.geometric_mean(own.get(program, 1) for program in ratios)
        most = max(own, key=own.__getitem__, default=None)
        worst = f"{own[most] - 1:+.2%} ({most})" if most else ""
        body.append([name, f"{len(own)} of {len(ratios)}", f"{mean - 1:+.2%}", worst])
    return table.markdown(["without", "used by", f"{what}, geometric mean", "at most"], body, 1)
