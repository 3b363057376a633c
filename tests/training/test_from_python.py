import inspect

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim import train

torch = pytest.importorskip("torch")

TINY = {"edition": "small", "envs": 16, "horizon": 8, "steps": 256, "evaluations": 2, "eval_games": 4}


class Mine(torch.nn.Module):
    def __init__(self, layout, actions):
        super().__init__()
        self.body = torch.nn.Sequential(torch.nn.Linear(layout.size, 32), torch.nn.ReLU())
        self.logits, self.value = torch.nn.Linear(32, actions), torch.nn.Linear(32, 1)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.logits(hidden).masked_fill(~masks, -torch.inf), self.value(hidden)


def test_a_users_module_learns_resumes_and_enters_a_league(tmp_path):
    rows, state = [], torch.get_rng_state()
    settings = TINY | {
        "envs": 128,
        "horizon": 24,
        "steps": 24_000,
        "eval_games": 64,
        "opponents": ["greedy", "self"],
    }
    agent = train.run(tmp_path, network=Mine, device="cpu", callback=rows.append, **settings)
    assert len(rows) == 2 and rows[-1]["steps"] >= 24_000 and torch.equal(state, torch.get_rng_state())
    assert not torch.cuda.is_initialized()
    played = ttr.league.run({"mine": agent, "random": "random"}, edition="small", games=100, workers=1)
    assert not played.forfeits and played.standings.set_index("agent").loc["mine", "win_rate"] > 0.75
    again = train.run(tmp_path, network=Mine, edition="small")
    assert torch.equal(again.module.logits.weight, agent.module.logits.weight)
    for wrong in (
        lambda: ttr.agents.make(f"policy:path={tmp_path / 'best.npz'}"),
        lambda: train.run(tmp_path, edition="small"),
    ):
        with pytest.raises(ttr.AgentError, match="a user's own module, Mine"):
            wrong()


def test_the_built_in_network_asks_a_batched_opponent_about_many_games_and_logs(tmp_path):
    pytest.importorskip("tensorboard")
    sizes = []

    class Opponent:
        def act_batch(self, views, rngs):
            sizes.append(len(views))
            return np.array(
                [
                    rng.choice(np.flatnonzero(mask))
                    for mask, rng in zip(views.action_mask(), rngs, strict=True)
                ]
            )

    settings = TINY | {"envs": 128, "steps": 1024, "width": 8}
    agent = train.run(tmp_path, opponents=[Opponent()], rule={"trains": 9}, tensorboard=True, **settings)
    assert max(sizes) == 4 and repr(agent) == f"policy:path={tmp_path / 'best.npz'}"
    assert b"planner_win_rate" in next((tmp_path / "tensorboard").iterdir()).read_bytes()


class NoValue(Mine):
    def forward(self, observations, masks):
        return super().forward(observations, masks)[0]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"network": NoValue}, r"must return logits of shape \(2, \d+\) and values of shape \(2,\)"),
        ({"network": lambda layout, actions: 3}, "must build a torch.nn.Module"),
        ({"learnign_rate": 0.1}, "did you mean 'learning_rate'"),
        ({"steps": 1e5}, "--steps must be a whole number"),
        ({"rule": ["trains=0"]}, "trains must be"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, changes, cause):
    with pytest.raises(ttr.InputError, match=cause):
        train.run(tmp_path / "run", **TINY | changes)
    assert not (tmp_path / "run").exists()


def test_each_flag_is_a_keyword():
    flags = set(vars(train._parser().parse_args([]))) - {each.name for each in train.NUMBERS}
    assert flags <= set(inspect.signature(train.run).parameters)


class Normalised(Mine):
    def __init__(self, layout, actions):
        super().__init__(layout, actions)
        self.body.insert(1, torch.nn.BatchNorm1d(32))


def test_a_module_with_batch_normalisation_trains_and_keeps_its_statistics(tmp_path):
    settings = TINY | {"envs": 3, "steps": 96, "opponents": ["greedy", "self", "past"]}
    learnt = train.run(tmp_path, network=Normalised, **settings).module.body[1].running_mean
    again = train.run(tmp_path, network=Normalised, edition="small").module.body[1].running_mean
    assert learnt.any() and torch.equal(learnt, again)


def test_logits_that_are_no_numbers_are_named(tmp_path):
    class Broken(Mine):
        def forward(self, observations, masks):
            logits, values = super().forward(observations, masks)
            return logits * torch.nan, values

    with pytest.raises(ttr.InputError, match="a logit that is not a number"):
        train.run(tmp_path, network=Broken, **TINY)


def test_a_damaged_run_says_how_to_go_on_from_its_best_weights(tmp_path):
    train.run(tmp_path, **TINY)
    (tmp_path / "last.npz").write_bytes((tmp_path / "last.npz").read_bytes()[:1000])
    with pytest.raises(ttr.AgentError, match=r"last\.npz is damaged.*--init .*best\.npz"):
        train.run(tmp_path, **TINY)
