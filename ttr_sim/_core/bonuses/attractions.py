"""The attractions that a seat's routes touch (ruling 49)."""

from ttr_sim._core.layout import Rules, Score, State
from ttr_sim._core.routes import reaches
from ttr_sim._jit import kernel


@kernel
def count_attractions(game: State, rules: Rules, score: Score, seat: int) -> int:
    count = 0
    for city in range(rules.city_count):
        count += rules.attraction[city] * reaches(game, rules, seat, city)
    return count
