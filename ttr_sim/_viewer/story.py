"""Turns in words: once for the table, and once for the seat that moved."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ttr_sim._editions import Edition, is_race_edition
from ttr_sim.render._internal import counted, tracks_by_name

Position = Mapping[str, Any]


def _cards(counts: Mapping[str, int]) -> str:
    parts = [counted(n, kind) if kind == "locomotive" else f"{n} {kind}" for kind, n in counts.items()]
    return " + ".join(parts) or "nothing"


def _picked(kinds: Iterable[str]) -> str:
    counts = Counter(kind for kind in kinds if kind)
    if max(counts.values(), default=0) > 1:
        return _cards(counts)
    return " and ".join("a locomotive" if kind == "locomotive" else kind for kind in counts)


def _pairs(names: Iterable[list[str]]) -> str:
    return ", ".join(f"{name[0]}–{name[1]}" for name in names)


class Turn:
    """One turn, or one opening choice, as it unfolds from a whole position."""

    def __init__(self, start: Position, edition: Edition) -> None:
        self.seat: int = start["seat"]
        self._edition, self._start = edition, start
        self._picks: list[tuple[str, str]] = []

    def tell(self, before: Position, move: str, after: Position) -> tuple[str, str]:
        """The turn up to and with this move: what everyone saw, and what the mover saw."""
        verb, _, rest = move.partition(" ")
        if verb == "draw":
            return self._draw(before, rest, after)
        if verb in ("tickets", "keep"):
            public, private = self._tickets(before, after)
        elif verb == "pass":
            public = private = "passed"
        else:
            public = private = self._build(before, verb, after)
        return public + self._completed(before, after), private + self._completed(before, after)

    def _hand(self, position: Position) -> Counter[str]:
        """With any cards that are laid down for a tunnel."""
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
            return "swapped tickets", f"swapped tickets for {_pairs(now['tickets']) or 'none'}"
        if after["phase"] == "keep":
            return f"drew {counted(len(now['offer']), 'ticket')}", f"drew {_pairs(now['offer'])}"
        kept = now["tickets"][len(was["tickets"]) :]
        if before["phase"] == "opening":
            return "chose opening tickets", f"kept {_pairs(kept)}"
        drew = f"drew {counted(len(was['offer']), 'ticket')} and kept"
        return f"{drew} {len(kept)}", f"{drew} {_pairs(kept)}"

    def _build(self, before: Position, verb: str, after: Position) -> str:
        pending = after["pending"] or before["pending"]
        paid = _cards(self._hand(self._start) - self._hand(after))
        if "station" in pending:
            if after["pending"]:
                return f"chose {pending['station']} for a station"
            return f"built a station in {pending['station']} for {paid}"
        name = _pairs([pending["route"]])
        revealed = _cards(pending["revealed"])
        rules = self._edition.rules
        route = self._edition.board.routes[tracks_by_name(self._edition)[tuple(pending["route"])][0]]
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
        return f"{text}; the tunnel cost no more" if route.tunnel else text

    def _completed(self, before: Position, after: Position) -> str:
        was = before["players"][self.seat]
        now = after["players"][self.seat]
        done = now.get("done", [])[len(was.get("done", [])) :]
        text = f"; completed {_pairs(done)}" if done else ""
        return text + (
            "; joined the coasts" if now.get("coast_to_coast") != was.get("coast_to_coast") else ""
        )
