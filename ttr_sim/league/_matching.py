"""Which bots and which games of several leagues are the same."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ttr_sim._runner import Entrant
from ttr_sim.league._batch import end_to_end
from ttr_sim.league._league import League, batches_of, schedule_of


class Matched(NamedTuple):
    """Several leagues' games, each only once, in the order of their deals.

    Attributes:
        entrants: The bots of all the leagues.
        places: For each league, where its own bots are among those.
        split: The labels of bots that ended one game differently in two leagues, and so count apart in each.
        games: Each game's place, if all the leagues' games are put end to end.
        deals: Each game's deal, numbered from 0.
    """

    entrants: list[Entrant]
    places: list[np.ndarray]
    split: list[str]
    games: np.ndarray
    deals: np.ndarray
    lineups: np.ndarray
    outcomes: np.ndarray


def match(leagues: Sequence[League]) -> Matched:
    outcomes = end_to_end([batch.outcomes for league in leagues for batch in batches_of(league)])
    deals = _deal_numbers(leagues)
    rotations = np.concatenate([np.arange(league.games) % league.players for league in leagues])

    bots = [[(each.label, _identity(each)) for each in league._entrants] for league in leagues]
    entrants, places = _merged(leagues, bots)
    lineups = _lineups(leagues, places)
    disagreeing = outcomes != outcomes[_first_alike(deals, rotations, *lineups.T)]
    blamed = _to_blame(entrants, lineups[disagreeing])
    split = [entrants[place].label for place in sorted(blamed)]
    if blamed:
        apart = [
            [(place, number) if place in blamed else place for place in own.tolist()]
            for number, own in enumerate(places)
        ]
        entrants, places = _merged(leagues, apart)
        lineups = _lineups(leagues, places)

    # The order in which agents were listed decides a seating's rotation, and with that their random streams. So where
    # the rotation makes no difference to a lineup, its games are the same. Deciding that game by game would give more
    # weight to the games in which chance mattered.
    same_lineup = _first_alike(*lineups.T)
    varies = np.isin(same_lineup, same_lineup[outcomes != outcomes[_first_alike(deals, same_lineup)]])
    games = np.unique(_first_alike(deals, same_lineup, np.where(varies, rotations, 0)))
    games = games[np.argsort(deals[games], kind="stable")]
    return Matched(entrants, places, split, games, deals[games], lineups[games], outcomes[games])


def _deal_numbers(leagues: Sequence[League]) -> np.ndarray:
    """Return each game's deal, numbered from 0. Leagues with one seed share their deals."""
    seeds = list(dict.fromkeys(league.seed for league in leagues))
    most = max(league.deals for league in leagues)
    numbers = [
        seeds.index(league.seed) * most + np.arange(league.games) // schedule_of(league).games_per_deal
        for league in leagues
    ]
    return np.unique(np.concatenate(numbers), return_inverse=True)[1]


def _lineups(leagues: Sequence[League], places: Sequence[np.ndarray]) -> np.ndarray:
    pairs = zip(leagues, places, strict=True)
    return np.concatenate([own[schedule_of(league).lineups(0, league.games)] for league, own in pairs])


def _first_alike(*columns: np.ndarray) -> np.ndarray:
    """Return, for each row, the first row that has the same value in every column."""
    order = np.lexsort(columns)
    begins_group = np.append(True, np.any([np.diff(column[order]) != 0 for column in columns], axis=0))
    first = np.empty_like(order)
    first[order] = order[begins_group][np.cumsum(begins_group) - 1]
    return first


def _to_blame(entrants: Sequence[Entrant], lineups: np.ndarray) -> set[int]:
    """Return the bots that account for the games of these lineups having two outcomes.

    The only bot at a table that could play otherwise is to blame. If a table seats no such culprit, all who could are.
    """
    suspects = {place for place, each in enumerate(entrants) if each.may_change or each.plays_to_time}
    tables = [set(table) & suspects or set(table) for table in np.unique(lineups, axis=0).tolist()]
    culprits = {place for table in tables if len(table) == 1 for place in table}
    return culprits.union(*(table for table in tables if not table & culprits))


def _identity(entrant: Entrant) -> Hashable:
    """Return what makes two entrants the same bot.

    Where its files lie does not matter, as their hash says what is in them.
    """
    words = re.split(r"[\s:,=]+", (entrant.spec or "").strip())
    return entrant.digest, entrant.version, *(Path(word).name if entrant.digest else word for word in words)


def _merged(
    leagues: Sequence[League], keys: Sequence[Sequence[Hashable]]
) -> tuple[list[Entrant], list[np.ndarray]]:
    """Return one entrant for each key, under a label of its own, and for each league the places of its entrants."""
    places: dict[Hashable, int] = {}
    merged: list[Entrant] = []
    taken = {label for league in leagues for label in league.agents}
    for number, (league, own) in enumerate(zip(leagues, keys, strict=True), 1):
        for entrant, key in zip(league._entrants, own, strict=True):
            if key in places:
                continue
            label = entrant.label
            if any(label == other.label for other in merged):
                while label in taken:
                    label = f"{label} (league {number})"
                taken.add(label)
            places[key] = len(merged)
            merged.append(replace(entrant, label=label))
    return merged, [np.array([places[key] for key in own]) for own in keys]
