"""The results of the speed benchmark: how they are saved, and their Markdown table."""

import dataclasses
import json
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import ablation
import headlines
import race
import table
import workloads
from builds import Tuning
from race import Race

CONTENDERS = {"pgo": "PGO", "polly": "Polly", "hone": "Hone"}
NOTABLE_LOAD = 0.2


@dataclass(frozen=True)
class Result:
    name: str
    group: str
    # The options and the digests of the sources and Hone, to tell whether the result still applies.
    settings: str
    race: Race | None = None
    tuning: Tuning | None = None
    error: str = ""
    # By kind of choice, the time without it against the tuned time.
    without: dict[str, float] | None = None


def save(result: Result, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{result.name}.partial"
    partial.write_text(json.dumps(dataclasses.asdict(result)) + "\n")
    partial.replace(partial.with_suffix(".json"))


def load(name: str, folder: Path) -> Result | None:
    path = folder / f"{name}.json"
    if not path.exists():
        return None
    fields = json.loads(path.read_text())
    fields["race"] = fields["race"] and Race(**fields["race"])
    fields["tuning"] = fields["tuning"] and Tuning(**fields["tuning"])
    return Result(**fields)


def medians(result: Result) -> dict[str, float]:
    seconds = result.race.seconds if result.race else {}
    return {name: statistics.median(times) for name, times in seconds.items()}


def speedups(result: Result) -> dict[str, float]:
    """Over the faster of gcc and clang. A failed program has none."""
    if result.error:
        return {}
    seconds = medians(result)
    best = min(seconds["gcc"], seconds["clang"])
    return {name: best / seconds[name] for name in CONTENDERS if name in seconds}


def hone_is_slower(result: Result) -> bool:
    seconds = result.race.seconds if result.race else {}
    return "hone" in seconds and race.confirmed_slower(seconds["hone"], seconds["clang"])


def notes(result: Result) -> Iterator[str]:
    if result.error:
        yield "FAILED"
    if hone_is_slower(result):
        yield "SLOWER than clang"
    if result.tuning and not result.tuning.replayed_exactly:
        yield "the replay differs from the tuned build"
    if result.race and result.race.differing:
        yield f"other output: {', '.join(result.race.differing)}"
    if result.race and result.race.other_load > NOTABLE_LOAD:
        yield f"{result.race.other_load:.1f} cores otherwise busy"


def cell(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def figures(result: Result) -> dict[str, str]:
    seconds, gains = medians(result), speedups(result)
    return {
        **{f"{name} s": cell(seconds.get(name), ".3f") for name in ("gcc", "clang")},
        **{title: cell(gains.get(name), ".3f") for name, title in CONTENDERS.items()},
        "tuning s": cell(result.tuning.wall_seconds if result.tuning else None, ".0f"),
    }


def means(results: Sequence[Result]) -> dict[str, float]:
    every = [speedups(result) for result in results]
    return {
        title: statistics.geometric_mean(values)
        for name, title in CONTENDERS.items()
        if (values := [gains[name] for gains in every if name in gains])
    }


def by_group(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Without those that failed."""
    return {
        group: members
        for group in workloads.GROUPS
        if (members := [each for each in results if each.group == group and not each.error])
    }


def line(result: Result) -> str:
    shown = ", ".join(f"{title} {text}" for title, text in figures(result).items() if text)
    return f"{result.name}: {'; '.join(filter(None, (shown, *notes(result), result.error)))}"


def summary(results: Sequence[Result]) -> str:
    titles = list(figures(results[0]))
    body = [
        [result.name, result.group, "; ".join(notes(result)), *figures(result).values()]
        for result in results
    ]
    for group, members in by_group(results).items():
        mean = means(members)
        label = ["**geometric mean**", group, f"of {len(members)}"]
        body.append([*label, *(cell(mean.get(title), ".3f") for title in titles)])
    legend = (
        "Times are medians. PGO, Polly and Hone are speed-ups over the faster of gcc and clang."
    )
    return f"{table.markdown(['program', 'group', 'notes', *titles], body, 3)}\n\n{legend}"


def ablations(results: Sequence[Result]) -> Iterator[str]:
    for group, members in by_group(results).items():
        if ratios := {each.name: each.without for each in members if each.without is not None}:
            yield ablation.summary(f"more time, {group}", ablation.FOR_SPEED, ratios)


def record(results: Sequence[Result]) -> None:
    for group, members in by_group(results).items():
        mean = means(members)
        others = f"PGO has {mean['PGO']:.2f} and Polly {mean['Polly']:.2f}"
        peer = f"the faster of gcc and clang -O3; {others}"
        headlines.record(f"speed/{group}", mean["Hone"], peer)
        if group == "general":
            headlines.record("speed/pgo", mean["Hone"] / mean["PGO"], "clang with PGO")
    headlines.record("speed/slower", sum(map(hone_is_slower, results)), "clang -O3")


def as_json(results: Sequence[Result]) -> str:
    programs = [
        {
            **dataclasses.asdict(result),
            "medians": medians(result),
            "speedups": speedups(result),
            "hone_is_slower": hone_is_slower(result),
        }
        for result in results
    ]
    return json.dumps({"programs": programs}) + "\n"
