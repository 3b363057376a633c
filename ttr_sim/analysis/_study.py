"""The conditions of a study: the game, who plays it, how often, and on which workers."""

import copy
import math
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from ttr_sim import league
from ttr_sim._editions import Edition, checked_players, edition_to_dict, is_race_edition
from ttr_sim._editions import edition as find_edition
from ttr_sim._runner import Entrant, enter, examine, worker_count
from ttr_sim._support.errors import AgentError, InputError, whole_number
from ttr_sim.analysis._journal import Journal
from ttr_sim.league._internal import forget_forfeited_games, make_schedule

DEFAULT_GAMES = 4800  # an even chance is then known to 1.4 points
FEW_GAMES = 1000
MAX_GAMES = 200_000  # every deal's outcome is held in memory
FEWEST_DEALS = 2  # that have a variance
USUAL_FIRST, USUAL_SECOND = "planner", "policy"
SECOND_SHARE = 0.25  # of a study's games: one of `policy` costs about seven of `planner`

Agents = Sequence[Any] | Mapping[str, Any]


def labelled(agents: Agents | str) -> dict[str, Any]:
    """Give agents the labels that a league would."""
    agents = [agents] if isinstance(agents, str) else agents
    labels = [entrant.label for entrant in enter(agents)]
    if not labels:
        raise AgentError("a study needs at least one agent, such as 'planner'")
    return dict(zip(labels, agents.values() if isinstance(agents, Mapping) else agents, strict=True))


def seated(agents: Sequence[tuple[str, Any]], count: int) -> dict[str, Any]:
    """Fill so many seats from some labelled agents in turn, with `#2` and so on added to the repeats."""
    table: dict[str, Any] = {}
    for name, agent in islice(cycle(agents), count):
        labels = (f"{name}#{repeat}" if repeat > 1 else name for repeat in range(1, count + 2))
        table[next(label for label in labels if label not in table)] = agent
    return table


def too_few_games(games: int) -> str | None:
    """Word a warning, if so many games give only rough answers."""
    if games >= FEW_GAMES:
        return None
    return (
        f"too few games: with {games:,} for each question the intervals are wide, and the order of routes "
        f"and tickets is largely chance; {DEFAULT_GAMES:,} pin a win chance to 1.5 points"
    )


class Study:
    """The conditions that experiments share. The same conditions give the same tables on any workers.

    Args:
        edition: An edition's name, or an `Edition` with your board and house rules.
        agents: A spec, or a list or dict as for a league. If they are fewer than the seats, they repeat.
        games: For each route, ticket or setting, rounded up to whole deals. Under 1,000 draws a warning.
        workers: How many of this machine's cores to use. By default, all.
        scheduler: The address of a Dask cluster to play on instead.
        journal: A folder to keep the games in as they are played. A study with the same conditions and
            folder takes them from there, so it resumes where an interrupted one stopped.
        trust_stored: Take the journal's games without playing some again to see that the agents still play them.
            An agent that is not repeatable needs this to resume.

    Raises:
        InputError: For a bad argument or agent. An experiment raises it if an agent no longer plays the games in
            the journal.
    """

    def __init__(
        self,
        edition: str | Edition = "usa",
        *,
        players: int = 2,
        agents: Agents | str = "planner",
        games: int = DEFAULT_GAMES,
        seed: int = 0,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: bool = True,
        journal: str | os.PathLike[str] | None = None,
        trust_stored: bool = False,
    ) -> None:
        self._edition = find_edition(edition)
        self._players = checked_players(self.edition, players)
        self._deals = max(FEWEST_DEALS, math.ceil(whole_number(games, "games", 1, MAX_GAMES) / self.players))
        self._seed = whole_number(seed, "seed", 0, 2**64 - 1)
        worker_count(workers)
        self._workers, self._scheduler, self._progress = workers, scheduler, progress
        self._journal = None if journal is None else Journal(journal)
        self._trust_stored = trust_stored
        self._seat(agents)
        if warning := too_few_games(self.games):
            warnings.warn(warning, stacklevel=2)

    @property
    def edition(self) -> Edition:
        """The rules and the board."""
        return self._edition

    @property
    def players(self) -> int:
        """How many seats the table has."""
        return self._players

    @property
    def agents(self) -> tuple[str, ...]:
        """Their labels, in the order given."""
        return self._agents

    @property
    def games(self) -> int:
        """How many are played for each route, ticket or setting."""
        return self._deals * self._players

    @property
    def deals(self) -> int:
        """How many deals those games are played on."""
        return self._deals

    @property
    def seed(self) -> int:
        """What decides the deals and the bots' random streams."""
        return self._seed

    def _seat(self, agents: Agents | str) -> None:
        named = labelled(agents)
        self._agents = tuple(named)
        self._table = seated(list(named.items()), max(len(named), self.players))
        self._schedule = make_schedule(len(self._table), self.players, False, None, self.seed)
        self._entrants = examine(enter(self._table), self.edition)

    def _with(self, edition: Edition | None = None, agents: Agents | str | None = None) -> "Study":
        other = copy.copy(self)
        other._edition = edition or self.edition
        checked_players(other.edition, self.players)
        if agents is not None:
            other._seat(agents)
        return other

    def _shortened(self, share: float) -> "Study":
        other = copy.copy(self)
        other._deals = max(FEWEST_DEALS, math.ceil(share * self.deals))
        return other

    def _piece(self, entrants: Sequence[Entrant], *work: Any) -> Path | None:
        """Return the place of some games in the journal, if there is one."""
        if self._journal is None:
            return None
        return self._journal.piece(edition_to_dict(self.edition), self.players, self.seed, entrants, *work)

    def _league(self, table: Mapping[str, Any], games: int, keep_moves: bool = False) -> league.League:
        is_known = table is self._table or self._journal is None
        entrants = self._entrants if is_known else examine(enter(table), self.edition)
        if piece := self._piece(entrants, "league", games, keep_moves):
            forget_forfeited_games(piece)  # of a run that was interrupted
        return league.run(
            table,
            edition=self.edition,
            players=self.players,
            games=games,
            seed=self.seed,
            workers=self._workers,
            scheduler=self._scheduler,
            out=piece,
            trust_stored=self._trust_stored,
            keep_moves=keep_moves,
            progress=self._progress,
        )

    def __repr__(self) -> str:
        return (
            f"Study({self.edition!r}, players={self.players}, agents={list(self.agents)}, "
            f"games={self.games}, seed={self.seed})"
        )


def checked_study(study: Study) -> Study:
    """Return a study, or raise InputError for anything else."""
    if not isinstance(study, Study):
        raise InputError(f"give a Study, such as ttr_sim.analysis.Study('usa'), not {study!r}")
    return study


def discard_journal(study: Study) -> None:
    """Remove the games of a study that has ended well."""
    if study._journal is not None:
        study._journal.discard()


def forfeit_error(agent: str, message: str) -> AgentError:
    """Make the error for an agent that failed. It stops a study, since a forfeit would pass for an effect."""
    advice = "`ttr-sim check_agent` helps to find the fault"
    return AgentError(f"{agent!r} failed, and an experiment needs whole games: {message}; {advice}")


def require_whole_games(study: Study, played: league.League) -> None:
    """Refuse a league of the study's that has a forfeit. The rest of its journal is kept."""
    if played.forfeits:
        if study._journal is not None:
            study._journal.drop_forfeits()
        raise forfeit_error(played.forfeits[0].agent, played.forfeits[0].message)


def require_playable(study: Study, change: str) -> None:
    """Play one deal, so that an agent that cannot play with some `change` is refused before the long work."""
    brief = copy.copy(study)
    brief._journal = None
    try:
        with warnings.catch_warnings(action="ignore"):  # of stalls and forfeits
            require_whole_games(brief, brief._league(brief._table, 1))
    except AgentError as error:
        raise AgentError(f"{name_of(study)} cannot play with {change}: {error}") from error


def announce(study: Study, stage: str) -> None:
    """Say on standard error what a long study is about to do, if it shows its progress."""
    if study._progress:
        print(f"{stage} ...", file=sys.stderr, flush=True)


def name_of(study: Study) -> str:
    """Name a study by its agents."""
    return ", ".join(study.agents)


def second_opinion(study: Study, agents: Agents | str | None, taken: Sequence[Study] = ()) -> Study | None:
    """Make the study under other strong players, with fewer games, or None if they have a part in it already."""
    if agents is None:
        return None
    if agents == USUAL_SECOND and study.agents == (USUAL_SECOND,):
        agents = USUAL_FIRST
    other = study._with(agents=agents)._shortened(SECOND_SHARE)
    return None if any(other.agents == each.agents for each in (study, *taken)) else other


def require_points(edition: Edition, question: str) -> None:
    """Refuse a question about points if the edition is a race."""
    if is_race_edition(edition):
        raise InputError(
            f"these {edition.name} rules are a race for tickets, with no points, so there is no {question}; "
            "ask about win chance, or study an edition that is played for points"
        )
