#!/usr/bin/env python3
"""Three real projects, tuned through their own build systems and checked by their own tests.

The final binaries are compared with the smaller of the compiler's builds for size, with and without
LTO. Exits with 1 if a test fails, or if a clean build does not give the tuned binaries.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpus
import downloads
import headlines
import size
import table
import tuning
from prune_programs import REGISTRY

FOLDER = corpus.CACHE / "projects"
FLAGS = "-Oz -DNDEBUG -ffunction-sections -fdata-sections -w"


@dataclass(frozen=True)
class Real:
    source: Callable[[], Path]
    # Given whether Hone compiles, and whether with LTO.
    configure: Callable[[Path, bool, bool], object]
    build: list[str]
    binaries: list[str]
    test: Callable[[Path], object]


def cmake(*options: str) -> Callable[[Path, bool, bool], object]:
    def configure(folder: Path, with_hone: bool, with_lto: bool) -> None:
        compilers = ("hone-cc", "hone-c++") if with_hone else ("clang-22", "clang++-22")
        command = ["env", f"CC={compilers[0]}", f"CXX={compilers[1]}", "LDFLAGS=-Wl,--gc-sections"]
        command += ["cmake", "-G", "Ninja", "-B", "out", "-DCMAKE_POLICY_VERSION_MINIMUM=3.9"]
        command += [f"-DCMAKE_{language}_FLAGS={FLAGS}" for language in ("C", "CXX")]
        tuning.run([*command, f"-DCMAKE_INTERPROCEDURAL_OPTIMIZATION={with_lto}", *options], folder)

    return configure


def cargo(folder: Path, with_hone: bool, with_lto: bool) -> None:
    # Cargo would look for the packages that only the crate's tests need, and Debian lacks some.
    manifest = folder / "Cargo.toml"
    manifest.write_text(re.sub(r"\[dev-dependencies\..*\]\n.*\n", "", manifest.read_text()))
    settings = [
        'source.crates-io.replace-with = "debian"',
        f'source.debian.directory = "{REGISTRY}"',
        'profile.release.opt-level = "z"',
        "profile.release.codegen-units = 1",
        f"profile.release.lto = {str(with_lto).lower()}",
        'build.rustc-wrapper = "hone-rustc"' if with_hone else "",
    ]
    (folder / ".cargo").mkdir(exist_ok=True)
    (folder / ".cargo/config.toml").write_text("\n".join(settings))


def test_markdown(folder: Path) -> None:
    """The crate's suite is for its library, so its cases go through the program instead."""
    case = re.compile(
        r'original = r##"(.*?)"##;.*?expected = r##"(.*?)"##;.*?(true|false)\);', re.S
    )
    suite = [
        found
        for file in folder.glob("tests/suite/*.rs")
        for found in case.findall(file.read_text())
    ]
    passed = 0
    for text, expected, is_smart in suite:
        flags = ["-TFSLH", *(["-P"] if is_smart == "true" else [])]
        tuned, plain = (
            subprocess.check_output([each / MARKDOWN, *flags], input=text, text=True)
            for each in (folder, folder.with_name("plain"))
        )
        if tuned != plain:
            raise tuning.CommandError(f"the tuned pulldown-cmark differs on: {text!r}")
        passed += "".join(tuned.split()) == "".join(expected.split())
    print(f"{len(suite)} cases as untuned; {passed} as the suite spells them", file=sys.stderr)


MARKDOWN = "target/release/pulldown-cmark"
GTESTS = ["sample6_unittest", "googletest-port-test"]
PROJECTS = {
    "zlib": Real(
        downloads.zlib,
        cmake(),
        ["cmake", "--build", "out"],
        ["out/libz.so", "out/minigzip"],
        lambda folder: tuning.run(["ctest", "--test-dir", "out", "--no-tests=error"], folder),
    ),
    "googletest": Real(
        lambda: corpus.GTEST.parent,
        cmake("-Dgtest_build_samples=ON", "-Dgtest_build_tests=ON", "-DBUILD_GMOCK=OFF"),
        ["cmake", "--build", "out", "--target", *GTESTS],
        [f"out/googletest/{name}" for name in GTESTS],
        lambda folder: [tuning.run([f"out/googletest/{name}"], folder) for name in GTESTS],
    ),
    "pulldown-cmark": Real(
        lambda: Path(REGISTRY) / "pulldown-cmark-0.9.2",
        cargo,
        ["cargo", "build", "--release", "--offline"],
        [MARKDOWN],
        test_markdown,
    ),
}


def measure(name: str, budget: str) -> list[int]:
    """Bytes without LTO, with it, and tuned."""
    real = PROJECTS[name]
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    sizes = []
    for kind in ("plain", "lto", "hone"):
        folder = shutil.copytree(real.source(), FOLDER / name / kind)
        real.configure(folder, kind == "hone", kind != "plain")
        tuner = ["hone", "tune", "--budget", budget, "--rule-cache", "off", "--"]
        tuning.run([*(tuner if kind == "hone" else []), *real.build], folder)
        sizes.append(sum(size.loaded_size(folder / each) for each in real.binaries))
    real.test(folder)
    tuned = [(folder / each).read_bytes() for each in real.binaries]
    shutil.rmtree(folder / real.binaries[0].partition("/")[0])
    real.configure(folder, True, True)
    tuning.run(real.build, folder)
    if [(folder / each).read_bytes() for each in real.binaries] != tuned:
        raise tuning.CommandError(f"{name}: a clean build gives other binaries")
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PROJECTS, default=PROJECTS, metavar="NAME")
    parser.add_argument("--budget", default="2m", help="for each project; default: 2m")
    tuning.add_hone_option(parser)
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.hone.parent}{os.pathsep}{os.environ['PATH']}"
    rows, ratios = [], []
    for name in options.only:
        *peers, tuned = measure(name, options.budget)
        ratios.append(tuned / min(peers))
        rows.append([name, *(f"{each:,}" for each in (*peers, tuned)), f"{ratios[-1]:.3f}"])
        print(*rows[-1], file=sys.stderr, flush=True)
    mean = statistics.geometric_mean(ratios)
    headlines.record("projects/size", mean, "clang or rustc, the smaller with or without LTO")
    rows.append(["**geometric mean**", "", "", "", f"{mean:.3f}"])
    print(table.markdown(["bytes", "without LTO", "with LTO", "Hone", "ratio"], rows, 1))


if __name__ == "__main__":
    try:
        main()
    except tuning.CommandError as error:
        sys.exit(str(error))
