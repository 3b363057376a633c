"""Several leagues as one, so that a newcomer can be rated against a stored field."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ttr_sim._runner import MAX_AGENTS, Usage, total_usage
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim.league._batch import Forfeit
from ttr_sim.league._league import League
from ttr_sim.league._matching import match
from ttr_sim.league._pooling import PooledTally
from ttr_sim.league._results import LeagueTables
from ttr_sim.league._run import load
from ttr_sim.league._store.manifest import changed, edition_differences
from ttr_sim.league._summary import summary

if TYPE_CHECKING:
    import pandas

MAX_GAMES_COMBINED = 2_000_000  # they are all held in memory


class CombinedLeague(LeagueTables):
    """The result of `combine`. It has the tables of a `League`."""

    def __init__(self, leagues: Sequence[League]) -> None:
        self._parts = tuple(leagues)
        self._matched = matched = match(leagues)
        self._firsts = np.cumsum([0, *(league.games for league in leagues)])  # if the games are end to end
        agents = whole_number(
            len(matched.entrants), "the number of agents in the leagues together", 2, MAX_AGENTS
        )
        tally = PooledTally(matched.outcomes, matched.lineups, matched.deals, agents)
        for league, places in zip(leagues, matched.places, strict=True):
            tally.timings[:, places] += league._tally.timings
        tally.usage = total_usage(map(self._usage_from, range(len(leagues))))
        super().__init__(matched.entrants, leagues[0].edition, leagues[0].players, tally)

    def _usage_from(self, number: int) -> Usage:
        """Return one league's usage under the places here, cut down to the share of each agent's games that count."""
        own, matched = self._parts[number]._tally, self._matched
        places = matched.places[number].tolist()
        is_own = (self._firsts[number] <= matched.games) & (matched.games < self._firsts[number + 1])
        shares = (
            np.bincount(matched.lineups[is_own].ravel(), minlength=len(matched.entrants))[places] / own.played
        )
        return {(places[agent], name): amount * shares[agent] for (agent, name), amount in own.usage.items()}

    @property
    def _origin(self) -> str:
        return f"from {len(self._parts)} leagues" if len(self._parts) > 1 else self._parts[0]._origin

    def _own_cautions(self) -> list[str]:
        return [
            *self._splits(),
            *dict.fromkeys(line for part in self._parts for line in part._own_cautions()),
        ]

    def _splits(self) -> list[str]:
        return [
            f"A game of {label} ended differently in two leagues, so it has changed or is not repeatable, "
            "and counts as another bot in each league."
            for label in self._matched.split
        ]

    def _seated_games(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        yield self._matched.outcomes, self._matched.lineups

    @cached_property
    def rows(self) -> "pandas.DataFrame":
        """A row for each game and seat. `league` is a place in the list given, and `game` a number in that league.

        `deal` is numbered afresh, so games of different leagues share it if they were dealt alike.
        """
        import pandas

        frames = [
            league.rows.assign(league=number, agent=league.rows["agent"].map(self._labels(number)))
            for number, league in enumerate(self._parts)
        ]
        order = np.argsort(self._matched.games)
        seats = (self._matched.games[order, None] * self.players + np.arange(self.players)).ravel()
        rows = pandas.concat(frames).iloc[seats].reset_index(drop=True)
        return rows.assign(deal=np.repeat(self._matched.deals[order], self.players))

    @property
    def forfeits(self) -> list[Forfeit]:
        """Those that each league lists, each once, under the labels used here."""
        counted = np.zeros(self._firsts[-1], bool)
        counted[self._matched.games] = True
        return [
            replace(forfeit, agent=self._labels(number)[forfeit.agent])
            for number, league in enumerate(self._parts)
            for forfeit in league.forfeits
            if counted[self._firsts[number] + forfeit.game]
        ]

    def _labels(self, number: int) -> dict[str, str]:
        """Return the label here of each agent of one league."""
        own, places = self._parts[number].agents, self._matched.places[number]
        return {label: self._entrants[place].label for label, place in zip(own, places, strict=True)}

    def __str__(self) -> str:
        return summary(self)

    def __repr__(self) -> str:
        return f"<{len(self._parts)} leagues of {len(self.agents)} agents on {self.edition.name}, {self.games:,} games>"


def _require_alike(leagues: Sequence[League], names: Sequence[str]) -> None:
    first = leagues[0]
    for league, name in zip(leagues[1:], names[1:], strict=True):
        found = [
            *changed("players", first.players, league.players),
            *changed("rules_version", first._rules_version, league._rules_version),
            *edition_differences(first.edition, league.edition),
        ]
        if found:
            raise InputError(
                f"{names[0]} (there) and {name} (here) did not play the same game: {'; '.join(found)}"
            )


def _require_linked(together: CombinedLeague) -> None:
    from scipy.sparse.csgraph import connected_components

    count, groups = connected_components(together._tally.meetings)
    if count > 1:
        apart = together.agents[0], together.agents[int(groups.argmax())]
        problem = (
            f"nothing links {apart[0]!r} to {apart[1]!r}, so their ratings cannot be compared; "
            "seat one bot, unchanged and under the same label, in both leagues"
        )
        raise InputError(". ".join([problem, *together._splits()[:1]]))


def combine(leagues: Iterable[League | str | os.PathLike[str]]) -> CombinedLeague:
    """Rate the games of several leagues, or their folders, together.

    A label stands for one bot as long as its spec, hash and version agree, and so do any games that it played in two
    leagues; otherwise the later one gets ` (league N)` added. A deal that several leagues played is one unit of
    evidence, and the same game counts once.

    Raises:
        InputError: If they differ in edition, board, rules or player count, or no bot links them.
    """
    if (
        isinstance(leagues, str | os.PathLike)
        or not isinstance(leagues, Iterable)
        or not (given := list(leagues))
    ):
        raise InputError(f"give a list of leagues or their folders, not {leagues!r}")
    loaded = [each if isinstance(each, League) else load(each) for each in given]
    names = [f"league {n}" if isinstance(each, League) else str(each) for n, each in enumerate(given, 1)]
    return combined(loaded, names)


def combined(leagues: Sequence[League], names: Sequence[str]) -> CombinedLeague:
    """Combine leagues that are loaded, given what to call each in an error."""
    _require_alike(leagues, names)
    whole_number(
        sum(each.games for each in leagues), "the games of the leagues together", 1, MAX_GAMES_COMBINED
    )
    together = CombinedLeague(leagues)
    _require_linked(together)
    return together
