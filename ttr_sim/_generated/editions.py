"""`random_edition`, which puts a generated board and its rules together."""

import numpy as np

from ttr_sim._editions import Edition, checked_players, edition
from ttr_sim._generated.maps import FAMILIES, draw_map
from ttr_sim._generated.names import city_names
from ttr_sim._generated.parts import draw_cities, draw_lengths, draw_routes, draw_tickets
from ttr_sim._generated.rules import draw_house_rules, suitable_trains
from ttr_sim._support.constants import MAX_CITIES
from ttr_sim._support.errors import InputError, RuleError, shown, suggestion, whole_number
from ttr_sim.boards import Board

FEWEST_CITIES = 8
CITIES_NEEDED = {2: FEWEST_CITIES, 3: 12, 4: 16, 5: 24}  # to seat so many players
CITIES_TO_LAST_TRAIN = 16  # with fewer, a game that ends only at 0 trains can run out of short routes
COVERED = (0.6, 0.72)  # the share of the spaces that a full table has trains for; on the USA it is 0.73


def random_edition(
    seed: int,
    cities: int = 30,
    *,
    family: str | None = None,
    max_players: int | None = None,
    house_rules: bool = False,
) -> Edition:
    """Generate a playable board, with tickets and trains that suit it.

    The same arguments give the same edition within a release. To keep one for good, `save` it.

    Args:
        seed: A whole number from 0 to 2**64 - 1.
        cities: From 8 to 128.
        family: "scattered" is like a printed map, "islands" has clusters joined by ferries, and "lattice" is a
            grid with gaps. By default the seed chooses.
        max_players: It seats from 2 to so many, as its `rules["max_players"]` says. The default is all that there
            is room for: 3 from 12 cities, 4 from 16 and 5 from 24. With fewer, each has more trains.
        house_rules: Whether to draw the rules too: those of a printed edition, with a few changes. Otherwise they
            are the USA's.

    Raises:
        InputError: If an argument is out of range, or there are too few cities for the players.

    >>> fresh = random_edition(3, cities=20)
    >>> len(fresh.board.cities), fresh.rules["max_players"]
    (20, 4)
    """
    seed = whole_number(seed, "seed", 0, 2**64 - 1)
    cities = whole_number(cities, "cities", FEWEST_CITIES, MAX_CITIES)
    players = _checked_seats(max_players, cities)
    if not isinstance(house_rules, bool | np.bool_):
        raise InputError(
            f"house_rules must be True or False, not {shown(house_rules)}; "
            "to set a rule yourself, use ttr_sim.edition(random_edition(...), trains=30)"
        )
    if family is None:
        family = FAMILIES[seed % len(FAMILIES)]
    if not isinstance(family, str) or family not in FAMILIES:
        raise InputError(
            f"unknown family {shown(family)}{suggestion(family, FAMILIES)}; use one of {', '.join(FAMILIES)}"
        )
    rng = np.random.default_rng([FAMILIES.index(family), cities, seed])
    while True:
        drawn = _draw(f"{family}-{cities}-{seed}", family, cities, players, bool(house_rules), rng)
        if drawn is not None:
            return drawn


def _checked_seats(max_players: int | None, cities: int) -> int:
    if max_players is None:
        return max(players for players, needed in CITIES_NEEDED.items() if cities >= needed)
    players = whole_number(max_players, "max_players", min(CITIES_NEEDED), max(CITIES_NEEDED))
    if cities < CITIES_NEEDED[players]:
        raise InputError(f"{players} players need at least {CITIES_NEEDED[players]} cities, not {cities}")
    return players


def _draw(
    name: str, family: str, cities: int, players: int, varied: bool, rng: np.random.Generator
) -> Edition | None:
    """Draw an edition, or None if its games might stall or its deal cannot be made."""
    base, changes = draw_house_rules(rng) if varied else ("usa", {})
    rules = {**edition(base).rules, **changes}
    to_last_train = rules["ticket_target"] > 0 or rules["final_round_trains"] == 0
    if to_last_train and cities < CITIES_TO_LAST_TRAIN:
        return None
    chart = draw_map(family, cities, rng)
    names = city_names(cities, rng)
    longest = 9 if varied and rng.random() < 0.3 else 6
    lengths = draw_lengths(chart, longest, 1 if to_last_train else 2, rng)
    routes = draw_routes(chart, names, lengths, rules["colors"], rng)
    trains = suitable_trains(routes, players, rules["doubles_from_players"], rng.uniform(*COVERED))
    if trains < max(10, lengths.max() + rules["final_round_trains"]):
        return None
    fewest_tickets = players * (rules["opening_tickets"] + 3) + 4
    tickets = draw_tickets(chart, names, lengths, trains, fewest_tickets, varied, rng)
    board = Board(routes, tickets, draw_cities(chart, names, rules, rng), name)
    try:
        drawn = edition(base, board, **changes, trains=trains, max_players=players)
        checked_players(drawn, players)
    except RuleError:  # too few long tickets for the players, say
        return None
    return drawn
