"""What the learner works out, and that it makes networks better."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from training.training_helpers import ON_GRAPH, TINY, Flat, Small, curve, margin, midgame, nn, torch

import ttr_sim as ttr
from ttr_sim import train
from ttr_sim._game import Mix
from ttr_sim._training.batch import concatenate
from ttr_sim._training.collecting import Collector, Versions
from ttr_sim._training.networks.base import log_softmax_by
from ttr_sim._training.networks.built_in import BuiltInNetwork
from ttr_sim._training.returns import ENDING, targets_for
from ttr_sim._training.settings import TrainingSettings

POLICY = ttr.agents.make("policy")


def test_the_built_in_trainer_improves_play_and_foretells_the_result(tmp_path):
    settings = {"steps": 100_000, "envs": 256, "horizon": 16, "width": 64, "evaluations": 1, "eval_games": 8}
    train.run(tmp_path, edition="small", opponents=["planner", "self"], **settings)
    first, last = (train.load(tmp_path / name) for name in ("checkpoints/step-0.npz", "last.npz"))
    assert margin(last, "planner", games=1000) > margin(first, "planner", games=1000) + 2
    games = midgame(count=300, steps=36)
    leads = np.diff(games.play_out([last] * 2).scores)[:, 0] * (2 * games.seat - 1)
    assert np.corrcoef(last.evaluate(games)[1], leads)[0, 1] > 0.4


def test_a_flat_module_learns_by_ppo_and_enters_a_league(tmp_path):
    settings = TINY | {"envs": 128, "horizon": 16, "steps": 24_000, "opponents": ["greedy", "self"]}
    train.run(tmp_path, network=Flat, learning_rate=0.01, **settings)
    first, last = (train.load(tmp_path / name, Flat) for name in ("checkpoints/step-0.npz", "last.npz"))
    assert margin(last, "greedy") > margin(first, "greedy") + 5
    assert not ttr.league.run(
        {"mine": last, "random": "random"}, edition="small", games=4, workers=1
    ).forfeits
    with pytest.raises(ttr.AgentError, match="another board"):
        last.evaluate(ttr.Games("usa", count=1))


@pytest.fixture(scope="module")
def pupil(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pupil")
    settings = {"edition": ["small", ttr.random_edition(1, 14)], "players": [2, 3], "steps": 8192, "envs": 64}
    train.run(folder, network=Small, teacher="policy", learning_rate=0.03, **ON_GRAPH | settings)
    return folder


def test_a_graph_module_learns_from_a_teacher_and_plays_a_board_that_it_never_saw(pupil):
    first, last = (train.load(pupil / name, Small) for name in ("checkpoints/step-0.npz", "last.npz"))
    assert margin(first, "hoarder", "london", 50) < 0 < margin(last, "hoarder", "london", 50)
    games = midgame("london")
    games[0] = ttr.Game("london", seed=1)
    games[1] = midgame("london", steps=200)[0]
    probabilities, margins = last.evaluate(games)
    assert not probabilities[~games.action_mask()].any() and np.allclose(
        probabilities.sum(axis=1), ~games.over
    )
    assert games.over[1] and margins[1] == POLICY.evaluate(games)[1][1]


def test_an_update_moves_the_policy_no_further_than_max_kl(pupil, tmp_path):
    games, before = midgame(count=200), train.load(pupil / "last.npz", Small)

    def divergence(max_kl):
        settings = {"steps": 2048, "envs": 128, "horizon": 16, "learning_rate": 1.0, "max_kl": max_kl}
        train.run(tmp_path / str(max_kl), network=Small, init=pupil / "last.npz", **ON_GRAPH | settings)
        old, new = (
            each.evaluate(games)[0] for each in (before, train.load(tmp_path / f"{max_kl}/last.npz", Small))
        )
        return (old * np.log((old + 1e-30) / (new + 1e-30))).sum(axis=1).mean()

    assert 0 < divergence(TrainingSettings.max_kl) < 0.15 and divergence(100) > 1


def test_the_starting_weights_stay_best_if_training_harms_them(tmp_path):
    rival = ttr.agents.make("policy")
    settings = {
        "teacher": "random",
        "learning_rate": 0.1,
        "eval_games": 16,
        "opponents": [rival],
        "steps": 512,
    }
    agent = train.run(tmp_path, init="policy", **TINY | settings)
    first, last = curve(tmp_path)
    assert first["steps"] == 0 and first["Policy_win_rate"] > last["Policy_win_rate"]
    assert np.array_equal(agent.evaluate(midgame())[0], POLICY.evaluate(midgame())[0])


@pytest.mark.parametrize(("teacher", "is_one_move"), [("greedy", True), ("champion:rollouts=5", False)])
def test_a_teacher_gives_its_probabilities_or_else_its_move(teacher, is_one_move):
    network = BuiltInNetwork(8, 4)
    collector = Collector(Mix("small"), TrainingSettings(teacher=teacher, horizon=8), network, None)
    batch = concatenate(collector.collect(Versions(network.arrays(), network.arrays()), [0], 8, teach=True))
    totals = np.bincount(batch.decisions(), batch.actions["teacher"], len(batch.counts))
    assert (set(batch.actions["teacher"]) == {0, 1}) == is_one_move
    assert totals.max() < 1.001 and not totals[batch.counts == 0].any()
    assert totals[batch.counts > 0].mean() > 0.8  # the rest are off the network's shortlist


def test_the_critic_sees_the_hidden_graph_and_the_network_does_not(tmp_path):
    shown = {"network": 0.0, "critic": 0.0}
    held = ttr.env.graph_features()["tickets"].index("held_by_1")

    class Watched(Small):
        def forward(self, graph):
            shown["network"] += graph["tickets"][..., held].sum().item()
            return super().forward(graph)

    class Critic(nn.Linear):
        def __init__(self, sizes):
            super().__init__(sizes["game"], 1)

        def forward(self, graph):
            shown["critic"] += graph["tickets"][..., held].sum().item()
            return super().forward(graph["game"])

    train.run(tmp_path / "own", network=Watched, critic=Critic, **ON_GRAPH)
    assert shown["network"] == 0 < shown["critic"] and curve(tmp_path / "own")[-1]["critic_loss"] > 0
    for name, critic in (("with", True), ("without", False)):
        train.run(tmp_path / name, critic=critic, width=8, rank=4, **TINY)
    assert not np.array_equal(
        *(np.load(tmp_path / name / "last.npz")["query.bias"] for name in ("with", "without"))
    )


def test_a_users_own_loss_terms_are_learnt_and_logged(tmp_path):
    owned = ttr.env.graph_features()["routes"].index("owned_by_0")

    class Owners(Small):
        def __init__(self, sizes):
            super().__init__(sizes)
            self.owner = nn.Linear(sizes["routes"], 1)

        def forward(self, graph):
            return *super().forward(graph), self.owner(graph["routes"])[..., 0]

    def loss(module, graph, outputs, targets):
        final = targets["final"]["routes"][..., owned]
        assert (final >= graph["routes"][..., owned]).all() and final.sum() > graph["routes"][
            ..., owned
        ].sum()
        assert (graph["action_numbers"] == targets["action"][:, None]).any(dim=1).all()
        return {"owners": nn.functional.binary_cross_entropy_with_logits(outputs[2], final)}

    settings = {
        "steps": 1024,
        "evaluations": 8,
        "eval_games": 1,
        "learning_rate": 0.03,
        "opponents": ["self"],
    }
    train.run(tmp_path / "own", network=Owners, loss=loss, **ON_GRAPH | settings)
    assert curve(tmp_path / "own")[-1]["loss_owners"] < 0.85 * curve(tmp_path / "own")[1]["loss_owners"]
    train.run(
        tmp_path / "built_in", loss=lambda _, graph, outputs, targets: outputs[1].square().mean(), **TINY
    )
    assert curve(tmp_path / "built_in")[-1]["loss_own"] > 0


@pytest.mark.parametrize("edition", ["europe", "switzerland", "first_journey"])
def test_the_shipped_module_gives_from_the_graph_what_the_kernel_gives(edition):
    agent = train.load("policy")
    for steps in (0, 30, 61):
        games = midgame(edition, players=3, steps=steps)
        games = games[~games.over]
        graph = games.graph()
        logits, values = agent.module({key: torch.from_numpy(array) for key, array in graph.items()})
        probabilities, margins = POLICY.evaluate(games)
        expected = np.take_along_axis(probabilities, graph["action_numbers"], 1) * (
            graph["action_numbers"] >= 0
        )
        assert np.allclose(logits.softmax(dim=1).detach(), expected, atol=1e-4)
        unit = 50 * graph["game"][:, ttr.env.graph_features()["game"].index("unit")]
        assert np.allclose(values.detach().numpy() * unit, margins, atol=1e-3)


def test_a_loaded_agent_follows_its_module_and_no_other_does():
    agent, games = train.load("policy"), midgame()
    before = agent.evaluate(games)[1]
    agent.module.estimates.bias.data += 1
    assert (agent.evaluate(games)[1] > before + 1).all()
    assert np.array_equal(train.load("policy").evaluate(games)[1], before)


def test_the_learner_sees_the_probabilities_and_values_that_played():
    network, generator = BuiltInNetwork(70, 70), torch.Generator().manual_seed(0)
    for parameter in network.module.parameters():
        nn.init.normal_(parameter, std=0.1, generator=generator)
    collector = Collector(Mix(["europe", "london"], [2, 3]), TrainingSettings(horizon=8), network, None)
    batch = concatenate(collector.collect(Versions(network.arrays(), network.arrays()), [0], 64, teach=False))
    with torch.no_grad():
        logits, values, _ = network.rate(batch)
    log_probabilities = log_softmax_by(logits, torch.from_numpy(batch.decisions()), 512).numpy()
    acted, notes = batch.counts > 0, batch.notes
    assert 0 < acted.mean() < 1
    chosen = (batch.firsts() + notes["chosen"])[acted]
    assert np.allclose(log_probabilities[chosen], notes["log_probability"][acted], atol=1e-4)
    assert np.allclose(values, np.column_stack([notes["margin"], notes["score"]]), atol=1e-4)


def test_each_seat_of_each_game_is_its_own_trajectory():
    endings = np.zeros(2, ENDING)
    endings["players"], endings["margins"][:, :2] = 2, [[1, -1], [-2, 2]]
    notes = {"table": [0, 1, 0, 0, 0], "seat": [0, 0, 1, 0, 0], "paying": [0, 0, 0, 1, 0]}
    notes |= {"margin": [0.25, 1, 0.5, 9, 0.5], "score": [0] * 5}
    settings = TrainingSettings(gae_lambda=0.5, win_weight=0, insight=0)
    targets = targets_for({name: np.array(row) for name, row in notes.items()}, endings, settings)
    assert targets["advantage"].tolist() == [
        0.25 + 0.5 * 0.5,
        -3,
        -1.5,
        0.5,
        0.5,
    ]  # a payment's value is not used
    assert targets["margin_target"].tolist() == [0.75, -2, -1, 0.75, 1]


def test_the_example_graph_network_trains_and_is_unmoved_by_padding(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/graph_network.py"))
    settings = example["SETTINGS"] | ON_GRAPH | {"steps": 128}
    module = train.run(tmp_path, network=example["GraphNetwork"], **settings).module
    graph = midgame("london", count=4).graph()
    padded = {
        key: np.pad(
            array, [(0, 0), (0, 2)] + [(0, 0)] * (array.ndim - 2), constant_values=-(array.dtype == "i8")
        )
        for key, array in graph.items()
        if key != "game"
    }
    plain, wide = (
        module({key: torch.from_numpy(a) for key, a in each.items()}) for each in (graph, graph | padded)
    )
    assert torch.allclose(plain[0], wide[0][:, :-2], atol=1e-5) and torch.allclose(
        plain[1], wide[1], atol=1e-5
    )
