"""The bonus for the longest path. All who tie get it (ruling 30)."""

from ttr_sim._core.layout import Rules, Score, State
from ttr_sim._jit import inline


@inline
def has_longest_path(game: State, rules: Rules, score: Score, seat: int) -> int:
    longer = 0
    for rival in range(game.players):
        longer += score.longest_path[rival] > score.longest_path[seat]
    return longer == 0
