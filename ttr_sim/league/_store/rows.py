"""Batches as Arrow tables, with a row for each game and seat, and back."""

import io
import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json as arrow_json

from ttr_sim._core.kernels import BONUSES
from ttr_sim._core.layout import NONE
from ttr_sim._editions import bonuses_of
from ttr_sim.league._batch import ENDINGS, POINT_COLUMNS, Batch, outcome_dtype
from ttr_sim.league._bonuses import bonus_column
from ttr_sim.league._settings import LeagueSettings


def _column(values: np.ndarray) -> Any:
    """`pyarrow.array` and `to_numpy` import pandas, which takes longer than a short league."""
    if values.dtype == bool:
        return _column(values.view(np.uint8)).cast(pa.bool_())
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), values.size, [None, pa.py_buffer(values.ravel())]
    )


def _words(choices: tuple[str, ...], indices: np.ndarray) -> Any:
    options = arrow_json.ParseOptions(pa.schema({"words": pa.list_(pa.string())}))
    listed = arrow_json.read_json(io.BytesIO(json.dumps({"words": choices}).encode()), parse_options=options)
    return pa.DictionaryArray.from_arrays(_column(indices.astype(np.int32)), listed["words"].chunk(0).values)


def _bonus_columns(batch: Batch, settings: LeagueSettings) -> dict[str, Any]:
    if batch.bonuses is None:
        return {}
    names = [bonus_column(bonus.name) for bonus in bonuses_of(settings.edition)]
    return {name: _column(batch.bonuses[:, place]) for place, name in enumerate(names)}


def to_bonuses(rows: Any, players: int) -> np.ndarray | None:
    """The columns of the separate bonuses, if the rows have any."""
    names = [bonus_column(bonus.name) for bonus in BONUSES if bonus_column(bonus.name) in rows.column_names]
    columns = [np.from_dlpack(rows[name].combine_chunks()).reshape(-1, players) for name in names]
    return np.stack(columns, axis=1) if columns else None


def to_rows(batch: Batch, settings: LeagueSettings) -> Any:
    outcomes = batch.outcomes
    players = settings.players
    games = np.repeat(np.arange(batch.start, batch.stop), players)
    seats = np.arange(players, dtype=np.int32)
    points = {name: _column(outcomes["points"][:, column]) for column, name in enumerate(POINT_COLUMNS)}
    return pa.table(
        {
            "game": _column(games),
            "deal": _column(games // settings.schedule.games_per_deal),
            "seat": _column(np.tile(seats, len(batch))),
            "agent": _words(settings.labels, settings.schedule.lineups(batch.start, batch.stop)),
            "score": points.pop("score"),
            "win": _column(outcomes["win"]),
            "ended_by": _words(ENDINGS, np.repeat(outcomes["ended_by"], players)),
            **points,
            "turns": _column(np.repeat(outcomes["turns"], players)),
            "forfeited": _column(outcomes["forfeit"][:, None] == seats),
            "approximate": _column(np.repeat(outcomes["approximate"], players)),
            **_bonus_columns(batch, settings),
        }
    )


def to_outcomes(rows: Any, players: int) -> np.ndarray:
    """The inverse of `to_rows`. `ended_by` must have been read as a dictionary."""

    def by_seat(column: Any) -> np.ndarray:
        return np.from_dlpack(column.combine_chunks()).reshape(-1, players)

    outcomes = np.zeros(len(rows) // players, outcome_dtype(players))
    for column, name in enumerate(POINT_COLUMNS):
        outcomes["points"][:, column] = by_seat(rows[name])
    outcomes["win"] = by_seat(rows["win"])
    outcomes["turns"] = by_seat(rows["turns"])[:, 0]
    endings = rows["ended_by"].combine_chunks()
    codes = np.array([ENDINGS.index(word) for word in endings.dictionary.to_pylist()])
    outcomes["ended_by"] = codes[by_seat(pa.chunked_array([endings.indices]))[:, 0]]
    forfeited = by_seat(rows["forfeited"].cast(pa.uint8()))
    outcomes["forfeit"] = np.where(forfeited.any(axis=1), forfeited.argmax(axis=1), NONE)
    if "approximate" in rows.column_names:  # the first release stored no such game
        outcomes["approximate"] = by_seat(rows["approximate"].cast(pa.uint8()))[:, 0]
    return outcomes


def to_move_rows(batch: Batch) -> Any:
    """A row for each game, with its actions' numbers."""
    assert batch.moves is not None and batch.move_counts is not None
    kind = pa.list_(pa.field("element", pa.int16(), nullable=False))
    starts = np.cumsum(np.append(0, batch.move_counts), dtype=np.int32)
    actions = pa.ListArray.from_arrays(_column(starts), _column(batch.moves), kind)
    schema = pa.schema([("game", pa.int64(), False), ("actions", kind, False)])  # nulls make writing slower
    return pa.table([_column(np.arange(batch.start, batch.stop)), actions], schema=schema)


def to_moves(rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `to_move_rows`: the moves end to end, and each game's count."""
    actions = rows["actions"].combine_chunks()
    return actions.flatten().to_numpy(), actions.value_lengths().to_numpy()


def to_frame(rows: Any) -> Any:
    """A DataFrame like the one that `pandas.read_parquet` gives for the stored rows."""
    plain = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in rows.schema
    ]
    return rows.cast(pa.schema(plain)).to_pandas()
