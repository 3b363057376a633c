"""What a hand can pay for, and in which ways (rulings 14 to 21, 25 and 26)."""

from ttr_sim._constants import MAX_LENGTH
from ttr_sim._core.jit import inline, kernel
from ttr_sim._core.layout import COLOR_COUNT, GRAY, LOCOMOTIVE, NONE, SURCHARGE, Actions, Rules, State
from ttr_sim._core.machine import WORD, bit_of, lowest, without_lowest, word_of


@inline
def add_action(actions: Actions, action: int) -> None:
    actions.items[actions.count] = action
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
def matched_by_color(game: State, rules: Rules, seat: int, word: int, most: int, locomotives: int) -> int:
    """The routes that one colour and so many locomotives are long enough for."""
    routes = rules.within[word, GRAY, min(most + locomotives, MAX_LENGTH)]
    for color in range(COLOR_COUNT):
        routes |= rules.within[word, color, min(game.hand[seat, color] + locomotives, MAX_LENGTH)]
    return routes


@inline
def within_reach(game: State, rules: Rules, seat: int, word: int) -> int:
    """One word of the routes that are open to a seat and fit its trains."""
    return game.open[seat, word] & rules.fits[word, min(game.trains[seat], MAX_LENGTH)]


@kernel
def claimable(game: State, rules: Rules, seat: int, word: int) -> int:
    """One word of the routes that a seat can claim with its hand and trains."""
    most, locomotives = most_of_a_color(game, seat), game.hand[seat, LOCOMOTIVE]
    reach = within_reach(game, rules, seat, word)
    paid = matched_by_color(game, rules, seat, word, most, locomotives)
    paid &= rules.wild_with[word, min(locomotives, MAX_LENGTH)]
    if rules.not_wild[word]:
        paid |= matched_by_color(game, rules, seat, word, most, 0) & rules.not_wild[word]
    unpaid = reach & rules.tradable[word] & ~paid & rules.fits[word, min(game.hand_size[seat], MAX_LENGTH)]
    while unpaid:
        place = lowest(unpaid)
        paid |= int(can_trade_for(game, rules, seat, word * WORD + place, most)) << place
        unpaid = without_lowest(unpaid)
    return reach & paid


@kernel
def can_pay_pending(game: State, rules: Rules) -> bool:
    """Whether the seat to move can pay for the route or station that it has chosen."""
    if game.route == NONE:
        return can_build_station(game, rules, game.seat)
    return claimable(game, rules, game.seat, word_of(game.route)) & bit_of(game.route) != 0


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
    """List the ways to pay the pending route, station or surcharge, in ascending order."""
    seat, route = game.seat, game.route
    wild, ferry, trade = game.hand[seat, LOCOMOTIVE], 0, 0
    if game.phase == SURCHARGE:
        price, color = game.owed, game.surcharge_color
        ferry = price if color == LOCOMOTIVE else 0
    elif route == NONE:
        price, color = station_price(game, seat), GRAY
    else:
        price, color, ferry, trade = (
            rules.length[route],
            rules.color[route],
            rules.ferry[route],
            rules.trade[route],
        )
        wild *= rules.wild[route]
    fewest = max(1, price - wild) if trade == 0 else 1
    for paid in range(0 if color == GRAY else color, COLOR_COUNT if color == GRAY else color + 1):
        for cards in range(fewest, min(game.hand[seat, paid], price - ferry) + 1):
            list_ways(game, rules, actions, paid, cards, price, trade, wild)
    list_ways(game, rules, actions, LOCOMOTIVE, 0, price, trade, wild)
