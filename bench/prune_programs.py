"""The programs of the benchmark of checks: Debian's crates and libraries, driven from prune/."""

import dataclasses
import functools
import math
import subprocess
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import corpus
import downloads
import tuning
import workloads
from project import Project
from workloads import BACKGROUNDS, RINGTONES, TEXTS, copies, paths

LANGUAGES = ("rust", "cxx", "c")
SOURCES = corpus.ROOT / "bench/prune"
REGISTRY = Path("/usr/share/cargo/registry")
ISO_CODES = Path("/usr/share/iso-codes/json")

# With their default features, but for those that only add a thread pool or a command line.
CRATES = {
    "brotli-decompressor": True,
    "color_quant": True,
    "jpeg-decoder": False,
    "lewton": True,
    "miniz_oxide": True,
    "num-bigint": True,
    "png": True,
    "pulldown-cmark": False,
    "strsim": True,
    "weezl": True,
}
PACKAGES = (
    *(f"librust-{crate.replace('_', '-')}-dev" for crate in CRATES),
    "brotli",
    "iso-codes",
    "libboost1.74-dev",
    "libdtl-dev",
    "libnanoflann-dev",
    "libtinyobjloader-dev",
    "libtomlplusplus-dev",
    "llvm-22-dev",
    "nlohmann-json3-dev",
)
MANIFEST = """\
[package]
name = "driver"
version = "0.0.0"
edition = "2021"

[[bin]]
name = "driver"
path = "{name}.rs"

[dependencies]
{crate} = {{ version = "*", default-features = {defaults} }}

[profile.release]
codegen-units = 1
debug = "line-tables-only"
lto = "fat"
panic = "abort"

[workspace]
"""
C_CHECKS = ("-fsanitize=array-bounds,signed-integer-overflow", "-fsanitize-trap=all")
CXX_CHECKS = ("-D_GLIBCXX_ASSERTIONS", "-DNDEBUG")

# Files that are there, or else the contents of files to write, by name.
Inputs = Sequence[Path] | Mapping[str, bytes]


@dataclass(frozen=True)
class Program:
    name: str
    language: str
    # A function, since it may download or unpack.
    project: Callable[[], Project]


def require_packages() -> None:
    workloads.require_packages()
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *PACKAGES]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    if states.count("installed") < len(PACKAGES):
        sys.exit("The benchmark needs more packages:\n  scripts/setup bench")


def texts() -> list[Path]:
    prose = paths(TEXTS, "", "cookie", "computers", "songs-poems")
    return [*prose, ISO_CODES / "iso_639-3.json"]


def mixed() -> list[Path]:
    return [*texts(), workloads.FONTS / "dejavu/DejaVuSans.ttf", downloads.pixels("Garden")]


def deflated() -> Inputs:
    return {f"{path.name}.z": zlib.compress(path.read_bytes()) for path in mixed()}


def brotli_files() -> Inputs:
    def fill(folder: Path) -> None:
        for path in mixed():
            tuning.run(["brotli", "-9", str(path), "-o", f"{path.name}.br"], folder)

    return sorted(downloads.cached("brotli", fill).iterdir())


def png_files() -> Inputs:
    return paths(BACKGROUNDS, ".png", "abstract/Gulp", "abstract/Waves", "desktop/Float-into-MATE")


def jpeg_files() -> Inputs:
    return paths(downloads.PHOTOS, ".jpg", "Aqua", "Dune", "FreshFlower", "Garden", "Wood")


def sounds() -> Inputs:
    return paths(RINGTONES, ".ogg", "Bliss", "Celestial", "Marimbach", "Soul")


def picture() -> Inputs:
    return [downloads.pixels("FreshFlower")]


def from_crates(pattern: str) -> Inputs:
    return sorted(path for crate in CRATES for path in REGISTRY.glob(f"{crate}-[0-9]*/{pattern}"))


def model() -> Inputs:
    """A wavy sheet in Wavefront's format, whose faces have four corners or six."""
    side = 150
    lines = []
    for y in range(side):
        for x in range(side):
            lines.append(f"v {x / 8:.6f} {y / 8:.6f} {math.sin(x / 9) * math.cos(y / 7):.6f}")
            lines.append(f"vt {x / side:.6f} {y / side:.6f}")
    for y in range(side - 1):
        width = 1 + y % 2
        for first in range(1 + y * side, 1 + (y + 1) * side - width, width):
            edge = range(first, first + width + 1)
            corners = [*edge, *(corner + side for corner in reversed(edge))]
            lines.append("f " + " ".join(f"{corner}/{corner}" for corner in corners))
    return {"sheet.obj": "\n".join(lines).encode()}


def driven(files: Mapping[str, bytes], rounds: int, inputs: Inputs, *options: str) -> Project:
    arguments: list[str | Path] = [str(rounds), *inputs]
    written = inputs if isinstance(inputs, Mapping) else {}
    return Project({**files, **written}, arguments, arguments, options)


def rust(name: str, crate: str, rounds: int, inputs: Callable[[], Inputs]) -> Program:
    manifest = MANIFEST.format(name=name, crate=crate, defaults=str(CRATES[crate]).lower())
    files = copies(*paths(SOURCES / "rust", ".rs", name, "common"))
    files["Cargo.toml"] = manifest.encode()
    return Program(name, "rust", lambda: driven(files, rounds, inputs()))


def cxx(name: str, rounds: int, inputs: Callable[[], Inputs], *options: str) -> Program:
    files = copies(*paths(SOURCES / "cxx", "", f"{name}.cc", "driver.h")) | workloads.driver()
    return Program(name, "cxx", lambda: driven(files, rounds, inputs(), *CXX_CHECKS, *options))


def c(workload: workloads.Workload) -> Program:
    def project() -> Project:
        plain = workload.project()
        return dataclasses.replace(plain, time=plain.tune, options=[*plain.options, *C_CHECKS])

    return Program(workload.name, "c", project)


def every() -> list[Program]:
    general = [each for each in workloads.every() if each.group == "general"]
    return [
        rust("deflate", "miniz_oxide", 1, mixed),
        rust("inflate", "miniz_oxide", 12, deflated),
        rust("png", "png", 3, png_files),
        rust("jpeg_decoder", "jpeg-decoder", 2, jpeg_files),
        rust("lewton", "lewton", 1, sounds),
        rust("weezl", "weezl", 2, mixed),
        rust("brotli", "brotli-decompressor", 6, brotli_files),
        rust("strsim", "strsim", 1, lambda: [TEXTS / "cookie"]),
        rust("num_bigint", "num-bigint", 1, texts),
        rust("color_quant", "color_quant", 2, picture),
        rust("pulldown_cmark", "pulldown-cmark", 500, functools.partial(from_crates, "*.md")),
        cxx("boost_graph", 2, picture),
        # One of its templates that nothing uses is ill-formed.
        cxx("dtl", 1, lambda: [TEXTS / "literature"], "-fdelayed-template-parsing"),
        cxx("nanoflann", 1, picture),
        cxx("nlohmann_json", 5, lambda: paths(ISO_CODES, ".json", "iso_639-3", "iso_3166-2")),
        cxx("tinyobjloader", 20, model),
        cxx("tomlplusplus", 700, functools.partial(from_crates, "Cargo.toml")),
        *map(c, general),
    ]
