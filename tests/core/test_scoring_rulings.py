"""Rulings 27 to 33 of docs/rules.md: scoring and the end of the game."""

import pytest
from core.sketches import board, legal, pairs, play, player, scored, sketch, table

DRAW_TWO = ("draw deck", "draw deck")


def test_ruling_27_a_station_lends_one_route_for_all_tickets():
    tickets = [("A", "X", 8), ("A", "Y", 5)]
    result = scored("europe", ("AS1", "AX AY", "S"), ("SY1 SX1", "", ""), tickets=tickets)
    assert (result.ticket_points, result.tickets_done) == ((3, 0), (1, 0))


@pytest.mark.parametrize("rivals_routes", ["SX1 SY1", "SY1 SX1"])
def test_ruling_27_equal_points_go_to_the_choice_with_more_tickets(rivals_routes):
    tickets = [("A", "X", 8), ("A", "Y", 5), ("S", "Y", 3)]
    result = scored("europe", ("AS1", "AX AY SY", "S"), (rivals_routes, "", ""), tickets=tickets)
    assert (result.ticket_points, result.tickets_done) == ((0, 0), (2, 0))


def test_ruling_27_stations_are_chosen_jointly():
    tickets = [("S", "T", 9), ("S", "Y", 2)]
    result = scored("europe", ("", "ST SY", "ST"), ("SY1 SX1 TX1", "", ""), tickets=tickets)
    assert result.ticket_points == (7, 0)


def test_ruling_28_a_borrowed_route_joins_tickets_and_nothing_more():
    result = scored("europe", ("AB4 CD3", "AD", "B"), ("BC2", "", ""), tickets=[("A", "D", 9)])
    assert (result.tickets_done, result.longest_path, result.route_points) == ((1, 0), (4, 2), (11, 2))
    assert result.bonus_points == (10 + 2 * 4, 3 * 4)


@pytest.mark.parametrize(
    ("routes", "length"),
    [("AB3 AC4 AD5", 9), ("AB2 BC2 AC2 AD3", 9), ("AB2 BC2 AC2 AD3 BE3", 10), ("AB1 BC1 AC1 AD1 DE1 AE1", 6)],
)
def test_ruling_29_the_longest_path_is_a_trail(routes, length):
    assert scored("usa", (routes, "", "")).longest_path == (length, 0)


@pytest.mark.parametrize("name", ["usa", "nordic"])
def test_ruling_30_a_tie_at_zero_is_a_tie(name):
    result = sketch(name).result()
    assert (result.bonus_points, result.winners) == ((10, 10), (0, 1))


def test_ruling_31_the_final_round_is_triggered_once():
    game = sketch("usa", player(), player("red", trains=3), player("2 red", trains=3), seat=1)
    play(game, "claim Atlanta-Nashville gray", "pay 1 red")
    assert table(game, "seat", "turns_left") == (2, 3)
    play(game, "claim Atlanta-Charleston gray", "pay 2 red", *DRAW_TWO)
    assert table(game, "seat", "turns_left") == (1, 1)
    assert play(game, "tickets", "keep 1").result().ended_by == "trains"


@pytest.mark.parametrize(("name", "winners"), [("usa", (0, 1)), ("europe", (0, 1)), ("nordic", (0,))])
def test_ruling_32_only_nordic_breaks_a_tie_by_the_longer_path(name, winners):
    networks = ("AB6 BC6", "", ""), ("DE6 FG6", "", ""), ("HI3 IJ3 JK3 KL3 LM1", "", "")
    result = scored(name, *networks)
    assert result.longest_path == (12, 6, 13)
    assert result.scores[0] == result.scores[1] > result.scores[2]
    assert result.winners == winners


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("usa", ("AB3", "AB", ""), ("CD4", "", "")),  # tickets, though the other holds the bonus
        ("europe", ("AB3 EF3 GH1", "", ""), ("CD2 DI2 JK1", "", "C")),  # fewer stations, likewise
        ("usa", ("CD5", "", ""), ("AB3 EF3 GH3 IJ3 KL3", "", "")),  # the bonus
    ],
)
def test_ruling_32_tie_breaks_come_in_order(name, first, second):
    bonus = {"longest_path_bonus": 8} if name == "europe" else {}
    result = scored(name, first, second, tickets=[("A", "B", 13)], **bonus)
    assert result.scores[0] == result.scores[1]
    assert result.winners == (0,)


def test_ruling_33_a_pass_is_the_last_resort_and_a_round_of_them_ends_the_game():
    stuck = {"exact": True, "rules": {"final_round_trains": 0}, "board": board([("A", "B", 6)])}
    game = sketch("usa", player(trains=5), player(trains=5), ticket_deck=pairs("Z0-Z1"), **stuck)
    assert legal(game) == {"tickets"}
    assert legal(play(game, "tickets", "keep 1")) == {"pass"}
    assert not play(game, "pass").over
    result = play(game, "pass").result()
    assert (result.ended_by, result.ticket_points) == ("stalemate", (-1, 0))


def test_ruling_33_a_pass_uses_up_a_final_turn():
    game = sketch("usa", exact=True, ticket_deck=[], turns_left=1)
    assert play(game, "pass").result().ended_by == "trains"


def test_ruling_33_endless_swaps_are_cut_off_after_1000_turns():
    game = play(sketch("first_journey"), *["tickets"] * 999)
    assert not game.over
    assert play(game, "tickets").result().ended_by == "turn_limit"
