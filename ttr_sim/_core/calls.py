"""The core's entries from Python. Each takes an array of games, and most work on all of them."""

from ttr_sim._core.chance import deal_seed
from ttr_sim._core.deal import clear_table, deal
from ttr_sim._core.hidden import deal_hidden, hide
from ttr_sim._core.keys import Keys, write_key
from ttr_sim._core.layout import (
    ACTIONS,
    NONE,
    OVER,
    SURCHARGE,
    RulesArray,
    Scores,
    States,
)
from ttr_sim._core.legal import is_legal, list_legal
from ttr_sim._core.loops import LABELS, find_loops
from ttr_sim._core.payments import cards_missing, within_reach
from ttr_sim._core.routes import close_route, place_station, place_trains
from ttr_sim._core.scoring import score_game, share_win
from ttr_sim._core.stations import LOANS, borrow_best, lent_route
from ttr_sim._core.step import assess_surcharge, step
from ttr_sim._core.tickets import points_reached, ticket_score
from ttr_sim._jit import FlagRows, Flags, Ints, atomic, copy_record, local
from ttr_sim._jit.bits import members

SLICE = 20_000  # games for one call, since Ctrl-C waits until it returns


@atomic
def fill_deal_seeds(seeds: Ints, numbers: Ints) -> None:
    """Replace each seed with that of its numbered deal."""
    for index in range(len(seeds)):
        seeds[index] = deal_seed(seeds[index], numbers[index])


@atomic
def deal_games(games: States, rules: RulesArray, players: int, indices: Ints, seeds: Ints) -> None:
    for place in range(len(indices)):
        deal(games[indices[place]], rules[0], players, seeds[place])


@atomic
def legal_actions(games: States, rules: RulesArray, into: Ints) -> int:
    """List the first game's legal actions, and return their count."""
    actions = local(ACTIONS)
    list_legal(games[0], rules[0], actions)
    count = 0
    for word in range(rules[0].action_words):
        for action in members(actions.words[word], word):
            into[count] = action
            count += 1
    return count


@atomic
def mark_legal(games: States, rules: RulesArray, masks: FlagRows) -> None:
    actions = local(ACTIONS)
    for index in range(len(games)):
        list_legal(games[index], rules[0], actions)
        for word in range(rules[0].action_words):
            for action in members(actions.words[word], word):
                masks[index, action] = True


@atomic
def step_first(games: States, rules: RulesArray, action: int) -> bool:
    """Play an action in the first game if it is legal, and say whether it was."""
    legal = is_legal(games[0], rules[0], action)
    if legal:
        step(games[0], rules[0], action)
    return legal


@atomic
def step_all(games: States, rules: RulesArray, actions: Ints) -> int:
    """Play an action in each unfinished game. If one is illegal, play none and return its index."""
    for index in range(len(games)):
        if games[index].phase != OVER and not is_legal(games[index], rules[0], actions[index]):
            return index
    for index in range(len(games)):
        if games[index].phase != OVER:
            step(games[index], rules[0], actions[index])
    return NONE


@atomic
def score_games(games: States, rules: RulesArray, scores: Scores) -> None:
    for index in range(len(games)):
        score_game(games[index], rules[0], scores[index])


@atomic
def score_forfeit(games: States, rules: RulesArray, seat: int, scores: Scores) -> None:
    """Score the first game as it stands, with the win shared among all the other seats."""
    score_game(games[0], rules[0], scores[0])
    share_win(scores[0], (1 << games[0].players) - 1 - (1 << seat))


@atomic
def list_loans(games: States, rules: RulesArray, seat: int, routes: Ints) -> None:
    """The route, or NONE, that each of a seat's stations would borrow if the first game ended now."""
    loans = local(LOANS)
    borrow_best(games[0], rules[0], seat, loans)
    for station in range(len(routes)):
        routes[station] = lent_route(loans, station)


@atomic
def list_standings(games: States, rules: RulesArray, seat: int, points: Ints, toured: Flags) -> None:
    """What each of a seat's tickets would score if the first game ended now, and whether two paths join it."""
    loans = local(LOANS)
    loops = local(LABELS)
    borrow_best(games[0], rules[0], seat, loans)
    find_loops(games[0], rules[0], seat, loops)
    for place in range(len(points)):
        ticket = games[0].tickets[seat, place]
        points[place] = ticket_score(rules[0], loans.network, ticket)
        toured[place] = points_reached(rules[0], loops.of_city, ticket) > 0


@atomic
def copy_game(games: States, index: int, into: States, place: int) -> None:
    """NumPy copies a record field by field, which is many times slower."""
    copy_record(into[place], games[index])


@atomic
def copy_as_seen(games: States, index: int, seat: int, into: States) -> None:
    copy_record(into[0], games[index])
    hide(into[0], seat)


@atomic
def copy_and_deal_hidden(seen: States, rules: RulesArray, seat: int, seeds: Ints, into: States) -> None:
    for place in range(len(seeds)):
        copy_record(into[place], seen[0])
        deal_hidden(into[place], rules[0], seat, seeds[place])


@atomic
def clear_first(games: States, rules: RulesArray, players: int, seed: int) -> None:
    clear_table(games[0], rules[0], players, seed)


@atomic
def place_pieces(games: States, rules: RulesArray, seat: int, routes: Ints, stations: Ints) -> None:
    """Put a seat's routes and stations on the board, free of charge. Seat NONE closes the routes."""
    for route in routes:
        if seat == NONE:
            close_route(games[0], route)
        else:
            place_trains(games[0], rules[0], seat, route)
    for city in stations:
        place_station(games[0], seat, city)


@atomic
def restore_surcharge(games: States, rules: RulesArray) -> None:
    if games[0].phase == SURCHARGE:
        assess_surcharge(games[0], rules[0])


@atomic
def copy_games(games: States, indices: Ints, into: States) -> None:
    for place in range(len(indices)):
        copy_record(into[place], games[indices[place]])


@atomic
def copy_as_movers_see(games: States, indices: Ints, into: States) -> None:
    for place in range(len(indices)):
        copy_record(into[place], games[indices[place]])
        hide(into[place], into[place].seat)


@atomic
def step_some(games: States, rules: RulesArray, indices: Ints, actions: Ints) -> int:
    """Play an action in each of some games. At the first illegal one, stop and return its place."""
    for place in range(len(indices)):
        if not is_legal(games[indices[place]], rules[0], actions[place]):
            return place
        step(games[indices[place]], rules[0], actions[place])
    return NONE


@atomic
def key_first(games: States, rules: RulesArray, viewer: int, keys: Keys) -> int:
    write_key(keys[0], games[0], rules[0], viewer)
    return keys[0].size


@atomic
def count_missing(games: States, rules: RulesArray, seat: int, route: int) -> int:
    return cards_missing(games[0], rules[0], seat, route)


@atomic
def mark_within_reach(games: States, rules: RulesArray, seat: int, routes: Flags) -> None:
    for word in range(rules[0].words):
        for route in members(within_reach(games[0], rules[0], seat, word), word):
            routes[route] = True
