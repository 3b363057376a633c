"""Hints and the review: what they find, and that they rest on the seat's view alone."""

import itertools
import time

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._viewer import hints, review
from ttr_sim._viewer.words import move_words


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(hints, "ROLLOUTS", 1200)
    monkeypatch.setattr(review, "CHART_WORLDS", 16)
    monkeypatch.setattr(review, "ROUNDS", ((6, 2, 20), (3, 1, 100)))


def last_turn():
    """Seat 0 has one turn left, in which claiming Dieppe-Paris completes its ticket."""
    routes = [["Edinburgh", "London", "black"], ["Dieppe", "London", "gray"]]
    mine = {"cards": {"pink": 1}, "routes": routes, "tickets": [["Edinburgh", "Paris"]]}
    rival = {"routes": [["Lisboa", "Madrid", "pink"], ["Kyïv", "Warszawa", "gray"]]}
    return ttr.Game.from_position({"edition": "europe", "players": [mine, rival], "turns_left": 1})


def reviewed(start, moves, seat=0):
    made = review.Review(start, moves, seat)
    assert len(list(made.work())) == made.total
    return made.summary()


def test_a_blunder_is_found_with_the_better_move_and_its_worth():
    (decision,) = reviewed(last_turn(), ["draw deck", "draw deck"])["costliest"]
    assert (decision["at"], decision["played"]) == (0, "draw from the deck")
    assert decision["better"] == "claim Dieppe–Paris with 1 pink"
    assert "15.0 points better off" in decision["gain"]  # 1 for the route, and 7 won in place of 7 lost
    assert decision["why"] == "You would complete Edinburgh–Paris in 100% of games, not 0%."


def test_a_mistakes_figures_fit_its_point_of_the_chart():
    mine = {"cards": {"green": 6}, "trains": 8, "routes": [["Houston", "New Orleans", "gray"]]}
    mine["tickets"] = [["Denver", "El Paso"]]
    start = ttr.Game.from_position({"edition": "usa", "players": [mine, {}], "turns_left": 2})
    summary = reviewed(start, ["draw deck"] * 4)
    (decision,) = summary["costliest"]
    chance = next(each["wins"] for each in summary["chances"] if each["at"] == decision["at"] + 1)
    assert decision["better"].startswith("claim ") and 0 < chance + decision["wins"] <= 100


def test_each_lesson_is_listed_once():
    view = last_turn().view(0)
    claim = next(
        each for each in view.legal_actions() if view.describe(each).startswith("claim Dieppe-Paris")
    )
    missed = [review._Decision(at, view, (played,), [(claim,)]) for at, played in enumerate((0, 1, 0))]
    for decision, cost in zip(missed, (10, 30, 20), strict=True):
        decision.costs = np.array([cost])
    assert [each.at for each in review._costliest(missed, 3)] == [1]


def test_a_claim_and_its_payment_are_one_decision():
    start = ttr.Game.from_position({"edition": "usa", "players": [{"cards": {"red": 2, "blue": 2}}, {}]})
    moves = ["claim Houston-New Orleans gray", "pay 2 red", "draw deck", "draw deck", "draw deck"]
    assert [each["at"] for each in reviewed(start, moves)["chances"]] == [1, 5]


def test_a_review_is_the_same_on_a_slow_machine(monkeypatch):
    start, moves = ttr.Game("small", seed=1), ["keep 1 2 3", "keep 1 2 3", "draw deck", "draw deck"]
    usual, ticks = reviewed(start, moves), itertools.count(step=100)
    for clock in ("monotonic", "thread_time", "process_time"):
        monkeypatch.setattr(time, clock, lambda: next(ticks))
    assert reviewed(start, moves) == usual


def test_good_play_costs_nothing_and_the_chance_ends_at_the_result():
    summary = reviewed(last_turn(), ["claim Dieppe-Paris pink", "pay 1 pink"])
    assert summary["costliest"] == [] and summary["chances"][-1] == {"at": 2, "wins": 100}


def test_a_review_is_the_same_whatever_was_hidden():
    game = ttr.Game("small", seed=1)
    other = game.view(0).sample(np.random.default_rng(0))
    assert other.position() != game.position()
    assert reviewed(game, ["keep 1 2 3"]) == reviewed(other, ["keep 1 2 3"])


def test_a_seat_without_decisions_has_an_empty_review():
    assert reviewed(last_turn(), [], 1) == {"seat": 1, "chances": [], "costliest": []}


def test_a_hint_to_claim_says_how_to_pay():
    best = hints.hints_for(last_turn().view(0), 0)[0]
    assert (best["payment"], best["words"]) == ("pay 1 pink", "claim Dieppe–Paris with 1 pink")


@pytest.mark.parametrize(
    ("route", "payment", "price"),
    [
        ("Bergen-Stavanger pink", "pay 1 pink 1 locomotive", "1 pink + 1 locomotive"),
        ("Bergen-Stavanger pink", "pay nothing", "any 6 cards"),
        ("Lieksa-Murmansk gray", "pay 7 green", "7 green + any 8 other cards"),
    ],
)
def test_a_nordic_price_has_the_cards_that_are_traded_in(route, payment, price):
    mine = {"cards": {"pink": 1, "locomotive": 1, "green": 7, "red": 8}}
    game = ttr.Game.from_position({"edition": "nordic", "players": [mine, {}]})
    assert move_words(game.view(0), f"claim {route}", payment).endswith(f" with {price}")
    game.step(f"claim {route}")
    assert move_words(game.view(0), payment) == f"pay {price}"
