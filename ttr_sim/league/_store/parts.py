"""Part files: the rows of a range of games, with their moves and forfeits beside them.

A file's name holds its range and a checksum of its bytes. The rows are written last, and name the files that
belong with them, so a part either counts whole or not at all.
"""

import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ttr_sim._support.errors import InputError
from ttr_sim._support.files import write_whole
from ttr_sim.league._batch import Batch, Forfeit
from ttr_sim.league._settings import LeagueSettings
from ttr_sim.league._store.rows import to_bonuses, to_move_rows, to_moves, to_outcomes, to_rows

GAMES, MOVES, FORFEITS = "games", "moves", "forfeits"
PART_NAME = re.compile(r"(\d{12})-(\d{12})-([0-9a-f]{8})\.(?:parquet|jsonl)")
_NOTES = "ttr_sim"
_COUNTERS = ["game", "deal"]
_ENCODINGS = dict.fromkeys(_COUNTERS, "DELTA_BINARY_PACKED") | {"actions.list.element": "BYTE_STREAM_SPLIT"}
_MOVE_GROUP = 1024  # games; one game's moves are found by reading only its group
_FORFEIT_KEYS = ("game", "seat", "agent", "cause", "message", "traceback", "position")  # and "rng_state"


@dataclass(frozen=True)
class Part:
    """The games from `start` up to `stop`, whose rows are at `path`."""

    start: int
    stop: int
    path: Path

    def _notes(self) -> dict[str, Any]:
        return json.loads(pq.read_metadata(self.path).metadata[_NOTES.encode()])

    def companions(self) -> dict[str, Path]:
        """Return its files of moves and forfeits."""
        return {kind: self.path.parent.parent / kind / name for kind, name in self._notes()["files"].items()}

    def damaged_file(self, settings: LeagueSettings) -> Path | None:
        """Return the first of its files that is damaged or missing. A part of another league is refused."""
        if not _is_sound(self.path):
            return self.path
        if self._notes()["league"] != settings.identity:
            raise InputError(
                f"{self.path} does not match the manifest, which was edited or is another league's"
            )
        return next((path for path in self.companions().values() if not _is_sound(path)), None)

    def read(self, settings: LeagueSettings, with_moves: bool = False) -> Batch:
        """Read its games, with all that the newest format has, whichever it was written in."""
        with pq.ParquetFile(self.path, read_dictionary=["agent", "ended_by"]) as file:
            rows = file.read(use_threads=False)
        notes = self._notes()
        batch = Batch(self.start, to_outcomes(rows, settings.players), np.array(notes["timings"], np.int64))
        batch.usage = {(agent, name): amount for agent, name, amount in notes.get("usage", [])}
        batch.bonuses = to_bonuses(rows, settings.edition, settings.players)
        if path := self.companions().get(FORFEITS):
            batch.forfeits = [_read_forfeit(line) for line in path.read_bytes().splitlines()]
        if with_moves:
            batch.moves, batch.move_counts = to_moves(pq.read_table(self.companions()[MOVES]))
        return batch

    def actions(self, game: int) -> list[int]:
        group, row = divmod(game - self.start, _MOVE_GROUP)
        with pq.ParquetFile(self.companions()[MOVES]) as file:
            return file.read_row_group(group)["actions"][row].as_py()


def _forfeit_line(forfeit: Forfeit) -> str:
    stored = {key: getattr(forfeit, key) for key in _FORFEIT_KEYS} | {"rng_state": forfeit._rng_state}
    return f"{json.dumps(stored)}\n"


def _read_forfeit(line: bytes) -> Forfeit:
    stored = json.loads(line)
    return Forfeit(**{key: stored[key] for key in _FORFEIT_KEYS}, _rng_state=stored["rng_state"])


def part_at(path: Path) -> Part | None:
    """Return the part that a file's name stands for, if it does."""
    match = PART_NAME.fullmatch(path.name)
    return Part(int(match[1]), int(match[2]), path) if match else None


def _name(start: int, stop: int, content: Any, suffix: str) -> str:
    checksum = zlib.crc32(content, zlib.crc32(f"{start}-{stop}".encode()))
    return f"{start:012d}-{stop:012d}-{checksum:08x}{suffix}"


def _is_sound(path: Path) -> bool:
    part = part_at(path)
    if part is None or not path.is_file():
        return False
    return path.name == _name(part.start, part.stop, path.read_bytes(), path.suffix)


def _parquet(table: Any, notes: dict[str, Any], group: int | None = None) -> Any:
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        use_dictionary=[name for name in table.column_names if name not in _ENCODINGS],
        column_encoding=_ENCODINGS,
        write_statistics=_COUNTERS,
        store_schema=False,  # so that labels are read as plain text
    ) as writer:
        writer.write_table(table, row_group_size=group)
        writer.add_key_value_metadata({_NOTES: json.dumps(notes)})
    return sink.getvalue()


def write_part(folder: Path, batch: Batch, settings: LeagueSettings) -> Part:
    def save(kind: str, content: Any, suffix: str) -> Path:
        write_whole(path := folder / kind / _name(batch.start, batch.stop, content, suffix), content)
        return path

    files = {}
    if batch.moves is not None:
        files[MOVES] = save(MOVES, _parquet(to_move_rows(batch), {}, _MOVE_GROUP), ".parquet").name
    if batch.forfeits:
        lines = "".join(map(_forfeit_line, batch.forfeits))
        files[FORFEITS] = save(FORFEITS, lines.encode(), ".jsonl").name
    usage = [(*key, amount) for key, amount in batch.usage.items()]
    notes = {"league": settings.identity, "files": files, "timings": batch.timings.tolist(), "usage": usage}
    return Part(batch.start, batch.stop, save(GAMES, _parquet(to_rows(batch, settings), notes), ".parquet"))
