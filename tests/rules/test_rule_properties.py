"""What must hold on any board, under any house rules."""

import json
import random
from collections import Counter

import numpy as np
from hypothesis import HealthCheck, given, settings
from oracle.compare import follow
from oracle.editions import EDITIONS, full_deck
from oracle.game import route_names
from oracle.policies import POLICIES
from rules.sketches import after, legal
from rules.strategies import setups

import ttr_sim as ttr

SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)


def decisions(setup):
    """The game at each decision, with the action about to be played; last, the finished game and None."""
    edition = ttr.edition(setup.name, board=setup.board, **setup.rules)
    game, rng = ttr.Game(edition, players=setup.players, seed=setup.seed), random.Random(setup.seed)
    while not game.over:
        assert game.legal_actions(), "a dead end"
        text = POLICIES[setup.policy](sorted(legal(game)), rng)
        yield game, text
        game.step(text)
    yield game, None


def all_cards(position):
    pending = position["pending"] or {}
    piles = [position[key] for key in ("deck", "face_up", "discards")]
    piles += [pending.get("laid"), pending.get("revealed"), *(seat["cards"] for seat in position["players"])]
    return sum(map(Counter, piles), Counter())


def all_tickets(position):
    hands = [seat.get(key, []) for seat in position["players"] for key in ("tickets", "offer", "done")]
    return Counter(tuple(ticket) for pile in (position["ticket_deck"], *hands) for ticket in pile)


@settings(SEEDED, max_examples=150)
@given(setups())
def test_the_engine_agrees_with_the_oracle(setup):
    events = follow(setup.name, setup.players, setup.seed, POLICIES[setup.policy], setup.board, **setup.rules)
    assert sum(count for event, count in events.items() if event.startswith("ended by")) == 1


@settings(SEEDED, max_examples=60)
@given(setups())
def test_cards_trains_and_tickets_are_conserved(setup):
    rules = EDITIONS[setup.name] | setup.rules
    lengths = {tuple(name): route.length for route, name in route_names(setup.board.routes).items()}
    before, may_leave = None, set()
    for game, _ in decisions(setup):
        position = game.position()
        assert all_cards(position) == +Counter(full_deck(rules))
        for seat in position["players"]:
            assert 0 <= seat["trains"] == rules["trains"] - sum(lengths[tuple(r)] for r in seat["routes"])
        tickets = all_tickets(position)
        assert set(tickets.values()) <= {1}
        if before is not None:
            assert set(before) - may_leave <= set(tickets) <= set(before)
        returns = rules["opening_rejects_return" if position["phase"] == "opening" else "rejects_return"]
        may_leave = set() if returns else {tuple(t) for seat in position["players"] for t in seat["offer"]}
        before = tickets


@settings(SEEDED, max_examples=30)
@given(setups())
def test_no_legal_action_leads_to_a_dead_end(setup):
    for game, _ in decisions(setup):
        for action in game.legal_actions():
            branch = after(game, action)
            assert branch.over == (not branch.legal_actions())
        assert np.flatnonzero(game.action_mask()).tolist() == game.legal_actions()


@settings(SEEDED, max_examples=40)
@given(setups())
def test_a_position_plays_on_exactly_alike_from_any_decision(setup):
    # One copy is reloaded at every decision, so whatever a position drops is soon missed.
    reloaded = None
    for number, (game, text) in enumerate(decisions(setup)):
        position = (reloaded or game).position()
        reloaded = ttr.Game.from_position(json.loads(json.dumps(position)) if number % 2 else position)
        assert reloaded.position() == position == game.position()
        assert (reloaded.legal_actions(), reloaded.result()) == (game.legal_actions(), game.result())
        if text:
            reloaded.step(text)


@settings(SEEDED, max_examples=40)
@given(setups())
def test_a_sample_looks_the_same_as_the_view_that_it_came_from(setup):
    rng = np.random.default_rng(setup.seed)
    for game, _ in decisions(setup):
        for seat in {game.seat, int(rng.integers(setup.players))}:
            view = game.view(seat)
            sample = view.sample(rng)
            assert sample.view(seat).position() == view.position()
            assert sample.view(seat).legal_actions() == view.legal_actions()
            assert all_cards(sample.position()) == all_cards(game.position())
            assert sample.over == (not sample.legal_actions())
