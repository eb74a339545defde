"""The programs of the speed benchmark: the loops in loops/, and libraries driven from workloads/.

Each has two inputs. Hone and PGO see only `tune`, and only `time` is measured.
"""

import functools
import hashlib
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpus
import downloads
from project import Project

PACKAGES = (
    "clang-22",
    "duktape-dev",
    "fonts-dejavu-core",
    "fonts-freefont-ttf",
    "fonts-liberation",
    "fortunes",
    "g++",
    "gcc",
    "gcc-12-source",
    "libclang-rt-22-dev",
    "libjpeg-turbo-progs",
    "libstb-dev",
    "libxxhash-dev",
    "llvm-22",
    "lomiri-sounds",
    "make",
    "mate-backgrounds",
    "xz-utils",
)
GROUPS = ("loops", "general")

DRIVERS = corpus.ROOT / "bench/workloads"
LOOPS = corpus.ROOT / "bench/loops"
BACKGROUNDS = Path("/usr/share/backgrounds/mate")
FONTS = Path("/usr/share/fonts/truetype")
INCLUDE = Path("/usr/include")
RINGTONES = Path("/usr/share/sounds/lomiri/ringtones")
TEXTS = Path("/usr/share/games/fortunes")


@dataclass(frozen=True)
class Workload:
    name: str
    group: str
    # A function, since it may download or unpack.
    project: Callable[[], Project]


def require_packages() -> None:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *PACKAGES]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    if states.count("installed") < len(PACKAGES) or not shutil.which("npm"):
        sys.exit("The benchmark needs more packages:\n  scripts/setup bench")


def paths(folder: Path, suffix: str, *names: str) -> list[Path]:
    return [folder / f"{name}{suffix}" for name in names]


def copies(*sources: Path) -> dict[str, bytes]:
    return {source.name: source.read_bytes() for source in sources}


def driver(*names: str) -> dict[str, bytes]:
    return copies(*paths(DRIVERS, "", *names, "common.h"))


def header_only(header: str, *macros: str) -> dict[str, bytes]:
    unit = corpus.header_only(f"{Path(header).stem}.c", "", header, *macros)
    # The digest makes a new version of the header count as a change to the sources.
    digest = hashlib.sha256((INCLUDE / header).read_bytes()).hexdigest()
    return {unit.source.name: f"// {digest}\n{unit.text}".encode()}


def stb(name: str) -> dict[str, bytes]:
    return header_only(f"stb/{name}.h", f"{name.upper()}_IMPLEMENTATION")


def stb_jpeg() -> Project:
    photos = functools.partial(paths, downloads.PHOTOS, ".jpg")
    return Project(
        stb("stb_image") | driver("decode_image.c"),
        tune=photos("Aqua", "Dune", "FreshFlower", "Storm", "YellowFlower"),
        time=[
            *photos("Blinds", "Garden", "GreenMeadow", "LadyBird", "RainDrops", "TwoWings", "Wood"),
            *paths(BACKGROUNDS, ".jpg", "abstract/Elephants", "desktop/GreenTraditional"),
        ],
    )


def stb_png() -> Project:
    abstract = functools.partial(paths, BACKGROUNDS / "abstract", ".png")
    desktop = functools.partial(paths, BACKGROUNDS / "desktop", ".png")
    return Project(
        stb("stb_image") | driver("decode_image.c"),
        tune=abstract("Arc-Colors-Transparent-Wallpaper", "Flow", "Silk")
        + desktop("Float-into-MATE", "Ubuntu-Mate-Cold-no-logo"),
        time=abstract("Gulp", "Spring", "Waves")
        + desktop("MATE-Stripes-Dark", "MATE-Stripes-Light", "Stripes")
        + desktop("Ubuntu-Mate-Dark-no-logo", "Ubuntu-Mate-Radioactive-no-logo")
        + desktop("Ubuntu-Mate-Warm-no-logo"),
    )


def pictures(*photos: str) -> list[Path]:
    return [downloads.pixels(photo) for photo in photos]


def stb_write() -> Project:
    return Project(
        stb("stb_image_write") | driver("write_image.c", "picture.h"),
        tune=pictures("Dune", "FreshFlower", "Storm"),
        time=pictures("Blinds", "Garden", "LadyBird", "Wood"),
    )


def stb_resize() -> Project:
    return Project(
        stb("stb_image_resize") | driver("resize_image.c", "picture.h"),
        tune=["20,50,80,150", *pictures("Dune", "FreshFlower", "Storm")],
        time=["12,33,66,90,130", *pictures("Blinds", "Garden", "LadyBird", "Wood")],
    )


def stb_truetype() -> Project:
    liberation = functools.partial(paths, FONTS / "liberation", ".ttf")
    dejavu = functools.partial(paths, FONTS / "dejavu", ".ttf")
    free = functools.partial(paths, FONTS / "freefont", ".ttf")
    return Project(
        stb("stb_truetype") | driver("draw_text.c"),
        tune=[
            TEXTS / "science",
            *liberation("LiberationSans-Regular", "LiberationSerif-Italic"),
            *liberation("LiberationSerif-Regular", "LiberationMono-Bold"),
            *liberation("LiberationSansNarrow-BoldItalic"),
        ],
        time=[
            TEXTS / "literature",
            *dejavu("DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "DejaVuSerif"),
            *free("FreeMono", "FreeMonoBoldOblique", "FreeSans", "FreeSansOblique"),
            *free("FreeSerif", "FreeSerifBold", "FreeSerifBoldItalic", "FreeSerifItalic"),
        ],
    )


def stb_vorbis() -> Project:
    sounds = functools.partial(paths, RINGTONES, ".ogg")
    return Project(
        header_only("stb/stb_vorbis.h") | driver("decode_sound.c"),
        tune=sounds("Entropy", "Latin", "Melody piano", "Wind chime", "Wooden Drive")
        + sounds("Array mbira", "Harp arp", "Sparkle"),
        time=sounds("Alarm clock", "Call me", "Celestial", "Counterpoint", "Glass marimba")
        + sounds("Koto chords", "Soul", "Supreme", "Time not Lost", "UBports", "Ubuntu")
        + sounds("Alarm synth", "Bliss", "Halo Pentatonic", "Harmonics", "Marimbach")
        + sounds("Suru arpeggio", "Tongue drum"),
    )


def zlib() -> Project:
    folder = downloads.zlib()
    deflate = paths(folder, ".c", "deflate", "trees")
    inflate = paths(folder, ".c", "inflate", "inffast", "inftrees")
    shared = paths(folder, ".c", "adler32", "crc32", "zutil")
    return Project(
        copies(*deflate, *inflate, *shared, *sorted(folder.glob("*.h"))) | driver("round_trip.c"),
        tune=[
            *paths(TEXTS, "", "cookie", "computers", "people", "science"),
            *paths(corpus.DUKTAPE, ".h", "duk_config", "duktape"),
            FONTS / "liberation/LiberationSerif-Regular.ttf",
            downloads.pixels("Dune"),
        ],
        time=[
            *paths(TEXTS, "", "art", "definitions", "politics", "songs-poems", "work"),
            corpus.DUKTAPE / "duktape.c",
            FONTS / "dejavu/DejaVuSans.ttf",
            downloads.pixels("Blinds"),
        ],
        options=["-w"],
    )


def xxhash() -> Project:
    library = header_only("xxhash.h", "XXH_STATIC_LINKING_ONLY", "XXH_IMPLEMENTATION")
    return Project(
        library | driver("hash_text.c"),
        tune=["40", *paths(TEXTS, "", "cookie", "computers"), corpus.DUKTAPE / "duktape.h"],
        time=[
            "80",
            *paths(TEXTS, "", "definitions", "songs-poems", "work"),
            INCLUDE / "xxhash.h",
        ],
    )


def duktape() -> Project:
    library = copies(*paths(corpus.DUKTAPE, "", "duktape.c", "duktape.h", "duk_config.h"))
    return Project(
        library | driver("run_script.c", "tune.js", "time.js"),
        tune=["tune.js", TEXTS / "people"],
        time=["time.js", TEXTS / "work"],
    )


def sqlite() -> Project:
    library = copies(*paths(downloads.sqlite(), "", "sqlite3.c", "sqlite3.h"))
    return Project(
        library | driver("run_sql.c", "tune.sql", "time.sql"),
        tune=["tune.sql", TEXTS / "science"],
        time=["time.sql", TEXTS / "cookie"],
        # Without locks and allocation counters, as SQLite's authors advise for one thread.
        options=[
            "-w",
            "-DSQLITE_THREADSAFE=0",
            "-DSQLITE_DEFAULT_MEMSTATUS=0",
            "-DSQLITE_OMIT_LOAD_EXTENSION",
        ],
    )


def loop(source: Path) -> Project:
    def arguments(key: str) -> list[str]:
        line = re.search(rf"^// {key}:(.*)$", source.read_text(), re.MULTILINE)
        if not line:
            sys.exit(f"{source}: there is no line `// {key}: ARGS`")
        return shlex.split(line[1])

    return Project(copies(source), tune=arguments("tune"), time=arguments("time"))


def every() -> list[Workload]:
    sources = sorted([*LOOPS.glob("*.c"), *LOOPS.glob("*.cc")])
    images = (stb_jpeg, stb_png, stb_write, stb_resize)
    general = (*images, stb_truetype, stb_vorbis, zlib, xxhash, duktape, sqlite)
    return [
        *(Workload(source.stem, "loops", functools.partial(loop, source)) for source in sources),
        *(Workload(project.__name__, "general", project) for project in general),
    ]
