"""Writes a game's record as a position."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ttr_sim._core import layout as core
from ttr_sim._editions import Edition, edition_to_dict, is_race_edition
from ttr_sim._game.positions.names import POSITION_VERSION, Name, Names, as_list, names_of
from ttr_sim._support.constants import CARD_NAMES, MAX_TICKETS


def write_position(state: Any, edition: Edition, viewer: int | None = None) -> dict[str, Any]:
    """Return the whole position, or just what `viewer` may see of it."""
    names = names_of(edition)
    position = {
        "version": POSITION_VERSION,
        **edition_to_dict(edition),
        "seat": int(state["seat"]),
        "phase": core.PHASES[state["phase"]],
        "players": [
            _player(state, edition, seat, viewer in (None, seat)) for seat in range(state["players"])
        ],
        "face_up": [CARD_NAMES[kind] for kind in state["face_up"].tolist() if kind != core.NONE],
        "discards": _cards(state["discards"]),
        "turns_left": None if state["turns_left"] == core.NONE else int(state["turns_left"]),
        "turn": int(state["turn"]),
        "passes": int(state["passes"]),
        "ended_by": core.ENDINGS[state["ended_by"]],
        "pending": _pending(state, names),
    }
    if state["closed"].any():
        closed = np.unpackbits(state["closed"].astype("<i8").view(np.uint8), bitorder="little")
        position["closed"] = _named(names.routes, np.flatnonzero(closed))
    ticket_deck = state["ticket_deck"][np.arange(state["ticket_top"], state["ticket_end"]) % MAX_TICKETS]
    if viewer is not None:
        sizes = {"deck_count": int(state["deck_size"]), "ticket_deck_count": len(ticket_deck)}
        return position | {"viewer": viewer} | sizes
    cards, tickets = (f"{word % 2**64:016x}" for word in state["streams"].tolist())
    return position | {
        "deck": [CARD_NAMES[kind] for kind in reversed(state["deck"][: state["deck_size"]].tolist())],
        "ticket_deck": _named(names.tickets, ticket_deck),
        "streams": {"cards": cards, "tickets": tickets},
    }


def _cards(counts: np.ndarray) -> dict[str, int]:
    return {name: count for name, count in zip(CARD_NAMES, counts.tolist(), strict=True) if count}


def _named(names: list[Name], numbers: Iterable[int]) -> list[list[Any]]:
    return [as_list(names[number]) for number in numbers]


def _words(name: list[Any]) -> list[str]:
    return [name[0], *([name[1]] if isinstance(name[1], str) else name[1]), *name[2:]]


def _player(state: Any, edition: Edition, seat: int, shown: bool) -> dict[str, Any]:
    names = names_of(edition)

    def listed(field: str, count: str) -> list[int]:
        return state[field][seat, : state[count][seat]].tolist()

    if shown:
        player: dict[str, Any] = {
            "cards": _cards(state["hand"][seat]),
            "tickets": _named(names.tickets, listed("tickets", "ticket_count")),
            "offer": _named(names.tickets, listed("offer", "offer_count")),
            "rejected": _rejected(state, names, seat),
        }
    else:
        player = {"card_count": int(state["hand_size"][seat])}
        player |= {key: int(state[key][seat]) for key in ("ticket_count", "offer_count")}
    player |= {
        "trains": int(state["trains"][seat]),
        "routes": _named(names.routes, listed("routes", "route_count")),
        "stations": [names.cities[city] for city in listed("stations", "station_count")],
        "known_cards": _cards(state["known"][seat]),
    }
    player |= {key: int(state[key][seat]) for key in ("opening_tickets", "blind_picks", "face_up_picks")}
    if is_race_edition(edition):
        total = state["done_total"]
        player["done"] = _named(names.tickets, state["done"][:total][state["done_by"][:total] == seat])
        player["coast_to_coast"] = bool(state["coast_to_coast"][seat])
    return player


def _rejected(state: Any, names: Names, seat: int) -> list[dict[str, Any]]:
    """Return batches of rejects that are out of the game, or of which some are still in the deck."""
    ends = state["rejected"][seat]
    top = int(state["ticket_top"])
    return [
        {
            "tickets": sorted(_named(names.tickets, np.flatnonzero(ends == end)), key=_words),
            "depth": None if end == core.OUT_OF_GAME else end - top,
        }
        for end in sorted(set(ends.tolist()))
        if end == core.OUT_OF_GAME or end > top
    ]


def _pending(state: Any, names: Names) -> dict[str, Any] | None:
    if state["city"] != core.NONE:
        return {"station": names.cities[state["city"]], "laid": {}, "revealed": {}, "owed": 0}
    if state["route"] == core.NONE:
        return None
    cards = {key: _cards(state[key]) for key in ("laid", "revealed")}
    return {"route": list(names.routes[state["route"]]), **cards, "owed": int(state["owed"])}
