"""A person's games against agents, for a server's threads to share."""

import sys
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim import agents
from ttr_sim._editions import Edition
from ttr_sim._game import Game, checked_seed, deal_seeds
from ttr_sim._runner import Table
from ttr_sim._support.errors import IllegalActionError
from ttr_sim._viewer.hints import hints_for
from ttr_sim._viewer.session import GameSession, Refused
from ttr_sim.agents._internal import describe_failure

GAMES_KEPT = 20  # of earlier ones, for their replays
REVIEW_SECONDS = 0.25  # between reports of its progress
STALE = "The game had moved on, perhaps in another tab, so that click did nothing. This is how it stands now."


class Match:
    """One game after another at the same table. `version` moves with every change.

    A command that is given the version that a page shows is refused if that is behind. Agents think outside
    the lock on the game, so nothing else waits for them.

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
        self.version = 0
        bots = [agents.make(spec) for spec in opponents]
        self._agents = [*bots[:seat], None, *bots[seat:]]
        self._seed = checked_seed(seed)
        self._out = out
        self._game_lock = threading.Lock()
        self._agents_lock = threading.Lock()  # never held together with the other
        self._session = GameSession(start, self.names, seat, 0)
        self._dealt_at = 0
        self._earlier: deque[GameSession] = deque(maxlen=GAMES_KEPT)
        self._seated = self._session, Table.start(start, self._agents, self._seed)

    @property
    def game(self) -> Game:
        return self._session.game

    def state(self) -> dict[str, Any]:
        with self._game_lock:
            state = self._session.state()
            return state | {"version": self.version, "events": list(state["events"])}

    def _current(self, version: int | None) -> GameSession:
        if version not in (None, self.version):
            raise Refused(STALE)
        return self._session

    def _changed(self) -> None:
        self.version += 1
        if self._out is not None:
            self._session.save_in(self._out)

    def new_game(self, version: int | None = None) -> None:
        """Deal the next game. Any version of this one will do, since an agent may move while the person is asked."""
        with self._game_lock:
            if version is not None and not self._dealt_at <= version <= self.version:
                raise Refused(STALE)
            number = self._session.number + 1
            seed = int(deal_seeds(self._seed, np.array([number]))[0]) % 2**64
            if self._session.ended:
                self._earlier.append(self._session)
            self._session = GameSession(
                Game(self.edition, len(self.names), seed), self.names, self.seat, number
            )
            self.version += 1
            self._dealt_at = self.version

    def act(
        self,
        action: object,
        payment: object = None,
        traded: object = (),
        place: object = None,
        version: int | None = None,
    ) -> None:
        with self._game_lock:
            session = self._current(version)
            session.act(action, payment, traded, place)
            self._changed()
            over = session.game.over
        if over:
            self._finish(session)

    def advance(self, version: int | None = None) -> None:
        """Let the agent that is to move finish its turn. If a new game is dealt meanwhile, the turn is dropped."""
        with self._game_lock:
            session = self._current(version)
            if session.ended or session.game.seat == self.seat or session.thinking:
                raise Refused("No opponent is to move.")
            session.thinking = True
            game = session.game.copy()
        moves, forfeit = self._turn(session, game)
        with self._game_lock:
            session.thinking = False
            if session is not self._session:
                return
            for move in moves:
                session.recorder.step(move)
            session.forfeit = forfeit
            self._changed()
        if game.over:
            self._finish(session)

    def _table(self, session: GameSession) -> Table:
        """Seat the agents for a game. They are reset only here, once they have stopped thinking about the last."""
        if self._seated[0] is not session:
            self._seated = session, Table.start(session.start, self._agents, self._seed ^ session.number)
        return self._seated[1]

    def _turn(self, session: GameSession, game: Game) -> tuple[list[Any], dict[str, Any] | None]:
        """Play the mover's turn on `game`. Returns its moves, and its forfeit if it failed."""
        seat = game.seat
        moves = []
        with self._agents_lock:
            try:
                while not game.over and game.seat == seat and session is self._session:
                    move = self._table(session).ask(game)
                    game.step(move)
                    moves.append(move)
            except (Exception, SystemExit) as error:
                illegal = isinstance(error, IllegalActionError)
                message = str(error) if illegal else describe_failure(error)
                print(f"{self.names[seat]} failed: {message}", file=sys.stderr)
                return moves, {
                    "seat": seat,
                    "cause": "illegal_action" if illegal else "error",
                    "message": message,
                }
        return moves, None

    def _finish(self, session: GameSession) -> None:
        with self._agents_lock:
            try:
                self._table(session).finish(session.game)
            except Exception as error:
                print(f"an agent failed at the end of the game: {describe_failure(error)}", file=sys.stderr)

    def hint(
        self, action: object = None, payment: object = None, traded: object = (), version: int | None = None
    ) -> list[dict[str, Any]]:
        """Advise on the person's decision or, given the start of a claim or station, on how to go on paying."""
        with self._game_lock:
            view, seed = self._current(version).view_for_hint(action, payment, traded), self.version
        return hints_for(view, seed)

    def review(self, version: int | None = None) -> None:
        """Work on the review for a moment. `state` tells how far it is."""
        with self._game_lock:
            session = self._current(version)
            session.start_review()
        session.advance_review(REVIEW_SECONDS)

    def _numbered(self, number: int | None) -> GameSession:
        for session in (self._session, *self._earlier):
            if number in (None, session.number):
                return session
        raise Refused(f"That game is gone: only the last {GAMES_KEPT} that were finished are kept.")

    def replay_text(self, number: int | None = None) -> str:
        with self._game_lock:
            return self._numbered(number).replay_text()

    def replay_page(self, number: int | None = None) -> str:
        with self._game_lock:
            return self._numbered(number).replay_page()
