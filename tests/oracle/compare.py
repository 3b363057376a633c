"""Plays the engine and the oracle side by side, and compares them after every decision."""

import random

import numpy as np

import ttr_sim as ttr
from oracle.deal import assert_cards_dealt, assert_tickets_dealt
from oracle.editions import EDITIONS
from oracle.game import Oracle
from oracle.milestones import milestones
from ttr_sim.agents import make


def named(oracle, tickets):
    return [oracle.ticket_names[ticket] for ticket in tickets]


def expected_player(oracle, player):
    expected = {
        "cards": dict(+player.cards),
        "trains": player.trains,
        "routes": [oracle.route_names[route] for route in player.routes],
        "tickets": named(oracle, player.tickets),
        "offer": named(oracle, player.offer),
        "stations": sorted(player.stations),
    }
    if oracle.race:
        expected |= {"done": named(oracle, player.done), "coast_to_coast": player.coast_to_coast}
    return expected


def expected_table(oracle):
    expected = {
        "phase": oracle.phase,
        "turn": oracle.turn,
        "face_up": oracle.cards.face_up,
        "deck": oracle.cards.deck,
        "discards": dict(+oracle.cards.discards),
        "ticket_deck": named(oracle, oracle.ticket_deck),
    }
    if oracle.phase != "over":
        expected |= {"seat": oracle.seat, "turns_left": oracle.turns_left}
    return expected


def assert_same(found, expected, where):
    for key, value in expected.items():
        assert found[key] == value, f"{where} {key}: the engine has {found[key]}, the oracle {value}"


def assert_same_position(position, oracle):
    assert_same(position, expected_table(oracle), "position")
    for seat, (found, player) in enumerate(zip(position["players"], oracle.players, strict=True)):
        found = found | {"stations": sorted(found["stations"])}
        assert_same(found, expected_player(oracle, player), f"seat {seat}")
    streams = {name: int(state, 16) for name, state in position["streams"].items()}
    assert_same(
        streams, {"cards": oracle.cards.stream.state, "tickets": oracle.ticket_stream.state}, "stream"
    )
    if oracle.phase in ("pay", "surcharge", "discard"):
        assert_same(
            position["pending"], {"laid": dict(oracle.laid), "revealed": dict(oracle.revealed)}, "pending"
        )
    else:
        assert_same(position, {"pending": None}, "position")


def assert_agreement(game, oracle):
    assert_same_position(game.position(), oracle)
    legal = sorted(game.describe(action) for action in game.legal_actions())
    assert legal == sorted(oracle.moves), f"only one side allows {set(legal) ^ set(oracle.moves)}"
    assert game.over == (oracle.phase == "over")
    result, expected = game.result(), oracle.result()
    assert_same({name: getattr(result, name) for name in expected}, expected, "result")


def chooser(policy, game, oracle, seed):
    """A function that gives the next move, from one of `oracle.policies` or the name of a bot."""
    if isinstance(policy, str):
        bot, generator = make(policy), np.random.default_rng(seed)
        return lambda: game.describe(bot.act(game.view(game.seat), generator))
    rng = random.Random(seed)
    return lambda: policy(sorted(oracle.moves), rng)


def follow(name, players, seed, policy, board=None, **house_rules):
    """Play one whole game on both, and return the oracle's count of events."""
    edition = ttr.edition(name, board=board, **house_rules)
    game = ttr.Game(edition, players=players, seed=seed)
    oracle = Oracle(edition.board, EDITIONS[name] | house_rules, game.position())
    choose = chooser(policy, game, oracle, seed)
    played = []
    try:
        assert_cards_dealt(oracle)
        assert_tickets_dealt(oracle)
        assert_agreement(game, oracle)
        while not game.over:
            played.append(choose())
            game.step(played[-1])
            oracle.step(played[-1])
            assert_agreement(game, oracle)
    except AssertionError as error:
        error.add_note(f"after {len(played)} decisions, the last being {played[-8:]}")
        raise
    return oracle.events + milestones(oracle)
