"""What a hand can pay for, and in which ways (rulings 14 to 21, 25 and 26)."""

from ttr_sim._core.layout import (
    COLOR_COUNT,
    GRAY,
    LOCOMOTIVE,
    NONE,
    ROUTE_SET,
    ROUTE_WORDS,
    SURCHARGE,
    Actions,
    RouteSet,
    Rules,
    State,
)
from ttr_sim._jit import inline, kernel, local
from ttr_sim._jit.bits import bit_of, holds, members, word_of
from ttr_sim._jit.lanes import read_lanes, union, write_lanes
from ttr_sim._support.constants import MAX_LENGTH


@inline
def add_action(actions: Actions, action: int) -> None:
    actions.words[word_of(action)] |= bit_of(action)
    actions.count += 1


@inline
def most_of_a_color(game: State, seat: int) -> int:
    most = 0
    for color in range(COLOR_COUNT):
        most = max(most, game.hand[seat, color])
    return most


@inline
def station_price(game: State, seat: int) -> int:
    return game.station_count[seat] + 1


@inline
def can_build_station(game: State, rules: Rules, seat: int) -> bool:
    if game.station_count[seat] >= rules.stations:
        return False
    return most_of_a_color(game, seat) + game.hand[seat, LOCOMOTIVE] >= station_price(game, seat)


@inline
def covers(game: State, seat: int, length: int, trade: int, face_value: int) -> bool:
    """Whether the rest of the hand can be traded for what `face_value` cards leave unpaid."""
    return game.hand_size[seat] - face_value >= (length - face_value) * trade


@inline
def can_trade_for(game: State, rules: Rules, seat: int, route: int, most: int) -> bool:
    length, color = rules.length[route], rules.color[route]
    cards = min(most if color == GRAY else game.hand[seat, color], length - rules.ferry[route])
    locomotives = min(game.hand[seat, LOCOMOTIVE] * rules.wild[route], length - cards)
    return covers(game, seat, length, rules.trade[route], cards + locomotives)


@inline
def match_colors(
    game: State, rules: Rules, seat: int, most: int, locomotives: int, matched: RouteSet
) -> None:
    """Find the routes that one colour and so many locomotives are long enough for."""
    routes = read_lanes(rules.within[GRAY, min(most + locomotives, MAX_LENGTH)], 0)
    for color in range(COLOR_COUNT):
        of_color = rules.within[color, min(game.hand[seat, color] + locomotives, MAX_LENGTH)]
        routes = union(routes, read_lanes(of_color, 0))
    write_lanes(matched.words, 0, routes)


@inline
def within_reach(game: State, rules: Rules, seat: int, word: int) -> int:
    """One word of the routes that are open to a seat and fit its trains."""
    return game.open[seat, word] & rules.fits[min(game.trains[seat], MAX_LENGTH), word]


@kernel
def add_without_wilds(game: State, rules: Rules, seat: int, most: int, paid: RouteSet) -> None:
    """Add the routes on which locomotives are not wild, and those that cards can be traded for."""
    by_color = local(ROUTE_SET)
    match_colors(game, rules, seat, most, 0, by_color)
    for word in range(rules.words):
        paid.words[word] |= by_color.words[word] & rules.not_wild[word]
        unpaid = within_reach(game, rules, seat, word) & rules.tradable[word] & ~paid.words[word]
        for route in members(unpaid & rules.fits[min(game.hand_size[seat], MAX_LENGTH), word], word):
            paid.words[word] |= bit_of(route) * can_trade_for(game, rules, seat, route, most)


@inline
def find_claimable(game: State, rules: Rules, seat: int, routes: RouteSet) -> None:
    """The routes that a seat can claim with its hand and trains."""
    most = most_of_a_color(game, seat)
    locomotives = game.hand[seat, LOCOMOTIVE]
    match_colors(game, rules, seat, most, locomotives, routes)
    for word in range(ROUTE_WORDS):
        routes.words[word] &= rules.wild_with[min(locomotives, MAX_LENGTH), word]
    if rules.other_ways_to_pay:
        add_without_wilds(game, rules, seat, most, routes)
    for word in range(ROUTE_WORDS):
        routes.words[word] &= within_reach(game, rules, seat, word)


@kernel
def can_pay_pending(game: State, rules: Rules) -> bool:
    """Whether the seat to move can pay for the route or station that it has chosen."""
    if game.route == NONE:
        return can_build_station(game, rules, game.seat)
    routes = local(ROUTE_SET)
    find_claimable(game, rules, game.seat, routes)
    return holds(routes.words, game.route)


@inline
def list_ways(
    game: State, rules: Rules, actions: Actions, color: int, cards: int, price: int, trade: int, wild: int
) -> None:
    """List the payments that use exactly `cards` of a colour, with up to `wild` locomotives."""
    short = price - cards
    if trade == 0:
        if short <= wild:
            add_action(actions, rules.pay_action[color, cards, short])
        return
    for locomotives in range(min(wild, short) + 1):
        if covers(game, game.seat, price, trade, cards + locomotives):
            add_action(actions, rules.pay_action[color, cards, locomotives])


@kernel
def list_payments(game: State, rules: Rules, actions: Actions) -> None:
    """Add the ways to pay the pending route, station or surcharge."""
    seat, route = game.seat, game.route
    wild = game.hand[seat, LOCOMOTIVE]
    ferry = 0
    trade = 0
    if game.phase == SURCHARGE:
        price, color = game.owed, game.surcharge_color
        ferry = price if color == LOCOMOTIVE else 0
    elif route == NONE:
        price = station_price(game, seat)
        color = GRAY
    else:
        price = rules.length[route]
        color = rules.color[route]
        ferry = rules.ferry[route]
        trade = rules.trade[route]
        wild *= rules.wild[route]
    fewest = max(1, price - wild) if trade == 0 else 1
    plentiful = 0
    for paid in range(COLOR_COUNT):
        plentiful |= (game.hand[seat, paid] >= fewest) << paid
    for paid in members(plentiful if color == GRAY else plentiful & bit_of(color), 0):
        for cards in range(fewest, min(game.hand[seat, paid], price - ferry) + 1):
            list_ways(game, rules, actions, paid, cards, price, trade, wild)
    list_ways(game, rules, actions, LOCOMOTIVE, 0, price, trade, wild)


@inline
def cards_missing(game: State, rules: Rules, seat: int, route: int) -> int:
    """The fewest cards of the right kinds that a hand lacks for a route. A trade counts only if it pays in full."""
    most = most_of_a_color(game, seat)
    if rules.trade[route] and can_trade_for(game, rules, seat, route, most):
        return 0
    color = rules.color[route]
    cards = min(most if color == GRAY else game.hand[seat, color], rules.length[route] - rules.ferry[route])
    return max(0, rules.length[route] - cards - game.hand[seat, LOCOMOTIVE] * rules.wild[route])
