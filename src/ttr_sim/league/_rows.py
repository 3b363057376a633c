"""Batches as Arrow tables, with a row for each game and seat, and back."""

from typing import Any

import numpy as np
import pyarrow as pa

from ttr_sim._core.layout import NONE
from ttr_sim.league._batch import ENDINGS, POINT_COLUMNS, Batch, outcome_dtype, win_shares
from ttr_sim.league._plan import Plan


def _column(values: np.ndarray) -> Any:
    """`pyarrow.array` would import pandas, which takes longer than a short league."""
    values = np.ascontiguousarray(values).ravel()
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def _offsets(sizes: Any) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)


def _words(choices: tuple[str, ...], indices: np.ndarray) -> Any:
    encoded = [choice.encode() for choice in choices]
    buffers = [None, pa.py_buffer(_offsets([len(word) for word in encoded])), pa.py_buffer(b"".join(encoded))]
    words = pa.Array.from_buffers(pa.string(), len(choices), buffers)
    return pa.DictionaryArray.from_arrays(_column(indices.astype(np.int32)), words)


def _values(column: Any, dtype: Any) -> np.ndarray:
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if dtype is bool:
        bits = np.unpackbits(np.frombuffer(array.buffers()[1], np.uint8), bitorder="little")
        return bits[array.offset : array.offset + len(array)].astype(bool)
    return np.frombuffer(array.buffers()[1], dtype)[array.offset : array.offset + len(array)]


def to_rows(batch: Batch, plan: Plan) -> Any:
    outcomes, players = batch.outcomes, plan.players
    games, seats = np.repeat(np.arange(batch.start, batch.stop), players), np.arange(players, dtype=np.int32)
    score, *breakdown = (_column(outcomes["points"][:, column]) for column in range(len(POINT_COLUMNS)))
    return pa.table(
        {
            "game": _column(games),
            "deal": _column(games // plan.schedule.games_per_deal),
            "seat": _column(np.tile(seats, len(batch))),
            "agent": _words(plan.labels, plan.schedule.lineups(batch.start, batch.stop)),
            "score": score,
            "win": _column(win_shares(outcomes)),
            "ended_by": _words(ENDINGS, np.repeat(outcomes["ended_by"], players)),
            **dict(zip(POINT_COLUMNS[1:], breakdown, strict=True)),
            "turns": _column(np.repeat(outcomes["turns"], players)),
            "forfeited": _column(outcomes["forfeit"][:, None] == seats),
        }
    )


def to_outcomes(rows: Any, players: int) -> np.ndarray:
    """The inverse of `to_rows`. `ended_by` must have been read as a dictionary."""

    def by_seat(name: str, dtype: Any) -> np.ndarray:
        return _values(rows[name], dtype).reshape(-1, players)

    outcomes = np.zeros(len(rows) // players, outcome_dtype(players))
    for column, name in enumerate(POINT_COLUMNS):
        outcomes["points"][:, column] = by_seat(name, np.int32)
    outcomes["won"], outcomes["turns"] = by_seat("win", np.float64) > 0, by_seat("turns", np.int32)[:, 0]
    endings = rows["ended_by"].combine_chunks()
    codes = np.array([ENDINGS.index(word) for word in endings.dictionary.to_pylist()])
    outcomes["ended_by"] = codes[_values(endings.indices, np.int32)[::players]]
    forfeited = by_seat("forfeited", bool)
    outcomes["forfeit"] = np.where(forfeited.any(axis=1), forfeited.argmax(axis=1), NONE)
    return outcomes


def to_move_rows(batch: Batch) -> Any:
    """A row for each game, with its actions' numbers."""
    assert batch.moves is not None
    kind = pa.list_(pa.field("element", pa.int16(), nullable=False))
    actions = pa.ListArray.from_arrays(_column(_offsets(batch.move_counts)), _column(batch.moves), kind)
    schema = pa.schema([("game", pa.int64(), False), ("actions", kind, False)])  # nulls make writing slower
    return pa.table([_column(np.arange(batch.start, batch.stop)), actions], schema=schema)


def to_frame(rows: Any) -> Any:
    """A DataFrame like the one that `pandas.read_parquet` gives for the stored rows."""
    plain = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in rows.schema
    ]
    return rows.cast(pa.schema(plain)).to_pandas()
