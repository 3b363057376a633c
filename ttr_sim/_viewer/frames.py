"""Follows a game, and turns it into the frames and events that a page shows."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from ttr_sim._editions import actions_of, bonuses_of, is_race_edition
from ttr_sim._game import Game, Result, names_of
from ttr_sim._viewer.score_parts import score_parts
from ttr_sim._viewer.ticket_progress import ticket_progress
from ttr_sim._viewer.turn_log import TurnLog, was_reset
from ttr_sim.render._internal import pieces_in, tracks_by_name, visible_scores


class FrameRecorder:
    """Records a game as `viewer` sees it or, with None, in full. A frame is a position, and an event a move.

    Whatever a seat hides from the others stands under a key `secret`, so a page can put it away.
    """

    def __init__(self, start: Game, viewer: int | None) -> None:
        self.game = start.copy()
        self.viewer = viewer
        self.edition = start.edition
        self.moves: list[str] = []
        self.places: list[int | None] = []
        self.events: list[dict[str, Any]] = []
        self._position = start.position()
        self._pieces = pieces_in(self._position, self.edition)
        self._face_up: list[str] = self._position["face_up"]
        self._track: int | None = None
        self._turn = TurnLog(self._position, self.edition)
        self._turns = 0
        self._progress: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
        self._parts: dict[int, list[dict[str, Any]]] = {}

    def step(self, action: int | str, place: int | None = None) -> None:
        """Play a move and add its event.

        `place` says which was meant of equal tracks, by index in `board.routes`, or of equal face-up cards.
        """
        self.game.step(action)
        move = self.edition.describe(actions_of(self.edition).number(action))
        before = self._position
        after = self.game.position()
        seat = self._turn.seat
        earlier = self._pieces
        self._track = place if move.startswith("claim ") else self._track
        self._pieces = pieces_in(after, self.edition, earlier, self._track)
        self._face_up = _row_after(self._face_up, place, before, move, after)
        public, private = self._turn.describe(before, move, after)
        event = {"seat": seat, "group": self._turns, "text": public}
        event["routes"] = sorted(self._pieces.owners.keys() - earlier.owners.keys())
        event |= {"revealed": self._turn.revealed, "reset": self._turn.reset}
        if self.viewer in (None, seat):
            event["secret"] = {"text": private, "move": move}
        if self._pieces != earlier:
            self._progress.clear()
        if after["phase"] in ("opening", "turn", "over"):
            self._turn = TurnLog(after, self.edition)
            self._turns = self._turns + 1
        self._position = after
        self.moves.append(move)
        self.places.append(place)
        self.events.append(event)

    def frame(self) -> dict[str, Any]:
        """Describe the table as it is now."""
        game, pieces = self.game, self._pieces
        position = self._position if self.viewer is None else game.view(self.viewer).position()
        scores = visible_scores(game, position)
        result = game.result()
        frame = {key: position[key] for key in ("seat", "phase", "turn", "turns_left")}
        frame |= {key: _size(position, key) for key in ("deck", "ticket_deck")}
        frame |= {
            "face_up": self._face_up,
            "discards": sum(position["discards"].values()),
            "pending": self._pending(position["pending"]),
            "pieces": [
                *(f"closed {index} 0" for index in sorted(pieces.closed)),
                *(f"trains {index} {seat}" for index, seat in pieces.owners.items()),
                *(f"station {city} {seat}" for city, seat in pieces.stations.items()),
            ],
            "players": [
                self._player(position, seat, result) | {"score": score} for seat, score in enumerate(scores)
            ],
            "result": asdict(result) if game.over else None,
        }
        if self.viewer is None:
            frame["secret"] = {"scores": result.scores, "bonuses": result.bonuses}
        return frame

    def _pending(self, pending: Mapping[str, Any] | None) -> dict[str, Any] | None:
        if pending is None:
            return None
        twins = tracks_by_name(self.edition)[tuple(pending["route"])] if "route" in pending else []
        free = [index for index in twins if index not in self._pieces.owners]
        routes = [self._track] if self._track in free else free[:1]
        return {"routes": routes} | {key: pending[key] for key in ("laid", "revealed", "owed")}

    def _tickets(self, names: Iterable[list[str]]) -> tuple[int, ...]:
        return tuple(names_of(self.edition).ticket_copies(name, "")[0] for name in names)

    def _player(self, position: Mapping[str, Any], seat: int, result: Result) -> dict[str, Any]:
        player = position["players"][seat]
        bonuses = [(bonus, result.bonuses[bonus.name][seat]) for bonus in bonuses_of(self.edition)]
        shown = "cards" in player
        tickets = len(player["tickets"]) if shown else player["ticket_count"]
        entry = {
            "trains": player["trains"],
            "stations": self.edition.rules["stations"] - len(player["stations"]),
            "cards": sum(player["cards"].values()) if shown else player["card_count"],
            "known": player["known_cards"],
            "tickets": 0 if position["phase"] == "opening" else tickets,  # ruling 9
            "done": self._tickets(player.get("done", [])),
            "coasts": player.get("coast_to_coast", False),
            "bonuses": {bonus.name: points for bonus, points in bonuses if not bonus.secret},
        }
        if shown:
            own = {bonus.name: points for bonus, points in bonuses if bonus.own}
            entry["secret"] = {"cards": player["cards"], "bonuses": own} | self._holdings(seat)
        if self.game.over and not is_race_edition(self.edition):
            entry["shown_tickets"] = self._holdings(seat)["tickets"]
        if self.game.over:
            entry["parts"] = self._score_parts(seat, entry.get("shown_tickets", []))
        return entry

    def _score_parts(self, seat: int, tickets: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if seat not in self._parts:
            toured = [ticket["id"] for ticket in tickets if ticket["tour"]]
            self._parts[seat] = score_parts(self.game, self._pieces, seat, toured)
        return self._parts[seat]

    def _holdings(self, seat: int) -> dict[str, list[dict[str, Any]]]:
        """List a seat's `tickets` and its `offer`, with their progress."""
        held, offered = (self._tickets(self._position["players"][seat][key]) for key in ("tickets", "offer"))
        key = (seat, held, offered)
        if key not in self._progress:
            self._progress[key] = ticket_progress(self.game, self._pieces, *key)
        return {"tickets": self._progress[key][: len(held)], "offer": self._progress[key][len(held) :]}


def _row_after(
    row: list[str], place: int | None, before: Mapping[str, Any], move: str, after: Mapping[str, Any]
) -> list[str]:
    """Order the face-up cards as shown. A new one fills the place that was clicked, not the leftmost."""
    if was_reset(before, move, after):
        return after["face_up"]
    kept = list(row)
    gap = len(row)
    if (taken := move.removeprefix("draw ")) in row:
        alike = [index for index, kind in enumerate(row) if kind == taken]
        gap = next((index for index in alike if index == place), alike[0])
        del kept[gap]
    return [*kept[:gap], *(Counter(after["face_up"]) - Counter(kept)).elements(), *kept[gap:]]


def _size(position: Mapping[str, Any], pile: str) -> int:
    return len(position[pile]) if pile in position else position[f"{pile}_count"]
