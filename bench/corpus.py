"""The benchmark's translation units, read from Debian packages.

Hone is developed against the "dev" half; "held" is only measured, so it shows whether gains carry
over. Run this file to print each unit's name, half and clang arguments, separated by tabs.
"""

import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from machines import HOST, Machine

PACKAGES = (
    "clang-22",
    "duktape-dev",
    "fonts-dejavu-core",
    "g++",
    "g++-aarch64-linux-gnu",
    "gcc",
    "gcc-arm-none-eabi",
    "googletest",
    "libfmt-dev",
    "libnewlib-arm-none-eabi",
    "libnewlib-dev",
    "libstb-dev",
    "libtinyobjloader-dev",
    "libtomlplusplus-dev",
    "libxxhash-dev",
    "llvm-22",
    "newlib-source",
    "qemu-user",
    "sound-theme-freedesktop",
    "zlib1g-dev",
)
HALVES = ("dev", "held")

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "build/bench"
GENERATED = CACHE / "generated"
NEWLIB = CACHE / "newlib-salsa/newlib"
NEWLIB_ARCHIVE = Path("/usr/src/newlib/newlib-3.3.0.tar.xz")
ZLIB_EXAMPLES = Path("/usr/share/doc/zlib1g-dev/examples")
DUKTAPE = Path("/usr/share/duktape")
GTEST = Path("/usr/src/googletest/googletest")

SIZE_FLAGS = ("-Oz", "-fno-asynchronous-unwind-tables", "-w")
# Short enums are the ABI of the C library that the objects are linked with.
CLANG_THUMB = ("--target=thumbv7m-none-eabi", "-fshort-enums", "-isystem", "/usr/include/newlib")
GCC_THUMB = ("-mcpu=cortex-m3", "-mthumb")


@dataclass(frozen=True)
class Unit:
    name: str
    half: str
    source: Path
    flags: tuple[str, ...] = ()
    thumb: bool = False
    # What to write to `source`, for a library that is only a header.
    text: str = ""
    machine: Machine = HOST

    @property
    def is_cxx(self) -> bool:
        return self.source.suffix == ".cc"

    @property
    def clang(self) -> str:
        return "clang++-22" if self.is_cxx else "clang-22"

    @property
    def clang_arguments(self) -> list[str]:
        target = CLANG_THUMB if self.thumb else self.machine.flags
        return [*SIZE_FLAGS, *target, *self.flags, str(self.source)]

    @property
    def gcc(self) -> list[str]:
        if self.thumb:
            return ["arm-none-eabi-gcc", *GCC_THUMB]
        return [self.machine.gnu("g++" if self.is_cxx else "gcc")]

    @property
    def gcc_arguments(self) -> list[str]:
        return [*SIZE_FLAGS, *self.flags, str(self.source)]


def header_only(file: str, half: str, header: str, *macros: str) -> Unit:
    source = GENERATED / file
    text = "".join(f"#define {macro}\n" for macro in macros) + f"#include <{header}>\n"
    flags = ("-std=c++17",) if source.suffix == ".cc" else ()
    return Unit(source.stem, half, source, flags, text=text)


def stb(name: str, half: str, *macros: str) -> Unit:
    return header_only(f"{name}.c", half, f"stb/{name}.h", *macros)


def zlib_example(name: str, half: str) -> Unit:
    return Unit(name, half, ZLIB_EXAMPLES / f"{name}.c")


def newlib(path: str, half: str, *flags: str) -> Unit:
    source = NEWLIB / path
    return Unit(source.stem, half, source, flags, thumb=True)


UNITS = (
    stb("stb_truetype", "dev", "STB_TRUETYPE_IMPLEMENTATION"),
    stb("stb_image_write", "dev", "STB_IMAGE_WRITE_IMPLEMENTATION"),
    stb("stb_sprintf", "dev", "STB_SPRINTF_IMPLEMENTATION"),
    zlib_example("gzappend", "dev"),
    zlib_example("gun", "dev"),
    header_only("xxhash.c", "dev", "xxhash.h", "XXH_STATIC_LINKING_ONLY", "XXH_IMPLEMENTATION"),
    header_only("tinyobjloader.cc", "dev", "tiny_obj_loader.h", "TINYOBJLOADER_IMPLEMENTATION"),
    Unit(
        "gtest", "dev", GTEST / "src/gtest.cc", ("-std=c++17", f"-I{GTEST}", f"-I{GTEST}/include")
    ),
    newlib("libc/stdio/vfprintf.c", "dev"),
    newlib("libc/stdlib/strtod.c", "dev"),
    newlib("libm/math/k_rem_pio2.c", "dev", f"-I{NEWLIB}/libm/common"),
    stb("stb_image", "held", "STB_IMAGE_IMPLEMENTATION"),
    stb("stb_vorbis", "held"),
    stb("stb_image_resize", "held", "STB_IMAGE_RESIZE_IMPLEMENTATION"),
    zlib_example("enough", "held"),
    zlib_example("gzjoin", "held"),
    Unit("duktape", "held", DUKTAPE / "duktape.c", (f"-I{DUKTAPE}",)),
    header_only("fmt.cc", "held", "fmt/format-inl.h"),
    header_only(
        "tomlplusplus.cc", "held", "toml++/toml.h", "TOML_HEADER_ONLY 0", "TOML_IMPLEMENTATION"
    ),
    newlib("libc/stdio/vfscanf.c", "held"),
    newlib("libc/stdlib/dtoa.c", "held"),
    newlib("libc/time/strftime.c", "held"),
)


def require_packages() -> None:
    listing = subprocess.check_output(
        ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n"], text=True
    ).splitlines()
    missing = [name for name in PACKAGES if f"{name} installed" not in listing]
    if missing:
        sys.exit(f"The benchmark needs more packages:\n  apt-get install {' '.join(missing)}")


def unpack_newlib() -> None:
    # The stamp comes last so that an interrupted run is not taken for a complete one.
    stamp = NEWLIB / "unpacked"
    if stamp.exists():
        return
    with tarfile.open(NEWLIB_ARCHIVE) as archive:
        wanted = (member for member in archive if (CACHE / member.name).is_relative_to(NEWLIB))
        archive.extractall(CACHE, wanted)
    stamp.touch()


def prepare() -> None:
    require_packages()
    GENERATED.mkdir(parents=True, exist_ok=True)
    unpack_newlib()
    for unit in UNITS:
        # A compiler started by another run may be reading the file.
        if unit.text and not (unit.source.exists() and unit.source.read_text() == unit.text):
            unit.source.write_text(unit.text)


def main() -> None:
    prepare()
    for unit in UNITS:
        print(unit.name, unit.half, *unit.clang_arguments, sep="\t")


if __name__ == "__main__":
    main()
