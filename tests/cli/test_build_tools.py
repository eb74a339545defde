"""Tuning a project through make, ninja and CMake, and builds that cannot be tuned."""

from project import COMPILE, MAKEFILE, OBJECTS, OUTPUT, SOURCES, Json, ProjectTest, entry

_NINJA_FILE = f"""\
rule compile
  command = hone-cc -Oz -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = hone-cc $in -o $out
build main.o: compile main.c
build numbers.o: compile numbers.c
build text.o: compile text.c
build program: link {OBJECTS}
"""

_CMAKE_FILE = f"""\
cmake_minimum_required(VERSION 3.20)
project(program C)
add_compile_options(-Oz)
add_executable(program {SOURCES})
"""


class ToolTest(ProjectTest):
    """What must hold for every build tool."""

    def assert_sizes(self, result: Json, key: str) -> None:
        for source, output in zip(SOURCES.split(), OBJECTS.split(), strict=True):
            self.assertEqual(self.size(output), entry(result, source)[key], source)
        self.assertEqual(self.shell("./program").stdout, OUTPUT)
        self.shell(f"clang-22 {OBJECTS} -o relinked")
        self.assertEqual(self.bytes_of("program"), self.bytes_of("relinked"))

    def assert_idle(self, tool: str) -> None:
        outputs = [self.folder / name for name in ("program", *OBJECTS.split())]
        times = [output.stat().st_mtime_ns for output in outputs]
        said = self.shell(tool).stdout
        self.assertTrue([output.stat().st_mtime_ns for output in outputs] == times, said)

    def check_tuning(self, tool: str, options: str = "") -> None:
        result = self.tune_until_smaller(tool, options=options)
        self.assert_sizes(result, "after")
        self.assert_idle(tool)

    def check_changed_lock(self, tool: str) -> None:
        result = self.tune_until_smaller(tool)
        recipes = self.read("hone.lock")
        self.write("hone.lock", "hone-lock 1\n")
        self.shell(tool)
        self.assert_sizes(result, "before")
        self.write("hone.lock", recipes)
        self.shell(tool)
        self.assert_sizes(result, "after")

    def check_deleted_lock(self, tool: str) -> None:
        result = self.tune_until_smaller(tool)
        self.shell(f"rm hone.lock && {tool}")
        self.assert_sizes(result, "before")
        self.assert_idle(tool)

    def check_second_run(self, tool: str) -> None:
        first = self.tune(tool)
        second = self.tune(tool)
        self.assertLessEqual(second["after"], first["after"])
        self.assert_sizes(second, "after")
        self.assert_idle(tool)

    def check_awkward_folder(self, tool: str) -> None:
        self.folder = self.folder.rename(self.root / "my café #1 $5")
        self.check_changed_lock(tool)
        self.assert_idle(tool)


class MakeTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("Makefile", MAKEFILE)

    def test_tuning_leaves_tuned_outputs_and_nothing_to_do(self) -> None:
        self.check_tuning("make -j2")

    def test_so_does_tuning_with_a_check(self) -> None:
        self.check_tuning("make", "--check ./program")

    def test_so_does_a_makefile_without_dependency_files(self) -> None:
        self.edit("Makefile", " -MMD", "")
        self.check_tuning("make")

    def test_a_changed_lock_file_rebuilds(self) -> None:
        self.check_changed_lock("make")

    def test_a_deleted_lock_file_rebuilds(self) -> None:
        self.check_deleted_lock("make")

    def test_a_second_run_needs_no_cleaning(self) -> None:
        self.check_second_run("make")

    def test_a_folder_name_that_needs_escaping(self) -> None:
        self.check_awkward_folder("make")

    def test_a_built_project_can_be_moved(self) -> None:
        result = self.tune_until_smaller("make")
        self.folder = self.folder.rename(self.root / "moved")
        self.shell("make")
        self.assert_sizes(result, "after")

    def test_an_edit_rebuilds_only_its_file(self) -> None:
        self.tune_until_smaller("make")
        self.edit("numbers.c", "28 + leap", "27 + leap")
        self.assertEqual(self.shell("make").stdout.count(" -c "), 1)
        self.assertEqual(self.shell("./program").stdout, OUTPUT.replace("366", "365"))


class NinjaTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("build.ninja", _NINJA_FILE)

    def test_tuning_leaves_tuned_outputs_and_nothing_to_do(self) -> None:
        self.check_tuning("ninja")

    def test_so_does_tuning_with_a_check(self) -> None:
        self.check_tuning("ninja", "--check ./program")

    def test_a_changed_lock_file_rebuilds(self) -> None:
        self.check_changed_lock("ninja")

    def test_a_deleted_lock_file_rebuilds(self) -> None:
        self.check_deleted_lock("ninja")

    def test_a_second_run_needs_no_cleaning(self) -> None:
        self.check_second_run("ninja")

    def test_a_folder_name_that_needs_escaping(self) -> None:
        self.check_awkward_folder("ninja")


class CMakeTest(ProjectTest):
    def test_a_build_folder_outside_the_project(self) -> None:
        self.write("CMakeLists.txt", _CMAKE_FILE)
        self.shell("cmake -G Ninja -B ../out")
        result = self.tune_until_smaller("cmake --build ../out", "numbers.c")
        self.assertIn("no work to do", self.shell("cmake --build ../out").stdout)
        output = "../out/CMakeFiles/program.dir/numbers.c.o"
        self.assert_replays("cmake --build ../out", output, entry(result, "numbers.c")["after"])
        self.assertEqual(self.shell("../out/program").stdout, OUTPUT)


class UntunableBuildTest(ProjectTest):
    def assert_refused(self, build: str, status: int, *phrases: str) -> None:
        finished = self.shell(f"hone tune --goal size --trials 10 -- {build}", status)
        for phrase in phrases:
            self.assertIn(phrase, finished.stderr)
        self.assertFalse((self.folder / "hone.lock").exists())
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_another_compiler(self) -> None:
        self.write("Makefile", MAKEFILE)
        self.assert_refused("make CC=clang-22", 2, "compiled nothing through Hone", "CC=hone-cc")

    def test_no_optimization(self) -> None:
        self.assert_refused("hone-cc -c numbers.c", 2, "numbers.c", "-Oz")

    def test_link_time_optimization_without_a_link(self) -> None:
        self.assert_refused(f"{COMPILE} -flto", 2, "-flto")

    def test_no_object_file(self) -> None:
        self.assert_refused("hone-cc -Oz -S numbers.c", 2, "numbers.c", "object file")

    def test_a_missing_build_tool(self) -> None:
        self.assert_refused("no-such-tool", 2, "cannot run no-such-tool")

    def test_a_failing_build(self) -> None:
        self.write("Makefile", MAKEFILE)
        self.write("text.c", "#error broken on purpose\n")
        self.assert_refused("make", 1, "broken on purpose", "the build failed")

    def test_a_failing_build_costs_no_recipe(self) -> None:
        self.write("Makefile", MAKEFILE)
        after = entry(self.tune_until_smaller("make", "numbers.c"), "numbers.c")["after"]
        recipes = self.read("hone.lock")
        self.shell("hone tune --trials 10 -- sh -c 'make && false'", status=1)
        self.assertEqual(self.read("hone.lock"), recipes)
        self.shell("make")
        self.assertEqual(self.size("numbers.o"), after)

    def test_one_untunable_file_is_named_and_the_rest_tuned(self) -> None:
        result = self.tune(f"sh -c 'hone-cc -c text.c && {COMPILE}'")
        self.assertEqual([one["file"] for one in result["files"]], ["numbers.c"])
        self.assertIn("text.c: not tuned", "".join(result["notes"]))
