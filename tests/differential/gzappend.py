"""zlib's gzappend example: a real program that a known pass order miscompiles."""

import gzip
from pathlib import Path

from process import require
from program import Program

_SOURCE = "/usr/share/doc/zlib1g-dev/examples/gzappend.c"


def _text(numbers: range) -> bytes:
    return "".join(f"{number} squared is {number**2}\n" for number in numbers).encode()


def programs(count: int, first_seed: int) -> list[Program]:
    """The same program for each seed."""
    require({_SOURCE: "zlib1g-dev"})
    source = Path(_SOURCE).read_bytes()
    # The archive holds more than deflate's 32 KiB window, so gzappend must rotate its dictionary.
    files = {
        "archive.gz": gzip.compress(_text(range(3000)), mtime=0),
        "more.txt": _text(range(2500, 4000)),
    }
    return [
        Program(
            name=f"gzappend-{seed}",
            seed=seed,
            source=lambda _shell: source,
            libraries=["-lz"],
            arguments=list(files),
            files=files,
        )
        for seed in range(first_seed, first_seed + count)
    ]
