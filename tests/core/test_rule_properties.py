"""What must hold on any board, under any house rules."""

import json
import random
from collections import Counter

import numpy as np
from core.sketches import after, legal
from core.strategies import setups
from hypothesis import HealthCheck, given, settings
from oracle.compare import follow
from oracle.editions import EDITIONS, full_deck
from oracle.names import hashable, route_names, ticket_names, twins_alike
from oracle.policies import POLICIES

import ttr_sim as ttr
from ttr_sim.boards import Board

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
    return Counter(hashable(ticket) for pile in (position["ticket_deck"], *hands) for ticket in pile)


@settings(SEEDED, max_examples=150)
@given(setups())
def test_the_engine_agrees_with_the_oracle(setup):
    events = follow(setup.name, setup.players, setup.seed, POLICIES[setup.policy], setup.board, **setup.rules)
    assert sum(count for event, count in events.items() if event.startswith("ended by")) == 1


@settings(SEEDED, max_examples=40)
@given(setups())
def test_cards_trains_and_tickets_are_conserved(setup):
    rules = EDITIONS[setup.name] | setup.rules
    lengths = {tuple(name): route.length for route, name in route_names(setup.board.routes).items()}
    names = ticket_names(setup.board.tickets)
    printed = Counter(hashable(names[ticket]) for ticket in twins_alike(setup.board.tickets))
    long = {hashable(name) for ticket, name in names.items() if ticket.long and rules["long_tickets"]}
    before, may_leave = None, Counter()
    for game, _ in decisions(setup):
        position = game.position()
        assert all_cards(position) == +Counter(full_deck(rules))
        for seat in position["players"]:
            assert 0 <= seat["trains"] == rules["trains"] - sum(lengths[tuple(r)] for r in seat["routes"])
        tickets = all_tickets(position)
        assert tickets <= printed
        if before is not None:
            assert before - may_leave <= tickets <= before
        returns = rules["opening_rejects_return" if position["phase"] == "opening" else "rejects_return"]
        offered = [hashable(ticket) for seat in position["players"] for ticket in seat["offer"]]
        may_leave = Counter(ticket for ticket in offered if ticket in long or not returns)
        before = tickets


@settings(SEEDED, max_examples=20)
@given(setups())
def test_no_legal_action_leads_to_a_dead_end(setup):
    for game, _ in decisions(setup):
        for action in game.legal_actions():
            branch = after(game, action)
            assert branch.over == (not branch.legal_actions())
        assert np.flatnonzero(game.action_mask()).tolist() == game.legal_actions()


@settings(SEEDED, max_examples=25)
@given(setups())
def test_a_position_plays_on_exactly_alike_from_any_decision(setup):
    # One copy is reloaded at every decision, so whatever a position drops is soon missed.
    reloaded = None
    for number, (game, text) in enumerate(decisions(setup)):
        position = (reloaded or game).position()
        reloaded = ttr.Game.from_position(json.loads(json.dumps(position)) if number % 2 else position)
        assert position == game.position()
        assert reloaded.position() == position
        assert (reloaded.legal_actions(), reloaded.result()) == (game.legal_actions(), game.result())
        if text:
            reloaded.step(text)


@settings(SEEDED, max_examples=25)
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


def test_a_position_plays_on_alike_when_rejected_tickets_are_identical():
    board = Board([("A", "B", 1, "red")], [("A", "B", points) for points in (1, 1, 2, 3, 4, 5)])
    edition = ttr.edition("first_journey", board=board, opening_tickets=1, ticket_target=2)
    for seed in range(12):
        game = ttr.Game(edition, players=2, seed=seed)
        for swap in range(12):
            reloaded = ttr.Game.from_position(game.position())
            game.step("tickets")
            reloaded.step("tickets")
            assert reloaded.position()["players"] == game.position()["players"], (seed, swap)
