#!/usr/bin/env python3
"""The time and memory that Hone's code generator takes from bitcode to an object, beside llc's."""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

import corpus
import downloads
import headlines
import table
import tuning
import usage

FOLDER = corpus.CACHE / "backend-time"
SCALAR = ("-O2", "-w", "-fno-vectorize", "-fno-slp-vectorize")
USUAL_STATEMENTS = 2000


def generated(statements: int) -> str:
    """One function with branches, loops, calls and more variables than there are registers."""
    choices = random.Random(1)
    names = [f"v{index}" for index in range(24)]
    shapes: list[Callable[[str, str, str, int], str]] = [
        lambda a, b, c, n: f"{a} += {b} * p[{n}] ^ {c};",
        lambda a, b, c, n: f"if (p[{n}] & 4) {{ {a} = g({b}, {c}); p[{n + 1}] = {b}; }}",
        lambda a, b, c, n: f"for (long i = 0; i < p[{n}]; i++) q[i] += {a} -= {b} >> 3;",
        lambda a, b, c, n: f"if ({a} < {b}) p[{n}] = {c}; else {c} += q[{n}];",
    ]
    body = []
    for _ in range(statements):
        shape = choices.choice(shapes)
        first, second, third = choices.choices(names, k=3)
        body.append(shape(first, second, third, choices.randrange(999)))
    start = ", ".join(f"{name} = q[{index}]" for index, name in enumerate(names))
    head = f"long g(long, long);\nlong f(volatile long *p, long *q) {{\nlong {start};"
    return "\n".join([head, *body, f"return {' ^ '.join(names)};\n}}\n"])


def bitcode(name: str, source: Path, *flags: str) -> Path:
    path = FOLDER / f"{name}.bc"
    if not path.exists():
        command = ["clang-22", *SCALAR, *flags, "-c", "-emit-llvm", str(source), "-o", str(path)]
        tuning.run(command, FOLDER)
    return path


def inputs() -> dict[str, Path]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    corpus.prepare()
    made = {
        "sqlite": bitcode("sqlite", downloads.sqlite() / "sqlite3.c"),
        "duktape": bitcode("duktape", corpus.DUKTAPE / "duktape.c"),
        "gun": bitcode("gun", corpus.ZLIB_EXAMPLES / "gun.c"),
    }
    for count in (USUAL_STATEMENTS, 10 * USUAL_STATEMENTS):
        source = FOLDER / f"function{count}.c"
        source.write_text(generated(count))
        # At -O2, LLVM's optimizer would take many minutes.
        plain = bitcode(f"plain{count}", source, "-Xclang", "-disable-llvm-passes")
        made[f"{count:,} statements"] = path = source.with_suffix(".bc")
        tuning.run(["opt-22", "-passes=sroa,simplifycfg", str(plain), "-o", str(path)], FOLDER)
    return made


def measure(command: list[str]) -> usage.Usage:
    return usage.measure([*command, "-o", "out.o"], FOLDER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    tuning.add_hone_option(parser)
    options = parser.parse_args()
    hone = [str(options.hone), "cc", "-O2", "-fhone-backend=strict", "-c"]
    hone += ["-Xclang", "-disable-llvm-passes"]
    llc = ["llc-22", "-O2", "-relocation-model=pic", "-filetype=obj"]
    rows = []
    for name, path in inputs().items():
        if name == f"{10 * USUAL_STATEMENTS:,} statements":
            own = min(measure([*hone, str(path)]) for _ in range(options.rounds))
            rows.append([name, "", *(f"{value:.2f}" for value in own[:2]), "", "", f"{own[2]:.0f}"])
            continue
        runs = [
            [measure([*tool, str(path)]) for tool in (llc, hone)] for _ in range(options.rounds)
        ]
        peer, own = (min(each) for each in zip(*runs, strict=True))
        times = (f"{value:.2f}" for value in (peer[0], *own[:2]))
        rows.append([name, *times, f"{peer[0] / own[0]:.1f}", f"{peer[2]:.0f}", f"{own[2]:.0f}"])
        if name == "sqlite":
            speed, memory = peer.wall_seconds / own.wall_seconds, own.peak_mib / peer.peak_mib
            headlines.record("backend_time/sqlite", speed, f"llc -O2, {peer.wall_seconds:.1f} s")
            headlines.record("backend_time/memory", memory, f"llc -O2, {peer.peak_mib:.0f} MiB")
    header = ["input", "llc s", "Hone s", "Hone CPU s", "llc/Hone", "llc MiB", "Hone MiB"]
    print(table.markdown(header, rows, 1))


if __name__ == "__main__":
    main()
