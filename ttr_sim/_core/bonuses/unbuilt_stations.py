"""The points for stations that were not built (ruling 28)."""

from ttr_sim._core.layout import Rules, Score, State
from ttr_sim._jit import inline


@inline
def count_unbuilt_stations(game: State, rules: Rules, score: Score, seat: int) -> int:
    return rules.stations - game.station_count[seat]
