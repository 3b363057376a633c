"""Who plays whom, and in which seats.

Games are numbered deal by deal: each deal is played at every table, once for each rotation of the seats. So
a game's number says everything about it, and keeps its meaning when the league grows.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from ttr_sim._runner import MAX_AGENTS
from ttr_sim._support.errors import InputError, whole_number

MAX_TABLES = 10_000


@dataclass(frozen=True)
class Schedule:
    """`tables` holds the agents of each table, as their places in the league's list."""

    agent_count: int
    tables: tuple[tuple[int, ...], ...]

    @property
    def players(self) -> int:
        return len(self.tables[0])

    @property
    def games_per_deal(self) -> int:
        return len(self.tables) * self.players

    @cached_property
    def members(self) -> np.ndarray:
        """`tables` as an array."""
        return np.array(self.tables, np.int64)

    @cached_property
    def meetings(self) -> np.ndarray:
        """[a, b]: the games of one deal that seat both. The diagonal has each agent's own games."""
        seated = np.zeros((len(self.tables), self.agent_count), np.int64)
        np.put_along_axis(seated, self.members, 1, axis=1)
        return seated.T @ seated * self.players

    @cached_property
    def _cycle(self) -> np.ndarray:
        """The lineups until they repeat. Deals take in turn each way to seat a table's agents in a circle."""
        circles = [(0, *rest) for rest in permutations(range(1, self.players))]
        orders = np.array([[np.roll(circle, -turn) for turn in range(self.players)] for circle in circles])
        return self.members.astype(np.int16)[:, orders].swapaxes(0, 1).reshape(-1, self.players)

    def lineups(self, start: int, stop: int) -> np.ndarray:
        """Return the agent in each seat of each of these games."""
        return self._cycle.take(np.arange(start, stop) % len(self._cycle), axis=0).astype(np.int64)


def make_schedule(agent_count: int, players: int, gauntlet: bool, tables: int | None, seed: int) -> Schedule:
    """Return every combination of agents, or in a gauntlet those with the first; or a sample of so many `tables`."""
    if agent_count < players:
        raise InputError(
            f"{players} players need at least {players} agents, not {agent_count}; "
            "list an agent twice to seat it twice"
        )
    if agent_count > MAX_AGENTS:
        raise InputError(f"a league takes at most {MAX_AGENTS} agents, not {agent_count}")
    fixed = (0,) if gauntlet else ()
    field = range(len(fixed), agent_count)
    free_seats = players - len(fixed)
    possible = math.comb(len(field), free_seats)
    if tables is not None:
        fewest = math.ceil((agent_count - 1) / (players - 1))  # or some agents could not be compared
        if whole_number(tables, f"tables, for {agent_count} agents,", fewest, MAX_TABLES) < possible:
            return Schedule(agent_count, _balanced_sample(agent_count, players, fixed, tables, seed))
    if possible > MAX_TABLES:
        raise InputError(
            f"{agent_count} agents make {possible:,} tables of {players}, and the limit is {MAX_TABLES:,}; "
            "ask for a balanced sample with --tables N, or for a --gauntlet"
        )
    return Schedule(agent_count, tuple((*fixed, *rest) for rest in combinations(field, free_seats)))


def _balanced_sample(
    agent_count: int, players: int, fixed: tuple[int, ...], count: int, seed: int
) -> tuple[tuple[int, ...], ...]:
    """Fill each seat with an agent that has played least, and of those, one that has met the others least."""
    rng = np.random.Generator(np.random.PCG64(seed))
    met = np.zeros((agent_count, agent_count), np.int64)
    tables: dict[tuple[int, ...], None] = {}
    retries = 0
    while len(tables) < count:
        played = met.diagonal()
        table = list(fixed)
        if not table and tables and not played.all():
            table.append(int(np.argmin(np.where(played, played, count))))  # links the newcomers to the rest
        while len(table) < players:
            load = played + rng.random(agent_count) * retries / players  # looser after each repeated table
            order = np.lexsort((rng.random(agent_count), met[table].sum(axis=0), load))
            table.append(next(int(agent) for agent in order if agent not in table))
        if (chosen := tuple(sorted(table))) in tables:
            retries += 1
        else:
            tables[chosen], retries = None, 0
            met[np.ix_(table, table)] += 1
    return tuple(tables)
