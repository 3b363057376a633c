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
from ttr_sim.agents._search import search
from ttr_sim.agents._search.records import CIRCUMSTANCES, MAX_WIDTH, TRAITS
from ttr_sim.agents._search.search import Searcher, Settings

SEEDS = range(3)
SEARCHERS = ("mcts:rollouts=300", "champion")
TRANSCONTINENTAL = [
    *[["Helena", "Seattle", "yellow"], ["Duluth", "Helena", "orange"], ["Duluth", "Toronto", "pink"]],
    *[["Pittsburgh", "Toronto", "gray"], ["New York", "Pittsburgh", "white"]],
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("bot", SEARCHERS)
def test_it_finishes_a_ticket_on_the_last_turn(bot, seed):
    me = {"cards": {"green": 6}, "tickets": [["New York", "Seattle"]], "routes": TRANSCONTINENTAL[:-1]}
    assert move(bot, sketch(me, turns_left=1), seed) == "claim New York-Pittsburgh green"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("bot", SEARCHERS)
def test_it_ends_the_game_while_ahead(bot, seed):
    """The rival has trains and cards for many long routes, but only one more turn if the game is ended now."""
    me = {"cards": {"red": 1}, "routes": TRANSCONTINENTAL[:3], "trains": 3}
    hand = {"black": 12, "white": 12, "green": 12, "blue": 6}
    game = sketch(me, {"cards": hand, "known_cards": hand}, ticket_deck=[])
    assert move(bot, game, seed).startswith("claim")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("bot", SEARCHERS)
def test_it_blocks_a_rivals_only_link(bot, seed):
    """Six points of its own are on offer, but the rival's routes give away a ticket worth 22."""
    rival = {
        "cards": {"red": 2},
        "known_cards": {"red": 2},
        "tickets": [["New York", "Seattle"]],
        "trains": 4,
    }
    rival |= {"routes": TRANSCONTINENTAL[:3] + TRANSCONTINENTAL[4:], "face_up_picks": 12, "blind_picks": 12}
    game = sketch({"cards": {"blue": 4}, "trains": 4}, rival, turns_left=2)
    assert move(bot, game, seed) == "claim Pittsburgh-Toronto gray"
    assert move("planner", game) != "claim Pittsburgh-Toronto gray"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tree_finds_what_takes_two_claims(seed):
    """Two single trains through Seattle join its lines, and win the longest path. Either alone is worthless."""
    north = [["Calgary", "Vancouver", "gray"], ["Calgary", "Winnipeg", "white"]]
    south = [["Portland", "San Francisco", "green"], ["Los Angeles", "San Francisco", "yellow"]]
    me = {"cards": {"red": 3}, "routes": north + south, "trains": 3}
    east = [
        ["Miami", "New Orleans", "red"],
        ["El Paso", "Houston", "green"],
        ["Houston", "New Orleans", "gray"],
    ]
    game = sketch(me, {"routes": east, "trains": 3}, ticket_deck=[])
    links = ("claim Seattle-Vancouver gray", "claim Portland-Seattle gray")
    assert move("mcts:rollouts=3000,width=32", game, seed) in links
    assert move("mcts:rollouts=3000,width=32,depth=1", game, seed) not in links


def searched(rollouts, **settings):
    game = late_in_game("usa", "planner", 0)
    searcher = Searcher(game.edition, Settings(**settings), rollouts)
    searcher.best_action(game.view(game.seat), 0, rollouts)
    return searcher


def tree_depth(nodes, node):
    below, child = 0, nodes[node]["first_child"]
    while child != -1:
        below, child = max(below, tree_depth(nodes, child)), nodes[child]["sibling"]
    return 1 + below


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_tree_reaches_its_depth_within_its_budget(depth):
    searcher = searched(2000, depth=depth)
    assert max(tree_depth(searcher.nodes, place) for place in range(len(searcher.candidates))) == depth
    assert 1990 < searcher.record["rollouts"] <= 2000
    assert searcher.record["node_count"] <= len(searcher.nodes) == MAX_WIDTH + 4 * 2000


def test_a_full_tree_stops_growing_and_the_search_goes_on():
    game = late_in_game("usa", "planner", 0)
    searcher = Searcher(game.edition, Settings(depth=3), 1)
    assert searcher.best_action(game.view(game.seat), 0, 1000) in game.legal_actions()
    assert searcher.record["node_count"] == len(searcher.nodes) and searcher.record["rollouts"] > 990


def test_slices_have_no_bearing_on_the_result(monkeypatch):
    usual = searched(600).candidates
    monkeypatch.setattr(search, "SLICE_SECONDS", 0.0)
    assert searched(600).candidates.tolist() == usual.tolist()


def test_where_luck_plays_no_part_the_estimates_are_the_true_gaps():
    me = {"cards": {"green": 6}, "tickets": [["New York", "Seattle"]], "routes": TRANSCONTINENTAL[:-1]}
    game = sketch(me, turns_left=1)
    searcher = Searcher(game.edition, Settings(), 0)
    searcher.begin(game.view(0), 0)
    searcher.play(16_000)
    errors = (
        searcher.candidates["estimate"]["mean"] - searcher.candidates["value"] / searcher.record["worlds"]
    )
    assert np.ptp(errors) < 0.05 < np.ptp(searcher.candidates["value"])


def test_the_prior_foretells_which_moves_do_well():
    agreement = []
    for seed in range(12):
        game = late_in_game("usa", "planner", seed)
        searcher = Searcher(game.edition, Settings(width=MAX_WIDTH, depth=1), 0)
        searcher.begin(game.view(game.seat), seed)
        searcher.play(1500)
        agreement.append(
            np.corrcoef(searcher.candidates["prior"]["mean"], searcher.candidates["value"])[0, 1]
        )
    assert np.mean(agreement) > 0.3


def test_the_stored_weights_are_for_these_traits_and_circumstances():
    stored = json.loads(search.WEIGHTS_FILE.read_text())
    assert tuple(stored.pop("circumstances")) == CIRCUMSTANCES
    assert {tuple(part) for kind in stored.values() for part in kind.values()} == {TRAITS}


@pytest.mark.parametrize(
    "spec", ["mcts:rollouts=1", "mcts:seconds=0.001", "champion:rollouts=1", "champion:seconds=0.001"]
)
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


@pytest.mark.parametrize("rival", ["planner", "hoarder"])
def test_a_sketch_that_leaves_out_the_draws_does_not_make_a_rival_look_greedy(rival):
    chances = []
    for seed in range(8):
        position = late_in_game("nordic", rival, seed).view(0).position()
        del position["players"][1]["blind_picks"], position["players"][1]["face_up_picks"]
        chances.append(belief(ttr.Game.from_position(position).view(0)).styles(1)["greedy"])
    assert np.mean(chances) < 0.01


def test_advice_needs_only_one_seats_knowledge():
    game = next(game for number, game in enumerate(decisions(ttr.Game(seed=2), "planner")) if number == 90)
    view = game.view(game.seat)
    advice = advise(view, rollouts=400, agent="mcts")
    for same in (view.position(), view.sample(1)):
        assert advice == advise(same, rollouts=400, agent="mcts")
    assert {each.action for each in advice.moves} <= set(view.legal_actions())
    assert advice.rival_styles == {1 - view.seat: belief(view).styles(1 - view.seat)}
    assert (
        advise(view, rollouts=3200, agent="mcts").moves[0].margin_error < 0.6 * advice.moves[0].margin_error
    )
    with pytest.raises(ttr.InputError, match="another seat is to move"):
        advise(game.view(1 - game.seat).position())


def test_the_champions_advice_needs_only_one_seats_knowledge():
    game = late_in_game("india", "planner", 1)
    view = game.view(game.seat)
    advice = advise(view, rollouts=200, agent="champion")
    assert advice == advise(view.sample(1), rollouts=200) != advise(view, rollouts=200, agent="mcts")
    assert all(0 <= each.win_chance <= 1 and each.action in view.legal_actions() for each in advice.moves)
    with pytest.raises(ttr.InputError, match="champion, mcts or a Search, not 'policy'"):
        advise(view, agent="policy")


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


def test_the_advise_command_takes_a_sketch_on_a_saved_edition(tmp_path, capsys):
    board = ttr.load_board("small").add_city("Nowhere").add_route("Ashport", "Nowhere", 4, "red")
    ttr.edition("small", board).save(tmp_path / "mine")
    players = [{"cards": {"red": 4}, "tickets": [], "routes": []}, {"card_count": 0, "ticket_count": 0}]
    path = tmp_path / "position.json"
    path.write_text(json.dumps({"edition": "mine", "players": players, "turns_left": 1}))
    flags = [str(path), "--rollouts", "200"]
    assert advise_command.main(flags) == 2 and "give --edition FOLDER" in capsys.readouterr().err
    assert advise_command.main([*flags, "--edition", str(tmp_path / "mine")]) == 0
    assert "claim Ashport-Nowhere red" in capsys.readouterr().out
