"""The results of the benchmark of whole programs: their table, headline figures and plot."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import headlines
import plots
import table
from program_builds import Tuned


@dataclass(frozen=True)
class Result:
    name: str
    peers: dict[str, int]
    # By `short`, `long` and perhaps `per-file`.
    tuned: dict[str, Tuned]
    growth: dict[str, float]

    def smaller(self, compiler: str) -> int:
        return min(self.peers[compiler], self.peers[f"{compiler}-lto"])


# Of one program, or the geometric mean of several.
Figure = Callable[[Sequence[Result]], float]


def ratio(run: str, base: Callable[[Result], int]) -> Figure:
    return lambda results: statistics.geometric_mean(
        each.tuned[run].size / base(each) for each in results
    )


def to_plain_clang(run: str) -> Figure:
    return ratio(run, lambda result: result.peers["clang"])


def to_smaller(compiler: str, run: str) -> Figure:
    return ratio(run, lambda result: result.smaller(compiler))


def early_share(results: Sequence[Result]) -> float:
    short, long = (1 - to_smaller("clang", run)(results) for run in ("short", "long"))
    return short / long if long > 0 else 0


def summary(results: Sequence[Result], labels: dict[str, str]) -> str:
    short, long = labels["short"], labels["long"]
    figures = {
        f"{long}/clang": (to_plain_clang("long"), ".3f"),
        f"{long}/smaller clang": (to_smaller("clang", "long"), ".3f"),
        f"{long}/smaller gcc": (to_smaller("gcc", "long"), ".3f"),
        f"{short}/smaller clang": (to_smaller("clang", "short"), ".3f"),
        f"share of the gain, {short}": (early_share, ".0%"),
    }
    if "per-file" in labels:
        figures["per file/clang"] = (to_plain_clang("per-file"), ".3f")

    def cells(group: Sequence[Result]) -> list[str]:
        return [format(figure(group), style) for figure, style in figures.values()]

    sizes = [*results[0].peers, *(f"Hone, {label}" for label in labels.values())]
    times = [f"wall s, {label}" for label in labels.values()]
    body = [
        [
            each.name,
            *(f"{size:,}" for size in each.peers.values()),
            *(f"{each.tuned[run].size:,}" for run in labels),
            *cells([each]),
            *(f"{each.tuned[run].wall_seconds:.0f}" for run in labels),
        ]
        for each in results
    ]
    body.append(["**geometric mean**", *[""] * len(sizes), *cells(results), *[""] * len(times)])
    return table.markdown(["program", *sizes, *figures, *times], body, 1)


def record(results: Sequence[Result]) -> None:
    either = "-Oz, the smaller with or without LTO"
    headlines.record("programs/plain", to_plain_clang("long")(results), "clang -Oz")
    for compiler in ("clang", "gcc"):
        value = to_smaller(compiler, "long")(results)
        headlines.record(f"programs/{compiler}", value, f"{compiler} {either}")
    slowest = max(each.tuned["short"].wall_seconds for each in results)
    headlines.record("programs/early", early_share(results), f"clang {either}")
    headlines.record("programs/early-seconds", slowest)


def plot(results: Sequence[Result], labels: dict[str, str], output: Path) -> None:
    def row(result: Result) -> str:
        short, long = (1 - to_smaller("clang", run)([result]) for run in ("short", "long"))
        return f'"{result.name}" {100 * short:.2f} {100 * long:.2f}'

    script = [
        "set style data histogram; set style histogram clustered gap 1",
        "set style fill solid noborder",
        "set border 3; set tics nomirror; set grid ytics; set key above; set yrange [*<0:*]",
        "set ylabel '% saved against clang -Oz'",
        "set xlabel 'in order of size; clang is the smaller of its builds with and without LTO'",
        "$saved << END",
        *map(row, sorted(results, key=lambda each: each.smaller("clang"))),
        "END",
        f"plot $saved using 2:xtic(1) lc '{plots.GREY}' title 'tuned for {labels['short']}',"
        f" $saved using 3 lc '{plots.BLUE}' title 'tuned for {labels['long']}'",
    ]
    plots.draw(script, 900, 380, output)
