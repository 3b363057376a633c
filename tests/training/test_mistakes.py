"""A mistake is named before any training, and leaves nothing behind."""

import inspect
import json

import numpy as np
import pytest
from training.training_helpers import FIXTURES, ON_GRAPH, TINY, Flat, Small, nn, torch

import ttr_sim as ttr
from ttr_sim import train
from ttr_sim._training import opening

FLAGS = "--edition small --envs 16 --horizon 8 --width 8 --rank 4 --evaluations 1 --eval-games 2"
GRAPH = {"network": Small, "observation": "graph"}


class NoValue(Flat):
    def forward(self, observations, masks):
        return super().forward(observations, masks)[0]


class Unsqueezed(Small):
    def forward(self, graph):
        return self.body(graph["actions"]), self.value(graph["game"])


class NoNumbers(Small):
    def forward(self, graph):
        logits, values = super().forward(graph)
        return logits * torch.nan, values


class Lawless:
    def act(self, view, rng):
        return "pass"


class Careless:
    def act(self, view, rng):
        return view.legal_actions()[0]

    def evaluate(self, views):
        return np.ones(views.action_mask().shape), np.zeros(len(views))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"network": NoValue}, r"must return logits of shape \(3, \d+\) and values of shape \(3,\)"),
        (GRAPH | {"network": Unsqueezed}, r"forward\(graph\) must return logits of shape \(3, \d+\) and"),
        (GRAPH | {"network": NoNumbers}, "a logit that is not a number"),
        ({"network": lambda layout, actions: 3}, "must build a torch.nn.Module"),
        ({"network": Small}, 'add observation="graph"'),
        ({"network": Flat, "edition": ["small", "usa"]}, 'give observation="graph"'),
        ({"observation": "extended"}, "for the built-in network"),
        (
            {"critic": lambda sizes: Small(sizes)},
            r"critic's forward\(graph\) must return values of shape \(3,\)",
        ),
        ({"loss": lambda *_: 3}, "`loss` must return a tensor"),
        ({"teacher": Lawless()}, "the teacher .* broke a rule"),
        ({"teacher": Careless()}, "weight on illegal actions"),
        ({"opponents": [Lawless()]}, "the opponent .* broke a rule"),
        ({"edition": []}, "the list for `edition` is empty"),
        ({"players": []}, "the list for `players` is empty"),
        ({"opponents": []}, "--opponents is empty"),
        ({"edition": ["usa", "nordic"], "players": [2, 4]}, "nordic takes 2, 3 players, not 4"),
        ({"edition": lambda rng: 3}, "must return an edition"),
        ({"edition": lambda rng: "usa", "rule": ["trains=9"]}, "--rule does not apply"),
        (GRAPH | {"width": 8}, "--width does not apply"),
        (GRAPH | {"insight": 0.5}, "--insight does not apply"),
        ({"imitation": 100}, "--imitation does not apply, as there is no teacher"),
        (GRAPH | {"init": "policy"}, "the weights of another network"),
        ({"learnign_rate": 0.1}, "did you mean 'learning_rate'"),
        ({"steps": 1e5}, "--steps must be a whole number"),
        ({"rule": {"trains": 0}}, "trains must be"),
    ],
)
def test_a_mistake_in_python(tmp_path, changes, cause):
    with pytest.raises(ttr.InputError, match=cause):
        train.run(tmp_path / "run", **TINY | changes)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--opponents planer", "did you mean 'planner'"),
        ("--teacher polisy", "did you mean 'policy'"),
        ("--steps 0", "--steps must be"),
        ("--learning-rate nan", "--learning-rate must be"),
        ("--envs 16384 --horizon 1024", "--envs times --horizon"),
        ("--edition usa small --players 5", "takes 2, 3 players"),
        ("--device nowhere", "cannot use the device 'nowhere'"),
        ("--optimiser sgd", "soap or adam"),
        ("--scheduler nowhere", "a scheduler's address"),
        ("--init policy", "needs --width"),
        ("--init absent.npz", "no checkpoint file"),
        (f"--init {FIXTURES / 'small_v1.npz'}", "learn from it by --teacher"),
    ],
)
def test_a_bad_flag_ends_with_one_line(tmp_path, capsys, flags, cause):
    assert train.main([*FLAGS.split(), *flags.split(), "--out", str(tmp_path / "run")]) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "run").exists()


def test_each_flag_is_a_keyword():
    flags = set(vars(train._parser().parse_args([]))) - {each.name for each in train.NUMBERS}
    assert flags <= set(inspect.signature(train.run).parameters)


def test_a_checkpoint_is_refused_with_another_network_or_graph(tmp_path):
    stored = dict(np.load(FIXTURES / "last_graph_v3.npz"))
    header = json.loads(stored["header"].tobytes()) | {"graph_version": 99}
    np.savez(
        tmp_path / "other.npz", **stored | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    )
    for wrong, cause in (
        (lambda: train.load(tmp_path / "other.npz", Small), "version 99 of the graph.*makes version 1"),
        (lambda: train.run(tmp_path / "run", init=tmp_path / "other.npz", **TINY | GRAPH), "version 99"),
        (lambda: train.load(FIXTURES / "last_graph_v3.npz"), "give its class, as network=Small"),
        (lambda: ttr.agents.make(f"policy:path={FIXTURES / 'last_graph_v3.npz'}"), "own module, Small"),
        (lambda: train.load("policy", Small), "leave out `network`"),
    ):
        with pytest.raises(ttr.InputError, match=cause):
            wrong()


def test_a_module_too_large_to_save_is_refused_before_it_trains(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_WEIGHTS", 1000)
    with pytest.raises(ttr.InputError, match="can be saved"):
        train.run(tmp_path, network=Small, **ON_GRAPH)


def test_a_gpu_that_cannot_compute_is_not_chosen(monkeypatch):
    def no_kernels(*sizes, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernels)
    assert opening.checked_device(None) == "cpu"
    with pytest.raises(ttr.InputError, match="no kernel image"):
        opening.checked_device("cuda")


def test_a_run_that_diverges_keeps_its_last_sound_weights(tmp_path):
    class Fragile(Small):
        def __init__(self, sizes):
            super().__init__(sizes)
            self.calls = nn.Buffer(torch.zeros(()))

        def forward(self, graph):
            self.calls += self.training
            logits, values = super().forward(graph)
            return logits, values * (torch.nan if self.calls > 12 else 1)

    with pytest.raises(ttr.InputError, match="diverged"):
        train.run(tmp_path, network=Fragile, max_kl=100, **ON_GRAPH)
    assert train.load(tmp_path / "last.npz", Fragile).module.calls == 8  # as after the first update
