"""Builds and runs one program, and reduces what it does to a value that can be compared."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from process import TIMED_OUT, Shell, describe, write_atomically
from program import Program
from targets import Target

_REFERENCE_SECONDS = 1


@dataclass(frozen=True)
class Behaviour:
    status: int | None  # None if the program could not be built.
    output_digest: str = ""
    object_digest: str = field(default="", compare=False)
    summary: str = field(default="", compare=False)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Subject:
    """A program whose source is in the shell's folder."""

    shell: Shell
    program: Program
    target: Target
    flags: list[str]

    def with_clang(self, name: str, seconds: int, *extra_flags: str) -> Behaviour:
        command = [self.program.clang, *self.flags, *extra_flags, "-c", self.program.file_name]
        compiled = self.shell.run([*command, "-o", f"{name}.o"])
        if compiled.status != 0:
            return Behaviour(None, summary=f"does not compile ({compiled.complaint()})")
        return self.link_and_run(name, seconds)

    def link_and_run(self, name: str, seconds: int) -> Behaviour:
        """Turns NAME.o into NAME, unless a recipe has linked it. Its output goes to NAME.out."""
        folder, program, target = self.shell.folder, self.program, self.target
        linker = target.linker or [program.clang, *self.flags]
        libraries = [*program.libraries, *target.libraries]
        code = folder / f"{name}.o"
        if code.exists() or not (folder / name).exists():
            linked = self.shell.run([*linker, code.name, *libraries, "-o", name])
            if linked.status != 0:
                return Behaviour(None, summary=f"does not link ({linked.complaint()})")
        else:
            code = folder / name

        for file, content in program.files.items():
            (folder / f"{file}.in").write_bytes(content)
            self.shell.run(["cp", f"{file}.in", file])
        ran = self.shell.run([*target.emulator, f"./{name}", *program.arguments], seconds)
        results = [folder / file for file in program.files]
        output = ran.stdout + b"".join(path.read_bytes() for path in results if path.exists())
        (folder / f"{name}.out").write_bytes(output)
        object_digest = digest(code.read_bytes())
        return Behaviour(ran.status, digest(output), object_digest, describe(ran.status))

    def reference(self, cache: Path) -> Behaviour:
        """What plain clang's build does, remembered from an earlier run if there was one."""
        program = self.program
        source = (self.shell.folder / program.file_name).read_bytes()
        compiler = Path("/usr/bin", program.clang).stat()
        inputs = (source, self.flags, program.arguments, program.files, self.target)
        entry = cache / digest(repr((*inputs, compiler.st_size, compiler.st_mtime)).encode())
        if entry.exists():
            return Behaviour(**json.loads(entry.read_bytes()))
        behaviour = self.with_clang("reference", _REFERENCE_SECONDS)
        # Other failures are quick to find again, and may be the fault of this machine's set-up.
        if behaviour.status in (0, TIMED_OUT):
            write_atomically(entry, json.dumps(asdict(behaviour)).encode())
        return behaviour
