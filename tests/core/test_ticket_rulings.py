"""Rulings 9 to 13 and 34 to 37 of docs/rules.md: tickets, and First Journey's race for them."""

from core.sketches import after, board, held, legal, pairs, play, player, sketch, table

import ttr_sim as ttr

P, Q, R, X = "Atlanta-Montréal", "Denver-El Paso", "Boston-Miami", "Duluth-Houston"

CHAIN = board(
    [("A", "B", 1, "red"), ("B", "C", 1, "red"), ("C", "D", 1, "red"), ("D", "E", 1, "red")],
    [(*ticket, 1) for ticket in ("AB", "AC", "AD", "AE", "BC", "BD", "CE", "DE")],
    [("A", None, None, "west"), "B", "C", "D", ("E", None, None, "east")],
)
CLAIM_B_C = ("claim B-C red", "pay 1 red")


def done(count):
    return pairs(*(f"Z0-Z{number}" for number in range(1, count + 1)))


def race(*players, tickets, **rules):
    return sketch("first_journey", *players, board=CHAIN, ticket_deck=pairs(*tickets), rules=rules)


def test_ruling_09_the_opening_choice_is_simultaneous():
    game = ttr.Game("usa", players=2, seed=1)
    deck, offer, rivals_offer = table(game, "ticket_deck"), held(game, "offer"), held(game, "offer", 1)
    choices = [after(game, keep) for keep in ("keep 1 2", "keep 2 3", "keep 1 2 3")]
    for chosen in choices:
        assert (table(chosen, "ticket_deck"), held(chosen, "offer", 1)) == (deck, rivals_offer)
        assert chosen.view(1).position() == choices[0].view(1).position()
    assert table(play(choices[0], "keep 1 3"), "ticket_deck") == [*deck, offer[2], rivals_offer[1]]


def test_ruling_10_the_long_ticket_is_optional():
    game = ttr.Game("europe", players=2, seed=1)
    long = [[t.a, t.b] for t in ttr.edition("europe").board.tickets if t.long]
    offer = held(game, "offer")
    assert [ticket in long for ticket in offer] == [True, False, False, False]
    assert len(legal(game)) == 11
    play(game, "keep 2 4", "keep 1 2")
    assert held(game, "tickets") == [offer[1], offer[3]]
    assert len(table(game, "ticket_deck")) == 40 - 6
    assert not any(ticket in long for ticket in table(game, "ticket_deck"))


def test_ruling_11_a_short_deck_gives_what_it_has():
    game = play(sketch("usa", ticket_deck=pairs(P, Q)), "tickets")
    assert legal(game) == {"keep 1", "keep 2", "keep 1 2"}
    assert "tickets" not in legal(play(game, "keep 1 2"))


def test_ruling_12_only_new_tickets_are_rejected_and_in_random_order():
    position = sketch("usa", player(tickets=[X]), ticket_deck=pairs(P, Q, R, "Miami-Toronto")).position()
    del position["streams"]
    decks = []
    for seed in range(20):
        game = play(ttr.Game.from_position(position, seed=seed), "tickets")
        assert legal(game) == {f"keep {kept}" for kept in ("1", "2", "3", "1 2", "1 3", "2 3", "1 2 3")}
        assert held(play(game, "keep 2"), "tickets") == pairs(X, Q)
        decks.append(tuple("-".join(ticket) for ticket in table(game, "ticket_deck")))
    assert set(decks) == {("Miami-Toronto", P, R), ("Miami-Toronto", R, P)}


def test_ruling_13_a_ticket_kept_on_the_last_turn_scores():
    me = player(routes=["Denver-Santa Fe gray", "El Paso-Santa Fe gray"])
    game = play(sketch("usa", me, ticket_deck=pairs(P, Q), turns_left=1), "tickets")
    assert after(game, "keep 1").over
    assert after(game, "keep 1").result().ticket_points == (-9, 0)
    assert after(game, "keep 2").result().ticket_points == (4, 0)


def test_ruling_34_a_joined_replacement_completes_too():
    me = player("red", ["A-B red"], ["A-C", "D-E"], done=done(4))
    game = play(race(me, tickets=["A-B", "B-C", "A-E"]), *CLAIM_B_C)
    assert held(game, "done") == done(4) + pairs("A-C", "A-B")
    assert held(game, "tickets") == pairs("D-E", "B-C")  # B-C is joined too, but counting stops at six
    result = game.result()
    assert (result.scores, result.winners, result.ended_by) == ((6, 0), (0,), "tickets")


def test_ruling_34_coast_to_coast_counts_first_then_tickets_in_hand_order():
    me = player("red", ["A-B red", "C-D red", "D-E red"], ["B-D", "A-C"], done=done(4))
    game = play(race(me, tickets=["Z1-Z2", "Z1-Z3"]), *CLAIM_B_C)
    assert held(game, "coast_to_coast")
    assert held(game, "done") == done(4) + pairs("B-D")
    assert game.result().tickets_done == (6, 0)


def test_ruling_35_a_swap_replaces_both_tickets_and_checks_the_new_ones():
    me = player("", ["A-B red"], ["A-E", "D-E"])
    game = play(race(me, tickets=["A-B", "B-C", "A-C", "A-D"]), "tickets")
    assert (held(game, "done"), held(game, "tickets")) == (pairs("A-B"), pairs("B-C", "A-C"))
    top, *bottom = table(game, "ticket_deck")
    assert (top, sorted(bottom)) == (["A", "D"], pairs("A-E", "D-E"))
    assert game.seat == 1


def test_ruling_35_a_short_deck_is_topped_up_from_the_old_tickets():
    game = play(race(player(tickets=["A-E", "D-E"]), tickets=["B-C"]), "tickets")
    new, old = held(game, "tickets")
    assert new == ["B", "C"]
    assert sorted([old, *table(game, "ticket_deck")]) == pairs("A-E", "D-E")
    assert "tickets" in legal(race(player(tickets=["A-E", "D-E"]), tickets=[]))


def test_ruling_36_coast_to_coast_earns_one_card_once():
    west = ["Helena-Seattle yellow", "Denver-Helena yellow", "Denver-Kansas City green"]
    routes = [*west, "Chicago-Kansas City black"]
    game = sketch("first_journey", player("3 black 3 red", routes, ["Chicago-Miami", "Dallas-Miami"]))
    deck = table(game, "ticket_deck")
    assert game.result().tickets_done == (0, 0)
    play(game, "claim Chicago-Washington black", "pay 3 black")
    assert game.result().tickets_done == (1, 0)
    play(game, "draw deck", "claim Chicago-New York red", "pay 3 red")
    assert game.result().tickets_done == (1, 0)
    assert (held(game, "coast_to_coast"), table(game, "ticket_deck")) == (True, deck)


def test_ruling_37_the_last_train_ends_the_race_after_its_tickets_count():
    me = player("red", [], ["B-C", "D-E"], done=done(3), trains=1)
    rival = player(done=pairs("Z1-Z2", "Z1-Z3", "Z1-Z4", "Z1-Z5"))
    result = play(race(me, rival, tickets=["A-E"]), *CLAIM_B_C).result()
    assert (result.scores, result.winners, result.ended_by) == ((4, 4), (0, 1), "trains")


def test_house_rule_ticket_target_moves_the_finish():
    me = player("red", [], ["B-C", "D-E"], done=done(2))
    assert play(race(me, tickets=["A-E"], ticket_target=3), *CLAIM_B_C).result().ended_by == "tickets"
    me = player("red", [], ["B-C", "D-E"], done=done(5))
    game = play(race(me, tickets=["A-E"], ticket_target=7), *CLAIM_B_C)
    assert (game.over, game.result().scores) == (False, (6, 0))
