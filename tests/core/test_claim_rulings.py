"""Rulings 14 to 26 and 38 of docs/rules.md: paying for routes, tunnels and stations."""

import pytest
from core.sketches import after, board, cards, counts, held, legal, play, player, sketch, table

import ttr_sim as ttr

ROUTES = board(
    [
        ("A", "B", 3, "red"),
        ("B", "C", 2, "gray"),
        ("C", "D", 3, "orange", False, 1),
        ("D", "E", 2, "gray", True),
        ("E", "F", 2, "green", True),
        ("F", "G", 3, "blue", True, 1),
        ("G", "H", 9, "pink"),
    ]
)
PLAIN, GRAY, FERRY = "claim A-B red", "claim B-C gray", "claim C-D orange"
GRAY_TUNNEL, GREEN_TUNNEL, TUNNEL_FERRY = "claim D-E gray", "claim E-F green", "claim F-G blue"
TUNNEL_EDITIONS = pytest.mark.parametrize("name", ["europe", "nordic"])


def payments(name, hand, claim, board=ROUTES):
    game = sketch(name, player(hand), board=board)
    return {text.removeprefix("pay ") for text in legal(play(game, claim))} if claim in legal(game) else set()


def tunnel(name, hand, deck, *texts, **more):
    return play(sketch(name, player(hand), deck=deck, board=ROUTES, **more), *texts)


def test_ruling_14_trains_are_needed_as_well_as_cards():
    assert PLAIN in legal(sketch("usa", player("3 red", trains=3), board=ROUTES))
    assert PLAIN not in legal(sketch("usa", player("3 red", trains=2), board=ROUTES))


def test_ruling_15_the_player_chooses_the_payment():
    wild = {"3 red", "2 red 1 locomotive", "1 red 2 locomotive", "3 locomotive"}
    assert payments("usa", "3 red 3 L", PLAIN) == wild
    assert payments("nordic", "3 red 3 L", PLAIN) == {"3 red"}
    assert payments("usa", "red blue", GRAY) == set()
    assert payments("usa", "2 red 2 blue", GRAY) == {"2 red", "2 blue"}


@pytest.mark.parametrize(
    ("name", "players", "taken", "twin", "stays_open"),
    [
        ("usa", 3, "Boston-New York red", "Boston-New York yellow", False),
        ("usa", 4, "Boston-New York red", "Boston-New York yellow", True),
        ("europe", 3, "Dieppe-London gray", "Dieppe-London gray", False),
        ("europe", 4, "Dieppe-London gray", "Dieppe-London gray", True),
        ("nordic", 2, "Kristiansand-Stavanger orange", "Kristiansand-Stavanger green", False),
        ("nordic", 3, "Kristiansand-Stavanger orange", "Kristiansand-Stavanger green", True),
        ("first_journey", 2, "Calgary-Helena red", "Calgary-Helena white", True),
    ],
)
def test_ruling_16_doubles(name, players, taken, twin, stays_open):
    seats = [player("2 L", [taken])] + [player("2 L")] * (players - 1)
    assert f"claim {twin}" not in legal(sketch(name, *seats))
    assert (f"claim {twin}" in legal(sketch(name, *seats, seat=1))) == stays_open


def test_ruling_17_a_europe_ferry_needs_a_locomotive_for_each_symbol():
    ferry = "claim Palermo-Smyrna gray"
    assert payments("europe", "5 red 3 L", ferry, None) == {"4 red 2 locomotive", "3 red 3 locomotive"}
    assert payments("europe", "5 red L 6 blue", ferry, None) == set()


@pytest.mark.parametrize(
    ("hand", "expected"),
    [
        ("2 orange L", {"2 orange 1 locomotive"}),
        ("3 L", {"3 locomotive"}),
        ("2 orange red blue green", {"2 orange"}),
        ("orange 3 red 3 blue", {"1 orange"}),
        ("9 red", {"nothing"}),
        ("3 orange", set()),
        ("2 orange L 2 red", {"2 orange 1 locomotive", "2 orange", "1 orange 1 locomotive"}),
    ],
)
def test_ruling_18_three_cards_make_a_locomotive_on_a_nordic_ferry(hand, expected):
    assert payments("nordic", hand, FERRY) == expected


def test_ruling_18_any_cards_may_be_traded():
    game = play(sketch("nordic", player("3 orange L 2 red"), board=ROUTES), FERRY, "pay 2 orange")
    assert legal(game) == {"discard orange", "discard locomotive", "discard red"}
    play(game, "discard locomotive", "discard orange")
    assert held(game, "routes") == []
    play(game, "discard red")
    assert (held(game), held(game, "routes"), game.seat) == ({"red": 1}, [["C", "D", "orange"]], 1)


def test_ruling_19_four_cards_make_one_on_the_route_of_nine():
    nine = "claim Lieksa-Murmansk gray"
    assert payments("nordic", "8 green L", nine, None) == set()
    assert payments("nordic", "8 pink 4 red", "claim G-H pink") == {"8 pink"}
    game = play(sketch("nordic", player("8 green 2 L red blue")), nine, "pay 8 green")
    play(game, "discard locomotive", "discard locomotive", "discard red", "discard blue")
    assert (held(game), held(game, "trains"), game.result().route_points) == ({}, 31, (27, 0))


@TUNNEL_EDITIONS
def test_ruling_20_locomotives_and_the_colour_paid_raise_a_tunnels_price(name):
    game = tunnel(name, "4 red 2 L 2 blue", "red L blue", GRAY_TUNNEL, "pay 2 red")
    assert legal(game) == {"pay 2 red", "pay 1 red 1 locomotive", "pay 2 locomotive", "decline"}
    trains = held(game, "trains")
    play(game, "pay 2 red")
    assert (trains - held(game, "trains"), game.result().route_points) == (2, (2, 0))


@TUNNEL_EDITIONS
def test_ruling_21_only_locomotives_count_after_an_all_locomotive_payment(name):
    game = tunnel(name, "4 green 3 L", "green green L", GREEN_TUNNEL)
    assert legal(after(game, "pay 2 locomotive")) == {"pay 1 locomotive", "decline"}
    mixed = {"pay 3 green", "pay 2 green 1 locomotive", "pay 1 green 2 locomotive", "decline"}
    assert legal(after(game, "pay 1 green 1 locomotive")) == mixed


@TUNNEL_EDITIONS
def test_ruling_22_backing_out_returns_the_cards_and_ends_the_turn(name):
    game = tunnel(name, "3 green", "green red red", GREEN_TUNNEL, "pay 2 green")
    assert legal(game) == {"pay 1 green", "decline"}
    play(game, "decline")
    assert (held(game), held(game, "routes"), game.seat) == ({"green": 3}, [], 1)
    assert GREEN_TUNNEL in legal(play(game, "tickets", "keep 1"))
    free = tunnel(name, "3 green", "3 red", GREEN_TUNNEL, "pay 2 green")
    assert (held(free, "routes"), free.seat) == ([["E", "F", "green"]], 1)


@TUNNEL_EDITIONS
def test_ruling_23_tunnel_cards_are_discarded_only_at_the_end_of_the_turn(name):
    game = tunnel(name, "3 green", "green", GREEN_TUNNEL, "pay 2 green", discards="4 red", exact=True)
    assert table(game, "deck", "discards") == (cards("2 red"), {})
    assert table(game, "pending")["revealed"] == counts("green 2 red")
    assert table(after(game, "decline"), "discards") == counts("green 2 red")
    assert table(after(game, "pay 1 green"), "discards") == counts("4 green 2 red")


@TUNNEL_EDITIONS
def test_ruling_24_a_short_supply_reveals_what_there_is(name):
    claim = (GREEN_TUNNEL, "pay 2 green")
    game = tunnel(name, "5 green", "2 green", *claim, row="5 green", exact=True)
    assert legal(game) == {"pay 2 green", "decline"}
    game = tunnel(name, "5 green", "", *claim, row="5 green", exact=True)
    assert (held(game), held(game, "routes")) == ({"green": 3}, [["E", "F", "green"]])


def test_ruling_25_nordic_tunnels_take_no_trade():
    assert legal(tunnel("nordic", "2 green 3 blue", "green 2 red", GREEN_TUNNEL, "pay 2 green")) == {
        "decline"
    }
    assert payments("nordic", "green 6 blue", GREEN_TUNNEL) == set()


@pytest.mark.parametrize(
    ("built", "hand", "expected"),
    [
        (0, "red L", {"pay 1 red", "pay 1 locomotive"}),
        (1, "red L", {"pay 1 red 1 locomotive"}),
        (1, "red blue", set()),
        (2, "3 red 2 blue", {"pay 3 red"}),
        (3, "4 red", set()),
    ],
)
def test_ruling_26_each_station_costs_one_card_more(built, hand, expected):
    mine = ["Roma", "Paris", "Berlin"][:built]
    game = sketch("europe", player(hand, stations=mine), player(stations=["Madrid"]))
    free = set(ttr.edition("europe").board.cities) - {*mine, "Madrid"}
    assert legal(game, "station") == {f"station {city}" for city in free if expected}
    if expected:
        assert legal(play(game, "station Wien")) == expected


def test_ruling_38_tunnels_and_ferries_work_in_every_edition():
    assert payments("usa", "3 orange", FERRY) == set()
    assert payments("usa", "3 orange L", FERRY) == {"2 orange 1 locomotive"}
    assert legal(tunnel("usa", "2 green", "L 2 red", GREEN_TUNNEL, "pay 2 green")) == {"decline"}


def test_ruling_38_a_tunnel_ferry_needs_its_locomotives_and_takes_no_trade():
    assert payments("nordic", "3 blue 6 red", TUNNEL_FERRY) == set()
    game = tunnel("nordic", "3 blue L", "blue 2 red", TUNNEL_FERRY, "pay 2 blue 1 locomotive")
    assert legal(game) == {"pay 1 blue", "decline"}


def test_ruling_38_long_tickets_belong_to_europes_rules_and_board_together():
    position = ttr.Game(ttr.edition("usa", board=ttr.edition("europe").board), players=2).position()
    assert len(position["ticket_deck"]) == 46 - 6
    assert [len(seat["offer"]) for seat in position["players"]] == [3, 3]
    position = ttr.Game(ttr.edition("europe", board=ttr.edition("usa").board), players=2).position()
    assert [len(seat["offer"]) for seat in position["players"]] == [3, 3]


def test_ruling_38_a_colour_without_cards_is_an_error():
    with pytest.raises((ttr.RuleError, ttr.BoardError), match=r"orange|pink"):
        ttr.edition("first_journey", board=ROUTES)


def test_house_rule_tunnel_printed_color_counts_after_an_all_locomotive_payment():
    game = tunnel("europe", "2 green 3 L", "green L red", rules={"tunnel_printed_color": True})
    printed = {"pay 2 green", "pay 1 green 1 locomotive", "decline"}
    assert legal(after(game, GREEN_TUNNEL, "pay 2 locomotive")) == printed
    assert legal(after(game, GRAY_TUNNEL, "pay 2 locomotive")) == {"pay 1 locomotive", "decline"}
