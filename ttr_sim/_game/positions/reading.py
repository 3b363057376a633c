"""Reads a position, a view's position or a sketch into a game's record.

Kernels check no index, so nothing gets past here that they could not play on from.
"""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core import layout as core
from ttr_sim._editions import (
    Edition,
    checked_players,
    edition_from_dict,
    is_race_edition,
    opening_offer,
    tables_of,
)
from ttr_sim._game.positions.fields import Fields
from ttr_sim._game.positions.names import POSITION_VERSIONS, names_of
from ttr_sim._game.positions.phases import check_phase, check_playable
from ttr_sim._game.seeds import to_word
from ttr_sim._jit import blank_records
from ttr_sim._support.constants import (
    CARD_NAMES,
    MAX_CARDS,
    MAX_OFFER,
    MAX_ROUTES,
    MAX_SEATS,
    MAX_TICKETS,
    MAX_TRAINS,
    MAX_TURNS,
)
from ttr_sim._support.errors import PositionError

_KEYS = (
    *("version", "edition", "rules", "board", "seat", "phase", "players", "face_up", "deck", "discards"),
    *("ticket_deck", "turns_left", "turn", "passes", "ended_by", "pending", "closed", "streams"),
    *("viewer", "deck_count", "ticket_deck_count"),
)
_HIDDEN = ("card_count", "ticket_count", "offer_count")
_PLAYER_KEYS = (
    *("cards", "trains", "routes", "tickets", "offer", "stations", "known_cards", "rejected"),
    *("opening_tickets", "blind_picks", "face_up_picks", "done", "coast_to_coast", *_HIDDEN),
)
_PENDING_KEYS = ("route", "station", "laid", "revealed", "owed")


def read_position(position: object, seed: int) -> tuple[np.ndarray, Edition, int | None]:
    """Return an array of one whole game, its edition, and whose view it was, if anyone's. `seed` is a kernel's word."""
    reader = _Reader(position, seed)
    reader.read_progress()
    reader.read_board()
    reader.read_pending()
    reader.read_cards()
    reader.read_tickets()
    check_phase(reader.states, reader.edition)
    if reader.viewer is not None:
        seen = blank_records(core.STATE, 1)
        calls.copy_as_seen(reader.states, 0, reader.viewer, seen)
        calls.copy_and_deal_hidden(
            seen, tables_of(reader.edition), reader.viewer, np.array([seed]), reader.states
        )
    reader.read_streams()
    check_playable(reader.states, reader.edition)
    return reader.states, reader.edition, reader.viewer


class _Reader:
    def __init__(self, position: object, seed: int) -> None:
        version = position.get("version", 1) if isinstance(position, Mapping) else 1
        if version not in POSITION_VERSIONS:
            raise PositionError(f"this ttr-sim reads positions of version 1 or 2, not {version!r}")
        self.top = top = Fields(position, "", _KEYS)
        for key in ("edition", "players"):
            if key not in top:
                raise PositionError(
                    f"a position needs `{key}`, as in {{'edition': 'usa', 'players': [{{}}, {{}}]}}"
                )
        given = top.get("edition")
        if isinstance(given, Edition) and ("rules" in top or "board" in top):
            raise PositionError(
                "`edition` is an Edition, which has its own rules and board; leave those keys out"
            )
        self.edition = (
            given if isinstance(given, Edition) else edition_from_dict({k: top.get(k) for k in _KEYS[1:4]})
        )
        self.names = names_of(self.edition)
        self.rules = self.edition.rules
        self.tables = tables_of(self.edition)[0]
        players = top.items("players", MAX_SEATS)
        self.players = [
            Fields(player, f"players[{seat}]", _PLAYER_KEYS) for seat, player in enumerate(players)
        ]
        self.states = blank_records(core.STATE, 1)
        calls.clear_first(
            self.states, tables_of(self.edition), checked_players(self.edition, len(players)), seed
        )
        self.state: Any = self.states[0]
        self.state["seat"] = top.number("seat", 0, len(players) - 1)
        self.viewer = self._find_viewer()
        self.seed = seed
        self.placed: set[int] = set()  # tickets

    def _find_viewer(self) -> int | None:
        """Return the one seat whose knowledge this is, if anything is given as a count."""
        top = self.top
        seats = range(len(self.players))
        shown = [seat for seat in seats if not any(key in self.players[seat] for key in _HIDDEN)]
        if len(shown) == len(seats) and not any(
            key in top for key in ("viewer", "deck_count", "ticket_deck_count")
        ):
            return None
        guess = self.state["seat"] if self.state["seat"] in shown or not shown else shown[0]
        viewer = top.number("viewer", int(guess), len(seats) - 1)
        if viewer not in shown:
            raise PositionError(
                f"seat {viewer} is the viewer, so it needs `cards` and `tickets`, not their counts"
            )
        secrets = [(top, "deck"), (top, "ticket_deck"), (top, "streams")]
        for seat in set(seats) - {viewer}:
            secrets += [(self.players[seat], key) for key in ("cards", "tickets", "offer", "rejected")]
        for fields, key in secrets:
            if fields.get(key):
                raise PositionError(
                    f"this position has counts, so it is what seat {viewer} knows, and that leaves out "
                    f"{fields.path(key)}; give counts for all that is hidden, or for nothing"
                )
        return viewer

    def _is_hidden(self, seat: int) -> bool:
        return self.viewer not in (None, seat)

    def read_progress(self) -> None:
        top, state = self.top, self.state
        state["phase"] = top.choice("phase", "turn", core.PHASES)
        over = state["phase"] == core.OVER
        state["turn"] = top.number("turn", 0, MAX_TURNS)
        state["passes"] = top.number("passes", 0, len(self.players))
        state["turns_left"] = top.number("turns_left", core.NONE, len(self.players), low=0 if over else 1)
        state["ended_by"] = top.choice("ended_by", "trains" if over else None, core.ENDINGS)
        if state["ended_by"] and not over:
            raise PositionError("`ended_by` is set, so `phase` must be 'over'")

    def read_board(self) -> None:
        state = self.state
        for seat, player in enumerate(self.players):
            routes = [
                self.names.route(name, player.path("routes")) for name in player.items("routes", MAX_ROUTES)
            ]
            for route in routes:
                if state["copies_taken"][route] + routes.count(route) > self.tables["copies"][route]:
                    raise PositionError(
                        f"{list(self.names.routes[route])} is claimed more often than the board has it"
                    )
            listed = player.items("stations", self.tables["stations"])
            stations = [self.names.city(name, player.path("stations")) for name in listed]
            for city in stations:
                if state["has_station"][city] or stations.count(city) > 1:
                    raise PositionError(f"{self.names.cities[city]} has two stations; a city takes one")
            self._place(seat, routes, stations)
            if state["trains"][seat] < 0 and "trains" not in player:
                used = self.rules["trains"] - state["trains"][seat]
                raise PositionError(
                    f"{player.path('routes')} take {used} trains, but a player has {self.rules['trains']}"
                )
            state["trains"][seat] = player.number("trains", state["trains"][seat], MAX_TRAINS)
        self._place(
            core.NONE, [self.names.route(name, "closed") for name in self.top.items("closed", MAX_ROUTES)], []
        )

    def _place(self, seat: int, routes: list[int], stations: list[int]) -> None:
        pieces = np.array(routes, np.int64), np.array(stations, np.int64)
        calls.place_pieces(self.states, tables_of(self.edition), seat, *pieces)

    def read_pending(self) -> None:
        pending = Fields(self.top.get("pending", {}), "pending", _PENDING_KEYS)
        state = self.state
        if "route" in pending:
            state["route"] = self.names.route(pending.get("route"), "pending.route")
        if "station" in pending:
            state["city"] = self.names.city(pending.get("station"), "pending.station")
        state["laid"], state["revealed"] = pending.card_counts("laid"), pending.card_counts("revealed")
        state["owed"] = pending.number("owed", 0, MAX_CARDS)

    def _read_hand(self, seat: int, player: Fields) -> None:
        state = self.state
        known = state["known"][seat] = player.card_counts("known_cards")
        hand = state["hand"][seat] = known if self._is_hidden(seat) else player.card_counts("cards")
        if (state["known"][seat] > state["hand"][seat]).any():
            raise PositionError(f"{player.path('known_cards')} lists cards that are not in `cards`")
        state["hand_size"][seat] = player.number("card_count", sum(hand), MAX_CARDS, low=sum(hand))
        for key in ("blind_picks", "face_up_picks"):
            state[key][seat] = player.number(key, 0, 4 * MAX_TURNS)

    def read_cards(self) -> None:
        top, state = self.top, self.state
        for seat, player in enumerate(self.players):
            self._read_hand(seat, player)
        state["discards"] = top.card_counts("discards")
        state["discard_count"] = state["discards"].sum()
        face_up = top.card_list("face_up", self.rules["face_up_cards"])
        deck = top.card_list("deck", MAX_CARDS)
        placed = np.bincount(face_up + deck, minlength=core.KINDS) + state["hand"].sum(axis=0)
        placed += state["discards"] + state["laid"] + state["revealed"]
        for name, count, total in zip(CARD_NAMES, placed, self.tables["cards"], strict=True):
            if count > total:
                raise PositionError(f"the position has {count} {name} cards, but the game has only {total}")
        rest = self._shuffled(
            np.repeat(np.arange(core.KINDS), self.tables["cards"] - placed).tolist(), core.CARD_STREAM
        )
        unknown = int(state["hand_size"].sum() - state["hand"].sum())
        if unknown > len(rest):
            raise PositionError(
                f"the rivals' `card_count` takes {unknown} unseen cards, but only {len(rest)} are left"
            )
        del rest[:unknown]
        if "face_up" not in top:
            face_up, rest = rest[: self.rules["face_up_cards"]], rest[self.rules["face_up_cards"] :]
        deck += rest
        if top.number("deck_count", len(deck), MAX_CARDS) != len(deck):
            raise PositionError(
                f"deck_count is {top.get('deck_count')}, but the other cards leave {len(deck)}"
            )
        state["face_up"][: len(face_up)] = face_up
        state["deck"][: len(deck)] = deck[::-1]
        state["deck_size"] = len(deck)

    def _shuffled(self, items: list[int], stream: int) -> list[int]:
        if len(items) < 2:
            return items
        # Sorting by raw words, unlike NumPy's shuffles, gives the same order in every NumPy release.
        words = np.random.SFC64([self.seed % 2**64, stream]).random_raw(len(items))
        return [items[place] for place in np.argsort(words)]

    def _take_tickets(self, fields: Fields, key: str, most: int = MAX_TICKETS) -> list[int]:
        taken = []
        for name in fields.items(key, most):
            free = [t for t in self.names.ticket_copies(name, fields.path(key)) if t not in self.placed]
            if not free:
                raise PositionError(f"{fields.path(key)}: the ticket {list(name)} is in more places than one")
            self.placed.add(free[0])
            taken.append(free[0])
        return taken

    def _read_held_tickets(self, seat: int, player: Fields) -> None:
        state = self.state
        most = self.rules["opening_tickets"] if is_race_edition(self.edition) else MAX_TICKETS
        for key, count, limit in (("tickets", "ticket_count", most), ("offer", "offer_count", MAX_OFFER)):
            tickets = self._take_tickets(player, key, limit)
            state[key][seat, : len(tickets)] = tickets
            state[count][seat] = player.number(count, len(tickets), limit)
        usual = (
            0
            if is_race_edition(self.edition)
            else min(state["ticket_count"][seat], opening_offer(self.edition))
        )
        state["opening_tickets"][seat] = player.number("opening_tickets", usual, opening_offer(self.edition))

    def _read_race(self, seat: int, player: Fields) -> None:
        state = self.state
        done = self._take_tickets(player, "done")
        coast = player.get("coast_to_coast", False)
        if not isinstance(coast, bool):
            raise PositionError(f"{player.path('coast_to_coast')} must be true or false, not {coast!r}")
        if (done or coast) and not is_race_edition(self.edition):
            raise PositionError(f"{player.where}: only a race has `done` and `coast_to_coast`; use `tickets`")
        places = slice(state["done_total"], state["done_total"] + len(done))
        state["done"][places] = done
        state["done_by"][places] = seat
        state["done_total"] = places.stop
        state["coast_to_coast"][seat] = coast
        state["done_count"][seat] = len(done) + coast
        if (
            "ended_by" not in self.top
            and state["ended_by"]
            and 0 < self.rules["ticket_target"] <= len(done) + coast
        ):
            state["ended_by"] = core.BY_TICKETS

    def read_tickets(self) -> None:
        top, state = self.top, self.state
        batches = []
        for seat, player in enumerate(self.players):
            self._read_held_tickets(seat, player)
            self._read_race(seat, player)
            where = player.path("rejected")
            batches.append(
                [
                    Fields(batch, where, ("tickets", "depth"))
                    for batch in player.items("rejected", MAX_TICKETS)
                ]
            )
            for batch in batches[seat]:
                if "depth" not in batch:
                    state["rejected"][seat, self._take_tickets(batch, "tickets")] = core.OUT_OF_GAME
        deck = self._take_tickets(top, "ticket_deck")
        rest = [ticket for ticket in range(len(self.names.tickets)) if ticket not in self.placed]
        if "ticket_deck" not in top:
            deck = self._shuffled([t for t in rest if not self.tables["ticket_long"][t]], core.TICKET_STREAM)
        state["ticket_deck"][: len(deck)] = deck
        state["ticket_end"] = len(deck)
        if self.viewer is not None:
            self._size_hidden_ticket_deck(len(rest), len(deck))
        for seat in range(len(self.players)):
            self._read_rejects_in_deck(seat, [batch for batch in batches[seat] if "depth" in batch])

    def _size_hidden_ticket_deck(self, unseen: int, regular: int) -> None:
        state = self.state
        rivals = [seat for seat in range(len(self.players)) if seat != self.viewer]
        held = int(state["ticket_count"][rivals].sum() + state["offer_count"][rivals].sum())
        state["ticket_end"] = self.top.number("ticket_deck_count", max(0, regular - held), MAX_TICKETS)
        if held + state["ticket_end"] > unseen:
            raise PositionError(
                f"the rivals and the ticket deck hold {held + state['ticket_end']} tickets, "
                f"but only {unseen} are unseen"
            )

    def _read_rejects_in_deck(self, seat: int, batches: list[Fields]) -> None:
        state = self.state
        windows = []
        own = {
            *state["tickets"][seat, : state["ticket_count"][seat]],
            *state["offer"][seat, : state["offer_count"][seat]],
        }
        for batch in batches:
            depth = batch.number("depth", 0, state["ticket_end"], low=1)
            names = batch.items("tickets", MAX_OFFER)
            for name in names:
                ticket, *twins = self.names.ticket_copies(name, batch.where)
                if twins or ticket in own or state["rejected"][seat, ticket]:
                    raise PositionError(
                        f"{batch.where}: {list(name)} is held, listed twice or has an identical twin"
                    )
                state["rejected"][seat, ticket] = depth
            windows.append((depth - len(names), depth))
        if any(start < end for (_, end), (start, _) in pairwise(sorted(windows))):
            raise PositionError(f"players[{seat}].rejected puts two tickets in one place of the ticket deck")

    def read_streams(self) -> None:
        streams = Fields(self.top.get("streams", {}), "streams", ("cards", "tickets"))
        for stream, key in ((core.CARD_STREAM, "cards"), (core.TICKET_STREAM, "tickets")):
            if key in streams:
                word = streams.get(key)
                if not isinstance(word, str) or not re.fullmatch("[0-9a-fA-F]{1,16}", word):
                    raise PositionError(
                        f"streams.{key} must be a string of up to 16 hex digits, not {word!r}"
                    )
                self.state["streams"][stream] = to_word(int(word, 16))
