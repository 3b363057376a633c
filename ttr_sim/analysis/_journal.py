"""Where a study keeps the games that it has played, so that it can resume."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ttr_sim._support.errors import InputError
from ttr_sim._support.files import locked
from ttr_sim._support.version import VERSION

JOURNAL_VERSION = 1


class Journal:
    """A folder of pieces. Each is named by a hash of all that decides its games, so none is taken for another."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(folder, str | os.PathLike) or not str(folder).strip():
            raise InputError(f"a study's journal must be a folder's path, not {folder!r}")
        self._folder = Path(folder).expanduser().absolute()
        if self._folder.is_file():
            raise InputError(f"{self._folder} is a file; a study's journal takes a folder")
        self._used: set[Path] = set()

    def piece(self, *conditions: Any) -> Path:
        text = json.dumps([JOURNAL_VERSION, VERSION, *conditions])
        self._used.add(path := self._folder / hashlib.sha256(text.encode()).hexdigest()[:32])
        return path

    def discard(self) -> None:
        """Remove the pieces that this study has used, and the folder if it holds no others."""
        for path in self._used:
            shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            self._folder.rmdir()


@contextmanager
def kept_arrays(piece: Path | None) -> Iterator[tuple[list[np.ndarray], BinaryIO | None]]:
    """The whole arrays that a piece holds, and its file, ready for `keep` to add more."""
    if piece is None:
        yield [], None
        return
    with locked(piece), (piece / "outcomes.npy").open("a+b") as file:
        arrays, end = [], file.seek(0)
        with suppress(EOFError, ValueError):  # the last may have been cut short
            while True:
                arrays.append(np.load(file))
                end = file.tell()
        file.seek(file.truncate(end))
        yield arrays, file


def keep(array: np.ndarray, file: BinaryIO | None) -> np.ndarray:
    if file is not None:
        np.save(file, array)
        file.flush()
    return array
