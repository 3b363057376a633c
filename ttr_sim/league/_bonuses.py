"""What each of a league's bonus points came from."""

from typing import TYPE_CHECKING

from ttr_sim._editions import Edition, bonuses_of

if TYPE_CHECKING:
    import pandas

# Rows of version 1 have only the sum. Two of its bonuses go to whoever leads a column, and the rest is for stations.
_LEADS = {"longest_path": "longest_path", "globetrotter": "tickets_done"}


def bonus_column(name: str) -> str:
    return f"{name}_bonus"


def bonus_table(rows: "pandas.DataFrame", edition: Edition, players: int) -> "pandas.DataFrame":
    table = rows[[key for key in ("league", "game", "seat", "agent") if key in rows]].copy()
    left = rows["bonus_points"].to_numpy()
    for bonus in bonuses_of(edition):
        if bonus_column(bonus.name) in rows:
            points = rows[bonus_column(bonus.name)].to_numpy()
        elif bonus.name in _LEADS:
            by_game = rows[_LEADS[bonus.name]].to_numpy().reshape(-1, players)
            points = edition.rules[bonus.rule] * (by_game == by_game.max(axis=1, keepdims=True)).ravel()
        else:
            points = left
        table[bonus.name] = points.astype("int32")
        left = left - points
    return table
