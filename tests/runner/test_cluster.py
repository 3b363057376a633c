import os
import shlex
import socket
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from league.league_helpers import BOTS, wait_until

import ttr_sim as ttr
from ttr_sim import league, tournament
from ttr_sim._runner import cluster as _cluster
from ttr_sim._runner import runner
from ttr_sim._runner.pacing import CLUSTER_SECONDS
from ttr_sim._runner.runner import open_workers

distributed = pytest.importorskip("distributed")

AGENTS = ["random", "hoarder", "planner"]
HOMEBOUND = """
import numpy as np
from homebound_helper import pick

class Bot:
    def __init__(self, extra: str):
        self.weight = np.load("weights.npy") + np.load(extra)

    def act(self, view, rng):
        return pick(view.legal_actions(), self.weight, rng)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as local:
        yield local


def test_a_cluster_gives_the_rows_of_one_worker_on_a_custom_board(cluster, tmp_path):
    rules = ttr.edition("usa", board=ttr.load_board("usa").add_route("Miami", "Houston", 6), trains=40)
    local = league.run(AGENTS, edition=rules, games=200, workers=1, keep_moves=True)
    there = {"scheduler": cluster.scheduler_address, "out": tmp_path, "keep_moves": True}
    remote = league.run(AGENTS, edition=rules, games=200, **there)
    pd.testing.assert_frame_equal(remote.rows, local.rows)
    assert remote.moves(599) == local.moves(599)


def test_a_bot_reaches_workers_that_cannot_read_its_files(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(HOMEBOUND)
    Path("homebound_helper.py").write_text(
        "def pick(moves, weight, rng): return moves[rng.integers(weight) % len(moves)]"
    )
    np.save("weights.npy", 40)
    np.save("extra.npy", 50)
    Path("link").symlink_to(tmp_path)
    agents = [f"{tmp_path}/link/bot.py:Bot:extra={tmp_path}/extra.npy", "bot:Bot:extra=extra.npy"]
    local = league.run(agents, games=4, workers=1)

    def pack_and_remove(entrants, pack=runner.pack):
        parcel = pack(entrants)
        for path in tmp_path.glob("*.*"):
            path.unlink()
        return parcel

    monkeypatch.setattr(runner, "pack", pack_and_remove)
    pd.testing.assert_frame_equal(
        league.run(agents, games=4, scheduler=cluster.scheduler_address).rows, local.rows
    )


def test_a_bot_that_kills_its_process_forfeits_there_too(cluster):
    with pytest.warns(UserWarning, match="status 7"):
        results = league.run(
            [f"{BOTS}:Failing:how=dies", "greedy"], games=2, scheduler=cluster.scheduler_address
        )
    assert results.endings == {"trains": 1, "forfeit": 1}


def test_killing_a_worker_midway_changes_no_row(cluster, tmp_path):
    agents = {"slow": f"{BOTS}:Signing:folder={tmp_path},pause=0.001", "greedy": "greedy"}
    victim = cluster.workers[0].process.pid
    games_left = threading.Event()

    def kill_once_both_play():
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        os.kill(victim, 9)
        games_left.set()

    killer = threading.Thread(target=kill_once_both_play, daemon=True)
    killer.start()
    remote = league.run(agents, games=20, scheduler=cluster.scheduler_address)
    assert games_left.is_set()
    pd.testing.assert_frame_equal(remote.rows, league.run(agents | {"slow": f"{BOTS}:Dice"}, games=20).rows)


def test_any_function_can_be_mapped_and_its_errors_come_back(cluster):
    with closing(open_workers(lambda pair: pair[0] // pair[1], None, cluster.scheduler_address)) as pool:
        assert list(pool.map([(6, 3), (8, 2)])) == [((6, 3), 2), ((8, 2), 4)]
        with pytest.raises(ZeroDivisionError):
            list(pool.map([(1, 0)]))


def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr("ttr_sim._support.version.VERSION", "99.0")
    with pytest.raises(ttr.InputError, match="install the same"):
        league.run(AGENTS, games=2, scheduler=cluster.scheduler_address)


def test_a_worker_that_joins_late_with_another_version_of_a_bot_is_refused(cluster):
    def revise_planner(step):
        from ttr_sim.agents._registry import BUILT_IN

        BUILT_IN["planner"] = BUILT_IN["planner"]._replace(version=BUILT_IN["planner"].version + step)

    with closing(open_workers(abs, None, cluster.scheduler_address)) as pool, cluster.get_client() as client:
        client.run(revise_planner, 1)
        try:
            with pytest.raises(ttr.InputError, match="of the bot planner"):
                list(pool.map([-1]))
        finally:
            client.run(revise_planner, -1)


def test_a_program_plays_on_a_cluster_as_it_does_here(cluster):
    example = Path(__file__).parents[2] / "docs/examples/longest_route.py"
    agents = {"program": f"exec:{shlex.join([sys.executable, str(example)])}", "greedy": "greedy"}
    remote = league.run(agents, games=4, scheduler=cluster.scheduler_address)
    assert not remote.forfeits
    pd.testing.assert_frame_equal(remote.rows, league.run(agents, games=4, workers=1).rows)


def test_an_adaptive_cluster_is_asked_for_more_workers(cluster):
    with closing(open_workers(time.sleep, None, cluster.scheduler_address)) as pool:
        wanted = (
            cluster.sync(cluster.scheduler_comm.adaptive_target) for _ in pool.map([CLUSTER_SECONDS] * 100)
        )
        assert any(workers > 2 for workers in wanted)


def test_an_unreachable_scheduler_exits_2_and_stores_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(_cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert tournament.main(["--scheduler", address, "--out", str(tmp_path / "out")]) == 2
    assert f"cannot reach a Dask scheduler at {address}" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ttr.InputError, match=r"ttr-sim\[cluster\]"):
        league.run(AGENTS, scheduler="tcp://127.0.0.1:1")


@pytest.mark.parametrize(
    "address", ["", "127.0.0.1", "tpc://127.0.0.1:1", "127.0.0.1:99999", "127.0.0.1:x", 8786]
)
def test_a_malformed_address_is_refused_before_connecting(address, monkeypatch):
    monkeypatch.setattr(distributed, "Client", None)
    with pytest.raises(ttr.InputError, match="address looks like"):
        league.run(AGENTS, scheduler=address)
