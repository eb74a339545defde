"""Tuning through cargo."""

import os
import subprocess
from pathlib import Path

from project import ProjectTest, entry

_MANIFEST = """\
[package]
name = "tally"
version = "0.1.0"
edition = "2021"

[profile.release]
panic = "abort"
"""

# Without the standard library, so that it is quick to tune.
_LIBRARY = """\
#![no_std]
pub struct Tally<T>(pub [T; 16]);
impl<T: Copy + Into<u64>> Tally<T> {
    #[inline(never)]
    pub fn mix(&self, text: &[u8]) -> u64 {
        text.windows(2).fold(7, |sum: u64, pair| {
            sum.wrapping_mul(31) ^ self.0[usize::from(pair[0] ^ pair[1]) % 16].into()
        })
    }
}
"""

_MAIN = """\
#![no_std]
#![no_main]
#[link(name = "c")]
extern "C" {
    fn printf(format: *const u8, ...) -> i32;
    fn strlen(text: *const u8) -> usize;
    fn abort() -> !;
}
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { abort() }
}
#[no_mangle]
extern "C" fn rust_eh_personality() {}
#[no_mangle]
unsafe extern "C" fn main(_: i32, arguments: *const *const u8) -> i32 {
    let text = core::slice::from_raw_parts(*arguments.add(1), strlen(*arguments.add(1)));
    let mut counts = [0u32; 16];
    text.iter().for_each(|byte| counts[usize::from(byte % 16)] += 1);
    counts.sort_unstable();
    printf(c"%lu %d\\n".as_ptr().cast(), tally::Tally(counts).mix(text), cfg!(mine) as i32);
    0
}
"""

_BUILD = "cargo build --release --offline"
_PROGRAM = "target/release/tally"


class RustTest(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder = self.folder.rename(self.root / "my café")
        # The toolchain's own programs need no home folder.
        root = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        self.environment["PATH"] = f"{Path(root) / 'bin'}{os.pathsep}{self.environment['PATH']}"
        self.write("Cargo.toml", _MANIFEST)
        self.write("src/lib.rs", _LIBRARY)
        self.write("src/main.rs", _MAIN)
        self.write(".cargo/config.toml", 'build.rustflags = ["--cfg=mine", "-Awarnings"]\n')

    def run_program(self) -> str:
        return self.shell(f"{_PROGRAM} 'the quick brown fox'").stdout

    def add_setting(self) -> None:
        self.shell("echo 'build.rustc-wrapper = \"hone-rustc\"' >>.cargo/config.toml")

    def test_tuning_and_replay_keep_the_users_flags(self) -> None:
        self.shell(_BUILD)
        printed, plain = self.run_program(), self.size(_PROGRAM)
        self.assertTrue(printed.endswith(" 1\n"))
        result = self.tune_until_smaller(_BUILD)
        after = entry(result, "src/main.rs")["after"]
        self.assertIn("rustc-wrapper", "".join(result["notes"]))
        self.assertLess(after, plain)
        self.assertEqual((self.size(_PROGRAM), self.run_program()), (after, printed))
        self.add_setting()
        self.assertNotIn("Compiling", self.shell(_BUILD).stderr)
        names = [row["name"] for row in self.report()["files"][0]["functions"]]
        self.assertIn("tally::Tally<T>::mix", names)

        self.folder = self.folder.rename(self.root / "elsewhere")
        self.assert_replays(f"rm -r target && {_BUILD}", _PROGRAM, after)
        self.assertEqual(self.run_program(), printed)
        self.shell("cargo build --offline --lib && hone report --check")

        self.write("hone.lock", "hone-lock 1\n")
        self.shell(_BUILD)
        self.assertEqual(self.size(_PROGRAM), plain)

    def test_an_edit_makes_the_entry_stale_and_an_error_shows_once(self) -> None:
        self.add_setting()
        self.tune_until_smaller(_BUILD)
        printed = self.run_program()
        self.edit("src/lib.rs", "31", "37")
        self.shell(_BUILD)
        self.assertNotEqual(self.run_program(), printed)
        self.shell("hone report --check", 1)
        self.edit("src/main.rs", "counts.sort_unstable", "counts.unknown")
        self.assertEqual(self.shell(_BUILD, 101).stderr.count("no method named"), 1)

    def test_a_newer_llvm_is_named(self) -> None:
        self.write(
            "newer",
            '#!/bin/sh\n[ "$1" = -vV ] || exec rustc "$@"\n'
            "rustc -vV | sed 's/^LLVM version: .*/LLVM version: 23.1.0/'\n",
        )
        (self.folder / "newer").chmod(0o755)
        said = self.shell(f'RUSTC="$PWD/newer" hone tune --trials 5 -- {_BUILD}', 2).stderr
        self.assertIn("has LLVM 23.1.0", said)
        self.assertIn("rustup override", said)
