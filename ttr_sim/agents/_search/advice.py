"""A seat's candidate moves, weighed by the search."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ttr_sim._game import Game, View, checked_seed, view_of
from ttr_sim._support.errors import InputError, shown, whole_number
from ttr_sim._support.intervals import standard_errors
from ttr_sim.agents._beliefs.belief import belief
from ttr_sim.agents._compiled import require_move
from ttr_sim.agents._search.agent import SearchingAgent
from ttr_sim.agents._search.correction import corrected_chance, corrected_error, margin_correction
from ttr_sim.agents._search.network_agents import NetworkSearch
from ttr_sim.agents._search.search import MAX_ROLLOUTS, Searcher
from ttr_sim.agents._specs import as_agent
from ttr_sim.boards import Ticket

LEAST_ROLLOUTS = 100
MOVES = 12
MCTS_ROLLOUTS, NETWORK_ROLLOUTS = 12_000, 6_000


@dataclass(frozen=True, kw_only=True)
class Move:
    """A candidate move. Each error is half of a 95% interval, and covers the sampling, not the model of play.

    Attributes:
        probability: How likely the search is to choose it, which a network can be trained towards.
        margin: The expected final score, less the best rival's.
    """

    action: int
    text: str
    probability: float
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
        rollouts_per_move: How many games were played out for the figures of each. As many others chose the order.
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


def _move(view: View, tally: np.void, count: int, probabilities: np.ndarray) -> Move:
    action = int(tally["action"])
    wins = float(tally["win"])
    margin = float(tally["margin"])
    z = float(standard_errors())
    padded = count + z**2  # as in Agresti and Coull's interval, so that a clean sweep still has an error
    win_variance = (tally["win_squared"] + z**2 / 2) / padded - ((wins + z**2 / 2) / padded) ** 2
    margin_variance = max(0.0, tally["margin_squared"] - margin**2 / count) / (count - 1)
    win_error, margin_error = z * math.sqrt(win_variance / padded), z * math.sqrt(margin_variance / count)
    return Move(
        action=action,
        text=view.describe(action),
        probability=float(probabilities[action]),
        win_chance=wins / count,
        win_error=win_error,
        margin=margin / count,
        margin_error=margin_error,
    )


def _corrected(view: View, move: Move, count: int) -> Move:
    return replace(
        move,
        win_chance=corrected_chance(view, move.win_chance, count),
        win_error=corrected_error(view, move.win_chance, move.win_error, count),
        margin=move.margin + margin_correction(view),
    )


def _weighed(view: View, agent: Any, rollouts: int, seed: int) -> tuple[tuple[Move, ...], int]:
    """List the moves, best first, and count the rollouts behind each one's figures.

    Half the budget orders them. The figures come from fresh worlds, since those that chose a move flatter it.
    """
    searcher = Searcher(view.edition, replace(agent._settings, width=MOVES, depth=1), 0)
    is_network = isinstance(agent, NetworkSearch)
    play = agent._play if is_network else lambda budgets: searcher.play(budgets[searcher])
    if not is_network:
        searcher.record["priors"] = -np.inf  # it has none for the moves that are not candidates
    searcher.begin(view, seed, probabilities=agent._priors([view])[0][0] if is_network else None)
    play({searcher: rollouts // 2})
    probabilities, first = searcher.improved()[0], int(searcher.record["worlds"])
    for tally in ("margin", "margin_squared", "win", "win_squared"):
        searcher.candidates[tally] = 0
    ranking = np.argsort(-searcher.candidates["estimate"]["mean"], kind="stable")
    play({searcher: rollouts})
    each = int(searcher.record["worlds"]) - first
    moves = [_move(view, searcher.candidates[place], each, probabilities) for place in ranking]
    return tuple(_corrected(view, move, each) if is_network else move for move in moves), each


def advise(
    view: View | Game | Mapping[str, Any],
    *,
    rollouts: int | None = None,
    seed: int = 0,
    agent: Any = "champion",
) -> Advice:
    """Weigh the moves of the seat that is to move, from what that seat can see.

    Every candidate is played out in the same sampled worlds (determinizations).

    Args:
        view: A view, or a game or position, of which only the mover's view is used.
        rollouts: Games to play out, for all candidates together: 6,000, or 12,000 for `mcts`.
        agent: A `Search`, or the spec of a search, such as "champion:path=run/best.npz". A network plays some turns
            and estimates the rest. "mcts", which is weaker, has planners play to the end.

    Raises:
        InputError: If the game is over, another seat is to move, or the budget is out of range.
    """
    search = as_agent(agent)
    if not isinstance(search, SearchingAgent):
        raise InputError(f"advice comes from a search: champion, mcts or a Search, not {shown(agent)}")
    usual = NETWORK_ROLLOUTS if isinstance(search, NetworkSearch) else MCTS_ROLLOUTS
    rollouts = whole_number(usual if rollouts is None else rollouts, "rollouts", LEAST_ROLLOUTS, MAX_ROLLOUTS)
    seen = _as_view(view)
    require_move(seen)
    moves, each = _weighed(seen, search, rollouts, checked_seed(seed))
    beliefs = belief(seen)
    rivals = [seat for seat in range(seen.players) if seat != seen.seat]
    return Advice(
        seat=seen.seat,
        moves=moves,
        rollouts_per_move=each,
        rival_tickets={seat: beliefs.tickets(seat) for seat in rivals},
        rival_styles={seat: beliefs.styles(seat) for seat in rivals},
    )
