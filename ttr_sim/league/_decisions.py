"""A league's stored games, played through again as arrays for imitation learning."""

from collections.abc import Iterator

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, STATE
from ttr_sim._editions import tables_of
from ttr_sim._game import deal_seeds, margins_of, to_word
from ttr_sim._observations import ObservationLayout, Observer
from ttr_sim._support.errors import InputError
from ttr_sim.league._batch import Batch
from ttr_sim.league._settings import LeagueSettings

GAMES_A_CHUNK, MOST_ROWS = 64, 16_384

Chunk = dict[str, np.ndarray]


def decisions_in(
    batch: Batch, settings: LeagueSettings, wanted: np.ndarray, layout: ObservationLayout
) -> Iterator[Chunk]:
    """Yield the decisions of a batch's games in chunks, for the agents whose flag in `wanted` is set."""
    games = np.flatnonzero(wanted[settings.schedule.lineups(batch.start, batch.stop)].any(axis=1))
    for start in range(0, len(games), GAMES_A_CHUNK):
        steps: list[Chunk] = []
        held = 0
        for step in _steps(batch, games[start : start + GAMES_A_CHUNK], settings, wanted, layout):
            steps.append(step)
            held += len(step["game"])
            if held >= MOST_ROWS:
                yield _joined(steps)
                steps, held = [], 0
        if held:
            yield _joined(steps)


def _joined(steps: list[Chunk]) -> Chunk:
    order = np.argsort(np.concatenate([step["game"] for step in steps]), kind="stable")
    return {name: np.concatenate([step[name] for step in steps])[order] for name in steps[0]}


def _steps(
    batch: Batch, games: np.ndarray, settings: LeagueSettings, wanted: np.ndarray, layout: ObservationLayout
) -> Iterator[Chunk]:
    """Return the wanted rows among the games' first decisions, then among their second, and so on."""
    assert batch.moves is not None and batch.move_counts is not None
    edition, numbers, every = settings.edition, batch.start + games, np.arange(len(games))
    states, observer = np.empty(len(games), STATE), Observer(layout, len(games))
    seeds = deal_seeds(to_word(settings.seed), numbers // settings.schedule.games_per_deal)
    calls.deal_games(states, tables_of(edition), settings.players, every, seeds)
    is_wanted = wanted[np.concatenate([settings.schedule.lineups(number, number + 1) for number in numbers])]
    counts = batch.move_counts[games]
    firsts = np.cumsum(batch.move_counts)[games] - counts
    wins, margins = batch.outcomes["win"][games], margins_of(batch.outcomes["points"][games, 0])
    observations = np.empty((len(games), layout.size), np.float32)
    for move in range(counts.max()):
        seats, playing = states["seat"].astype(np.int64), move < counts
        shown = playing & is_wanted[every, seats]
        masks = np.zeros((len(games), edition.action_count), bool)
        calls.mark_legal(states, tables_of(edition), masks)
        observer.observe(states, np.where(shown, seats, NONE), observations)
        actions = batch.moves[np.where(playing, firsts + move, 0)].astype(np.int64)
        columns = {
            "observation": observations,
            "action_mask": masks,
            "action": actions,
            "game": numbers,
            "seat": seats,
        }
        columns |= {"win": wins[every, seats].astype(np.float32), "margin": margins[every, seats]}
        yield {name: column[shown] for name, column in columns.items()}
        if calls.step_some(states, tables_of(edition), every[playing], actions[playing]) != NONE:
            raise InputError(
                "the league's stored moves are not legal in this ttr-sim; it was altered after it was played"
            )
