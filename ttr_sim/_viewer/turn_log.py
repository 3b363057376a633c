"""Writes the lines of the game's log: once for the table, and once for the seat that moved."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ttr_sim._editions import Edition, is_race_edition
from ttr_sim._viewer.words import card_words, pair_words
from ttr_sim.boards import Route
from ttr_sim.render._internal import counted, tracks_by_name

Position = Mapping[str, Any]
RESET = "; three locomotives were face up, so all the face-up cards were replaced"


def _picked(kinds: Iterable[str]) -> str:
    counts = Counter(kind for kind in kinds if kind)
    if max(counts.values(), default=0) > 1:
        return card_words(counts)
    return " and ".join("a locomotive" if kind == "locomotive" else kind for kind in counts)


def was_reset(before: Position, move: str, after: Position) -> bool:
    """Tell whether face-up cards went that the move did not take."""
    left = list(before["face_up"])
    if (taken := move.removeprefix("draw ")) in left:
        left.remove(taken)
    now = iter(after["face_up"])
    return not all(kind in now for kind in left)


def _turned_up(before: Position, after: Position, count: int) -> Counter[str]:
    """Work out the cards that a tunnel took from the deck and, if that ran out, from the shuffled discards."""
    cards = Counter(before["deck"][:count])
    if len(before["deck"]) >= count:
        return cards
    cards += Counter(before["discards"]) - Counter(after["deck"])
    return cards if cards.total() <= count else Counter()  # face-up cards were dealt from them as well


class TurnLog:
    """Describes one turn, or one opening choice, move by move, from whole positions.

    Attributes:
        reset: Whether the face-up cards have been replaced in it.
        revealed: The cards that its tunnel has turned up.
    """

    def __init__(self, start: Position, edition: Edition) -> None:
        self.seat: int = start["seat"]
        self.reset = False
        self.revealed: Mapping[str, int] = {}
        self._edition, self._start = edition, start
        self._picks: list[tuple[str, str]] = []

    def describe(self, before: Position, move: str, after: Position) -> tuple[str, str]:
        """Describe the turn up to and with this move: what everyone saw, and what the mover saw."""
        verb, _, rest = move.partition(" ")
        if verb == "draw":
            public, private = self._draw(before, rest, after)
        elif verb in ("tickets", "keep"):
            public, private = self._tickets(before, after)
        elif verb == "pass":
            public = private = "passed"
        else:
            public = private = self._build(before, verb, after)
        self.reset |= was_reset(before, move, after)
        sequel = self._completed(before, after) + RESET * self.reset
        return public + sequel, private + sequel

    def _hand(self, position: Position) -> Counter[str]:
        """Count the mover's cards, with any that are laid down for a tunnel."""
        laid = (position["pending"] or {}).get("laid", {})
        return Counter(position["players"][self.seat]["cards"]) + Counter(laid)

    def _draw(self, before: Position, source: str, after: Position) -> tuple[str, str]:
        if source == "deck":
            self._picks += [("", kind) for kind in (self._hand(after) - self._hand(before)).elements()]
        else:
            self._picks.append((source, ""))
        seen, blind = (_picked(kinds) for kinds in zip(*self._picks, strict=True))
        count = counted(sum(bool(kind) for _, kind in self._picks), "card")

        def words(drawn: str) -> str:
            return ", and ".join(
                [f"took {seen} face up"] * bool(seen) + [f"drew {drawn} blind"] * bool(blind)
            )

        return words(count), words(blind)

    def _tickets(self, before: Position, after: Position) -> tuple[str, str]:
        was = before["players"][self.seat]
        now = after["players"][self.seat]
        if is_race_edition(self._edition):
            return "swapped tickets", f"swapped tickets for {pair_words(now['tickets']) or 'none'}"
        if after["phase"] == "keep":
            return f"drew {counted(len(now['offer']), 'ticket')}", f"drew {pair_words(now['offer'])}"
        kept = now["tickets"][len(was["tickets"]) :]
        if before["phase"] == "opening":
            return "chose opening tickets", f"kept {pair_words(kept)}"
        drew = f"drew {counted(len(was['offer']), 'ticket')} and kept"
        return f"{drew} {len(kept)}", f"{drew} {pair_words(kept)}"

    def _build(self, before: Position, verb: str, after: Position) -> str:
        pending = after["pending"] or before["pending"]
        paid = card_words(self._hand(self._start) - self._hand(after))
        if "station" in pending:
            if after["pending"]:
                return f"chose {pending['station']} for a station"
            return f"built a station in {pending['station']} for {paid}"
        name = pair_words([pending["route"]])
        rules = self._edition.rules
        route = self._edition.board.routes[tracks_by_name(self._edition)[tuple(pending["route"])][0]]
        self.revealed = pending["revealed"] or self._free_reveal(route, before, after)
        revealed = card_words(self.revealed)
        if after["phase"] == "surcharge":
            return f"tried the tunnel {name}, turned up {revealed} and owes {pending['owed']} more"
        if after["pending"]:
            return f"chose {name}" + (f" and has {pending['owed']} to trade in" if pending["owed"] else "")
        if verb == "decline":
            return f"backed out of the tunnel {name}, which turned up {revealed}"
        text = f"claimed {name} for {paid}"
        if not is_race_edition(self._edition):
            text += f" (+{rules['route_points'][route.length - 1]})"
        if pending["revealed"]:
            return f"{text}; the tunnel turned up {revealed}"
        if self.revealed:
            return f"{text}; the tunnel turned up {revealed} and cost no more"
        return f"{text}; the tunnel cost no more" if route.tunnel else text

    def _free_reveal(self, route: Route, before: Position, after: Position) -> Mapping[str, int]:
        """Work out the cards of a tunnel that had no surcharge, which no position holds."""
        if not route.tunnel or before["phase"] != "pay":
            return {}
        return dict(_turned_up(before, after, self._edition.rules["tunnel_cards"]))

    def _completed(self, before: Position, after: Position) -> str:
        was = before["players"][self.seat]
        now = after["players"][self.seat]
        done = now.get("done", [])[len(was.get("done", [])) :]
        text = f"; completed {pair_words(done)}" if done else ""
        return text + (
            "; joined the coasts" if now.get("coast_to_coast") != was.get("coast_to_coast") else ""
        )
