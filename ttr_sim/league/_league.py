"""A league's results."""

import math
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ttr_sim._editions import RULES_VERSION
from ttr_sim._game import Game, deal_seeds, to_word
from ttr_sim._observations import layout_for, scheme_name
from ttr_sim._runner import Entrant, play_out
from ttr_sim._support.errors import AgentError, InputError, whole_number
from ttr_sim.agents._internal import is_program
from ttr_sim.league._batch import Batch, Forfeit, join
from ttr_sim.league._decisions import decisions_in
from ttr_sim.league._results import LeagueTables
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._settings import LeagueSettings
from ttr_sim.league._summary import describe_sprt, summary
from ttr_sim.league._tally import Tally
from ttr_sim.league._workload import keys_of

if TYPE_CHECKING:
    import pandas

    from ttr_sim.league._store.parts import Part

MAX_GAMES_HELD = 2_000_000


class League(LeagueTables):
    """The results of `run` or `load`. Columns that end in `_low` and `_high` hold 95% intervals over deals.

    Attributes:
        seconds: How long this call took.
    """

    _tally: Tally

    def __init__(
        self,
        settings: LeagueSettings,
        tally: Tally,
        kept: "Sequence[Batch | Part] | None",
        seconds: float,
        rules_version: int = RULES_VERSION,
    ) -> None:
        super().__init__(settings.entrants, settings.edition, settings.players, tally)
        self._settings = settings
        self._kept = kept
        self._rules_version = rules_version
        self.seconds = seconds

    @property
    def seed(self) -> int:
        """What decided the deals and the bots' random streams."""
        return self._settings.seed

    @cached_property
    def rows(self) -> "pandas.DataFrame":
        """A row for each game and seat, as in the stored Parquet files."""
        from ttr_sim.league._store.rows import to_frame, to_rows

        return to_frame(to_rows(join(list(batches_of(self))), self._settings))

    @property
    def forfeits(self) -> list[Forfeit]:
        """The first thousand forfeits. A league's folder has them all."""
        return [forfeit for forfeit in self._tally.forfeits if forfeit.game < self.games]

    @property
    def sprt(self) -> dict[str, Any] | None:
        """The sequential test, if there was one. Its `verdict` is "better", "not_better" or "undecided"."""
        test = self._tally.test
        if test is None:
            return None
        outcome: dict[str, Any] = {"agent": self.agents[0], "verdict": test.verdict or "undecided"}
        outcome |= {"forfeits": test.forfeits, "spoilt": test.spoilt}
        better, not_better = map(math.exp, test.log_evidence)
        return outcome | {"evidence_better": better, "evidence_not_better": not_better} | vars(test.sprt)

    def lineup(self, game: int) -> tuple[str, ...]:
        """Return the agent in each seat of a game."""
        game = self._checked(game)
        return tuple(self.agents[agent] for agent in self._settings.schedule.lineups(game, game + 1)[0])

    def deal(self, game: int) -> Game:
        """Return a game as it was before its first move."""
        self._require_same_rules()
        number = self._checked(game) // self._settings.schedule.games_per_deal
        return Game(self.edition, self.players, int(deal_seeds(to_word(self.seed), np.array([number]))[0]))

    def moves(self, game: int) -> list[str]:
        """Return a game's actions as text, to be played on `deal(game)`. A forfeit cuts them short."""
        game = self._checked(game)
        self._require_moves()
        return [self.edition.describe(action) for action in self._source_of(game).actions(game)]

    def decisions(
        self, agent: str | None = None, *, extended: bool = False
    ) -> Iterator[dict[str, np.ndarray]]:
        """Return the decisions of one agent, or of all, in chunks of some thousands.

        The league must have kept its moves.

        Each chunk has arrays with a row for each decision: `observation`, `action_mask`, `action`, the `game` and
        `seat`, and that seat's final share of the `win` and `margin` over its best rival.
        """
        self._require_moves()
        self._require_same_rules()
        self._sources()
        if agent is not None and agent not in self.agents:
            raise InputError(f"the league has no agent {agent!r}; it has {', '.join(self.agents)}")
        wanted = np.array([agent in (None, label) for label in self.agents])
        layout = layout_for(self.edition, self.players, scheme_name(extended))
        return (
            chunk
            for batch in batches_of(self, True)
            for chunk in decisions_in(batch, self._settings, wanted, layout)
        )

    def _require_moves(self) -> None:
        if not self._settings.keep_moves:
            raise InputError(
                "this league kept no moves; run it into a new folder with --keep-moves, or keep_moves=True"
            )

    def _require_same_rules(self) -> None:
        if self._rules_version != RULES_VERSION:
            raise InputError(
                f"this league was played under rules version {self._rules_version}, and this ttr-sim has "
                f"{RULES_VERSION}; replay it with the package version in its manifest"
            )

    def play_again(self, game: int, agents: Mapping[str, Any] | None = None) -> Game:
        """Play a game again in this process, with the same random streams, and return it as it ends.

        A breakpoint in a bot works, and whatever a bot raises comes to the caller. It warns if the scores differ.

        Args:
            agents: By label, agents or specs to use in place of the league's own. A stored league needs them
                for those that it was given as objects, and for programs, since it starts no command by itself.
        """
        playing, labels = self.deal(game), self.lineup(game)
        for label in agents or {}:
            if label not in self.agents:
                raise InputError(f"the league has no agent {label!r}; it has {', '.join(self.agents)}")
        seated = [(agents or {}).get(label) or self._own_agent(label) for label in labels]
        deal = deal_seeds(to_word(self.seed), [game // self._settings.schedule.games_per_deal])
        result = play_out(playing, seated, int(keys_of(deal, np.array([game]), self.players)[0]))
        if self._kept is not None:
            source = self._source_of(game)
            batch = source if isinstance(source, Batch) else source.read(self._settings)
            if (scores := tuple(batch.outcomes["points"][game - batch.start, 0].tolist())) != result.scores:
                change = f"game {game} ended {scores} in the league and {result.scores} now"
                warnings.warn(f"{change}: a bot has changed, forfeited or is not repeatable", stacklevel=2)
        return playing

    def _own_agent(self, label: str) -> Any:
        entrant = self._entrants[self.agents.index(label)]
        if entrant.examined or (entrant.spec is not None and not is_program(entrant.spec)):
            return replace(entrant, files={}).build()  # its author may have added a breakpoint
        example = "the agent" if entrant.spec is None else repr(entrant.spec)
        raise AgentError(
            f"a stored league does not build {label!r} by itself; give agents={{{label!r}: {example}}}"
        )

    @property
    def _origin(self) -> str:
        return f"seed {self.seed}"

    def _own_cautions(self) -> list[str]:
        return [] if self.sprt is None else describe_sprt(self.sprt, self.games)

    def _seated_games(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for batch in batches_of(self):
            yield batch.outcomes, self._settings.schedule.lineups(batch.start, batch.stop)

    def _source_of(self, game: int) -> "Batch | Part":
        kept = self._sources()
        return kept[bisect_right(kept, game, key=lambda each: each.start) - 1]

    def _checked(self, game: int) -> int:
        return whole_number(game, "the game's number", 0, self.games - 1)

    def _sources(self) -> "Sequence[Batch | Part]":
        if self._kept is None:
            raise InputError(
                f"the games of a league of over {MAX_GAMES_HELD:,} are kept only on disk; give out="
            )
        return self._kept

    def __str__(self) -> str:
        return summary(self)

    def __repr__(self) -> str:
        return f"<League of {len(self.agents)} agents on {self.edition.name}, {self.games:,} games>"


def batches_of(league: League, with_moves: bool = False) -> Iterator[Batch]:
    """Return all of a league's games, in order, a part at a time."""
    for source in league._sources():
        if source.start < league.games:
            batch = source if isinstance(source, Batch) else source.read(league._settings, with_moves)
            yield batch.before(league.games)


def entrants_of(league: League) -> Sequence[Entrant]:
    return league._entrants


def schedule_of(league: League) -> Schedule:
    return league._settings.schedule
