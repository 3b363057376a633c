"""One game of a match. Nothing that leaves here tells more than the person's seat may know."""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ttr_sim._core.layout import DISCARDING
from ttr_sim._game import Game, View, refusal_of, states_of
from ttr_sim._support.errors import InputError
from ttr_sim._viewer.file import Replay, replay_text
from ttr_sim._viewer.frames import FrameRecorder
from ttr_sim._viewer.hints import PAID_FOR
from ttr_sim._viewer.pages import piece_drawings, replay_page
from ttr_sim._viewer.review import Review
from ttr_sim._viewer.words import move_words, seat_names


class Refused(InputError):
    """A request that changes nothing. Its message is for the player."""


def _after(game: Game, action: int | str) -> Game:
    game = game.copy()
    game.step(action)
    return game


def _to_trade(game: Game) -> int:
    """Count the cards still to be traded in. A tunnel's surcharge is left out: it is hidden until it is owed."""
    state = states_of(game)[0]
    return int(state["owed"]) if state["phase"] == DISCARDING else 0


class GameSession:
    """A game from its deal to its review. `number` counts the match's games from 0."""

    def __init__(self, start: Game, names: Sequence[str], seat: int, number: int) -> None:
        self.start = start.copy()
        self.names, self.seat, self.number = names, seat, number
        self.recorder = FrameRecorder(start, seat)
        self.forfeit: dict[str, Any] | None = None
        self.thinking = False
        self.saved = False
        self._file: Path | None = None
        self._review_lock = threading.Lock()
        self._review_steps: Iterator[None] | None = None
        self._reviewed: float | None = None
        self._review: dict[str, Any] | None = None

    @property
    def game(self) -> Game:
        return self.recorder.game

    @property
    def ended(self) -> bool:
        return self.game.over or self.forfeit is not None

    def state(self) -> dict[str, Any]:
        """Collect all that the play page shows.

        `legal` maps each action to the payments that could follow it, and `trades` a claim, or "" for one that
        is made, to the cards that each payment leaves to be traded in. `reviewed` is the share that is done
        of a review that has been asked for.
        """
        frame = self.recorder.frame()
        legal = [self.game.describe(action) for action in self.game.view(self.seat).legal_actions()]
        trades = {
            text: self._payments(_after(self.game, text)) for text in legal if text.startswith(PAID_FOR)
        }
        if legal and frame["phase"] == "pay":
            trades[""] = self._payments(self.game)
        failed = self.forfeit and seat_names(self.names)[self.forfeit["seat"]]
        return {
            "game": self.number,
            "frame": frame,
            "events": self.recorder.events,
            "drawings": piece_drawings(self.game.edition.board, frame["pieces"]),
            "legal": {text: list(trades.get(text, ())) for text in legal},
            "trades": trades,
            "failure": self.forfeit and f"{failed} failed, so this game cannot go on. The terminal says why.",
            "saved": self.saved,
            "reviewed": self._reviewed,
            "review": self._review,
        }

    @staticmethod
    def _payments(paying: Game) -> dict[str, int]:
        return {paying.describe(each): _to_trade(_after(paying, each)) for each in paying.legal_actions()}

    def check_turn(self) -> None:
        if self.ended:
            raise Refused("The game is over.")
        if self.game.seat != self.seat:
            raise Refused(f"Wait: it is the turn of {seat_names(self.names)[self.game.seat]}.")

    def act(self, action: object, payment: object, traded: object, place: object) -> None:
        """Play the person's action with any payment and any kinds of card `traded` in: all, or none."""
        moves = self._moves_in(action, payment, traded)
        self._tried(moves)
        for move in moves:
            self.recorder.step(move, place if type(place) is int else None)

    def view_for_hint(self, action: object, payment: object, traded: object) -> View:
        """Return the person's view, after any part of a claim or station that is chosen but not yet played."""
        if action is None:
            self.check_turn()
            return self.game.view(self.seat)
        moves = self._moves_in(action, payment, traded)
        trial = self._tried(moves)
        if not (_to_trade(trial) or (len(moves) == 1 and moves[0].startswith(PAID_FOR))):
            raise Refused("There is no hint for what follows a move that is not yet played.")  # it is hidden
        return trial.view(self.seat)

    def _moves_in(self, action: object, payment: object, traded: object) -> list[str]:
        self.check_turn()
        if not isinstance(traded, list | tuple):
            raise Refused("The cards to trade in are a list, such as ['red', 'red', 'blue'].")
        moves = [action, *([] if payment is None else [payment]), *(f"discard {kind}" for kind in traded)]
        texts = [move for move in moves if isinstance(move, str)]
        if len(texts) < len(moves):
            raise Refused("An action is text, such as 'draw deck'.")
        if payment is not None and not texts[0].startswith(PAID_FOR):
            raise Refused("Only a route or a station takes a payment.")
        return texts

    def _tried(self, moves: Sequence[str]) -> Game:
        """Play the moves on a copy of the game, and refuse the first that is illegal."""
        trial = self.game.copy()
        for played, move in enumerate(moves):
            if played and not (_to_trade(trial) or (played == 1 and moves[0].startswith(PAID_FOR))):
                raise Refused("That is more cards than are to be traded in.")
            number = trial.parse(move)
            if number not in trial.legal_actions():
                refusal = refusal_of(states_of(trial)[0], trial.edition, number)
                raise Refused(refusal.to_player(move_words(trial.view(self.seat), trial.describe(number))))
            trial.step(number)
        return trial

    def _replay(self) -> Replay:
        return Replay(self.start, self.recorder.moves, self.names, forfeit=self.forfeit)

    def _check_ended(self) -> None:
        if not self.ended:
            raise Refused("A replay shows every hand and the deck, so it is ready when the game is over.")

    def replay_text(self) -> str:
        self._check_ended()
        self.saved = True
        return replay_text(self._replay())

    def replay_page(self) -> str:
        self._check_ended()
        return replay_page(
            self.start,
            self.recorder.moves,
            self.names,
            forfeit=self.forfeit,
            review=self._review,
            places=self.recorder.places,
        )

    def save_in(self, folder: Path) -> None:
        """Write the replay so far, under the first name that was free when this game was first saved."""
        paths = (folder / f"game-{number}.json" for number in count(1))
        try:
            self._file = self._file or next(path for path in paths if not path.exists())
            self._replay().save(self._file)
            self.saved = True
        except OSError as error:
            self.saved = False
            print(f"warning: the replay was not saved: {error}", file=sys.stderr)

    def start_review(self) -> None:
        if not self.ended:
            raise Refused("The review is ready when the game is over.")
        if self._review_steps is None:
            self._review_steps, self._reviewed = self._make_review(), 0.0

    def advance_review(self, seconds: float) -> None:
        """Work on the review for about so long. An ended game does not change, so it needs no lock on that."""
        until = time.monotonic() + seconds
        with self._review_lock:
            for _ in self._review_steps or ():
                if time.monotonic() >= until:
                    break

    def _make_review(self) -> Iterator[None]:
        try:
            review = Review(self.start, self.recorder.moves, self.seat)
            for done, _ in enumerate(review.work()):
                self._reviewed = done / review.total
                yield
            self._review = review.summary()
        except Exception:  # the page offers the review again
            self._review_steps = self._reviewed = None
            raise
