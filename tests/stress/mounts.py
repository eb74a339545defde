"""Small disks and read-only folders, which only this process and its children see."""

import contextlib
import ctypes
import functools
import os
import subprocess
import unittest
from collections.abc import Iterator
from pathlib import Path

_NEW_MOUNTS = 0x0002_0000
_NEW_USERS = 0x1000_0000
_PAGE = 4096


@functools.cache
def _enter_a_namespace() -> None:
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(_NEW_USERS | _NEW_MOUNTS) != 0:
        raise unittest.SkipTest(f"no mount namespace: {os.strerror(ctypes.get_errno())}")
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"0 {user} 1"),
        ("gid_map", f"0 {group} 1"),
    ):
        Path("/proc/self", name).write_text(text)


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


@contextlib.contextmanager
def _mounted(folder: Path, *arguments: str | Path) -> Iterator[None]:
    _enter_a_namespace()
    _run("mount", *arguments, folder)
    try:
        yield
    finally:
        _run("umount", "--lazy", folder)


def read_only(folder: Path) -> contextlib.AbstractContextManager[None]:
    return _mounted(folder, "-o", "bind,ro", folder)


@contextlib.contextmanager
def nearly_full(folder: Path, free_pages: int) -> Iterator[None]:
    """Moves a folder's files to a small disk, and afterwards moves back what is there then."""
    aside = folder.with_name("aside")
    folder.rename(aside)
    folder.mkdir()
    try:
        with _mounted(folder, "-t", "tmpfs", "-o", "size=16m", "tmpfs"):
            _run("cp", "-aT", aside, folder)
            _run("rm", "-r", aside)
            filler = folder / "filler"
            filler.write_bytes(bytes(_PAGE * (os.statvfs(folder).f_bavail - free_pages)))
            try:
                yield
            finally:
                filler.unlink()
                _run("cp", "-aT", folder, aside)
    finally:
        aside.replace(folder)
