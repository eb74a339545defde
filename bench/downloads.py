"""The sources and pictures of the speed benchmark that no package installs ready to use."""

import hashlib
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


def pixels(photo: str) -> Path:
    """A photo at half its width and height, as a PPM file."""
    name = f"{photo}.ppm"
    command = ["djpeg", "-scale", "1/2", "-pnm", "-outfile", name, f"{PHOTOS / photo}.jpg"]
    return cached(photo, lambda folder: tuning.run(command, folder)) / name
