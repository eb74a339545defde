"""Each kind of `loop` line in hone.lock changes the code, and not what the code computes."""

import platform
import unittest

from project import ProjectTest, with_clang

_COMPILE = "hone-cc -O2 -Wall -Werror -c kernels.c"
_LINK = "clang-22 kernels_main.o kernels.o -lm -o kernels"
_with_avx2 = unittest.skipUnless(platform.machine() == "x86_64", "the fault shows with AVX2")


class LoopRecipeTest(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.shell(f"{with_clang(_COMPILE)} && clang-22 -O1 -c kernels_main.c && {_LINK}")
        self.expected = self.shell("./kernels").stdout
        # The cheapest way to an entry with the right hashes.
        self.tune(_COMPILE, trials=1)
        head = self.read("hone.lock").partition("  trials")[0]
        self.head = head.replace("goal size", "goal speed")

    def compile_with(self, function: str, *loops: str, setting: str = "") -> bytes:
        lines = "".join(f"    loop {loop}\n" for loop in loops)
        recipe = f'  function "{function}"\n    settings align=64 {setting}\n{lines}'
        self.write("hone.lock", f"{self.head}{recipe}end\n")
        self.assertEqual(self.shell(_COMPILE).stderr, "")
        return self.bytes_of("kernels.o")

    def assert_same_output(self) -> None:
        self.assertEqual(self.shell(f"{_LINK} && ./kernels").stdout, self.expected)

    def assert_transforms(self, function: str, *loops: str) -> None:
        """Tries each line on its own. One that fails to apply may give clang's own code."""
        self.shell(with_clang(_COMPILE))
        untransformed = [self.bytes_of("kernels.o"), self.compile_with(function)]
        for loop in loops:
            with self.subTest(function=function, loop=loop):
                changed = self.compile_with(function, loop) not in untransformed
                self.assertTrue(changed, "the line had no effect")
                self.assert_same_output()

    def test_groups_over_arrays_that_may_overlap(self) -> None:
        groups = ("vector:4", "vector:16", "jam:3", "jam:4", "strip:16", "strip:1024")
        self.assert_transforms("columns", *(f"0 group={group}" for group in groups))
        self.assert_transforms("product", "0 group=vector:8", "1 group=jam:2", "0 group=strip:16")

    def test_square_roots_still_set_errno(self) -> None:
        self.assert_transforms("roots", "0 group=vector:4", "0 group=vector:16")

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 scans ahead")
    def test_scans_stay_within_the_page(self) -> None:
        for function in ("find", "length", "field"):
            self.assert_transforms(function, *(f"0 group=scan:{lanes}" for lanes in (8, 16, 32)))

    def test_stores_that_the_next_iteration_overwrites(self) -> None:
        self.assert_transforms("pad", "0 group=vector:4", "0 group=vector:16")

    def test_work_that_follows_a_running_sum(self) -> None:
        self.assert_transforms("running", "0 group=vector:4", "0 group=vector:16")

    def test_borders(self) -> None:
        self.assert_transforms("smooth", "0 borders", "0 group=vector:8 borders")

    def test_isolating_a_variable_that_a_pointer_may_reach(self) -> None:
        self.assert_transforms("tally", "0 isolate")

    def test_versions_for_small_counts(self) -> None:
        self.assert_transforms(
            "blend",
            "0 versions=small:1",
            "0 versions=middling:1",
            "0 versions=small:1 group=vector:16",
        )

    def test_settings_that_rewrite_a_function(self) -> None:
        for function, setting in (("assign", "copies=fields"), ("interpret", "threaded")):
            with self.subTest(setting):
                plain = self.compile_with(function)
                changed = self.compile_with(function, setting=setting) != plain
                self.assertTrue(changed, "the setting had no effect")
                self.assert_same_output()

    def test_polly(self) -> None:
        kinds = ("tiles", "large-tiles", "order", "fused", "jam")
        self.assert_transforms("product", *(f"0 polly={kind}" for kind in kinds))

    def test_polly_checks_every_use_of_a_pointer(self) -> None:
        self.assert_transforms("arms", "0 polly=tiles")

    def test_hints(self) -> None:
        self.assert_transforms("scale", "0 width=1", "0 width=8", "0 interleave=4")

    def test_no_hint_reorders_a_floating_point_sum(self) -> None:
        for setting in ("width=4", "width=16 interleave=4", "interleave=8", "group=vector:16"):
            with self.subTest(setting):
                self.compile_with("sum", f"0 {setting}")
                self.assert_same_output()

    def test_lines_that_cannot_apply_are_harmless(self) -> None:
        for function, loop in (
            ("sum", "99 group=vector:16"),
            ("sum", "0 group=scan:16 isolate versions=small:2 polly=tiles"),
            ("length", "0 distribute unroll=full width=8"),
            ("absent", "0 group=jam:4"),
        ):
            with self.subTest(function=function, loop=loop):
                self.compile_with(function, loop)
                self.assert_same_output()


class WholeProgramTest(ProjectTest):
    def replay(self, command: str, recipe: str) -> None:
        self.tune(command, trials=1)
        head = self.read("hone.lock").partition("  trials")[0].replace("goal size", "goal speed")
        self.write("hone.lock", f"{head}{recipe}end\n")
        self.assertEqual(self.shell(command).stderr, "")

    @_with_avx2
    def test_polly_on_every_loop_of_a_nest(self) -> None:
        expected = self.shell("clang-22 stacked.c && ./a.out").stdout
        loops = "".join(f"loop {number} polly=tiles\n" for number in range(8))
        self.replay("hone-cc -O3 -march=x86-64-v3 -c stacked.c", f'function "stacked"\n{loops}')
        self.assertEqual(self.shell("clang-22 stacked.o && ./a.out").stdout, expected)

    @_with_avx2
    def test_a_counter_that_wraps_is_not_vectorized_as_if_it_did_not(self) -> None:
        expected = self.shell("clang-22 wraps.c && ./a.out").stdout
        command = "hone-cc -O3 -march=x86-64-v3 wraps.c"
        self.assertEqual(self.shell(f"{command} -fhone-prune && ./a.out").stdout, expected)
        self.replay(f"{command} -c", "module inline=plain\n")
        self.assertEqual(self.shell("clang-22 wraps.o && ./a.out").stdout, expected)

    def replay_with_profile(self, kind: str) -> None:
        self.shell(
            f"clang-22 -O2 -f{kind}-generate callees.c && LLVM_PROFILE_FILE=raw ./a.out"
            " && llvm-profdata-22 merge raw -o counts"
        )
        self.replay(f"hone-cc -O2 -f{kind}-use=counts -c callees.c", "module inline=apart\n")

    def test_the_users_profile_still_matches(self) -> None:
        self.replay_with_profile("profile")

    def test_a_small_loop_is_inlined_however_long_it_runs(self) -> None:
        self.replay_with_profile("profile-instr")
        symbols = self.shell("llvm-nm-22 callees.o").stdout
        self.assertIn("long_loop", symbols)
        self.assertNotIn("short_loop", symbols)
