"""The bots that are kernels. None reads what its seat cannot see."""

from ttr_sim._core.kernels import random_legal
from ttr_sim._core.layout import TURN, Rules, RulesArray, State, States
from ttr_sim._jit import Ints, call_at, callback, entry, inline
from ttr_sim.agents._planner.decide import planner_action
from ttr_sim.agents._seat import Seat, Seats, random_word
from ttr_sim.agents._simple import finish_turn, greedy_turn, hoarder_turn


@callback
def random_move(game: State, rules: Rules, seat: Seat) -> int:
    return random_legal(game, rules, random_word(seat))


@callback
def greedy_move(game: State, rules: Rules, seat: Seat) -> int:
    return greedy_turn(game, rules) if game.phase == TURN else finish_turn(game, rules)


@callback
def hoarder_move(game: State, rules: Rules, seat: Seat) -> int:
    return hoarder_turn(game, rules) if game.phase == TURN else finish_turn(game, rules)


@callback
def planner_move(game: State, rules: Rules, seat: Seat) -> int:
    return planner_action(game, rules, seat.planner)


@inline
def decide(game: State, rules: Rules, seat: Seat, bots: Ints) -> int:
    """Return the action of the bot at a seat. `bots` comes from `bot_addresses`."""
    if seat.bot >= len(bots) or bots[seat.bot] == 0:
        raise LookupError("no kernel is loaded for the bot at this seat")
    return call_at(bots[seat.bot], game, rules, seat)


@entry
def decide_first(games: States, rules: RulesArray, seats: Seats, bots: Ints, word: int) -> int:
    """Return what the new seat `seats[0]` would play in the first game, were `word` its next random one."""
    seats[0].stream[0] = word
    return decide(games[0], rules[0], seats[0], bots)
