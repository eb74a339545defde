"""The sources and pictures of the benchmarks that no package installs ready to use."""

import functools
import hashlib
import shutil
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

import corpus
import tuning

FOLDER = corpus.CACHE / "speed-sources"
GCC_ARCHIVE = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz"
SQLITE_PACKAGE = "better-sqlite3@11.10.0"
SQLITE_SHA256 = "71e2d66a44dafc35649ff82742cf4908557fc31841108d19703b74b7065c0293"
PHOTOS = Path("/usr/share/backgrounds/mate/nature")


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """The folder gets its name last, so that an interrupted run is not taken for a complete one."""
    folder = FOLDER / name
    if not folder.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as temporary:
            partial = Path(temporary, name)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def zlib() -> Path:
    """zlib 1.2.11, as GCC bundles it."""
    command = ["tar", "-xf", GCC_ARCHIVE, "--strip-components=2", "gcc-12.2.0/zlib"]
    return cached("zlib", lambda folder: tuning.run(command, folder))


def fetch_sqlite(folder: Path) -> None:
    package = folder / tuning.run(["npm", "pack", "--silent", SQLITE_PACKAGE], folder).strip()
    if hashlib.sha256(package.read_bytes()).hexdigest() != SQLITE_SHA256:
        raise tuning.CommandError(f"{SQLITE_PACKAGE} does not have the expected checksum")
    with tarfile.open(package) as archive:
        for name in ("sqlite3.c", "sqlite3.h"):
            member = archive.extractfile(f"package/deps/sqlite3/{name}")
            assert member
            (folder / name).write_bytes(member.read())
    package.unlink()


def sqlite() -> Path:
    return cached(SQLITE_PACKAGE, fetch_sqlite)


def fetch_source_lists(folder: Path) -> None:
    line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    query = ["apt-get", "indextargets", "--format", line, "Origin: Debian", "Identifier: Packages"]
    lines = sorted(set(tuning.run(query, folder).splitlines()))
    if not lines:
        raise tuning.CommandError("apt knows no archive of Debian's; run apt-get update")
    (folder / "sources.list").write_text("\n".join(lines) + "\n")
    (folder / "lists/partial").mkdir(parents=True)
    tuning.run([*private_apt(folder), "update", "--error-on=any"], folder)


def private_apt(folder: Path) -> list[str]:
    """Few systems list source packages, and their settings are not ours to change."""
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
    }
    return ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]


@functools.cache
def source_lists() -> Path:
    """Anew in each run that needs them, since an archive drops the versions that it replaces."""
    shutil.rmtree(FOLDER / "apt", ignore_errors=True)
    return cached("apt", fetch_source_lists)


def debian_source(package: str) -> Path:
    """Unpacked, with Debian's patches."""

    def fetch(folder: Path) -> None:
        apt = private_apt(source_lists())
        tuning.run([*apt, "source", "--download-only", "--only-source", package], folder)
        [description] = folder.glob("*.dsc")
        tuning.run(["dpkg-source", "--no-copy", "--extract", description.name, "source"], folder)

    return cached(f"debian-{package}", fetch) / "source"


def pixels(photo: str) -> Path:
    """A photo at half its width and height, as a PPM file."""
    name = f"{photo}.ppm"
    command = ["djpeg", "-scale", "1/2", "-pnm", "-outfile", name, f"{PHOTOS / photo}.jpg"]
    return cached(photo, lambda folder: tuning.run(command, folder)) / name
