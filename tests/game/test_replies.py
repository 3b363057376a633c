"""`View.find_action`: the action that free text chooses."""

from itertools import pairwise

import pytest
from playing import decisions, sketch

import ttr_sim as ttr

CLAIM = "claim Denver-Omaha pink"


@pytest.fixture(scope="module")
def view():
    return sketch({"cards": {"pink": 4, "red": 2, "white": 2}}, face_up=["red", "blue", "locomotive"]).view(0)


def found(view, reply):
    action = view.find_action(reply)
    return None if action is None else view.describe(action)


@pytest.mark.parametrize(
    "reply",
    [
        "**draw deck**",
        '"Draw deck."',
        "`draw deck`",
        "1. __draw deck__",
        "Action: draw deck",
        "I will block them.\n**Action: draw deck**",
        "I could draw red, or claim Denver-Omaha pink.\n\n**Action:** draw deck",
        "I could draw red, but blind is better. draw deck",
        "Should I draw red?\n```text\ndraw deck\n```",
        "Options:\n- draw red\n- draw blue\n\ndraw deck",
        "Their last move: draw red\n### Answer\ndraw deck",
        "Action: draw deck\nReason: to draw red would tell them too much.",
        "Move: draw red\nNo, that tells too much.\nFinal answer: draw deck",
        "I thought to draw red, but my answer is draw deck. Next turn I claim Denver-Omaha.",
        '{"reasoning": "I could draw red", "action": "draw deck"}',
        '{"action": "draw deck", "reasoning": "I could draw red"}',
        '```json\n{\n  "action": "draw deck",\n  "why": "not to draw red"\n}\n```',
        "<think>Action: draw red. Or not.</think>\ndraw deck",
        "To draw red is worse. <answer>draw deck</answer>",
        "Better than to draw red: $\\boxed{\\text{draw deck}}$",
        "My tickets need green, so I draw a card from the deck.",
        "I want to claim Seattle-Helena yellow later, so for now I'll draw deck",
        "I'll draw deck, since my way must pass through Denver.",
    ],
)
def test_markup_labels_and_reasoning_are_passed_over(view, reply):
    assert found(view, reply) == "draw deck"


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        "I resign.",
        "0",
        "My tickets are hard.",
        "draw deck or draw red",
        "draw red or\ndraw deck",
        "draw red or blue",
        "draw red/blue",
        "draw red and blue",
        "draw red\ndraw deck",
        "- draw red\n- draw deck",
        "I could draw red. I could also draw deck.",
        "draw red\nNo, I think I will draw deck.",
        "Action: draw red\nAction: draw deck",
        "Action: draw red or draw deck",
        "Action: draw red\nActually, I'd rather draw deck.",
        "I won't draw deck.",
        "Do not draw deck",
        "draw green",
        "I could draw deck.\nAction: claim Seattle-Helena yellow",
        "I could draw deck.\nAction: fly to Miami",
        "I could draw deck, but I'd rather claim Seattle-Helena yellow.",
        "<think>draw deck</think>",
        "<think>I might draw deck, unless",
        "claim Denver-Omaha red",
        "claim Boston-New York yellow",
        "claim Chicago-St. Louis green",
    ],
)
def test_there_is_no_guess(view, reply):
    assert found(view, reply) is None


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Claim Omaha – Denver (purple)!", CLAIM),
        ("I claim the route from Denver to Omaha and pay 4 pink", CLAIM),
        ("Action: claim Denver-Omaha pink 4", CLAIM),
        ("Good. claim sault st. marie-toronto grey.", "claim Sault St. Marie-Toronto gray"),
        ("claim Boston-New York", "claim Boston-New York red"),
        ("I'll draw the face-up wild", "draw locomotive"),
        ("I am done, so:\n**tickets**", "tickets"),
        ("I will draw new tickets", "tickets"),
    ],
)
def test_an_action_may_be_put_in_other_words(view, reply, action):
    assert found(view, reply) == action


def test_a_claim_without_a_colour_must_fit_one_route():
    view = sketch({"cards": {"red": 2, "yellow": 2}}).view(0)
    assert found(view, "claim Boston-New York") is None
    assert found(view, "claim Boston-New York, yellow") == "claim Boston-New York yellow"


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("keep 1, 3", "keep 1 3"),
        ("Keep tickets #3 and #1.", "keep 1 3"),
        ("keep 1,2,3", "keep 1 2 3"),
        ("I keep 1 2. 3 is too long.", "keep 1 2"),
        ("keep 1 2 4", None),
        ("keep 1 2 or 3", None),
        ("keep 1-3", None),
        ("keep 1", None),
    ],
)
def test_tickets_are_read_as_a_whole_list(reply, action):
    assert found(ttr.Game("usa", seed=7).view(0), reply) == action


def test_a_payment_is_read_as_a_whole_list():
    game = sketch({"cards": {"pink": 1, "red": 3, "locomotive": 1}}, edition="nordic")
    game.step("claim Bergen-Stavanger pink")
    view = game.view(0)
    assert found(view, "pay 1 wild + 1 pink") == "pay 1 pink 1 locomotive"
    assert found(view, "Pay 1 pink.") == "pay 1 pink"
    assert found(view, "pay 1 pink, 2 locomotives") is None


def odd_names():
    cities = ["A", "The Pass", "Red", "St. Ives", "No Draw", "東京", "Up-and-Under"]
    routes = [(a, b, 1) for a, b in pairwise(cities)] + [("A", "The Pass", 2)]
    return ttr.edition(
        "small", ttr.Board(routes, [("A", city, 2) for city in cities[1:]]), stations=1, trains=4
    )


@pytest.mark.parametrize("edition", ["europe", "nordic", "switzerland", "london", odd_names()], ids=str)
def test_every_legal_action_is_found_after_reasoning(edition):
    seen = set()
    for game in decisions(ttr.Game(edition, seed=1)):
        for action in set(game.legal_actions()) - seen:
            seen.add(action)
            reply = f"I might draw deck.\n**Action: {game.describe(action)}**"
            assert game.view(game.seat).find_action(reply) == action, reply


def test_only_the_mover_has_an_action_and_a_reply_must_be_text(view):
    assert ttr.Game("usa", seed=7).view(1).find_action("keep 1 2") is None
    with pytest.raises(ValueError, match="a reply's text, not a dict"):
        view.find_action({"content": "draw deck"})
