"""Several leagues as one, so that a newcomer can be rated against a stored field."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ttr_sim._runner import MAX_AGENTS, Entrant
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim.league._batch import Forfeit, end_to_end
from ttr_sim.league._league import League, batches_of, schedule_of
from ttr_sim.league._pooling import PooledTally
from ttr_sim.league._results import LeagueTables
from ttr_sim.league._run import load
from ttr_sim.league._store.manifest import changed, edition_differences

if TYPE_CHECKING:
    import pandas

MAX_GAMES_COMBINED = 2_000_000  # they are all held in memory


def _identity(entrant: Entrant) -> Hashable:
    """What makes two entrants the same bot. Where its files lie does not matter, as their hash says what is in them."""
    words = re.split(r"[\s:,=]+", (entrant.spec or "").strip())
    return entrant.digest, entrant.version, *(Path(word).name if entrant.digest else word for word in words)


def _merged(leagues: Sequence[League]) -> tuple[list[Entrant], list[np.ndarray]]:
    """The bots of all the leagues, and for each league, the places of its own among them."""
    places: dict[Hashable, int] = {}
    merged: list[Entrant] = []
    taken = {label for league in leagues for label in league.agents}
    for number, league in enumerate(leagues, 1):
        for entrant in league._entrants:
            if places.setdefault((entrant.label, _identity(entrant)), len(merged)) == len(merged):
                label = entrant.label
                if any(label == other.label for other in merged):
                    while label in taken:
                        label = f"{label} (league {number})"
                    taken.add(label)
                merged.append(replace(entrant, label=label))
    return merged, [
        np.array([places[each.label, _identity(each)] for each in league._entrants]) for league in leagues
    ]


class CombinedLeague(LeagueTables):
    """The result of `combine`. It has the tables of a `League`."""

    def __init__(self, leagues: Sequence[League]) -> None:
        self._parts = tuple(leagues)
        entrants, self._places = _merged(leagues)
        whole_number(len(entrants), "the number of agents in the leagues together", 2, MAX_AGENTS)
        seeds = list(dict.fromkeys(league.seed for league in leagues))
        outcomes, keys = [], []
        for league, places in zip(leagues, self._places, strict=True):
            outcomes += [batch.outcomes for batch in batches_of(league)]
            schedule, games = schedule_of(league), np.arange(league.games)
            series = np.full(league.games, seeds.index(league.seed))
            keys.append(
                np.column_stack(
                    [
                        series,
                        games // schedule.games_per_deal,
                        games % league.players,
                        places[schedule.lineups(0, league.games)],
                    ]
                )
            )
        # The same deal, rotation and lineup make the same game, which counts once.
        unique, self._counted = np.unique(np.concatenate(keys), axis=0, return_index=True)
        self._deal_of = np.cumsum(np.diff(unique[:, :2], axis=0, prepend=unique[:1, :2]).any(axis=1))
        self._outcomes = end_to_end(outcomes)[self._counted]
        self._lineups = unique[:, 3:]
        tally = PooledTally(self._outcomes, self._lineups, self._deal_of, len(entrants))
        for league, places in zip(leagues, self._places, strict=True):
            tally.timings[:, places] += league._tally.timings
        super().__init__(entrants, leagues[0].edition, leagues[0].players, tally)

    @property
    def _leagues(self) -> Sequence[League]:
        return self._parts

    def _seated_games(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        yield self._outcomes, self._lineups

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
        order = np.argsort(self._counted)
        seats = (self._counted[order, None] * self.players + np.arange(self.players)).ravel()
        rows = pandas.concat(frames).iloc[seats].reset_index(drop=True)
        return rows.assign(deal=np.repeat(self._deal_of[order], self.players))

    @property
    def forfeits(self) -> list[Forfeit]:
        """Those that each league lists, under the labels used here."""
        return [
            replace(forfeit, agent=self._labels(number)[forfeit.agent])
            for number, league in enumerate(self._parts)
            for forfeit in league.forfeits
        ]

    def _labels(self, number: int) -> dict[str, str]:
        own = self._parts[number].agents
        return {
            label: self._entrants[place].label for label, place in zip(own, self._places[number], strict=True)
        }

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


def _require_linked(combined: CombinedLeague) -> None:
    from scipy.sparse.csgraph import connected_components

    count, groups = connected_components(combined._tally.meetings)
    if count > 1:
        apart = combined.agents[0], combined.agents[int(groups.argmax())]
        raise InputError(
            f"nothing links {apart[0]!r} to {apart[1]!r}, so their ratings cannot be compared; "
            "seat one bot, unchanged and under the same label, in both leagues"
        )


def combine(leagues: Iterable[League | str | os.PathLike[str]]) -> CombinedLeague:
    """Rate the games of several leagues, or their folders, together.

    A label stands for one bot as long as its spec, hash and version agree; otherwise the later one gets
    ` (league N)` added. A deal that several leagues played is one unit of evidence, and the same game counts once.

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
    _require_alike(
        loaded, [f"league {n}" if isinstance(each, League) else str(each) for n, each in enumerate(given, 1)]
    )
    whole_number(
        sum(each.games for each in loaded), "the games of the leagues together", 1, MAX_GAMES_COMBINED
    )
    combined = CombinedLeague(loaded)
    _require_linked(combined)
    return combined
