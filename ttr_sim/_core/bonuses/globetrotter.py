"""The bonus for the most tickets done. All who tie get it (rulings 30 and 39)."""

from ttr_sim._core.layout import Rules, Score, State
from ttr_sim._jit import inline


@inline
def has_most_tickets(game: State, rules: Rules, score: Score, seat: int) -> int:
    ahead = 0
    for rival in range(game.players):
        ahead += score.tickets_done[rival] > score.tickets_done[seat]
    return ahead == 0
