"""The results of the size benchmark, and their Markdown table."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import corpus
import headlines
from timing import Timing
from tuning import Report


@dataclass(frozen=True)
class Row:
    name: str
    half: str
    clang: int
    gcc: int
    tuned: int
    rewritten: float
    budget_seconds: float
    wall_seconds: float
    report: Report
    timing: Timing | None
    problems: list[str]


@dataclass(frozen=True)
class Column:
    title: str
    style: str
    value: Callable[[Row], float]
    averaged: bool = False


def timed(row: Row) -> Timing:
    assert row.timing
    return row.timing


def trial_rate(row: Row) -> float:
    return row.report.trials / row.report.search_seconds if row.report.search_seconds else 0


COLUMNS = (
    Column("clang -Oz", ",.0f", lambda row: row.clang),
    Column("gcc -Oz", ",.0f", lambda row: row.gcc),
    Column("tuned", ",.0f", lambda row: row.tuned),
    Column("tuned/clang", ".4f", lambda row: row.tuned / row.clang, averaged=True),
    Column("tuned/gcc", ".4f", lambda row: row.tuned / row.gcc, averaged=True),
    Column("rewrites", ".4f", lambda row: row.rewritten, averaged=True),
    Column("wall/budget", ".2f", lambda row: row.wall_seconds / row.budget_seconds),
    Column("worker MiB", ",.0f", lambda row: row.report.peak_worker_bytes / 2**20),
    Column("trials/s", ",.2f", trial_rate, averaged=True),
)
TIMING_COLUMNS = (
    Column(
        "rate/opt+llc",
        ".1f",
        lambda row: trial_rate(row) / timed(row).loop_trials_per_second,
        averaged=True,
    ),
    Column(
        "replay/clang",
        ".2f",
        lambda row: timed(row).replay_seconds / timed(row).clang_seconds,
        averaged=True,
    ),
    Column(
        "no entry/clang",
        ".2f",
        lambda row: timed(row).no_entry_seconds / timed(row).clang_seconds,
        averaged=True,
    ),
)


def columns(row: Row) -> tuple[Column, ...]:
    return COLUMNS + TIMING_COLUMNS if row.timing else COLUMNS


def line(row: Row) -> str:
    figures = ", ".join(f"{each.title} {each.value(row):{each.style}}" for each in columns(row))
    return f"{row.name}: {figures}; {'; '.join(row.problems) or 'ok'}"


def markdown(header: Sequence[str], body: Iterable[Sequence[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *body))


def mean(column: Column, rows: Sequence[Row]) -> str:
    values = [column.value(row) for row in rows]
    if not column.averaged or min(values) <= 0:
        return ""
    return format(statistics.geometric_mean(values), column.style)


def record(rows: Sequence[Row]) -> None:
    values = {column.title: [column.value(row) for row in rows] for column in columns(rows[0])}
    for name, title, peer in (
        ("clang", "tuned/clang", "clang -Oz"),
        ("gcc", "tuned/gcc", "gcc -Oz"),
        ("rate", "rate/opt+llc", "a loop of opt and llc"),
        ("replay", "replay/clang", "clang -Oz"),
        ("no-entry", "no entry/clang", "clang -Oz"),
    ):
        if title in values and min(values[title]) > 0:
            headlines.record(f"size/{name}", statistics.geometric_mean(values[title]), peer)
    headlines.record("size/worst", max(values["tuned/clang"]), "clang -Oz")
    thumb = {unit.name for unit in corpus.UNITS if unit.thumb}
    if rewritten := [row.rewritten for row in rows if row.name not in thumb]:
        saved = 1 - statistics.geometric_mean(rewritten)
        headlines.record("size/rewrites", saved, "the same recipes without them")


def summary(rows: Sequence[Row]) -> str:
    shown = columns(rows[0])
    body = [
        [row.name, row.half, "FAILED" if row.problems else "ok"]
        + [format(column.value(row), column.style) for column in shown]
        for row in rows
    ]
    for half in (*corpus.HALVES, "all"):
        if group := [row for row in rows if half in (row.half, "all")]:
            body.append(["**geometric mean**", half, "", *(mean(each, group) for each in shown)])
    return markdown(["unit", "half", "checks", *(each.title for each in shown)], body, 3)
