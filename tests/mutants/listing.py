"""A file of AT&T assembly, as lines that can be edited."""

import re
from collections.abc import Iterable

import state

_INSTRUCTION = re.compile(r"\t((?:rep\s+|notrack\s+)?[a-z]\w*)\s*(.*)")
CONDITIONS = "e ne b ae be a l ge le g s ns o no p np".split()  # noqa: SIM905


class InapplicableError(Exception):
    """The code has nothing that this mutation could change."""


class Listing:
    def __init__(self, lines: Iterable[str], function: str) -> None:
        self.lines = list(lines)
        self.function = function
        self._labels_made = 0

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def instructions(self, pattern: str = "") -> list[int]:
        """The numbers of the lines that hold an instruction in which `pattern` occurs."""
        return [
            at
            for at, line in enumerate(self.lines)
            if _INSTRUCTION.match(line) and re.search(pattern, line[1:])
        ]

    def parts(self, at: int) -> tuple[str, list[str]]:
        found = _INSTRUCTION.match(self.lines[at])
        assert found
        operands = re.findall(r"(?:\([^)]*\)|[^,])+", found[2])
        return found[1], [operand.strip() for operand in operands]

    def put(self, at: int, mnemonic: str, operands: list[str]) -> None:
        self.lines[at] = f"\t{mnemonic}\t{', '.join(operands)}".rstrip()

    def insert(self, at: int, text: str) -> None:
        """Semicolons separate the lines of `text`."""
        pieces = [piece.strip() for piece in text.split(";") if piece.strip()]
        self.lines[at:at] = [piece if piece.endswith(":") else f"\t{piece}" for piece in pieces]

    def replace(self, at: int, text: str) -> None:
        del self.lines[at]
        self.insert(at, text)

    def entry(self) -> int:
        return self.lines.index(f"{self.function}:") + 1

    def new_label(self) -> str:
        self._labels_made += 1
        return f".Lmutant{self._labels_made}"

    def label_at(self, at: int) -> str:
        label = self.new_label()
        self.insert(at, f"{label}:")
        return label

    def registers(self) -> list[int]:
        """The general registers that the text names."""
        names = re.findall(r"%(\w+)", self.text())
        return sorted({state.GENERAL[name][0] for name in names if name in state.GENERAL})


def renamed(text: str, suffix: str) -> str:
    """Gives a suffix to every symbol that `text` defines, so that many files can be joined."""
    labels = set(re.findall(r"^([\w.]+):", text, re.MULTILINE))
    return re.sub(
        r'"(?:\\.|[^"\\])*"|[%@]?[\w.]+',
        lambda word: word[0] + suffix * (word[0] in labels or word[0].startswith(".L")),
        text,
    )
