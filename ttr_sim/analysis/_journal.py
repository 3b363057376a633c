"""Where a study keeps the games that it has played, so that it can resume."""

import hashlib
import io
import json
import os
import shutil
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._runner import Entrant
from ttr_sim._support.errors import InputError
from ttr_sim._support.files import locked, write_whole
from ttr_sim.boards._internal import EXPANSION_FIELDS
from ttr_sim.league._internal import forget_forfeited_games

# It goes into every piece's name. Change it only when the same conditions would give other outcomes, as after a change
# to the rules or to the trials: no earlier piece is then found.
SALT = (1, "0.1.0")
OUTCOMES_FILE, CHECKSUMS_FILE = "outcomes.npy", "checksums.txt"
CHECKSUMS_HEADER = b"ttr-sim journal, version 2\n"  # version 1 has no checksums


def _in_names(edition: Mapping[str, Any]) -> Mapping[str, Any]:
    """Give a stored edition as it is in the names of pieces, where only a board of an expansion has version 2."""
    board = edition.get("board")
    if board is None:
        return edition
    is_expansion = any(
        field in part for part in (*board["cities"], *board["tickets"]) for field in EXPANSION_FIELDS
    )
    return {**edition, "board": board | {"version": 2 if is_expansion else 1}}


class Journal:
    """A folder of pieces. Each is named by a hash of all that decides its games, so none is taken for another."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(folder, str | os.PathLike) or not str(folder).strip():
            raise InputError(f"a study's journal must be a folder's path, not {folder!r}")
        self._folder = Path(folder).expanduser().absolute()
        if self._folder.is_file():
            raise InputError(f"{self._folder} is a file; a study's journal takes a folder")
        self._used: set[Path] = set()

    def piece(
        self, edition: Mapping[str, Any], players: int, seed: int, entrants: Sequence[Entrant], *work: Any
    ) -> Path:
        """Name the folder for some games: a league, a survey, or the outcomes of an experiment's trials."""

        def named_by(digests: list[str | None]) -> Path:
            agents = [
                (each.label, each.spec, each.version, digest)
                for each, digest in zip(entrants, digests, strict=True)
            ]
            text = json.dumps([*SALT, _in_names(edition), players, seed, agents, *work])
            return self._folder / hashlib.sha256(text.encode()).hexdigest()[:32]

        earlier = named_by([each.earlier_digest or each.digest for each in entrants])
        path = earlier if earlier.exists() else named_by([each.digest for each in entrants])
        self._used.add(path)
        return path

    def drop_forfeits(self) -> None:
        """Remove the games that this study stored together with a forfeit, and the folder if it holds no others."""
        for path in self._used:
            forget_forfeited_games(path)
        with suppress(OSError):
            self._folder.rmdir()

    def discard(self) -> None:
        """Remove the pieces that this study has used, and the folder if it holds no others."""
        for path in self._used:
            shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            self._folder.rmdir()


class OutcomeLog:
    """A piece's outcomes, as arrays that are appended to one file. Another file has the size and checksum of each.

    Attributes:
        arrays: Those that were there when it was opened, up to the first that is damaged or cut short.
    """

    def __init__(self, piece: Path) -> None:
        self._outcomes, self._checksums = piece / OUTCOMES_FILE, piece / CHECKSUMS_FILE
        with self._outcomes.open("a+b") as file:
            file.seek(0)
            stored = file.read()
            blocks = self._sound_blocks(stored) if self._checksums.exists() else _blocks_of_version_1(stored)
            file.truncate(sum(map(len, blocks)))
        write_whole(self._checksums, CHECKSUMS_HEADER + b"".join(map(_checksum_line, blocks)))
        self.arrays: list[np.ndarray] = [np.load(io.BytesIO(block)) for block in blocks]

    def _sound_blocks(self, stored: bytes) -> list[bytes]:
        blocks, start = [], 0
        for line in self._checksums.read_bytes().splitlines(keepends=True)[1:]:
            size = line.partition(b" ")[0]
            block = stored[start : start + int(size)] if size.isdigit() else b""
            if line != _checksum_line(block):
                again = "the games from there on will be played again"
                warnings.warn(f"{self._outcomes} is damaged after byte {start:,}; {again}", stacklevel=1)
                break
            blocks.append(block)
            start += len(block)
        return blocks

    def append(self, array: np.ndarray) -> None:
        """Store one more array, and then its checksum."""
        block = io.BytesIO()
        np.save(block, array)
        for path, data in (
            (self._outcomes, block.getvalue()),
            (self._checksums, _checksum_line(block.getvalue())),
        ):
            with path.open("ab") as file:
                file.write(data)


def _checksum_line(block: bytes) -> bytes:
    return f"{len(block)} {zlib.crc32(block):08x}\n".encode()


def _blocks_of_version_1(stored: bytes) -> list[bytes]:
    """Read the whole arrays in a file without checksums, up to the first with a row of zeros, which a crash leaves."""
    file, blocks, start = io.BytesIO(stored), [], 0
    with suppress(Exception):  # a damaged header makes NumPy raise all sorts
        while np.load(file).any(axis=1).all():
            blocks.append(stored[start : file.tell()])
            start = file.tell()
    return blocks


@contextmanager
def outcome_log(piece: Path | None) -> Iterator[OutcomeLog | None]:
    """Open a piece's outcomes and hold its folder, if there is a piece."""
    if piece is None:
        yield None
        return
    with locked(piece):
        yield OutcomeLog(piece)
