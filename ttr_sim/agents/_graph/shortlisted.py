"""The part of the graph that the built-in network reads, with what it makes of it, for games that it trains on."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import list_legal
from ttr_sim._core.layout import ACTIONS, RulesArray, States
from ttr_sim._jit import Flags, FloatRows, Floats, Ints, array_of, clear_record, entry, local
from ttr_sim.agents._graph.features import ACTION, FEATURES, GAME, ActionRows, GameRows
from ttr_sim.agents._graph.rows import describe_action, describe_game
from ttr_sim.agents._network.evaluation import evaluate_position
from ttr_sim.agents._network.inputs import MAX_OPTIONS
from ttr_sim.agents._network.records import EVALUATION
from ttr_sim.agents._network.weights import Weights
from ttr_sim.agents._seat import SEAT

SeatTable: TypeAlias = Annotated[Any, array_of(SEAT, 2)]


@entry
def rate_games(
    games: States,
    rules: RulesArray,
    boards: Ints,
    acting: Flags,
    unskilled: Flags,
    readers: SeatTable,
    tables: Ints,
    counts: Ints,
    game_rows: GameRows,
    values: FloatRows,
    actions: ActionRows,
    numbers: Ints,
    logits: Floats,
) -> int:
    """Run the network for each game's mover, and return how many actions were written."""
    legal, evaluation = local(ACTIONS), local(EVALUATION)
    written = 0
    for index in range(len(games)):
        game = games[index]
        seat = readers[tables[index], game.seat]
        seat.policy.unskilled = unskilled[index]
        clear_record(legal)
        if acting[index]:
            list_legal(game, rules[boards[index]], legal)
        evaluate_position(game, rules[boards[index]], seat.planner, seat.policy, legal, evaluation)
        describe_game(seat.policy, evaluation, game_rows[index])
        values[index, 0] = evaluation.margin / seat.policy.unit
        values[index, 1] = evaluation.score / seat.policy.unit
        counts[index] = evaluation.count
        for place in range(evaluation.count):
            describe_action(evaluation.options[place], True, actions[written])
            numbers[written] = evaluation.actions[place]
            logits[written] = evaluation.logits[place]
            written += 1
    return written


def rate_positions(
    weights: Weights,
    states: np.ndarray,
    rules: np.ndarray,
    boards: np.ndarray,
    acting: np.ndarray,
    unskilled: np.ndarray,
    readers: np.ndarray,
    tables: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Return each game's count of actions, row and values, and then each action's number, row and logit.

    Args:
        readers: `SEAT` records by table and seat, which keep each seat's plan from one call to the next.
        tables: Which table each game is at.
    """
    count, room = len(states), len(states) * MAX_OPTIONS
    counts, numbers, logits = np.empty(count, np.int64), np.empty(room, np.int64), np.empty(room, np.float32)
    games, values = np.empty((count, len(FEATURES["game"])), np.float32), np.empty((count, 2), np.float32)
    actions = np.empty((room, len(FEATURES["actions"])), np.float32)
    weights.seat_at(readers["policy"])
    readers["policy"]["contests"] = True  # a network that has no weights for them yet will learn some
    written = rate_games(
        *(states, rules, boards, acting, unskilled, readers, tables),
        *(counts, games.view(GAME)[:, 0], values, actions.view(ACTION)[:, 0], numbers, logits),
    )
    return counts, games, values, numbers[:written], actions[:written], logits[:written]
