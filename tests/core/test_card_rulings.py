"""Rulings 1 to 8 of docs/rules.md: drawing train cards."""

from collections import Counter

import pytest
from core.sketches import L, after, cards, counts, held, legal, play, player, sketch, table

import ttr_sim as ttr

FIVE_COLORS = "red orange yellow green blue"


@pytest.mark.parametrize("name", ["usa", "europe", "nordic"])
def test_ruling_01_a_face_up_locomotive_is_no_second_pick_except_in_nordic(name):
    game = play(sketch(name, row=FIVE_COLORS, deck="L"), "draw red")
    assert table(game, "face_up") == cards("L orange yellow green blue")
    assert ("draw locomotive" in legal(game)) == (name == "nordic")


@pytest.mark.parametrize(("name", "next_seat"), [("usa", 1), ("europe", 1), ("nordic", 0)])
def test_ruling_01_a_face_up_locomotive_ends_the_turn_except_in_nordic(name, next_seat):
    game = play(sketch(name, row="red L blue L green", deck="pink"), "draw locomotive")
    assert table(game, "seat", "face_up") == (next_seat, cards("red pink blue L green"))


def test_ruling_02_a_second_pick_is_compulsory():
    game = play(sketch("usa", deck="L"), "draw deck")
    assert table(game, "seat", "phase") == (0, "second_card")
    assert legal(game) == {"draw deck", "draw orange", "draw yellow", "draw white"}


def test_ruling_03_the_discards_are_shuffled_only_when_a_card_is_needed():
    game = play(sketch("usa", deck="red", discards="6 blue", exact=True), "draw deck")
    assert table(game, "deck", "discards") == ([], counts("6 blue"))
    play(game, "draw deck")
    assert table(game, "deck", "discards") == (cards("5 blue"), {})
    assert held(game) == counts("red blue")


@pytest.mark.parametrize("name", ["usa", "europe", "nordic", "first_journey"])
def test_ruling_04_nothing_is_drawn_from_an_empty_supply(name):
    assert legal(sketch(name, exact=True)) == {"tickets"}


@pytest.mark.parametrize(
    ("name", "pick", "card"),
    [("usa", "deck", "red"), ("usa", "white", "white"), ("first_journey", "deck", "red")],
)
def test_ruling_05_a_supply_of_one_gives_one_card(name, pick, card):
    game = play(sketch(name, deck="red", exact=True), f"draw {pick}")
    assert held(game) == {card: 1}
    assert table(game, "seat", "phase") == (1, "turn")
    assert len(table(game, "face_up")) == (5 if name == "usa" else 0)


def test_ruling_06_a_reset_can_fall_between_two_picks():
    game = play(sketch("usa", row="L L red blue green", deck="L 5 pink"), "draw red")
    assert table(game, "face_up", "discards") == (cards("5 pink"), counts("3 L blue green"))
    assert legal(game) == {"draw deck", "draw pink"}


def test_ruling_06_a_reset_is_checked_again_after_a_reset():
    game = play(sketch("europe", row="L L red blue green", deck="L 4 L white 5 pink"), "draw red")
    assert table(game, "face_up", "discards") == (cards("5 pink"), counts("7 L blue green white"))


def test_ruling_06_the_opening_deal_is_reset():
    edition = ttr.edition("usa", locomotive_cards=60)
    deals = [ttr.Game(edition, players=2, seed=seed).position() for seed in range(30)]
    assert all(deal["face_up"].count(L) < 3 for deal in deals)
    assert any(deal["discards"] for deal in deals)


def test_ruling_07_nordic_never_resets():
    game = play(sketch("nordic", row="L L L blue red", deck="L green"), "draw blue", "draw deck")
    assert table(game, "face_up", "discards") == (cards("4 L red"), {})


def test_ruling_08_a_reset_waits_for_three_other_cards():
    hand = player("2 green")
    game = sketch("usa", hand, row="L L L red blue", deck="L L", exact=True)
    assert table(after(game, "tickets", "keep 1"), "face_up") == cards("L L L red blue")
    play(game, "claim Atlanta-Charleston gray", "pay 2 green")
    row, deck, discards = table(game, "face_up", "deck", "discards")
    assert len(row) == 5
    assert row.count(L) < 3
    assert Counter(row + deck) + Counter(discards) == counts("5 L red blue 2 green")


def test_house_rule_face_up_cards_may_be_taken_without_a_supply():
    rules = {"face_up_without_supply": True}
    game = sketch("usa", row=FIVE_COLORS, exact=True, rules=rules)
    assert legal(game, "draw") == {f"draw {card}" for card in cards(FIVE_COLORS)}
    play(game, "draw orange", "draw green")
    assert table(game, "face_up") == cards("red yellow blue")
    play(game, "claim Atlanta-Nashville gray", "pay 1 black")
    assert table(game, "face_up", "discards") == (cards("red yellow blue black"), {})


def test_house_rule_face_up_without_supply_ends_the_turn_when_only_locomotives_are_left():
    rules = {"face_up_without_supply": True}
    game = sketch("usa", row="red blue green L L", exact=True, rules=rules)
    play(game, "draw red", "draw blue", "draw green")
    assert table(game, "seat", "phase", "face_up") == (0, "turn", [L, L])
