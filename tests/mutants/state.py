"""x86-64's registers, and where they lie in the native runner's `State`."""

from dataclasses import dataclass

_OLD = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"]
_NEW = [f"r{n}" for n in range(8, 16)]
NAMES = {
    64: [f"r{name}" for name in _OLD] + _NEW,
    32: [f"e{name}" for name in _OLD] + [f"{name}d" for name in _NEW],
    16: _OLD + [f"{name}w" for name in _NEW],
    8: [f"{name.removesuffix('x')}l" for name in _OLD] + [f"{name}b" for name in _NEW],
}
# From a name to the register's number and width.
GENERAL = {name: (n, bits) for bits, names in NAMES.items() for n, name in enumerate(names)}
SUFFIXES = {8: "b", 16: "w", 32: "l", 64: "q"}

RAX, RDX, RSP = 0, 2, 4
ARGUMENTS = [7, 6, 2, 1, 8, 9]
SCRATCH = [0, 1, 2, 6, 7, 8, 9, 10, 11]
SAVED = [3, 5, 12, 13, 14, 15]

FLAGS = 128
FLAG_BITS = {"CF": 0, "PF": 2, "AF": 4, "ZF": 6, "SF": 7, "OF": 11}
VECTORS = FLAGS + 8
STACK = VECTORS + 16 * 32
RETURN_ADDRESS = STACK + 1024
MEMORY = RETURN_ADDRESS + 8 + 128
PAGE = 4096
GLOBALS = {"counter": MEMORY + 2048, "total": MEMORY + 2056, "bins": MEMORY + 2080}


@dataclass(frozen=True)
class Assignment:
    offset: int
    size: int  # At most 8 bytes.
    value: int | str  # Or an expression for the assembler.


# Part of an input. The runner tries it with many choices of the rest.
Witness = tuple[Assignment, ...]


def register(number: int, bits: int) -> str:
    return f"%{NAMES[bits][number]}"
