"""A test program: one source file and, optionally, a workload."""

from collections.abc import Callable
from dataclasses import dataclass, field

from process import Shell


@dataclass(frozen=True)
class Program:
    name: str
    seed: int  # Chooses the recipe.
    # Deferred, so that a generator runs on a worker. None means that there is no usable source.
    source: Callable[[Shell], bytes | None]
    is_cxx: bool = False
    flags: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    # Written afresh before each run. What they hold after it is part of the output.
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def file_name(self) -> str:
        return "p.cc" if self.is_cxx else "p.c"

    @property
    def clang(self) -> str:
        return "clang++-22" if self.is_cxx else "clang-22"
