"""The Grand Tour: tickets that are joined by two paths which share no route (rulings 43 and 44)."""

from ttr_sim._core.layout import Rules, Score, State
from ttr_sim._core.loops import LABELS, find_loops
from ttr_sim._core.tickets import points_reached
from ttr_sim._jit import kernel, local


@kernel
def count_toured_tickets(game: State, rules: Rules, score: Score, seat: int) -> int:
    loops = local(LABELS)
    find_loops(game, rules, seat, loops)
    count = 0
    for place in range(game.ticket_count[seat]):
        count += points_reached(rules, loops.of_city, game.tickets[seat, place]) > 0
    return count
