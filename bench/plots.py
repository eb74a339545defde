"""SVG plots, by gnuplot."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

# Colours that colour-blind readers can tell apart.
BLUE, RED, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"


def require_gnuplot() -> None:
    if not shutil.which("gnuplot"):
        sys.exit("The plot needs gnuplot:\n  apt-get install gnuplot-nox")


def draw(script: Sequence[str], width: int, height: int, output: Path) -> None:
    terminal = f"set terminal svg size {width},{height} font ',13' noenhanced background 'white'"
    text = "\n".join([terminal, *script, ""])
    picture = subprocess.check_output(["gnuplot"], input=text, text=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(picture)
