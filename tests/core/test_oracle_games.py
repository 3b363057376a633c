"""Seeded games on the printed boards, in which the engine must agree with the oracle at every decision."""

from collections import Counter

import pytest
from oracle.compare import follow
from oracle.editions import EDITIONS, LOCOMOTIVE, full_deck
from oracle.policies import POLICIES, biased

import ttr_sim as ttr

TABLES = [(name, n) for name, rules in EDITIONS.items() for n in range(2, rules["max_players"] + 1)]
ALWAYS = {"claim", "reshuffle", "tickets"}
MUST_HAPPEN = {
    "usa": ALWAYS | {"reset", "ended by trains"},
    "europe": ALWAYS | {"reset", "ended by trains", "station", "decline", "surcharge paid"},
    "nordic": ALWAYS | {"ended by trains", "decline", "surcharge paid", "ferry trade"},
    "first_journey": ALWAYS | {"ended by trains"},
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
def test_the_deal(name, players):
    """The oracle takes the deal on trust, so it is checked here."""
    rules, deal = EDITIONS[name], ttr.Game(name, players=players, seed=players).position()
    cards = Counter(deal["deck"] + deal["face_up"]) + Counter(deal["discards"])
    dealt = {"usa": (3, 0), "europe": (4, 0), "nordic": (5, 0), "first_journey": (0, 2)}[name]
    tickets = list(deal["ticket_deck"])
    for seat in deal["players"]:
        assert sum(seat["cards"].values()) == 4
        assert (len(seat["offer"]), len(seat["tickets"])) == dealt
        cards += Counter(seat["cards"])
        tickets += seat["offer"] + seat["tickets"]
    assert cards == full_deck(rules)
    assert len(deal["face_up"]) == rules["face_up_cards"]
    assert deal["face_up"].count(LOCOMOTIVE) < 3 or name == "nordic"
    in_play = {"usa": 30, "europe": 40 + players, "nordic": 46, "first_journey": 32}[name]
    assert len(tickets) == len({tuple(ticket) for ticket in tickets}) == in_play


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_every_edition_and_player_count(name, players):
    events = Counter()
    for seed, policy in enumerate(POLICIES.values(), start=10 * players):
        events += follow(name, players, seed, policy)
    assert MUST_HAPPEN[name] <= set(events)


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
