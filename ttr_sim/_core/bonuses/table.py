"""The table of end bonuses. House rules, scores, league rows, observations and pages all follow from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ttr_sim._core.bonuses.attractions import count_attractions
from ttr_sim._core.bonuses.districts import sum_districts
from ttr_sim._core.bonuses.globetrotter import has_most_tickets
from ttr_sim._core.bonuses.grand_tour import count_toured_tickets
from ttr_sim._core.bonuses.longest_path import has_longest_path
from ttr_sim._core.bonuses.unbuilt_stations import count_unbuilt_stations
from ttr_sim._core.layout import STATE, Rules, Score, State
from ttr_sim._core.routes import place_trains
from ttr_sim._jit import copy_record, inline, kernel, local, shared
from ttr_sim._support.constants import MAX_STEPS


class Bonus(NamedTuple):
    """One kind of end bonus.

    Attributes:
        name: Its key in `Result.bonuses`.
        count: The kernel that counts what a seat is paid for. The score has all but the bonuses by then.
        rule: The house rule that says what it pays: a number for each thing counted, or a list of totals.
        usa: That rule's value on the USA.
        needs: Another house rule without which there is no such bonus.
        column: The field of `City` that drives it.
        own: It depends on nothing but the seat's own routes and tickets. Observations show these.
        secret: It depends on tickets, so rivals cannot tell it.
    """

    name: str
    title: str
    count: Callable[..., int]
    rule: str
    usa: int | tuple[int, ...]
    meaning: str
    needs: str | None = None
    column: str | None = None
    own: bool = False
    secret: bool = False

    @property
    def number(self) -> int:
        """Its place in the table, and in the records."""
        return bonus_number(self.name)


BONUSES = (
    Bonus(
        "longest_path",
        "Longest path",
        has_longest_path,
        "longest_path_bonus",
        10,
        "Points for the longest path.",
    ),
    Bonus(
        "globetrotter",
        "Globetrotter",
        has_most_tickets,
        "globetrotter_bonus",
        0,
        "Points for the most tickets done.",
        secret=True,
    ),
    Bonus(
        "stations",
        "Unbuilt stations",
        count_unbuilt_stations,
        "station_points",
        4,
        "Points for each unbuilt station.",
        needs="stations",
    ),
    Bonus(
        "grand_tour",
        "Grand Tour",
        count_toured_tickets,
        "grand_tour_points",
        (),
        "Totals for 1, 2 ... tickets joined by two paths that share no route. The last serves for any more.",
        own=True,
        secret=True,
    ),
    Bonus(
        "attractions",
        "Attractions",
        count_attractions,
        "attraction_points",
        0,
        "Points for each attraction that a player's routes touch.",
        column="attraction",
        own=True,
    ),
    Bonus(
        "districts",
        "Districts",
        sum_districts,
        "district_points",
        0,
        "A district whose places are all joined scores its number so many times.",
        column="district",
        own=True,
    ),
)
BONUS_COUNT = len(BONUSES)


def bonus_number(name: str) -> int:
    return [bonus.name for bonus in BONUSES].index(name)


# For the bots that aim at them.
LONGEST_PATH, STATIONS, GRAND_TOUR, ATTRACTIONS, DISTRICTS = map(
    bonus_number, ("longest_path", "stations", "grand_tour", "attractions", "districts")
)


@inline
def bonus_for(rules: Rules, bonus: int, count: int) -> int:
    return rules.bonus_each[bonus] * count + rules.bonus_totals[bonus, min(count, MAX_STEPS)]


@inline
def award_nothing(game: State, rules: Rules, score: Score, seat: int) -> int:
    return 0


def _awarding(numbers: list[int]) -> Any:
    """A kernel that enters some bonuses in a seat's score, and returns their sum. Kernels cannot loop over kernels."""
    if not numbers:
        return award_nothing
    bonus = numbers[0]
    count = BONUSES[bonus].count
    award_rest = _awarding(numbers[1:])

    @inline
    def award(game: State, rules: Rules, score: Score, seat: int) -> int:
        points = 0
        if rules.has_bonus[bonus]:
            points = bonus_for(rules, bonus, count(game, rules, score, seat))
        score.bonuses[bonus, seat] = points
        return points + award_rest(game, rules, score, seat)

    return award


award_bonuses = _awarding(list(range(BONUS_COUNT)))
award_own_bonuses = _awarding([bonus.number for bonus in BONUSES if bonus.own])


@shared
def own_bonuses(game: State, rules: Rules, score: Score, seat: int) -> int:
    """Enter and sum the bonuses that depend on the seat alone."""
    return award_own_bonuses(game, rules, score, seat)


@kernel
def own_bonuses_with(game: State, rules: Rules, score: Score, seat: int, route: int) -> int:
    """The same, were the seat to have one more route."""
    after = local(STATE)
    copy_record(after, game)
    place_trains(after, rules, seat, route)
    return own_bonuses(after, rules, score, seat)
