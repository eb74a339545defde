"""The C functions that are mutated: their signatures, and their compilations."""

import hashlib
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import state

CLANG = "clang-22"
_TESTS = Path(__file__).resolve().parents[1]
_FOLDERS = [_TESTS / "verify/kernels", _TESTS / "verify/peep", _TESTS / "mutants/subjects"]
_WITH_LOOPS = {"list"}
_COMMON = ["-fcommon", "-fno-stack-protector", "-fno-asynchronous-unwind-tables"]
COMPILERS = [
    (compiler, *flags.split(), *_COMMON)
    for compiler, levels in {
        CLANG: ["-O0", "-O2", "-Oz -fno-pie", "-O2 -march=x86-64-v3", "-Oz -march=x86-64-v3"],
        "gcc": ["-O0", "-O2 -fcf-protection", "-Os", "-O2 -fno-pie -march=x86-64-v3"],
    }.items()
    for flags in levels
]


class SetupError(Exception):
    """The harness cannot go on. The message says why."""


@dataclass(frozen=True)
class Type:
    bits: int  # Of one lane, or of what a pointer points at.
    lanes: int = 1
    is_signed: bool = False
    is_real: bool = False
    in_vector: bool = False


_TYPES = {
    "void": Type(0, lanes=0),
    "_Bool": Type(1),
    "float": Type(32, is_real=True, in_vector=True),
    "double": Type(64, is_real=True, in_vector=True),
    "u128": Type(64, lanes=2),
    "wide": Type(64, lanes=2),
    "i32x4": Type(32, lanes=4, in_vector=True),
    "f32x4": Type(32, lanes=4, is_real=True, in_vector=True),
    **{f"uint{bits}_t": Type(bits) for bits in state.SUFFIXES},
    **{f"int{bits}_t": Type(bits, is_signed=True) for bits in state.SUFFIXES},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    offset: int  # In the runner's state.
    is_pointer: bool
    is_restrict: bool

    @property
    def is_index(self) -> bool:
        """A parameter named `i` is added to a pointer, and so is given small values."""
        return self.name == "i"

    @property
    def offsets(self) -> list[int]:
        if self.is_pointer:
            return [self.offset]
        if self.type.in_vector:
            return [self.offset + lane * self.type.bits // 8 for lane in range(self.type.lanes)]
        if self.type.lanes == 1:
            return [self.offset]
        first = state.ARGUMENTS.index(self.offset // 8)
        return [8 * number for number in state.ARGUMENTS[first : first + 2]]


@dataclass(frozen=True)
class Subject:
    name: str
    path: Path
    result: Type
    parameters: tuple[Parameter, ...]

    @property
    def stack_bytes(self) -> int:
        return 8 * sum(parameter.offset > state.STACK for parameter in self.parameters)


def _read(path: Path) -> Subject:
    found = re.search(rf"^(\w+) {path.stem}\(([^)]*)\)", path.read_text(), re.MULTILINE)
    if not found:
        raise SetupError(f"{path}: expected a function named {path.stem}")
    general = [8 * number for number in state.ARGUMENTS]
    general += range(state.RETURN_ADDRESS + 8, state.MEMORY, 8)
    vectors = list(range(state.VECTORS, state.STACK, 32))
    parameters = []
    for text in found[2].split(","):
        words = [word for word in re.findall(r"\w+|\*", text) if word != "const"]
        kind, is_pointer = _TYPES[words[0]], "*" in words
        free = vectors if kind.in_vector and not is_pointer else general
        parameters.append(Parameter(words[-1], kind, free[0], is_pointer, "restrict" in words))
        del free[: 1 if is_pointer or kind.in_vector else kind.lanes]
    return Subject(path.stem, path, _TYPES[found[1]], tuple(parameters))


@cache
def subjects() -> list[Subject]:
    for folder in _FOLDERS:
        if not folder.is_dir():
            raise SetupError(f"{folder} is missing")
    paths = [path for folder in _FOLDERS for path in sorted(folder.glob("*.c"))]
    return [_read(path) for path in paths if path.stem not in _WITH_LOOPS]


def run_tool(command: list[str | Path]) -> str:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        raise SetupError(f"{command[0]} failed: {finished.stderr[-2000:]}")
    return finished.stdout


@cache
def compiled(subject: Subject, compiler: tuple[str, ...], work: Path) -> tuple[str, ...]:
    """The lines of assembly, without comments. Later runs find them in `work`."""
    key = hashlib.sha256(subject.path.read_bytes() + repr(compiler).encode()).hexdigest()[:12]
    path = work / "compiled" / f"{subject.name}-{key}.s"
    if not path.exists():
        text = run_tool([*compiler, "-S", "-o", "-", subject.path])
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(text)
        Path(file.name).replace(path)
    # The notes at the end have numbered labels, which `renamed` does not handle.
    text = path.read_text().partition("\t.section\t.note.gnu.property")[0]
    lines = [
        (line if '"' in line else line.partition("#")[0]).rstrip() for line in text.split("\n")
    ]
    return tuple(
        line for line in lines if line and not re.match(r"\s*\.(addrsig|file|ident)", line)
    )
