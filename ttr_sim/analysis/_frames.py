"""The rows that all tables of routes, and all tables of tickets, have in common, so that they join."""

from collections.abc import Iterable

import pandas as pd

from ttr_sim._editions import Edition, actions_of, is_race_edition, with_marks
from ttr_sim._editions import edition as find_edition
from ttr_sim.boards import Board

Link = frozenset[str]  # two neighbouring cities, and so every track between them


def _index(names: Iterable[tuple[str, ...]], noun: str) -> pd.Index:
    texts = [(" ".join([f"{a}-{b}", *rest]), "") for a, b, *rest in names]
    unique = with_marks(texts)  # hyphens in cities' names could make two alike
    return pd.Index([" ".join(filter(None, parts)) for parts in unique], name=noun)


def route_rows(edition: Edition) -> pd.DataFrame:
    """Return a row for each route that can be claimed, named as its action is. Identical twins are one."""
    rows = [route[:4] for route in actions_of(edition).routes]
    return pd.DataFrame(rows, _index(actions_of(edition).route_names, "route"), ["a", "b", "length", "color"])


def route_links(edition: Edition) -> list[Link]:
    """List the link of each row of `route_rows`."""
    return [frozenset(route[:2]) for route in actions_of(edition).routes]


def link_name(link: Link) -> str:
    """Name a link by its cities, in alphabetical order."""
    return "-".join(sorted(link))


def by_link(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of routes in which twins agree, with one row for each link, and the links as its index."""
    links = pd.Index(
        [frozenset(ends) for ends in zip(table["a"], table["b"], strict=True)], object, name="link"
    )
    return table.set_axis(links)[~links.duplicated()]


def ticket_rows(edition: Edition, board: Board | None = None) -> pd.DataFrame:
    """Return a row for each ticket, of the edition's board or another, named by its ends.

    In a race they have no points.
    """
    board = board or edition.board
    names = [(ticket.a, "/".join(place for place, _ in ticket.destinations)) for ticket in board.tickets]
    frame = board.tickets_frame().set_axis(_index(with_marks(names), "ticket"))
    return frame.drop(columns=["points", "long"]) if is_race_edition(edition) else frame


def rules_and_board(subject: str | Edition | Board) -> tuple[Edition, Board]:
    """Split a subject into its edition and its board.

    A bare board gets the USA's rules. It may have too few tickets to deal, so that edition has stand-ins.
    """
    if not isinstance(subject, Board):
        edition = find_edition(subject)
        return edition, edition.board
    usa = find_edition("usa")
    stand_ins = [(*subject.routes[0][:2], 1)] * usa.rules["max_players"] * usa.rules["opening_tickets"]
    return find_edition(usa, Board(subject.routes, stand_ins, subject.places, subject.name)), subject
