"""The rows that all tables of routes, and all tables of tickets, have in common, so that they join."""

from collections.abc import Iterable

import pandas as pd

from ttr_sim._editions import Edition, actions_of, is_race_edition, with_marks


def _index(names: Iterable[tuple[str, ...]], noun: str) -> pd.Index:
    texts = [(" ".join([f"{a}-{b}", *rest]), "") for a, b, *rest in names]
    unique = with_marks(texts)  # hyphens in cities' names could make two alike
    return pd.Index([" ".join(filter(None, parts)) for parts in unique], name=noun)


def route_rows(edition: Edition) -> pd.DataFrame:
    """A row for each route that can be claimed, named as its action is. Identical twins are one."""
    rows = [route[:4] for route in actions_of(edition).routes]
    return pd.DataFrame(rows, _index(actions_of(edition).route_names, "route"), ["a", "b", "length", "color"])


def ticket_rows(edition: Edition) -> pd.DataFrame:
    """A row for each ticket. In a race they have no points."""
    tickets = edition.board.tickets
    frame = edition.board.tickets_frame().set_axis(_index(with_marks([t[:2] for t in tickets]), "ticket"))
    return frame.drop(columns=["points", "long"]) if is_race_edition(edition) else frame
