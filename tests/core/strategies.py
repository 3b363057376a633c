"""Hypothesis strategies for small boards and house rules, on which a game takes few decisions."""

from itertools import combinations
from typing import NamedTuple

from core.mixed_boards import mixed_board
from hypothesis import strategies as st
from oracle.editions import BASE_GAMES, COLORS, EDITIONS
from oracle.policies import POLICIES

from ttr_sim.boards import Board, City, Route, Ticket

CITY_NAMES = ["Ash", "Bad Ems", "Côte-Nord", "Dale", "Elm 2", "Fen", "Glen", "Hull", "Ives"]
TIE_BREAKS = ["tickets", "stations", "path_bonus", "path"]

COMMON_RULES = {
    "face_up_cards": st.integers(0, 5),
    "face_up_locomotive_ends_turn": st.booleans(),
    "face_up_reset": st.booleans(),
    "face_up_without_supply": st.booleans(),
    "locomotives_wild": st.booleans(),
    "doubles_from_players": st.integers(2, 5),
    "ferry_trade": st.sampled_from([0, 2, 3]),
    "nine_trade": st.sampled_from([0, 2, 4]),
    "tunnel_cards": st.integers(0, 5),
    "tunnel_printed_color": st.booleans(),
    "tie_breaks": st.lists(st.sampled_from(TIE_BREAKS), unique=True).map(tuple),
}
POINTS_RULES = {
    "long_tickets": st.booleans(),
    "opening_rejects_return": st.booleans(),
    "rejects_return": st.booleans(),
    "stations": st.integers(0, 5),
    "station_points": st.integers(0, 6),
    "route_points": st.tuples(*[st.integers(0, 30)] * 9),
    "longest_path_bonus": st.integers(0, 12),
    "globetrotter_bonus": st.integers(0, 12),
    "final_round_trains": st.integers(0, 3),
}
END_BONUSES = {
    "grand_tour_points": st.sampled_from([(5, 10, 20, 30, 40), (), (7,), (0, 9, 4)]),
    "attraction_points": st.sampled_from([3, 1, 0]),
    "district_points": st.sampled_from([2, 1, 0]),
}
RACE_RULES = {"coast_to_coast": st.booleans()}


class Setup(NamedTuple):
    name: str
    board: Board
    rules: dict
    players: int
    seed: int
    policy: str


def random_route(rng, a, b, colors):
    length = rng.choice([1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 9])
    icons = rng.choice([0, 0, rng.randint(1, min(length, 3))])
    return Route(a, b, length, rng.choice([*colors, "gray"]), rng.random() < 0.3, icons)


def random_board(rng, colors, players, regular_tickets):
    """A connected board with twin routes and tickets of every kind, and enough tickets for the deal."""
    fewest_cities = next(n for n in range(4, 10) if n * (n - 1) // 2 >= regular_tickets + players)
    names = rng.sample(CITY_NAMES, rng.randint(fewest_cities, len(CITY_NAMES)))
    every_pair = list(combinations(names, 2))
    tree = [(rng.choice(names[:i]), names[i]) for i in range(1, len(names))]
    routes = []
    for a, b in dict.fromkeys(tree + rng.sample(every_pair, rng.randint(0, 6))):
        first = random_route(rng, a, b, colors)
        other = random_route(rng, a, b, colors)
        twins = [first, first._replace(a=b, b=a), other._replace(a=b, b=a), other._replace(color=first.color)]
        routes += [first, *rng.choices(twins, k=rng.choice([0, 0, 1, 2]))]
    rng.shuffle(routes)
    long = rng.choice([0, players])
    ends = rng.sample(every_pair, min(len(every_pair), long + regular_tickets + rng.randint(0, 8)))
    tickets = [Ticket(a, b, rng.randint(1, 9), number < long) for number, (a, b) in enumerate(ends)]
    for a, b, points, *_ in rng.sample(tickets, rng.choice([0, 2])):
        tickets.append(Ticket(a, b, rng.choice([points, points + 1])))
    rng.shuffle(tickets)
    return Board(routes, tickets, [City(name, coast=rng.choice([None, "west", "east"])) for name in names])


@st.composite
def house_rules(draw, name, players):
    colors = draw(st.sets(st.sampled_from(COLORS), min_size=1, max_size=4))
    hand, locomotives = draw(st.integers(0, 5)), draw(st.integers(0, 12))
    fewest_per_color = max(1, -((locomotives - hand * players - 5) // len(colors)))
    rules = {
        "max_players": players,
        "colors": tuple(color for color in COLORS if color in colors),
        "cards_per_color": fewest_per_color + draw(st.integers(0, 8)),
        "locomotive_cards": locomotives,
        "opening_hand": hand,
        "trains": draw(st.integers(4, 24)),
        "turn_limit": draw(st.sampled_from([60, 60, 60, 25, 7])),
        "opening_tickets": draw(st.integers(1, 4)),
    }
    usual_target = EDITIONS[name]["ticket_target"]
    rules["ticket_target"] = draw(st.sampled_from([usual_target] * 6 + [0, 0, 0, 1, 2, 4]))
    if rules["ticket_target"]:
        return rules | draw(st.fixed_dictionaries({}, optional=COMMON_RULES | RACE_RULES))
    rules["opening_keep"] = draw(st.integers(1, rules["opening_tickets"]))
    rules["tickets_drawn"] = draw(st.integers(1, 5))
    rules["tickets_keep"] = draw(st.integers(1, rules["tickets_drawn"]))
    return rules | draw(st.fixed_dictionaries({}, optional=COMMON_RULES | POINTS_RULES))


@st.composite
def plain_setups(draw):
    """Sparse boards with routes of every kind, under the rules of the four base games."""
    name, players = draw(st.sampled_from(list(BASE_GAMES))), draw(st.integers(2, 5))
    rules = draw(house_rules(name, players))
    rng = draw(st.randoms(use_true_random=True))
    tickets = max(rules["opening_tickets"] * players, rules["ticket_target"])
    board = random_board(rng, rules["colors"], players, tickets)
    return Setup(
        name, board, rules, players, draw(st.integers(0, 2**32)), draw(st.sampled_from(list(POLICIES)))
    )


@st.composite
def mixed_setups(draw):
    """Dense boards with countries, attractions and districts, under any edition's rules and any bonuses."""
    name, players = draw(st.sampled_from(list(EDITIONS))), draw(st.sampled_from([2, 2, 2, 3, 3, 4, 5]))
    rules = draw(house_rules(name, players))
    rules["trains"] += 4
    if not rules["ticket_target"]:
        rules |= draw(st.fixed_dictionaries(END_BONUSES))
        rules["long_tickets"] = draw(st.sampled_from([True, False]))
        rules["stations"] = draw(st.sampled_from([1, 0, 2]))
        if rules["long_tickets"]:
            rules["long_tickets_dealt"] = draw(st.sampled_from([2, 3, 1]))
            rules["long_tickets_kept"] = draw(st.integers(1, rules["long_tickets_dealt"]))
    rng = draw(st.randoms(use_true_random=True))
    regular = max(rules["opening_tickets"] * players, rules["ticket_target"])
    long = (EDITIONS[name] | rules)["long_tickets_dealt"] * players + rng.randint(0, 2)
    board = mixed_board(rng, CITY_NAMES, rules["colors"], regular, long)
    policy = draw(st.sampled_from(["builder", "builder", "ticket_lover", "uniform"]))
    return Setup(name, board, rules, players, draw(st.integers(0, 2**32)), policy)


def setups():
    return plain_setups() | mixed_setups()
