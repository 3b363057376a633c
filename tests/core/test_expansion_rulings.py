"""Rulings 39 to 52 of docs/rules.md: the ticket decks, India, Switzerland, New York and London."""

from itertools import pairwise

import pytest
from core.sketches import (
    after,
    board,
    cards,
    counts,
    held,
    legal,
    pairs,
    play,
    player,
    scored,
    sketch,
    table,
)

import ttr_sim as ttr
from ttr_sim.boards import City, Ticket, load_board

TRIANGLES = "AB1 BC1 AC1 CD1 DE1 CE1 EF1"
BERN = "Bern-France/Deutschland/Italia/Österreich"
ITALIA = "Italia-Österreich/France/Deutschland"
BERN_TO_FRANCE = "Bern > Neuchâtel > La Chaux-de-Fonds > France (La Chaux-de-Fonds)"
BERN_TO_ITALIA = "Bern > Interlaken > Brig > Italia (Brig)"


def priced(tickets):
    """Tickets such as "AB AC", each worth 1."""
    return [(a, b, 1) for a, b in tickets.split()]


def owner(name, *chains, tickets=(), **more):
    """A seat that holds the routes of chains such as "Denver > Santa Fe > El Paso", on a shipped board."""
    colors = {frozenset(route[:2]): route.color for route in load_board(name).routes}
    routes = [[a, b, colors[frozenset((a, b))]] for chain in chains for a, b in pairwise(chain.split(" > "))]
    return player(tickets=tickets, **more) | {"routes": routes}


def result(name, *seats):
    return ttr.Game.from_position({"edition": name, "players": [*seats, {}]}).result()


def test_ruling_39_the_globetrotter_counts_tickets_done_and_all_who_tie_get_15():
    first = ("AB1 BC1 CD1", "AB AC AD BC BD AE AI", "")
    second = ("EF1 FG1 GH1", "EF EG EH FG FH", "")
    third = ("IJ1 JK1 KL1 DE1 HI1", "IJ IK IL JK", "")
    tickets = priced(f"{first[1]} {second[1]}") + [(a, b, 30) for a, b in third[1].split()]
    found = scored("usa_1910", first, second, third, tickets=tickets)
    assert found.tickets_done == (5, 5, 4)
    assert found.bonuses == {"globetrotter": (15, 15, 0)}


def test_ruling_39_a_tie_at_no_tickets_earns_it_too():
    assert result("usa_1910", {}).bonuses == {"globetrotter": (15, 15)}


def test_ruling_39_one_player_may_take_both_bonuses_in_usa_mega():
    found = result("usa_mega", owner("usa", "Denver > Santa Fe > El Paso", tickets=["Denver-El Paso"]))
    assert found.bonuses == {"longest_path": (10, 0), "globetrotter": (15, 0)}
    assert found.bonus_points == (25, 0)


@pytest.mark.parametrize(("name", "points"), [("usa", 22), ("usa_mega", 20), ("usa_big_cities", 20)])
def test_ruling_40_new_york_to_seattle_was_repriced(name, points):
    chain = "Seattle > Helena > Duluth > Chicago > Pittsburgh > New York"
    assert result(name, owner("usa", chain, tickets=["New York-Seattle"])).ticket_points == (points, 0)


@pytest.mark.parametrize(
    ("ticket", "points"),
    [
        ("Los Angeles-Miami", {"usa": 20, "usa_mega": 19, "usa_big_cities": 19}),
        ("Los Angeles-New York", {"usa": 21, "usa_mega": 20, "usa_big_cities": 20}),
        ("Oklahoma City-Sault St. Marie", {"usa": 9, "usa_mega": 8}),
    ],
)
def test_ruling_40_so_were_three_more(ticket, points):
    assert {name: -result(name, player(tickets=[ticket])).ticket_points[0] for name in points} == points


def test_ruling_41_europe_mega_keeps_three_of_seven_and_at_most_one_long():
    game = ttr.Game("europe_mega", players=2, seed=1)
    long = [[t.a, t.b] for t in load_board("europe_mega").tickets if t.long]
    offer = held(game, "offer")
    assert [ticket in long for ticket in offer] == [True] * 2 + [False] * 5
    assert len(legal(game)) == 68
    assert {"keep 1 3 4", "keep 2 3 4", "keep 3 4 5"} <= legal(game)
    for illegal in ("keep 1 2 3 4 5", "keep 1 3"):
        with pytest.raises(ttr.IllegalActionError):
            game.step(illegal)
    play(game, "keep 2 3 4", "keep 3 4 5")
    assert held(game, "tickets") == offer[1:4]
    assert len(table(game, "ticket_deck")) == 89 - 10
    assert not any(ticket in long for ticket in table(game, "ticket_deck"))


def test_ruling_42_europe_big_cities_keeps_its_bonuses():
    found = result("europe_big_cities", owner("europe", "Paris > Bruxelles", stations=["Wien"]))
    assert found.bonuses == {"longest_path": (10, 0), "stations": (8, 12)}
    assert found.bonus_points == (18, 12)


def test_ruling_42_usa_big_cities_has_none():
    found = result("usa_big_cities", owner("usa", "Seattle > Helena"))
    assert (found.longest_path, found.bonuses, found.bonus_points) == ((6, 0), {}, (0, 0))


@pytest.mark.parametrize(("ticket", "bonus"), [("AB", 5), ("AD", 5), ("BE", 5), ("AF", 0)])
def test_ruling_43_the_two_paths_may_share_cities_but_no_route(ticket, bonus):
    found = scored("india", (TRIANGLES, ticket, ""), tickets=priced(ticket))
    assert (found.tickets_done, found.bonuses["grand_tour"]) == ((1, 0), (bonus, 0))


def test_ruling_43_a_borrowed_route_closes_no_loop():
    found = scored("india", ("AB1 BC1", "AB", "A"), ("AC1", "", ""), tickets=priced("AB"), stations=1)
    assert (found.tickets_done, found.bonuses["grand_tour"]) == ((1, 0), (0, 0))


@pytest.mark.parametrize(("loop", "bonus"), [("AC1", 5), ("CE1", 0)])
def test_ruling_43_any_one_of_several_destinations_qualifies_a_ticket_once(loop, bonus):
    ticket = Ticket("A", "B", 2, others=[("C", 4), ("D", 9)])
    found = scored("india", (f"AB1 BC1 CD1 {loop}", "ABCD", ""), tickets=[ticket])
    assert (found.ticket_points, found.bonuses["grand_tour"]) == ((9, 0), (bonus, 0))


@pytest.mark.parametrize(("count", "bonus"), [(0, 0), (1, 5), (2, 10), (3, 20), (4, 30), (5, 40), (6, 40)])
def test_ruling_44_the_grand_tour_pays_one_total_on_top_of_the_rest(count, bonus):
    tickets = " ".join(["AF", "AB", "AD", "BE", "AC", "AE", "BC"][: 1 + count])
    found = scored("india", (TRIANGLES, tickets, ""), tickets=priced(tickets))
    assert found.bonuses == {"longest_path": (10, 0), "grand_tour": (bonus, 0)}
    assert found.scores == (7 + 1 + count + 10 + bonus, 0)


def test_ruling_44_every_player_scores_their_own():
    found = scored(
        "india", (TRIANGLES, "AB AD BE", ""), ("GH1 HI1 GI1", "GH", ""), tickets=priced("AB AD BE GH")
    )
    assert found.bonuses["grand_tour"] == (20, 5)


@pytest.mark.parametrize(
    ("chains", "points", "done"),
    [([BERN_TO_FRANCE, BERN_TO_ITALIA], 8, 1), ([BERN_TO_FRANCE], 5, 1), ([], -5, 0)],
)
def test_ruling_45_the_highest_value_reached_scores_or_the_lowest_is_lost(chains, points, done):
    found = result("switzerland", owner("switzerland", *chains, tickets=[BERN]))
    assert (found.ticket_points, found.tickets_done) == ((points, 0), (done, 0))


def test_ruling_45_two_copies_score_separately():
    found = result("switzerland", owner("switzerland", BERN_TO_FRANCE, BERN_TO_ITALIA, tickets=[ITALIA] * 2))
    assert (found.ticket_points, found.tickets_done) == ((22, 0), (2, 0))


def test_ruling_45_a_station_borrows_towards_the_dearest_destination():
    ticket = Ticket("A", "B", 2, others=[("C", 4), ("D", 9)])
    found = scored("europe", ("AB1", "ABCD", "B"), ("BC1 BD1", "", ""), tickets=[ticket])
    assert (found.ticket_points, found.tickets_done) == ((9, 0), (1, 0))


def test_ruling_45_in_a_race_any_destination_completes_the_ticket():
    fork = board([("A", "B", 1), ("A", "C", 1)], [Ticket("A", "B", 2, others=[("C", 9)])])
    game = sketch("first_journey", player("red", tickets=["A-B/C"]), board=fork)
    for goal in "BC":
        found = after(game, f"claim A-{goal} gray", "pay 1 red").result()
        assert (found.scores, found.bonuses) == ((1, 0), {})


def test_ruling_46_no_path_leads_through_a_country():
    borders = "Basel > Deutschland (Basel)", "Schaffhausen > Deutschland (Schaffhausen)"
    assert result("switzerland", owner("switzerland", *borders)).longest_path == (1, 0)
    rest = "Schaffhausen > Zürich"
    found = result("switzerland", owner("switzerland", *borders, rest, tickets=["Basel-Zürich"]))
    assert found.ticket_points == (-4, 0)


def test_ruling_46_a_starting_country_is_any_one_of_its_crossings():
    me = owner("switzerland", "Italia (Davos) > Davos > Österreich (Davos)", BERN_TO_ITALIA)
    assert result("switzerland", me | {"tickets": pairs(ITALIA)}).ticket_points == (6, 0)
    # Bern is joined to Brig, and its card would score 11 if Brig were joined to Österreich.
    assert result("switzerland", me | {"tickets": pairs(BERN)}).ticket_points == (8, 0)


def test_ruling_46_kreuzlingens_two_routes_to_deutschland_are_no_double():
    west = owner("switzerland", "Kreuzlingen > Deutschland (Kreuzlingen west)", hand="white")
    east = "claim Deutschland (Kreuzlingen east)-Kreuzlingen white"
    assert east in legal(sketch("switzerland", player("white"), west))
    assert play(sketch("switzerland", west), east, "pay 1 white").result().longest_path == (2, 0)


def test_ruling_47_locomotives_pay_only_for_tunnels():
    routes = board([("A", "B", 2, "yellow"), ("B", "C", 2, "yellow", True)])
    assert "claim A-B yellow" not in legal(sketch("switzerland", player("yellow 3 L 3 red"), board=routes))
    game = sketch("switzerland", player("2 yellow 2 L"), board=routes, deck="yellow red red")
    assert legal(after(game, "claim A-B yellow")) == {"pay 2 yellow"}
    play(game, "claim B-C yellow")
    assert legal(game) == {"pay 2 yellow", "pay 1 yellow 1 locomotive", "pay 2 locomotive"}
    assert legal(play(game, "pay 2 yellow")) == {"pay 1 locomotive", "decline"}


def test_ruling_47_no_three_cards_stand_for_one():
    routes = board([("A", "B", 2, "yellow", True)])
    assert legal(sketch("switzerland", player("yellow 3 red"), board=routes), "claim") == set()
    game = sketch("switzerland", player("2 yellow 3 red"), board=routes, deck="yellow red red")
    assert legal(play(game, "claim A-B yellow", "pay 2 yellow")) == {"decline"}


def test_ruling_47_both_picks_may_be_face_up_locomotives():
    game = sketch("switzerland", row="L L red blue green", deck="pink pink")
    play(game, "draw locomotive", "draw locomotive")
    assert (held(game), game.seat) == (counts("2 L"), 1)


def test_ruling_48_the_swiss_cards_reset():
    game = play(sketch("switzerland", row="L L red blue green", deck="L 5 pink"), "draw red")
    assert table(game, "face_up", "discards") == (cards("5 pink"), counts("3 L blue green"))


def test_ruling_49_each_attraction_touched_scores_once_for_anyone():
    me = owner("new_york", "Times Square > Empire State Building > Gramercy Park", "Chinatown > Wall Street")
    rival = owner("new_york", "Midtown West > Times Square")
    found = result("new_york", me, rival)
    assert (found.bonuses, found.bonus_points) == ({"attractions": (4, 1, 0)}, (4, 1, 0))


def test_ruling_50_a_district_must_be_joined_not_just_touched():
    touched = "Globe Theatre > Waterloo", "Big Ben > Elephant & Castle"
    assert result("london", owner("london", *touched)).bonuses == {"districts": (0, 0)}
    assert result("london", owner("london", *touched, "Big Ben > Waterloo")).bonuses == {"districts": (3, 0)}


def test_ruling_50_several_players_may_score_one_district():
    me = owner("london", "Globe Theatre > Waterloo > Big Ben > Elephant & Castle")
    rival = owner("london", "Globe Theatre > Elephant & Castle > Waterloo", "British Museum > Covent Garden")
    assert result("london", me, rival).bonuses == {"districts": (3, 4, 0)}


def test_ruling_49_and_50_count_no_borrowed_route():
    cities = [City("A", district=2), "B", City("C", attraction=True, district=2)]
    seats = ("AB1", "AC", "B"), ("BC1", "", "")
    found = scored(
        "europe", *seats, tickets=priced("AC"), cities=cities, attraction_points=1, district_points=1
    )
    assert found.tickets_done == (1, 0)
    assert (found.bonuses["attractions"], found.bonuses["districts"]) == ((0, 1), (0, 0))


@pytest.mark.parametrize("name", ["new_york", "london"])
def test_ruling_51_nobody_draws_when_the_players_hold_39_cards(name):
    seats = player("6 black"), player("6 pink"), player("8 L"), player()
    game = sketch(name, *seats, exact=True)
    assert sum(sum(seat["cards"].values()) for seat in table(game, "players")) == 39
    assert legal(game, "draw") == set()


@pytest.mark.parametrize(
    ("name", "last"), [("new_york", "Brooklyn-Chelsea"), ("london", "Hyde Park-St Paul's")]
)
def test_ruling_51_the_last_ticket_may_be_drawn_and_must_be_kept(name, last):
    game = play(sketch(name, ticket_deck=pairs(last)), "tickets")
    assert legal(game) == {"keep 1"}


@pytest.mark.parametrize("name", ["usa_1910", "usa_big_cities"])
def test_ruling_52_without_a_path_bonus_the_longer_path_breaks_no_tie(name):
    found = scored(name, ("AB6 BC6 CD6 DE2", "", ""), ("FG6 GH6 HI6 JK2", "", ""))
    assert (found.longest_path, found.scores[0]) == ((20, 18), found.scores[1])
    assert found.winners == (0, 1)


@pytest.mark.parametrize("name", ["usa_mega", "europe_expanded", "europe_big_cities", "india", "switzerland"])
def test_ruling_52_elsewhere_the_holder_of_the_path_bonus_wins_a_tie(name):
    found = scored(name, ("CD5", "", ""), ("AB3 EF3 GH3 IJ3 KL3", "", ""))
    assert found.scores[0] == found.scores[1]
    assert found.winners == (0,)


@pytest.mark.parametrize("name", ["new_york", "london"])
def test_ruling_52_the_city_games_ask_for_most_tickets_and_then_share(name):
    cities = [*"ABCDEF", City("G", attraction=True, district=1), City("H", district=1)]
    setting = {"tickets": [("A", "B", 2)], "cities": cities}
    level = scored(name, ("AB2", "", ""), ("CD1 EF1", "", ""), **setting)
    ahead = scored(name, ("AB2", "AB", ""), ("CD3", "", ""), **setting)
    assert (level.scores, level.winners) == ((2, 2), (0, 1))
    assert (ahead.scores, ahead.winners) == ((4, 4), (0,))
