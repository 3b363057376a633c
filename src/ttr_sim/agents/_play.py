"""Compiled play: each built-in bot is chosen by its number, so a whole game needs no Python."""

from ttr_sim._core.cards import legal_picks
from ttr_sim._core.chance import scale
from ttr_sim._core.jit import entry, inline, shared
from ttr_sim._core.layout import ACTIONS, OVER, SECOND_CARD, TURN, Rules, RulesArray, State, States
from ttr_sim._core.legal import list_legal
from ttr_sim._core.machine import local, lowest
from ttr_sim._core.step import step
from ttr_sim.agents._planner.decide import planner_action
from ttr_sim.agents._seat import GREEDY, IN_PYTHON, PLANNING, RANDOM, Seat, Seats, random_word, take_seat
from ttr_sim.agents._simple import cheapest_action, greedy_turn, hoarder_turn


@inline
def random_action(game: State, rules: Rules, word: int) -> int:
    actions = local(ACTIONS)
    list_legal(game, rules, actions)
    return actions.items[scale(word, actions.count)]


@inline
def decide(game: State, rules: Rules, seat: Seat) -> int:
    """The action of the built-in bot that is to move. No bot reads what its seat cannot see."""
    if seat.bot == RANDOM:
        return random_action(game, rules, random_word(seat))
    if seat.bot == PLANNING:
        return planner_action(game, rules, seat.planner)
    if game.phase == SECOND_CARD:
        return lowest(legal_picks(game, rules, True))
    if game.phase != TURN:
        return cheapest_action(game, rules)
    return greedy_turn(game, rules) if seat.bot == GREEDY else hoarder_turn(game, rules)


@inline
def take_seats(game: State, seats: Seats, key: int) -> None:
    for number in range(game.players):
        take_seat(seats[number], number, key)


@shared
def play_on(game: State, rules: Rules, seats: Seats) -> int:
    """Play until the game is over or a seat that Python plays is to move. Returns the decisions made."""
    decisions = 0
    while game.phase != OVER and seats[game.seat].bot != IN_PYTHON:
        step(game, rules, decide(game, rules, seats[game.seat]))
        decisions += 1
    return decisions


@entry
def seat_bots(games: States, seats: Seats, key: int) -> None:
    take_seats(games[0], seats, key)


@entry
def play_first(games: States, rules: RulesArray, seats: Seats) -> int:
    return play_on(games[0], rules[0], seats)


@entry
def decide_first(games: States, rules: RulesArray, seats: Seats, word: int) -> int:
    """What the bot `seats[0]` would play in the first game, given a random word."""
    if seats[0].bot == RANDOM:
        return random_action(games[0], rules[0], word)
    seats[0].planner.plan.valid = False
    return decide(games[0], rules[0], seats[0])
