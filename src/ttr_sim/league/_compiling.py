"""Compiling once, before a league, what every worker would otherwise compile for itself."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ttr_sim._core import deal, legal, scoring, step
from ttr_sim._game import Game
from ttr_sim.agents._beliefs import sampling
from ttr_sim.agents._mcts import candidates, outlook
from ttr_sim.agents._planner import plan as planning
from ttr_sim.league._entrants import Entrant
from ttr_sim.league._kernel import play_sheet
from ttr_sim.league._plan import Plan
from ttr_sim.league._referee import Referee
from ttr_sim.league._schedule import Schedule

# Large kernels that do not call each other's, so that two processes can build them at once.
_HERE: tuple[Any, ...] = (deal.deal, step.step, legal.list_legal, scoring.score_game)
_ASIDE: tuple[Any, ...] = (
    planning.make_plan,
    planning.value_keeps,
    sampling.form_first,
    sampling.sample_world,
    outlook.look_ahead,
    candidates.prior_of,
)
_CODE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import build_aside; build_aside()"


def build_aside() -> None:
    for kernel in _ASIDE:
        kernel.compile_once()


@contextmanager
def _second_compiler(workers: int) -> Iterator[None]:
    """On a first run, let another core put part of the kernels into the cache, where this process finds them."""
    entry: Any = play_sheet
    if workers < 2 or entry.overloads or Path(entry._cache.cache_path).exists():
        yield
        return
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-c", _CODE, *sys.path], stdin=quiet, stderr=quiet) as helper:
        try:
            for kernel in _HERE:
                kernel.compile_once()
            yield
        finally:
            helper.kill()


def compile_for(plan: Plan, workers: int) -> None:
    entrants = (Entrant("random", "random", built_in=True, compiled=True),) * plan.players
    schedule = Schedule(plan.players, (tuple(range(plan.players)),))
    with _second_compiler(workers):
        Referee(Plan(entrants, plan.edition, schedule, 0)).play(0, 1)
    if not all(entrant.suits_threads for entrant in plan.entrants):
        game = Game(plan.edition, plan.players, 0)
        game.step(game.view(game.seat).legal_actions()[0])
