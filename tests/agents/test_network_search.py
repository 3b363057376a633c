"""`Search`, which is `champion` over any evaluator."""

import numpy as np
import pytest
from playing import sketch

import ttr_sim as ttr
from ttr_sim._runner.suite import run_suite
from ttr_sim.agents import Search, advise, make

POLICY = make("policy")


def played_until(edition, trains, count=4, players=2):
    games = ttr.Games(edition, count=count, players=players, seed=1)
    for row in range(count):
        game = games[row]
        while min(map(game.view(0).trains, range(players))) > trains or game.view(0).phase != "turn":
            game.step(POLICY.act(game.view(game.seat), None))
        games[row] = game
    return games


def uniform(games):
    return games.action_mask(), np.zeros(len(games))


@pytest.mark.parametrize(("edition", "players"), [("small", 2), ("london", 4), ("first_journey", 3)])
def test_over_the_shipped_network_it_plays_as_champion_does_and_asks_about_many_positions(edition, players):
    sizes = []

    def evaluate(games):
        sizes.append(len(games))
        return POLICY.evaluate(games)

    games, rivals = ttr.Games(edition, count=3, players=players, seed=0), ["policy"] * (players - 1)
    scores = games.play_out([Search(evaluate, rollouts=14), *rivals]).scores
    assert np.array_equal(scores, games.play_out(["champion:rollouts=14", *rivals]).scores)
    assert not np.array_equal(scores, games.play_out(["policy", *rivals]).scores) and max(sizes) > 14


def test_it_passes_the_shared_suite_even_if_its_evaluator_looks_at_all_that_it_is_given():
    def peeking(games):
        hands = games.graph(hidden=True)["cards"].sum(axis=(1, 2))
        mask = games.action_mask()
        return mask * (1.1 + np.sin(hands[:, None] * np.arange(mask.shape[1]))), hands

    findings = run_suite(lambda: Search(peeking, rollouts=4), ttr.edition("small", trains=6), 3, games=1)
    assert [finding for finding in findings if finding.problem] == [] and len(findings) >= 5


def test_it_finds_the_best_last_move_for_an_evaluator_that_knows_nothing():
    routes = [["Denver", "Santa Fe", "gray"]]
    game = sketch(
        {"cards": {"red": 2}, "tickets": [["Denver", "El Paso"]], "routes": routes, "trains": 2}, turns_left=1
    )
    game = ttr.Game.from_position(game.position() | {"ticket_deck": []})
    best = game.parse("claim El Paso-Santa Fe gray")

    def vague(games):
        return games.action_mask() * (1 + (np.arange(games.edition.action_count) > best - 4)), np.zeros(
            len(games)
        )

    probabilities, margins = Search(vague, rollouts=100).improve(game.view(0), np.random.default_rng(0))
    assert probabilities.argmax() == margins.argmax() == best and probabilities[best] > 0.9


def test_improve_gives_a_figure_for_every_action_of_one_view_or_of_many():
    games, search = played_until("small", 8), Search(POLICY.evaluate, rollouts=20)
    games[3] = ttr.Game("small", seed=0)  # nothing is searched while the board is empty
    probabilities, margins = search.improve(games, [np.random.default_rng(seed) for seed in range(4)])
    mask, (priors, values) = games.action_mask(), POLICY.evaluate(games)
    assert probabilities.shape == margins.shape == mask.shape and np.allclose(probabilities.sum(axis=1), 1)
    assert probabilities[mask].all() and not probabilities[~mask].any() and not margins[~mask].any()
    assert np.allclose(probabilities[3], priors[3]) and (margins[3, mask[3]] == values[3]).all()
    assert not np.allclose(probabilities[0], priors[0], atol=1e-6, rtol=0)
    view = games[1].view(games.seat[1])
    alone = search.improve(view, np.random.default_rng(1))
    assert np.array_equal(alone, [probabilities[1], margins[1]])
    assert search.act(view, np.random.default_rng(1)) == probabilities[1].argmax()


def test_advice_takes_a_search_or_its_spec_and_its_figures_come_from_fresh_worlds(monkeypatch):
    game = played_until("small", 8)[0]
    advice = advise(game, rollouts=120, agent=Search(POLICY.evaluate))
    assert advice == advise(game, rollouts=120, agent="champion:rollouts=7")
    assert advice.rollouts_per_move == 120 // len(advice.moves) - 60 // len(advice.moves)
    probabilities = [move.probability for move in advice.moves]
    assert probabilities == sorted(probabilities, reverse=True) and 0.9 < sum(probabilities) < 1.0001


def test_the_stated_chance_and_margin_come_true():
    games = played_until("london", 12, count=120)
    moves = [advise(games[row], rollouts=100).moves[0] for row in range(120)]
    place = np.arange(120), games.seat
    games.step([move.action for move in moves])
    results = games.play_out(["policy"] * 2)
    stated, won = [move.win_chance for move in moves], results.winners[place]
    assert abs(np.mean(stated) - won.mean()) < 0.1 and np.corrcoef(stated, won)[0, 1] > 0.2
    margins = 2 * results.scores[place] - results.scores.sum(axis=1)
    assert abs(np.mean([move.margin for move in moves]) - margins.mean()) < 1.5


def test_late_in_a_game_the_two_seats_stated_margins_cancel():
    sums = np.zeros(80)
    for seed in range(len(sums)):
        game, turns = ttr.Game("usa", seed=seed), []
        while not game.over:
            action = POLICY.act(view := game.view(game.seat), None)
            turns += [(view, action)] * (view.phase == "turn")
            game.step(action)
        for view, action in turns[-8:-6]:
            sums[seed] += next(
                each.margin for each in advise(view, rollouts=100).moves if each.action == action
            )
    assert abs(sums.mean()) < 5  # uncorrected, it is about 10


@pytest.mark.parametrize(
    ("evaluate", "cause"),
    [
        (lambda games: uniform(games)[0], r"probabilities of shape \(1, \d+\) and margins of shape \(1,\)"),
        (lambda games: (uniform(games)[0][:, 1:], uniform(games)[1]), "probabilities of shape"),
        (lambda games: None, "probabilities of shape"),
        (lambda games: (uniform(games)[0], np.full(len(games), np.nan)), "a margin that is NaN"),
        (lambda games: (uniform(games)[0] * np.nan, uniform(games)[1]), "a probability that is NaN"),
        (lambda games: (uniform(games)[0] + 0.1, uniform(games)[1]), "weight on illegal actions"),
        (lambda games: (uniform(games)[0] * -1, uniform(games)[1]), "apply a softmax"),
        (lambda games: (uniform(games)[0] * 0, uniform(games)[1]), "a probability of 0"),
        (POLICY, "takes a function such as agent.evaluate"),
    ],
)
def test_a_faulty_evaluator_is_named(evaluate, cause):
    with pytest.raises(ttr.AgentError, match=cause):
        Search(evaluate).act(ttr.Game("small", seed=0).view(0), np.random.default_rng(0))
