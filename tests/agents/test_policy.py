import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._runner.suite import run_suite
from ttr_sim.agents import make
from ttr_sim.agents._checkpoints import edition_fingerprint
from ttr_sim.boards._shipped import SHIPPED

STORED = Path(__file__).parents[1] / "fixtures/policies/small_v1.npz"


def edited(tmp_path, header=None, **arrays):
    """A spec for the stored checkpoint with some changes. None drops an array."""
    stored = dict(np.load(STORED))
    text = json.dumps(json.loads(stored["header"].tobytes()) | (header or {}))
    stored |= {"header": np.frombuffer(text.encode(), np.uint8)} | arrays
    np.savez(tmp_path / "edited.npz", **{name: array for name, array in stored.items() if array is not None})
    return f"policy:path={tmp_path / 'edited.npz'}"


def wins(spec, edition, rival, games):
    bots = [make(spec), make(rival)]
    results = [ttr.Game(edition, 2, seed).play_out(bots[:: (-1) ** seed], seed) for seed in range(games)]
    return sum(result.winners == (seed % 2,) for seed, result in enumerate(results))


@pytest.mark.parametrize("edition", ["usa", "europe", "nordic", "first_journey", "small"])
def test_the_shipped_weights_beat_greedy_and_play_any_table(edition):
    assert wins("policy", edition, "greedy", 20) >= 15
    players = ttr.edition(edition).rules["max_players"]
    game = ttr.Game(ttr.edition(edition, trains=14), players, seed=1)
    assert game.play_out(["policy"] * players).ended_by in ("trains", "tickets", "stalemate")


@pytest.mark.parametrize(("edition", "players"), [("usa", 2), ("europe", 3)])
def test_it_passes_the_shared_suite(edition, players):
    findings = run_suite("policy", ttr.edition(edition), players, games=1)
    assert findings and [finding for finding in findings if finding.problem] == []


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) < 2_000_000


def test_a_stored_checkpoint_of_version_1_still_plays_well():
    assert wins(f"policy:path={STORED}", "small", "random", 20) >= 17


def test_the_fingerprint_that_checkpoints_store_has_not_changed():
    assert edition_fingerprint(ttr.edition("europe")) == "d9d0917382d4333e"


def test_only_a_temperature_makes_it_random():
    view = ttr.Game("small", seed=1).view(0)
    for spec, varies in (("policy", False), ("policy:temperature=50", True)):
        assert (len({make(spec).act(view, np.random.default_rng(seed)) for seed in range(20)}) > 1) == varies
    with pytest.raises(ttr.AgentError, match="temperature must be"):
        make("policy:temperature=-1")


def test_another_board_is_refused_by_name():
    with pytest.raises(ttr.AgentError, match=r"small_v1.npz is for the board 'small'.*europe"):
        gymnasium.make("ttr_sim:TicketToRide-v0", edition="europe", opponents=[f"policy:path={STORED}"])
    board = ttr.load_board("usa")
    game = ttr.Game(ttr.edition("usa", board.change_ticket(board.tickets[0], points=1)), seed=1)
    with pytest.raises(ttr.AgentError, match=r"weights for the printed .*policy:path=FILE"):
        game.play_out(["policy", "random"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"header": {"observation_version": 2}}, "has observation version 2.*upgrade ttr-sim"),
        ({"header": {"observation_version": None}}, "is damaged.*lacks observation_version"),
        ({"header": {"version": 99}}, "has version 99.*upgrade ttr-sim"),
        ({"header": {"format": "other"}}, "is damaged.*no header"),
        ({"header": {"fingerprint": None}}, "is damaged.*lacks fingerprint"),
        ({"habits": None}, "is damaged.*habits is missing"),
        ({"habits": np.zeros(3, np.float32)}, "is damaged.*not of shape"),
        ({"habits": np.full(3, np.nan, np.float32)}, "is damaged.*finite"),
    ],
)
def test_a_faulty_checkpoint_is_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(ttr.AgentError, match=rf"edited\.npz {cause}"):
        ttr.Game("small", seed=1).play_out([edited(tmp_path, **changes), "random"])


def test_a_broken_or_absent_file_is_refused_by_name(tmp_path):
    whole, path = STORED.read_bytes(), tmp_path / "best.npz"
    flipped = whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:]
    for content in (b"", b"text", whole[: len(whole) // 2], flipped):
        path.write_bytes(content)
        with pytest.raises(ttr.AgentError, match=r"best\.npz is damaged"):
            make(f"policy:path={path}")
    with pytest.raises(ttr.AgentError, match=r"no checkpoint file.*did you mean .*best\.npz"):
        make(f"policy:path={tmp_path}")


def test_loading_never_unpickles(tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(ttr.AgentError, match="damaged"):
        make(edited(tmp_path, habits=np.array([Marker()], object)))
    assert not (tmp_path / "ran").exists()
