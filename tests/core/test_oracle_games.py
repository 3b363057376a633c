"""Seeded games on printed and on dense boards, in which the engine must agree with the oracle at every decision."""

import random
from collections import Counter

import pytest
from core.mixed_boards import mixed_board
from core.strategies import CITY_NAMES
from oracle.compare import follow
from oracle.editions import BASE_GAMES, COLORS, EDITIONS, EXPANSIONS
from oracle.policies import POLICIES, biased

import ttr_sim as ttr

TABLES = [(name, n) for name, rules in BASE_GAMES.items() for n in range(2, rules["max_players"] + 1)]
ALWAYS = {"claim", "reshuffle", "tickets"}
MUST_HAPPEN = {
    "usa": ALWAYS | {"reset", "ended by trains"},
    "europe": ALWAYS | {"reset", "ended by trains", "station", "decline", "surcharge paid"},
    "nordic": ALWAYS | {"ended by trains", "decline", "surcharge paid", "ferry trade"},
    "first_journey": ALWAYS | {"ended by trains"},
}
MUST_SCORE = {
    "usa_1910": {"globetrotter"},
    "usa_mega": {"globetrotter", "longest_path"},
    "usa_big_cities": set(),
    "europe_expanded": {"longest_path", "stations"},
    "europe_mega": {"longest_path", "stations", "too many long tickets"},
    "europe_big_cities": {"longest_path", "stations"},
    "india": {"longest_path", "grand_tour", "done but not on the tour"},
    "switzerland": {"from a country", "to a country", "several destinations, unlike ones reached", "reset"},
    "new_york": {"attractions"},
    "london": {"districts"},
}
MECHANISMS = {
    "longest_path",
    "globetrotter",
    "stations",
    "grand_tour",
    "attractions",
    "districts",
    "done but not on the tour",
    "several destinations, none reached",
    "several destinations, unlike ones reached",
    "on the tour by a cheaper destination",
    "a loan towards one of several destinations",
    "from a country",
    "to a country",
    "too many long tickets",
}
EVERY_BONUS = {
    "globetrotter_bonus": 15,
    "grand_tour_points": (5, 10, 20, 30, 40),
    "attraction_points": 3,
    "district_points": 2,
    "stations": 1,
}
UNUSED_IN_FIRST_JOURNEY = {
    "face_up_locomotive_ends_turn",
    "face_up_reset",
    "opening_keep",
    "opening_rejects_return",
    "tickets_drawn",
    "tickets_keep",
    "route_points",
    "final_round_trains",
}


@pytest.mark.parametrize("name", EDITIONS)
def test_each_edition_has_the_printed_values(name):
    rules = ttr.edition(name).rules
    assert set(rules) == set(EDITIONS[name])
    for rule in set(rules) - (UNUSED_IN_FIRST_JOURNEY if name == "first_journey" else set()):
        assert rules[rule] == EDITIONS[name][rule], rule


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_every_edition_and_player_count(name, players):
    events = Counter()
    for seed, policy in enumerate(POLICIES.values(), start=10 * players):
        events += follow(name, players, seed, policy)
    assert MUST_HAPPEN[name] <= set(events)


@pytest.mark.parametrize("name", EXPANSIONS)
def test_every_expansion_with_its_fewest_and_most_players(name):
    """Random play seldom finishes a ticket or closes a loop, so `planner` plays until each has scored."""
    most = EDITIONS[name]["max_players"]
    wanted = MUST_SCORE[name] | {"claim", "tickets", "ended by trains"}
    events = follow(name, 2, 0, POLICIES["builder"]) + follow(name, most, 0, "planner")
    for seed in range(1, 20):
        if wanted <= set(events):
            break
        events += follow(name, 2, seed, "planner")
    assert wanted - set(events) == set()


def on_mixed_boards(games, name, policy, **house_rules):
    """In how many of the games each event came about."""
    events = Counter()
    for seed in range(games):
        board = mixed_board(random.Random(seed), CITY_NAMES, COLORS, regular_tickets=12, long_tickets=6)
        events.update(set(follow(name, 2 + seed % 2, seed, policy, board, **house_rules)))
    return events


def test_every_mechanism_scores_on_mixed_boards():
    policy = biased(claim=10, draw=5, tickets=0.5, station=2)
    events = on_mixed_boards(24, "europe_mega", policy, trains=12, opening_tickets=3, **EVERY_BONUS)
    assert {mechanism for mechanism in MECHANISMS if events[mechanism] < 3} == set()


def test_a_race_on_mixed_boards_has_no_bonus():
    events = on_mixed_boards(4, "india", POLICIES["builder"], ticket_target=5)
    assert {"several destinations in a race", "to a country", "ended by tickets"} <= set(events)
    assert "grand_tour" not in events


@pytest.mark.parametrize(
    ("name", "players", "policy", "house_rules", "wanted"),
    [
        (
            "usa",
            2,
            POLICIES["uniform"],
            {"trains": 250, "cards_per_color": 2},
            {"pass", "ended by stalemate"},
        ),
        ("europe", 2, POLICIES["hoarder"], {}, {"short supply"}),
        ("europe", 3, POLICIES["ditherer"], {"turn_limit": 90}, {"decline", "ended by turn_limit"}),
        ("europe", 2, POLICIES["builder"], {"tunnel_printed_color": True}, {"surcharge paid"}),
        ("usa", 3, POLICIES["hoarder"], {"face_up_without_supply": True}, {"short supply"}),
        ("usa", 2, POLICIES["hoarder"], {"locomotive_cards": 40, "trains": 20}, {"reset withheld"}),
        ("nordic", 2, POLICIES["hoarder"], {"trains": 120}, {"nine trade", "ferry trade"}),
        ("first_journey", 2, biased(tickets=100), {}, {"ended by turn_limit"}),
        ("first_journey", 2, biased(tickets=1), {"trains": 45}, {"ended by tickets"}),
        ("first_journey", 2, POLICIES["builder"], {"trains": 60, "ticket_target": 14}, {"coast to coast"}),
    ],
)
def test_the_corners_of_the_rules(name, players, policy, house_rules, wanted):
    events = Counter()
    for seed in range(10):
        events += follow(name, players, seed, policy, **house_rules)
        if wanted <= set(events):
            break
    assert wanted <= set(events)
