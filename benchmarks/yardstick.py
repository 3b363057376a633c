"""Runs the yardstick: a program that takes the USA board's folder and a number of games, plays them at random,
and prints `decisions` a game and `games_per_second`. It is no part of this project.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def built(program: str | Path) -> Iterator[Path]:
    """The program, compiled first if it is C source."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(program).resolve()
        if path.suffix == ".c":
            source, path = path, Path(folder, "yardstick")
            subprocess.run(["cc", "-O3", "-march=native", source, "-o", path], check=True)
        yield path


def yardstick_rates(program: Path, board: str | Path, games: int) -> tuple[float, float]:
    """Games and decisions a second."""
    words = subprocess.check_output([program, board, str(games)], text=True).split()
    figures = dict(zip(words[::2], map(float, words[1::2]), strict=True))
    return figures["games_per_second"], figures["games_per_second"] * figures["decisions"]
