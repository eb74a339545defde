"""The results of the benchmark of checks: their Markdown table, and the checks that survive."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import headlines
import table
import tuning
from prune_builds import OPTIMIZED, Build
from prune_programs import LANGUAGES, Program
from race import Race


@dataclass(frozen=True)
class Result:
    program: Program
    builds: dict[str, Build]
    timed: Race | None

    def static(self, kind: str) -> int:
        return sum(site.checks for site in self.builds[kind].sites)

    def executed(self, kind: str) -> int:
        return sum(site.executed for site in self.builds[kind].sites)

    def size(self, kind: str) -> int:
        return self.builds[kind].code_bytes

    def seconds(self, kind: str) -> float:
        assert self.timed
        # The differences are small, and a busy host only ever adds time.
        return min(self.timed.seconds[kind])


@dataclass(frozen=True)
class Column:
    title: str
    style: str
    value: Callable[[Result], float]
    mean: Callable[[list[float]], float] | None = None


def removed(title: str, count: Callable[[Result, str], int], kind: str) -> Column:
    def share(result: Result) -> float:
        return (count(result, "llvm") - count(result, kind)) / max(count(result, "llvm"), 1)

    return Column(f"{title} {kind}", ".1%", share, statistics.fmean)


def ratio(title: str, value: Callable[[Result, str], float], above: str, below: str) -> Column:
    return Column(
        title,
        ".3f",
        lambda result: value(result, above) / value(result, below),
        statistics.geometric_mean,
    )


EXECUTED = removed("as executed, by", Result.executed, "all")
FASTER = ratio("speed-up, all", Result.seconds, "llvm", "all")
COLUMNS = (
    Column("checks left by LLVM", ",", lambda result: result.static("llvm")),
    removed("removed by", Result.static, "proofs"),
    Column("executed, millions", ",.1f", lambda result: result.executed("llvm") / 1e6),
    removed("as executed, by", Result.executed, "proofs"),
    EXECUTED,
    ratio("code, proofs", Result.size, "proofs", "llvm"),
    ratio("code, all", Result.size, "all", "llvm"),
)
TIME_COLUMNS = (
    Column("LLVM, s", ".3f", lambda result: result.seconds("llvm")),
    ratio("speed-up, proofs", Result.seconds, "llvm", "proofs"),
    FASTER,
)


def mean(column: Column, results: Sequence[Result]) -> str:
    if not column.mean:
        return ""
    return format(column.mean([column.value(result) for result in results]), column.style)


def summary(results: Sequence[Result]) -> str:
    shown = COLUMNS + TIME_COLUMNS if results[0].timed else COLUMNS
    body = [
        [result.program.name, result.program.language]
        + [format(column.value(result), column.style) for column in shown]
        for result in results
    ]
    for language in (*LANGUAGES, "all"):
        if group := [each for each in results if language in (each.program.language, "all")]:
            body.append([f"**mean of {len(group)}**", language, *(mean(c, group) for c in shown)])
    grid = table.markdown(["program", "language", *(column.title for column in shown)], body, 2)
    return f"{grid}\n\nMeans of shares are arithmetic, and those of ratios geometric."


def record(results: Sequence[Result]) -> None:
    figures = {"checks/executed": EXECUTED} | ({"checks/speed": FASTER} if results[0].timed else {})
    for name, column in figures.items():
        assert column.mean
        headlines.record(name, column.mean([column.value(each) for each in results]), "LLVM's -O3")


def shorten(place: str) -> str:
    """Keeps a crate's or library's name, but not where it is installed."""
    return re.sub(r"^\S*/(registry|library|include|cargo|all)/", "", place)


def survivors(result: Result, limit: int) -> str:
    build, total = result.builds["all"], result.executed("llvm")
    lines = [f"{result.program.name}: {build.folder / OPTIMIZED}"]
    hottest = sorted(build.sites, key=lambda site: -site.executed)[:limit]
    for site in (site for site in hottest if site.runs):
        name = tuning.run(["llvm-cxxfilt-22", "--no-params", site.function], Path()).strip()
        what = f"{'guard' if site.guard else 'check'} x{site.checks}"
        lines.append(f"{site.executed:15,} {site.executed / total:6.1%}  {what} in {name[:160]}")
        lines += [f"{'':26}{shorten(place)[:160]}" for place in site.places]
    return "\n".join(lines)
