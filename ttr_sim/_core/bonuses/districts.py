"""The districts whose places a seat has all joined. Each counts its number (ruling 50)."""

from ttr_sim._core.layout import Rules, Score, State
from ttr_sim._core.routes import joined
from ttr_sim._jit import inline, kernel


@inline
def completes_district(game: State, rules: Rules, seat: int, first: int) -> bool:
    """Whether a city is the first of its district, and joined to all the others."""
    city = rules.next_in_district[first]
    while city > first and joined(game, seat, first, city):
        city = rules.next_in_district[city]
    return city == first


@kernel
def sum_districts(game: State, rules: Rules, score: Score, seat: int) -> int:
    total = 0
    for city in range(rules.city_count):
        if rules.district[city] and completes_district(game, rules, seat, city):
            total += rules.district[city]
    return total
