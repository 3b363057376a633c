"""Running a league, and loading a stored one."""

import math
import os
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttr_sim._editions import Edition, checked_players
from ttr_sim._editions import edition as find_edition
from ttr_sim._runner import Outcomes, Runner, enter, recheck_stored
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim._support.progress import progress_bar
from ttr_sim.league._batch import Batch
from ttr_sim.league._league import MAX_GAMES_HELD, League
from ttr_sim.league._schedule import make_schedule
from ttr_sim.league._settings import LeagueSettings
from ttr_sim.league._sprt import Sprt
from ttr_sim.league._store.manifest import MAX_GAMES, as_stored, read_manifest
from ttr_sim.league._summary import unfinished_warning
from ttr_sim.league._tally import Tally
from ttr_sim.league._workload import LeagueWorkload

if TYPE_CHECKING:
    from ttr_sim.league._store.folder import Store

DEFAULT_AGENTS = ("random", "greedy", "hoarder", "planner", "policy")
DEFAULT_GAMES, DEFAULT_SPRT_GAMES = 200, 100_000


def run(
    agents: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    edition: str | Edition = "usa",
    players: int = 2,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    move_time: float | None = None,
    keep_moves: bool = False,
    gauntlet: bool = False,
    tables: int | None = None,
    sprt: bool | Sprt = False,
    trust_stored: bool = False,
    progress: bool = True,
) -> League:
    """Play a league. The same arguments give the same rows on any workers.

    Args:
        agents: Specs, classes, factories or objects, in a list or in a dict by label. By default, the
            built-in bots.
        games: For each table, rounded up to whole rotations. By default 200, or at most 100,000 with `sprt`.
        workers: How many of this machine's cores to use. By default, all.
        scheduler: The address of a Dask cluster to play on instead.
        out: A folder to store the league in. If it holds the same league, that is resumed or extended.
        move_time: Seconds that a user's agent has for a decision, on pain of a forfeit. By default 60.
        keep_moves: Keep every game's actions, for `League.moves`.
        gauntlet: Play only the tables that seat the first agent.
        tables: Play a balanced sample of so many tables.
        sprt: Stop as soon as it is settled whether the first agent is better. It implies `gauntlet`.
        trust_stored: Go on from the games in `out` without playing some again to see that the agents still play
            them. An agent that is not repeatable needs this to resume.
        progress: Show a progress bar.

    Raises:
        InputError: For a bad argument or agent, a folder that holds something else, an agent that no longer plays
            its stored games, or an absent scheduler.

    >>> league = run(["hoarder", "greedy"], games=100)
    >>> league.standings[["agent", "games"]].values.tolist()
    [['hoarder', 100], ['greedy', 100]]
    """
    began = time.perf_counter()
    rules = find_edition(edition)
    test = _checked_sprt(sprt)
    entrants = enter(DEFAULT_AGENTS if agents is None else agents)
    folder = None if out is None else _folder(out)
    if folder is not None:
        entrants = tuple(as_stored(entrants, folder))
    players = checked_players(rules, players)
    seed = whole_number(seed, "seed", 0, 2**64 - 1)
    schedule = make_schedule(len(entrants), players, gauntlet or bool(test), tables, seed)
    if games is None:
        games = DEFAULT_SPRT_GAMES if test else DEFAULT_GAMES
    deals = math.ceil(whole_number(games, "games", 1, MAX_GAMES // len(schedule.tables)) / players)
    total = deals * schedule.games_per_deal
    settings = LeagueSettings(
        entrants, rules, schedule, seed, checked_move_time(move_time), bool(keep_moves), test
    )

    workload = LeagueWorkload(
        rules, schedule, seed, settings.labels, settings.keep_moves, move_time is not None
    )
    with ExitStack() as stack:
        runner = Runner(
            workload,
            entrants,
            games=total,
            workers=workers,
            scheduler=scheduler,
            time_limit=settings.time_limit,
        )
        settings = replace(settings, entrants=stack.enter_context(runner).entrants)
        store = None
        if folder is not None:
            from ttr_sim.league._store.folder import claim

            store = stack.enter_context(claim(folder, settings))
            if not trust_stored:
                stored = (_outcomes_of(part.start, part.read(settings)) for part in store.parts)
                recheck_stored(runner, stored, _outcomes_of, folder)
            store.extend_to(deals)
        tally, held = _play(settings, total, runner, store, progress)
    league = League(settings, tally, held if store is None else store.parts, time.perf_counter() - began)
    if warning := unfinished_warning(league):
        warnings.warn(warning, stacklevel=2)
    return league


def _outcomes_of(start: int, batch: Batch) -> Outcomes:
    return Outcomes(start, batch.outcomes, {forfeit.game: forfeit.cause for forfeit in batch.forfeits})


def _checked_sprt(sprt: bool | Sprt | None) -> Sprt | None:
    if isinstance(sprt, Sprt):
        return sprt
    if sprt is not None and not isinstance(sprt, bool):
        raise InputError(f"sprt must be True, False or a ttr_sim.league.Sprt, not {sprt!r}")
    return Sprt() if sprt else None


def checked_move_time(seconds: float | None) -> float | None:
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < float(seconds) < math.inf:
        raise InputError(f"the move time must be a number of seconds above 0, not {seconds!r}")
    return float(seconds)


def _folder(given: object) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given).strip():
        raise InputError(f"a league's folder must be a path, not {given!r}")
    return Path(given).expanduser().absolute()


def _play(
    settings: LeagueSettings, total: int, runner: Runner, store: "Store | None", progress: bool
) -> tuple[Tally, list[Batch] | None]:
    """Play, and return the sums, and the games too if they have no store and are few enough to hold."""
    tally = Tally(settings.schedule, settings.sprt)
    held: list[Batch] | None = [] if store is None and (total <= MAX_GAMES_HELD or settings.sprt) else None
    failing: set[str] = set()
    with progress_bar(total, "games", progress) as advance:
        for batch, is_new in _in_order(settings, total, runner, store):
            batch = tally.add(batch)
            if store is not None and is_new:
                store.add(batch)
            if batch.stop > MAX_GAMES_HELD:
                held = None
            if held is not None:
                held.append(replace(batch, forfeits=[]))  # they are large, and the tally has the first ones
            for forfeit in batch.forfeits:
                if forfeit.agent not in failing:
                    failing.add(forfeit.agent)
                    warnings.warn(
                        f"{forfeit.agent} forfeits game {forfeit.game}: {forfeit.message}", stacklevel=3
                    )
            advance(len(batch))
            if tally.settled:
                break
    return tally, held


def _in_order(
    settings: LeagueSettings, total: int, runner: Runner, store: "Store | None"
) -> Iterator[tuple[Batch, bool]]:
    """Return every batch of the league, from the store if it is there, and whether it was played just now."""
    reached = 0
    for part in [*(part for part in (store.parts if store else []) if part.start < total), None]:
        for task in runner.play(reached, part.start if part else total):
            yield replace(task.result, timings=task.timings, usage=task.usage), True
        if part:
            yield part.read(settings).before(total), False
            reached = part.stop


def forget_forfeited_games(folder: Path) -> None:
    """Have the next run in a folder play again the games that were stored together with a forfeit."""
    from ttr_sim.league._store.folder import drop_forfeited_parts

    drop_forfeited_parts(folder)


def load(folder: str | os.PathLike[str]) -> League:
    """Open a stored league. It needs none of its agents, and one that is unfinished gives its whole deals.

    Raises:
        InputError: If the folder holds no league, no whole deal yet, or a damaged part.
    """
    from ttr_sim.league._store.folder import find_parts

    began = time.perf_counter()
    path = _folder(folder)
    manifest = read_manifest(path)
    settings = manifest.settings
    tally = Tally(settings.schedule, settings.sprt)
    parts = find_parts(path)
    reached = 0
    cure = "run the league's command again to play them"
    for part in parts:
        if part.start != reached:
            raise InputError(f"{path} lacks games {reached} to {part.start - 1}; {cure}")
        if damaged := part.damaged_file(settings):
            raise InputError(
                f"{damaged} is damaged or missing, with games {part.start} to {part.stop - 1}; {cure}"
            )
        tally.add(part.read(settings))
        reached = part.stop
    total = manifest.deals * settings.schedule.games_per_deal
    if not tally.deals:
        raise InputError(f"{path} holds no whole deal of its {total:,} games yet; {cure}")
    if reached < total and not tally.settled:
        warnings.warn(f"{path} is unfinished: it holds {reached:,} of {total:,} games", stacklevel=2)
    return League(settings, tally, parts, time.perf_counter() - began, manifest.rules_version)
