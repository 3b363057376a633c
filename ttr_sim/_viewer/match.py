"""A person's games against agents. Nothing that leaves here tells more than the person's seat may know."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim import agents
from ttr_sim._editions import Edition
from ttr_sim._game import Game, checked_seed, deal_seeds, refusal_of, states_of
from ttr_sim._runner import Table
from ttr_sim._support.errors import InputError
from ttr_sim._viewer.chronicle import Chronicle
from ttr_sim._viewer.file import Replay
from ttr_sim._viewer.pages import piece_drawings, replay_page
from ttr_sim.agents._internal import describe_failure

HINT_ROLLOUTS = 4000
HINTS = 3
PAID_FOR = ("claim ", "station ")


class Refused(InputError):
    """A request that changes nothing. Its message is for the player."""


class Match:
    """One game after another at the same table. `version` moves with every change.

    Args:
        start: The first game.
        opponents: A spec for each seat but the person's.
        out: A folder that keeps each game's replay.
    """

    def __init__(
        self,
        start: Game,
        opponents: Sequence[str],
        seat: int,
        seed: int | None = None,
        out: Path | None = None,
    ) -> None:
        self.edition: Edition = start.edition
        self.seat = seat
        self.names = [*opponents[:seat], "You", *opponents[seat:]]
        bots = [agents.make(spec) for spec in opponents]
        self._agents = [*bots[:seat], None, *bots[seat:]]
        self._seed = checked_seed(seed)
        self._out = out
        self._games = 0
        self.version = 0
        self._begin(start)

    def _begin(self, start: Game) -> None:
        self._start = start.copy()
        self._chronicle = Chronicle(start, self.seat)
        self._file: Path | None = None
        self._failure: str | None = None
        self._table = Table.start(self.game, self._agents, self._seed ^ self._games)

    @property
    def game(self) -> Game:
        return self._chronicle.game

    def new_game(self) -> None:
        self._games += 1
        seed = int(deal_seeds(self._seed, np.array([self._games]))[0]) % 2**64
        self._begin(Game(self.edition, len(self.names), seed))
        self.version += 1

    def state(self) -> dict[str, Any]:
        """All that the page shows. `legal` maps each action to the payments that could follow it."""
        frame = self._chronicle.frame()
        view = self.game.view(self.seat)
        return {
            "version": self.version,
            "frame": frame,
            "events": self._chronicle.events,
            "drawings": piece_drawings(self.edition.board, frame["pieces"]),
            "legal": {text: self._payments(text) for text in map(view.describe, view.legal_actions())},
            "failure": self._failure,
        }

    def _payments(self, action: str) -> list[str]:
        if not action.startswith(PAID_FOR):
            return []
        game = self.game.copy()
        game.step(action)
        return [game.describe(payment) for payment in game.legal_actions()]

    def _check_turn(self) -> None:
        if self.game.over:
            raise Refused("The game is over.")
        if self.game.seat != self.seat:
            raise Refused(f"Wait: it is the turn of {self.names[self.game.seat]}.")

    def act(self, action: object, payment: object = None) -> None:
        """Play the person's action. A route or station may come with its payment: both happen, or neither."""
        self._check_turn()
        moves = [action] if payment is None else [action, payment]
        if not all(isinstance(move, str) for move in moves):
            raise Refused("An action is text, such as 'draw deck'.")
        if payment is not None and not str(action).startswith(PAID_FOR):
            raise Refused("Only a route or a station takes a payment.")
        trial = self.game.copy()
        for number in (trial.parse(str(move)) for move in moves):
            if number not in trial.legal_actions():
                raise Refused(refusal_of(states_of(trial)[0], self.edition, number).to_player())
            trial.step(number)
        for move in moves:
            self._chronicle.step(str(move))
        self._changed()

    def advance(self) -> None:
        """Let the agent that is to move finish its turn."""
        seat = self.game.seat
        if self.game.over or seat == self.seat or self._failure:
            raise Refused("No opponent is to move.")
        try:
            while not self.game.over and self.game.seat == seat:
                self._chronicle.step(self._table.ask(self.game))
        except (Exception, SystemExit) as error:  # its message may show the agent's hand
            print(f"{self.names[seat]} failed: {describe_failure(error)}", file=sys.stderr)
            self._failure = f"{self.names[seat]} failed, so this game cannot go on. The terminal says why."
        self._changed()

    def hint(self) -> list[dict[str, Any]]:
        self._check_turn()
        advice = agents.advise(self.game.view(self.seat), rollouts=HINT_ROLLOUTS, seed=self.version)
        return [asdict(move) for move in advice.moves[:HINTS]]

    def _replay(self) -> Replay:
        return Replay(self._start, self._chronicle.moves, self.names)

    def _check_over(self) -> None:
        if not self.game.over and not self._failure:
            raise Refused("A replay shows every hand and the deck, so it is ready when the game is over.")

    def replay_text(self) -> str:
        self._check_over()
        return self._replay()._text()

    def replay_page(self) -> str:
        self._check_over()
        return replay_page(self._start, self._chronicle.moves, self.names, None)

    def _changed(self) -> None:
        self.version += 1
        if self.game.over:
            try:
                self._table.finish(self.game)
            except Exception as error:
                print(f"an agent failed at the end of the game: {describe_failure(error)}", file=sys.stderr)
        if self._out is None:
            return
        paths = (self._out / f"game-{number}.json" for number in count(1))
        try:
            self._file = self._file or next(path for path in paths if not path.exists())
            self._replay().save(self._file)
        except OSError as error:
            print(f"warning: the replay was not saved: {error}", file=sys.stderr)
