import os
import sys
from pathlib import Path

import numpy as np
import pytest
from training.training_helpers import FIXTURES, ON_GRAPH, curve

from ttr_sim import train
from ttr_sim._training import run

distributed = pytest.importorskip("distributed")

HOMEBOUND = """
import os
from pathlib import Path

import torch

class Network(torch.nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.logits, self.value = torch.nn.Linear(sizes["actions"], 1), torch.nn.Linear(sizes["game"], 1)

    def forward(self, graph):
        return self.logits(graph["actions"])[..., 0], self.value(graph["game"])

class Teacher:
    def __init__(self, fuse, home):
        self.fuse, self.home = fuse, home

    def act(self, view, rng):
        try:
            if os.getpid() != self.home:
                Path(self.fuse).unlink()
                os._exit(1)
        except FileNotFoundError:
            pass
        return rng.choice(view.legal_actions())
"""


def test_a_cluster_that_loses_a_worker_and_lacks_our_files_trains_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "SLOW_SHARD", (32, 1))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster:
        (tmp_path / "homebound_network.py").write_text(HOMEBOUND)
        monkeypatch.syspath_prepend(tmp_path)
        import homebound_network as home

        monkeypatch.setitem(sys.modules, home.__name__, home)
        monkeypatch.chdir(FIXTURES)  # where no worker is
        (fuse := tmp_path / "fuse").touch()
        settings = ON_GRAPH | {"network": home.Network, "teacher": home.Teacher(str(fuse), os.getpid())}
        settings |= {
            "opponents": ["champion:rollouts=5,path=last_v2.npz", "self"],
            "edition": ["small", "london"],
        }
        train.run(tmp_path / "here", **settings)
        assert fuse.exists()
        train.run(tmp_path / "there", scheduler=cluster.scheduler_address, **settings)
        assert not fuse.exists()
    here, there = (np.load(Path(tmp_path, name, "last.npz")) for name in ("here", "there"))
    assert all(np.array_equal(here[name], there[name]) for name in here.keys() - {"header"})
    assert curve(tmp_path / "here")[-1]["planner_margin"] == curve(tmp_path / "there")[-1]["planner_margin"]
