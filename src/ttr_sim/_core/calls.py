"""The core's entries from Python. Each takes an array of games, and most work on all of them."""

from ttr_sim._core.chance import derive
from ttr_sim._core.deal import clear_table, deal
from ttr_sim._core.hidden import deal_hidden, hide
from ttr_sim._core.jit import FlagRows, Ints, entry, inline
from ttr_sim._core.layout import (
    ACTIONS,
    NONE,
    OVER,
    SURCHARGE,
    Rules,
    RulesArray,
    Scores,
    State,
    States,
)
from ttr_sim._core.legal import is_listed, list_legal
from ttr_sim._core.machine import copy_record, local
from ttr_sim._core.routes import close_route, place_station, place_trains
from ttr_sim._core.scoring import score_game
from ttr_sim._core.step import assess_surcharge, step

SLICE = 20_000  # games for one call, since Ctrl-C waits until it returns
_SEED_BITS = 2**63 - 1


@inline
def deal_seed(seed: int, number: int) -> int:
    """The seed of a numbered deal of a batch or league. `Game(seed=...)` takes it."""
    return derive(seed, number) & _SEED_BITS


@inline
def is_legal(game: State, rules: Rules, action: int) -> bool:
    actions = local(ACTIONS)
    list_legal(game, rules, actions)
    return is_listed(actions, action)


@entry
def fill_deal_seeds(seed: int, numbers: Ints, seeds: Ints) -> None:
    for index in range(len(numbers)):
        seeds[index] = deal_seed(seed, numbers[index])


@entry
def deal_games(games: States, rules: RulesArray, players: int, indices: Ints, seeds: Ints) -> None:
    for place in range(len(indices)):
        deal(games[indices[place]], rules[0], players, seeds[place])


@entry
def legal_actions(games: States, rules: RulesArray, into: Ints) -> int:
    """List the first game's legal actions, and return their count."""
    actions = local(ACTIONS)
    list_legal(games[0], rules[0], actions)
    for place in range(actions.count):
        into[place] = actions.items[place]
    return actions.count


@entry
def mark_legal(games: States, rules: RulesArray, masks: FlagRows) -> None:
    actions = local(ACTIONS)
    for index in range(len(games)):
        list_legal(games[index], rules[0], actions)
        for place in range(actions.count):
            masks[index, actions.items[place]] = True


@entry
def step_first(games: States, rules: RulesArray, action: int) -> bool:
    """Play an action in the first game if it is legal, and say whether it was."""
    legal = is_legal(games[0], rules[0], action)
    if legal:
        step(games[0], rules[0], action)
    return legal


@entry
def step_all(games: States, rules: RulesArray, actions: Ints) -> int:
    """Play an action in each unfinished game. If one is illegal, play none and return its index."""
    for index in range(len(games)):
        if games[index].phase != OVER and not is_legal(games[index], rules[0], actions[index]):
            return index
    for index in range(len(games)):
        if games[index].phase != OVER:
            step(games[index], rules[0], actions[index])
    return NONE


@entry
def score_games(games: States, rules: RulesArray, scores: Scores) -> None:
    for index in range(len(games)):
        score_game(games[index], rules[0], scores[index])


@entry
def copy_game(games: States, index: int, into: States, place: int) -> None:
    """NumPy copies a record field by field, which is many times slower."""
    copy_record(into[place], games[index])


@entry
def copy_as_seen(games: States, index: int, seat: int, into: States) -> None:
    copy_record(into[0], games[index])
    hide(into[0], seat)


@entry
def copy_and_deal_hidden(seen: States, rules: RulesArray, seat: int, seed: int, into: States) -> None:
    copy_record(into[0], seen[0])
    deal_hidden(into[0], rules[0], seat, seed)


@entry
def clear_first(games: States, rules: RulesArray, players: int, seed: int) -> None:
    clear_table(games[0], rules[0], players, seed)


@entry
def place_pieces(games: States, rules: RulesArray, seat: int, routes: Ints, stations: Ints) -> None:
    """Put a seat's routes and stations on the board, free of charge. Seat NONE closes the routes."""
    for route in routes:
        if seat == NONE:
            close_route(games[0], route)
        else:
            place_trains(games[0], rules[0], seat, route)
    for city in stations:
        place_station(games[0], seat, city)


@entry
def restore_surcharge(games: States, rules: RulesArray) -> None:
    if games[0].phase == SURCHARGE:
        assess_surcharge(games[0], rules[0])
