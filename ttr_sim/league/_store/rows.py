"""Batches as Arrow tables, with a row for each game and seat, and back."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition, bonuses_of
from ttr_sim.league._batch import ENDINGS, POINT_COLUMNS, Batch, bonus_column, outcome_dtype
from ttr_sim.league._settings import LeagueSettings

# Of the bonuses that version 1 knew, two go to whoever leads a column.
_LEADS = {"longest_path": "longest_path", "globetrotter": "tickets_done"}


def _words(choices: tuple[str, ...], indices: np.ndarray) -> Any:
    return pa.DictionaryArray.from_arrays(indices.ravel().astype(np.int32), pa.array(choices, pa.string()))


def _by_seat(column: Any, players: int) -> np.ndarray:
    """Return a column of numbers as [game, seat]. `to_numpy` would import pandas, which takes longer than a short
    league.
    """
    return np.from_dlpack(column.combine_chunks()).reshape(-1, players)


def _bonus_columns(batch: Batch, settings: LeagueSettings) -> dict[str, Any]:
    if batch.bonuses is None:
        return {}
    names = [bonus_column(bonus.name) for bonus in bonuses_of(settings.edition)]
    return {name: pa.array(batch.bonuses[:, place].ravel()) for place, name in enumerate(names)}


def to_bonuses(rows: Any, edition: Edition, players: int) -> np.ndarray | None:
    """Return the points of each bonus, if the edition pays any.

    Rows of version 1 have only their sum, which is split here.
    """
    left = _by_seat(rows["bonus_points"], players)
    columns = []
    for bonus in bonuses_of(edition):
        if bonus_column(bonus.name) in rows.column_names:
            points = _by_seat(rows[bonus_column(bonus.name)], players)
        elif bonus.name in _LEADS:
            measure = _by_seat(rows[_LEADS[bonus.name]], players)
            points = edition.rules[bonus.rule] * (measure == measure.max(axis=1, keepdims=True))
        else:  # the stations, which come last
            points = left
        columns.append(points.astype(np.int32))
        left = left - points
    return np.stack(columns, axis=1) if columns else None


def to_rows(batch: Batch, settings: LeagueSettings) -> Any:
    outcomes = batch.outcomes
    players = settings.players
    games = np.repeat(np.arange(batch.start, batch.stop), players)
    seats = np.arange(players, dtype=np.int32)
    points = {
        name: pa.array(outcomes["points"][:, column].ravel()) for column, name in enumerate(POINT_COLUMNS)
    }
    return pa.table(
        {
            "game": pa.array(games),
            "deal": pa.array(games // settings.schedule.games_per_deal),
            "seat": pa.array(np.tile(seats, len(batch))),
            "agent": _words(settings.labels, settings.schedule.lineups(batch.start, batch.stop)),
            "score": points.pop("score"),
            "win": pa.array(outcomes["win"].ravel()),
            "ended_by": _words(ENDINGS, np.repeat(outcomes["ended_by"], players)),
            **points,
            "turns": pa.array(np.repeat(outcomes["turns"], players)),
            "forfeited": pa.array((outcomes["forfeit"][:, None] == seats).ravel()),
            "approximate": pa.array(np.repeat(outcomes["approximate"], players)),
            **_bonus_columns(batch, settings),
        }
    )


def to_outcomes(rows: Any, players: int) -> np.ndarray:
    """Return the inverse of `to_rows`. `ended_by` must have been read as a dictionary."""
    by_seat = partial(_by_seat, players=players)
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
    """Return a row for each game, with its actions' numbers."""
    assert batch.moves is not None and batch.move_counts is not None
    kind = pa.list_(pa.field("element", pa.int16(), nullable=False))
    starts = np.cumsum(np.append(0, batch.move_counts), dtype=np.int32)
    actions = pa.ListArray.from_arrays(pa.array(starts), pa.array(batch.moves), kind)
    schema = pa.schema([("game", pa.int64(), False), ("actions", kind, False)])  # nulls make writing slower
    return pa.table([pa.array(np.arange(batch.start, batch.stop)), actions], schema=schema)


def to_moves(rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the inverse of `to_move_rows`: the moves end to end, and each game's count."""
    actions = rows["actions"].combine_chunks()
    return actions.flatten().to_numpy(), actions.value_lengths().to_numpy()


def to_frame(rows: Any) -> Any:
    """Return a DataFrame like the one that `pandas.read_parquet` gives for the stored rows."""
    plain = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in rows.schema
    ]
    return rows.cast(pa.schema(plain)).to_pandas()
