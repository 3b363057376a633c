import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from playing import decisions, move, sketch

import ttr_sim as ttr
from ttr_sim import advise as advise_command
from ttr_sim.agents import advise, belief, make
from ttr_sim.agents._mcts.records import MAX_WIDTH

SEEDS = range(3)
MCTS = "mcts:rollouts=300"
TRANSCONTINENTAL = [
    *[["Helena", "Seattle", "yellow"], ["Duluth", "Helena", "orange"], ["Duluth", "Toronto", "pink"]],
    *[["Pittsburgh", "Toronto", "gray"], ["New York", "Pittsburgh", "white"]],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_it_finishes_a_ticket_on_the_last_turn(seed):
    me = {"cards": {"green": 6}, "tickets": [["New York", "Seattle"]], "routes": TRANSCONTINENTAL[:-1]}
    assert move(MCTS, sketch(me, turns_left=1), seed) == "claim New York-Pittsburgh green"


@pytest.mark.parametrize("seed", SEEDS)
def test_it_ends_the_game_while_ahead(seed):
    """The rival has trains and cards for many long routes, but only one more turn if the game is ended now."""
    me = {"cards": {"red": 1}, "routes": TRANSCONTINENTAL[:3], "trains": 3}
    hand = {"black": 12, "white": 12, "green": 12, "blue": 6}
    game = sketch(me, {"cards": hand, "known_cards": hand}, ticket_deck=[])
    assert move(MCTS, game, seed).startswith("claim")


@pytest.mark.parametrize("seed", SEEDS)
def test_it_blocks_a_rivals_only_link(seed):
    """Six points of its own are on offer, but the rival's routes give away a ticket worth 22."""
    rival = {
        "cards": {"red": 2},
        "known_cards": {"red": 2},
        "tickets": [["New York", "Seattle"]],
        "trains": 4,
    }
    rival |= {"routes": TRANSCONTINENTAL[:3] + TRANSCONTINENTAL[4:], "face_up_picks": 12, "blind_picks": 12}
    game = sketch({"cards": {"blue": 4}, "trains": 4}, rival, turns_left=2)
    assert move(MCTS, game, seed) == "claim Pittsburgh-Toronto gray"
    assert move("planner", game) != "claim Pittsburgh-Toronto gray"


def test_the_tree_grows_below_the_root_within_its_budget():
    game, bot = (
        sketch({"cards": {"red": 3, "blue": 3}, "tickets": [["Denver", "El Paso"]]}),
        make("mcts:rollouts=600,depth=3"),
    )
    bot.act(game.view(0), np.random.default_rng(0))
    searcher = bot._searcher
    assert MAX_WIDTH < searcher.record["node_count"] <= len(searcher.nodes) == MAX_WIDTH + 600
    assert 300 < searcher.record["tallies"]["rollouts"].sum() <= 600


@pytest.mark.parametrize("spec", ["mcts:rollouts=1", "mcts:seconds=0.001"])
def test_the_least_budget_still_plays(spec):
    assert ttr.Game("nordic", seed=1).play_out([spec, "random"]).winners == (0,)


@pytest.mark.parametrize(
    "options",
    [
        "rollouts=0",
        "rollouts=-5",
        "rollouts=99999999999",
        "rollouts=1.5",
        "seconds=0",
        "seconds=nan",
        "seconds=1e9",
    ],
)
def test_an_absurd_budget_is_refused_with_the_range(options):
    with pytest.raises(ttr.AgentError, match=r"from [\d.]+ to [\d,]+"):
        make(f"mcts:{options}")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_search_of_an_hour():
    game = ttr.Game(seed=0)
    move("mcts:rollouts=10", game)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        move("mcts:seconds=3600", game)
    signal.signal(signal.SIGINT, previous)


def late_in_game(edition, rival, seed):
    game, bots = ttr.Game(edition, seed=seed), [make("planner"), make(rival)]
    while not game.over and game._states["trains"][0, 1] > 20:
        game.step(bots[game.seat].act(game.view(game.seat), np.random.default_rng(seed)))
    return game


@pytest.mark.parametrize("edition", ["usa", "europe", "nordic"])
def test_the_belief_finds_true_tickets_far_likelier_than_a_uniform_guess(edition):
    gains = []
    for seed in range(12):
        game = late_in_game(edition, "planner", seed)
        chances = {(ticket.a, ticket.b): chance for ticket, chance in belief(game.view(0)).tickets(1).items()}
        held = game.position()["players"][1]["tickets"]
        assert sum(chances.values()) == pytest.approx(len(held))
        gains += [np.log2(max(chances[a, b], 1e-3) * len(chances) / len(held)) for a, b in held]
    assert np.mean(gains) - 2 * np.std(gains) / len(gains) ** 0.5 > 0.5


@pytest.mark.parametrize("rival", ["planner", "hoarder", "greedy"])
def test_a_rivals_style_is_inferred_from_its_play(rival):
    styles = [belief(late_in_game("usa", rival, seed).view(0)).styles(1) for seed in range(8)]
    assert np.mean([chances[rival] for chances in styles]) > 0.8


def test_advice_needs_only_one_seats_knowledge():
    game = next(game for number, game in enumerate(decisions(ttr.Game(seed=2), "planner")) if number == 90)
    view = game.view(game.seat)
    advice = advise(view, rollouts=400)
    assert advice == advise(view.position(), rollouts=400) == advise(view.sample(1), rollouts=400)
    assert {each.action for each in advice.moves} <= set(view.legal_actions())
    assert advise(view, rollouts=3200).moves[0].margin_error < 0.6 * advice.moves[0].margin_error
    with pytest.raises(ttr.InputError, match="another seat is to move"):
        advise(game.view(1 - game.seat).position())


def test_the_advise_command(tmp_path, capsys):
    me = {"cards": {"green": 6}, "tickets": [["New York", "Seattle"]], "routes": TRANSCONTINENTAL[:-1]}
    position = {"edition": "usa", "players": [me, {"card_count": 4, "ticket_count": 0}], "turns_left": 1}
    path = tmp_path / "position.json"
    path.write_text(json.dumps(position), encoding="utf-16")
    assert advise_command.main([str(path), "--rollouts", "200", "--json"]) == 0
    best = json.loads(capsys.readouterr().out)["moves"][0]
    assert (best["text"], best["win_chance"], best["margin"]) == (
        "claim New York-Pittsburgh green",
        1,
        45 + 4 + 22 + 10,
    )
    assert advise_command.main([str(path), "--rollouts", "200"]) == 0
    assert "+81.0 ± 0.0" in capsys.readouterr().out
    path.write_text('{"edition": "usa"}')
    done = subprocess.run([sys.executable, "-m", "ttr_sim", "advise", path], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "position.json: a position needs `players`" in done.stderr
