"""A seat's candidate moves, weighed by the search."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttr_sim._game import Game, View, checked_seed, view_of
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim.agents._beliefs.belief import belief
from ttr_sim.agents._compiled import require_move
from ttr_sim.agents._search.search import MAX_ROLLOUTS, NetworkSettings, Searcher, Settings
from ttr_sim.boards import Ticket

LEAST_ROLLOUTS = 100
MOVES = 12
# Each has its settings and its usual number of rollouts.
ADVISERS = {
    "mcts": (Settings(width=MOVES, depth=1), 12_000),
    "champion": (NetworkSettings(width=MOVES), 6_000),
}
GLANCE = NetworkSettings(width=MOVES, horizon=4)
Z = 1.96


@dataclass(frozen=True, kw_only=True)
class Move:
    """A candidate move. Each error is half of a 95% interval, and covers the sampling, not the model of play.

    Attributes:
        margin: The expected final score, less the best rival's.
    """

    action: int
    text: str
    win_chance: float
    win_error: float
    margin: float
    margin_error: float


@dataclass(frozen=True, kw_only=True)
class Advice:
    """What `advise` found.

    Attributes:
        seat: Whose decision it is.
        moves: The candidates, best first.
        rollouts_per_move: How many games were played out for each of them.
        rival_tickets: By rival's seat, the chance that it holds each ticket, likeliest first.
        rival_styles: By rival's seat, the chance that it plays most like each of three built-in bots.
    """

    seat: int
    moves: tuple[Move, ...]
    rollouts_per_move: int
    rival_tickets: dict[int, dict[Ticket, float]]
    rival_styles: dict[int, dict[str, float]]


def _as_view(given: Any) -> Any:
    if isinstance(given, Mapping):
        return view_of(given)
    return given.view(given.seat) if isinstance(given, Game) else given


def _move(view: View, tally: np.void, count: int) -> Move:
    action = int(tally["action"])
    wins = float(tally["win"])
    margin = float(tally["margin"])
    padded = count + Z**2  # as in Agresti and Coull's interval, so that a clean sweep still has an error
    win_variance = (tally["win_squared"] + Z**2 / 2) / padded - ((wins + Z**2 / 2) / padded) ** 2
    margin_variance = max(0.0, tally["margin_squared"] - margin**2 / count) / (count - 1)
    win_error, margin_error = Z * math.sqrt(win_variance / padded), Z * math.sqrt(margin_variance / count)
    return Move(
        action=action,
        text=view.describe(action),
        win_chance=wins / count,
        win_error=win_error,
        margin=margin / count,
        margin_error=margin_error,
    )


def _weighed(view: View, settings: Settings, rollouts: int, seed: int) -> tuple[tuple[Move, ...], int]:
    """The moves, best first, and the rollouts that each has had."""
    searcher = Searcher(view.edition, settings, 0)
    searcher.begin(view, seed)
    searcher.play(rollouts)
    each = int(searcher.record["worlds"])
    ranking = np.argsort(-searcher.candidates["estimate"]["mean"], kind="stable")
    return tuple(_move(view, searcher.candidates[place], each) for place in ranking), each


def glance(view: View, rollouts: int, seed: int) -> tuple[Move, ...]:
    """The champion's moves, best first, from shorter rollouts. It suits a caller with many decisions to sift."""
    return _weighed(view, GLANCE, rollouts, seed)[0]


def advise(
    view: View | Game | Mapping[str, Any], *, rollouts: int | None = None, seed: int = 0, agent: str = "mcts"
) -> Advice:
    """Weigh the moves of the seat that is to move, from what that seat can see.

    Every candidate is played out in the same sampled worlds.

    Args:
        view: A view, or a game or position, of which only the mover's view is used.
        rollouts: Games to play out, for all candidates together: 12,000 for `mcts`, 6,000 for `champion`.
        agent: "mcts" has planners play to the end. "champion", which is stronger, has the network play some turns
            and estimate the rest.

    Raises:
        InputError: If the game is over, another seat is to move, or the budget is out of range.
    """
    if not isinstance(agent, str) or agent not in ADVISERS:
        raise InputError(f"advice comes from {' or '.join(ADVISERS)}, not {agent!r}")
    settings, usual = ADVISERS[agent]
    rollouts = whole_number(usual if rollouts is None else rollouts, "rollouts", LEAST_ROLLOUTS, MAX_ROLLOUTS)
    seen = _as_view(view)
    require_move(seen)
    moves, each = _weighed(seen, settings, rollouts, checked_seed(seed))
    beliefs = belief(seen)
    rivals = [seat for seat in range(seen.players) if seat != seen.seat]
    return Advice(
        seat=seen.seat,
        moves=moves,
        rollouts_per_move=each,
        rival_tickets={seat: beliefs.tickets(seat) for seat in rivals},
        rival_styles={seat: beliefs.styles(seat) for seat in rivals},
    )
