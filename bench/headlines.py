"""How a benchmark hands its headline figures to all.py: as lines of JSON, in a file it names."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

VARIABLE = "HONE_HEADLINES"


@dataclass(frozen=True)
class Headline:
    # A key in goals.py.
    name: str
    value: float
    # What it was measured beside, with that one's own figure if the value is not a ratio to it.
    peer: str


def record(name: str, value: float, peer: str = "") -> None:
    if path := os.environ.get(VARIABLE):
        with Path(path).open("a") as file:
            print(json.dumps(asdict(Headline(name, value, peer))), file=file)


def load(path: Path) -> dict[str, Headline]:
    every = (Headline(**json.loads(line)) for line in path.read_text().splitlines())
    return {headline.name: headline for headline in every}
