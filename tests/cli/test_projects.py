"""Build systems with libraries, a compiler cache, a compilation database, and installing."""

import json
import shlex

from project import BUILD, COMPILE, OUTPUT, SOURCES, ProjectTest, entry

_CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(program C)
add_library(numbers STATIC numbers.c)
add_library(text SHARED text.c)
add_executable(program main.c)
target_link_libraries(program numbers text)
"""

_MESON = """\
project('program', 'c')
libraries = [static_library('numbers', 'numbers.c'), shared_library('text', 'text.c')]
executable('program', 'main.c', link_with: libraries)
"""

_AUTOCONF = """\
AC_INIT([program], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""

_AUTOMAKE = """\
lib_LTLIBRARIES = libboth.la
libboth_la_SOURCES = numbers.c text.c
bin_PROGRAMS = program
program_SOURCES = main.c
program_LDADD = libboth.la
"""


class BuildSystemTest(ProjectTest):
    def check(self, build: str, folder: str, outputs: list[str]) -> None:
        """The project is up to date when it is tuned, and again afterwards."""
        self.shell(build)
        before = sum(map(self.size, outputs))
        self.tune_until_smaller(build)
        self.assertLess(sum(map(self.size, outputs)), before)
        self.assertEqual(self.shell(f"{folder}/program").stdout, OUTPUT)
        times = [(self.folder / name).stat().st_mtime_ns for name in outputs]
        self.shell(build)
        self.assertEqual([(self.folder / name).stat().st_mtime_ns for name in outputs], times)

    def test_cmake(self) -> None:
        self.write("CMakeLists.txt", _CMAKE)
        for lto in ("OFF", "ON"):
            with self.subTest(lto=lto):
                options = f"-DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION={lto}"
                self.shell(f"cmake -G Ninja -B {lto} {options}")
                self.check(f"cmake --build {lto} -j2", lto, [f"{lto}/program", f"{lto}/libtext.so"])

    def test_meson(self) -> None:
        self.write("meson.build", _MESON)
        # Meson would take any llvm-ar, and an older one cannot read the bitcode.
        self.environment["AR"] = "hone-llvm-ar"
        for lto in ("false", "true"):
            with self.subTest(lto=lto):
                self.shell(f"meson setup {lto} --buildtype=release -Db_lto={lto}")
                self.check(f"meson compile -C {lto}", lto, [f"{lto}/program", f"{lto}/libtext.so"])

    def test_autotools(self) -> None:
        self.write("configure.ac", _AUTOCONF)
        self.write("Makefile.am", _AUTOMAKE)
        self.shell("autoreconf -i && ./configure")
        self.check("make -j2", ".", [".libs/libboth.so"])

    def test_a_program_made_straight_from_its_sources(self) -> None:
        self.write("Makefile", f"program: {SOURCES}\n\t$(CC) -O2 $^ -o $@\n")
        self.check("make", ".", ["program"])

    def test_an_object_that_nothing_makes_keeps_its_time(self) -> None:
        self.write("Makefile", f"numbers.o: numbers.c\n\t{COMPILE}\n")
        self.write("vendor/blob.o", "")
        time = (self.folder / "vendor/blob.o").stat().st_mtime_ns
        self.tune("make")
        self.assertEqual((self.folder / "vendor/blob.o").stat().st_mtime_ns, time)


class CcacheTest(ProjectTest):
    def test_each_lock_file_takes_effect_and_hits_remain(self) -> None:
        # Ccache distrusts files that have just been written.
        self.environment["CCACHE_SLOPPINESS"] = "include_file_mtime,include_file_ctime"
        cached = f"ccache {COMPILE}"
        self.shell(cached)
        sizes = self.tune_until_smaller(cached)
        self.assert_replays(cached, "numbers.o", sizes["after"])
        self.assert_replays(cached, "numbers.o", sizes["after"])
        self.assert_replays(f"rm hone.lock && {cached}", "numbers.o", sizes["before"])
        self.assertIn("preprocessed_cache_hit\t2", self.shell("ccache --print-stats").stdout)


class DatabaseTest(ProjectTest):
    def test_the_gain_shows_with_another_compiler_and_applies_with_hone(self) -> None:
        self.write("CMakeLists.txt", _CMAKE)
        configure = "cmake -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        self.shell(f"CC=gcc {configure} -B 'with gcc' && cmake --build 'with gcc'")
        output = "CMakeFiles/numbers.dir/numbers.c.o"
        theirs = self.bytes_of(f"with gcc/{output}")
        result = json.loads(self.shell("hone tune --json --trials 40 -p 'with gcc'").stdout)
        sizes = entry(result, "numbers.c")
        self.assertLess(sizes["after"], sizes["before"])
        self.assertTrue(self.bytes_of(f"with gcc/{output}") == theirs)
        self.assert_replays(f"{configure} -B b && cmake --build b", f"b/{output}", sizes["after"])

    def test_a_file_that_clang_refuses_is_left_out(self) -> None:
        commands = [
            {"directory": ".", "file": name, "arguments": ["gcc", "-Os", *flags, "-c", name]}
            for name, flags in (("numbers.c", []), ("text.c", ["-fconserve-stack"]))
        ]
        self.write("list.json", "\ufeff" + json.dumps(commands, indent=1).replace("\n", "\r\n"))
        finished = self.shell("hone tune --json --trials 5 -p list.json")
        self.assertIn("text.c: left out", finished.stderr)
        self.assertEqual(
            [one["file"] for one in json.loads(finished.stdout)["files"]], ["numbers.c"]
        )

    def test_cmakes_flags_for_modules_are_no_obstacle(self) -> None:
        self.write("f.cc", "int f(int x) { return x * 3; }\n")
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.28)\nproject(f CXX)\nadd_library(f f.cc)\n",
        )
        options = "-DCMAKE_CXX_STANDARD=20 -DCMAKE_CXX_FLAGS=-Os -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        for compiler in ("g++", "clang++-22"):
            self.shell(f"CXX={compiler} cmake -G Ninja -B {compiler} {options}")
            self.assertIn("f.cc", self.shell(f"hone tune --trials 3 -p {compiler}").stdout)

    def test_bad_databases(self) -> None:
        for text, cause in (
            ("[\n{", "line 2"),
            ("{}", "array"),
            ("[]", "lists nothing"),
            ('[{"command": "cc a.c"}]', "directory"),
            ('[{"arguments": []}]', "no command"),
        ):
            self.write("list.json", text)
            said = self.shell("hone tune -p list.json", 2).stderr
            self.assertRegex(said, f"list.json: .*{cause}")


class InstallTest(ProjectTest):
    def check_installed(self, prefix: str) -> None:
        self.environment["PATH"] = self.environment["PATH"].replace(
            str(BUILD), str(self.folder / prefix / "bin"), 1
        )
        self.tune_until_smaller(f"hone-cc -O2 -flto -fhone-prune {SOURCES} -o program")
        self.assertEqual(self.shell("./program").stdout, OUTPUT)
        self.assertIn("program", self.shell("hone report").stdout)

    def test_cmake_install(self) -> None:
        self.shell(f"cmake --install {shlex.quote(str(BUILD))} --prefix 'my prefix'")
        self.check_installed("my prefix")

    def test_the_debian_package(self) -> None:
        self.shell(f"cpack --config {shlex.quote(str(BUILD))}/CPackConfig.cmake")
        self.shell("dpkg-deb --extract hone_*.deb root")
        self.check_installed("root/usr")
        for line, word in (
            ("hone tu", "tune"),
            ("hone tune --slurm-o", "--slurm-options"),
            ("hone superopt --goal le", "length"),
            ("hone rules pr", "prove"),
        ):
            script = (
                "source root/usr/share/bash-completion/completions/hone;"
                f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _hone; echo ${{COMPREPLY[*]}}"
            )
            self.assertEqual(self.shell(f"bash -c {shlex.quote(script)}").stdout, f"{word}\n")

    def test_each_command_has_an_example(self) -> None:
        for command in (
            "",
            "tune",
            "report",
            "superopt",
            "verify",
            "train",
            "run",
            "rules",
            "rewrites",
        ):
            self.assertRegex(self.shell(f"hone {command} --help").stdout, "Example|as in: hone")
