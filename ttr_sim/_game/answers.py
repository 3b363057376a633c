"""A view's answers to the questions that a bot asks, as plain Python values."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core import layout as core
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._game.replies import action_in_reply
from ttr_sim._support.constants import CARD_NAMES, MAX_ROUTES
from ttr_sim._support.errors import BoardError, InputError, suggestion, whole_number
from ttr_sim.boards import Route, Ticket

if TYPE_CHECKING:
    import networkx

KIND_NAMES = ("draw", "claim", "station", "tickets", "pay", "discard", "decline", "keep", "pass")


class Choice(NamedTuple):
    """An action, taken apart.

    Attributes:
        kind: The first word of its text.
        subject: For "draw", a card or "deck"; "claim", the `Route`; "station", the city; "pay", the cards by name;
            "discard", the card; "keep", each `Ticket`, or for a rival how many. Otherwise None.
    """

    action: int
    text: str
    kind: str
    subject: Any


def _subject(edition: Edition, number: int) -> Any:
    _, kind, subject, cards, locomotives = actions_of(edition).actions[number]
    if kind == core.DRAW:
        return ("deck", *CARD_NAMES)[number]
    if kind == core.PAY:
        return {
            name: count
            for name, count in ((CARD_NAMES[subject], cards), ("locomotive", locomotives))
            if count
        }
    things = {
        core.CLAIM: actions_of(edition).routes,
        core.STATION: edition.board.cities,
        core.DISCARD: CARD_NAMES,
    }
    return things[kind][subject] if kind in things else None


@lru_cache(maxsize=64)
def _graph(edition: Edition) -> "networkx.MultiGraph":
    """Build the board's graph. Its edges have the core's numbers as their keys."""
    import networkx

    graph = networkx.MultiGraph()
    graph.add_nodes_from(edition.board.cities)
    graph.add_edges_from(
        (route.a, route.b, number, {}) for number, route in enumerate(actions_of(edition).routes)
    )
    return graph


class Answers:
    """A part of `View`. Where a `seat` is left out, it is the viewer's."""

    _states: np.ndarray
    _edition: Edition
    _seat: int

    @property
    def phase(self) -> str:
        """What is being decided: "opening", "turn", "second_card", "pay", "surcharge", "discard", "keep" or "over"."""
        return core.PHASES[self._states["phase"][0]]

    @property
    def hand(self) -> dict[str, int]:
        """The viewer's count of each kind of card, those that it has none of included."""
        return dict(zip(CARD_NAMES, self._states["hand"][0, self._seat].tolist(), strict=True))

    @property
    def face_up(self) -> list[str]:
        """The face-up cards, from the left."""
        return [CARD_NAMES[kind] for kind in self._states["face_up"][0].tolist() if kind != core.NONE]

    @property
    def tickets(self) -> list[Ticket]:
        """The tickets that the viewer holds."""
        return [
            self._edition.board.tickets[each] for each in self._listed("tickets", "ticket_count", self._seat)
        ]

    @property
    def offer(self) -> list[Ticket]:
        """The tickets that the viewer is choosing among."""
        return [
            self._edition.board.tickets[each] for each in self._listed("offer", "offer_count", self._seat)
        ]

    def trains(self, seat: int | None = None) -> int:
        """Find how many trains a seat has left."""
        return int(self._states["trains"][0, self._checked(seat)])

    def routes(self, seat: int | None = None) -> list[Route]:
        """Return a seat's routes, in the order in which it claimed them."""
        routes = actions_of(self._edition).routes
        return [routes[number] for number in self._listed("routes", "route_count", self._checked(seat))]

    def open_routes(self, seat: int | None = None) -> list[Route]:
        """Return the routes that a seat may still claim and has the trains for, whatever its cards."""
        routes = actions_of(self._edition).routes
        return [routes[number] for number in self._within_reach(self._checked(seat))]

    def cards_missing(self, route: Route) -> int:
        """Return the fewest further cards, of the right kinds, with which the viewer could pay for a route."""
        number = self._edition.action_for(route) - core.FIRST_CLAIM
        return calls.count_missing(self._states, tables_of(self._edition), self._seat, number)

    def cheapest_way(self, start: str, goal: str, seat: int | None = None) -> list[Route] | None:
        """Return the open routes of fewest trains that would join two cities or countries, given a seat's own.

        It is empty if they are joined already, and None if they cannot be. Stations are left out of account.
        """
        import networkx

        seat = self._checked(seat)
        graph, routes = _graph(self._edition), actions_of(self._edition).routes
        trains = {number: routes[number].length for number in self._within_reach(seat)}
        trains |= dict.fromkeys(self._listed("routes", "route_count", seat), 0)

        def weight(_: str, __: str, twins: Iterable[int]) -> int | None:
            return min((trains[number] for number in twins if number in trains), default=None)

        costs, paths = networkx.multi_source_dijkstra(graph, self._cities_of(start), weight=weight)
        nearest = min(filter(costs.__contains__, self._cities_of(goal)), key=costs.__getitem__, default=None)
        if nearest is None:
            return None
        steps = (
            min(filter(trains.__contains__, graph[a][b]), key=trains.__getitem__)
            for a, b in pairwise(paths[nearest])
        )
        return [routes[number] for number in steps if trains[number]]

    def choices(self: Any) -> list[Choice]:
        """Return the legal actions, taken apart."""
        return [self._choice(action) for action in self.legal_actions()]

    def find_action(self: Any, reply: str | None) -> int | None:
        """Return the legal action that a reply in free text chooses, or None if it chooses none or several.

        Markup, quotes and reasoning are passed over. What follows a label such as "Action:" decides; failing that,
        an action that stands alone at the end; and failing that, the only legal action that is mentioned.

        >>> from ttr_sim import Game
        >>> view = Game("usa", seed=7).view(0)
        >>> view.describe(view.find_action("I could keep 1 2, but both are long.\\n**Action: keep 1, 3**"))
        'keep 1 3'
        >>> view.find_action("keep 1 2 or keep 1 3") is None
        True
        """
        if reply is not None and not isinstance(reply, str):
            raise InputError(f"find_action takes a reply's text, not a {type(reply).__name__}")
        return action_in_reply(reply or "", self._edition, self.legal_actions(), self.phase)

    def seen_moves(self) -> dict[int, list[Choice]]:
        """Return what each rival was seen to do since the viewer's last turn. A position does not record this."""
        count, ring = int(self._states["actions_played"][0]), self._states["recent_actions"][0].tolist()
        recent_actions = [
            divmod(ring[place % core.RECENT_ACTIONS], core.SEAT_CODES)
            for place in range(count - 1, max(0, count - core.RECENT_ACTIONS) - 1, -1)
        ]
        if self._states["seat"][0] == self._seat and self.phase != "turn":  # it is in the middle of this one
            recent_actions = list(dropwhile(lambda entry: entry[1] == self._seat, recent_actions))
        seen: dict[int, list[Choice]] = {
            seat: [] for seat in range(self._states["players"][0]) if seat != self._seat
        }
        for action, seat in takewhile(lambda entry: entry[1] != self._seat, recent_actions):
            seen[seat].insert(0, self._choice(action, own=False))
        return seen

    def _choice(self, number: int, own: bool = True) -> Choice:
        text, kind, subset, *_ = actions_of(self._edition).actions[number]
        if kind != core.KEEP:
            return Choice(number, text, KIND_NAMES[kind], _subject(self._edition, number))
        if own:
            return Choice(
                number, text, "keep", [each for place, each in enumerate(self.offer) if subset >> place & 1]
            )
        return Choice(number, f"keep {subset.bit_count()} of the tickets", "keep", subset.bit_count())

    def _checked(self, seat: int | None) -> int:
        return self._seat if seat is None else whole_number(seat, "seat", 0, self._states["players"][0] - 1)

    def _listed(self, field: str, count: str, seat: int) -> list[int]:
        return self._states[field][0, seat, : self._states[count][0, seat]].tolist()

    def _within_reach(self, seat: int) -> list[int]:
        marks = np.zeros(MAX_ROUTES, bool)
        calls.mark_within_reach(self._states, tables_of(self._edition), seat, marks)
        return np.flatnonzero(marks).tolist()

    def _cities_of(self, place: str) -> Sequence[str]:
        board = self._edition.board
        if place in board.cities:
            return [place]
        if isinstance(place, str) and place in board.countries:
            return board.countries[place]
        raise BoardError(f"unknown city {place!r}{suggestion(place, [*board.cities, *board.countries])}")
