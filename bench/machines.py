"""The machines that Hone has descriptions of, and how programs are built and run for each."""

import argparse
from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    name: str
    # Of one that runs under an emulator.
    triple: str = ""
    cpu: str = ""

    @property
    def flags(self) -> list[str]:
        """For clang, whether it compiles or links."""
        linking = ["-fuse-ld=lld", "-static", "-Wno-unused-command-line-argument"]
        return [f"--target={self.triple}", *linking] if self.triple else []

    @property
    def emulator(self) -> list[str]:
        return [f"qemu-{self.name}"] if self.triple else []

    def gnu(self, tool: str) -> str:
        return f"{self.triple}-{tool}" if self.triple else tool


HOST = Machine("x86-64")
ALL = (
    HOST,
    Machine("aarch64", "aarch64-linux-gnu", "generic"),
    Machine("ppc64le", "powerpc64le-linux-gnu", "ppc64le"),
)


def named(name: str) -> Machine:
    for machine in ALL:
        if machine.name == name:
            return machine
    raise argparse.ArgumentTypeError(f"choose from {', '.join(each.name for each in ALL)}")


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", type=named, default=HOST, help=f"default: {HOST.name}")
