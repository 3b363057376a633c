import hashlib
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._editions.rules import EDITIONS
from ttr_sim.agents import _policy, make
from ttr_sim.agents._checkpoints import edition_fingerprint
from ttr_sim.agents._policy import SHIPPED_WEIGHTS

STORED = Path(__file__).parents[1] / "fixtures/policies/small_v1.npz"
SECOND = STORED.with_name("last_v2.npz")


def margins_of(scores):
    return np.array([[row[seat] - np.delete(row, seat).max() for seat in range(len(row))] for row in scores])


def edited(tmp_path, header=None, source=STORED, **arrays):
    """A spec for the stored checkpoint with some changes. None drops an array."""
    stored = dict(np.load(source))
    text = json.dumps(json.loads(stored["header"].tobytes()) | (header or {}))
    stored |= {"header": np.frombuffer(text.encode(), np.uint8)} | arrays
    np.savez(tmp_path / "edited.npz", **{name: array for name, array in stored.items() if array is not None})
    return f"policy:path={tmp_path / 'edited.npz'}"


def wins(spec, edition, rival, games):
    bots = [make(spec), make(rival)]
    results = [ttr.Game(edition, 2, seed).play_out(bots[:: (-1) ** seed], seed) for seed in range(games)]
    return sum(result.winners == (seed % 2,) for seed, result in enumerate(results))


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_shipped_weights_beat_the_hoarder_and_play_any_table(edition):
    assert wins("policy", edition, "hoarder", 30) >= 22
    players = ttr.edition(edition).rules["max_players"]
    game = ttr.Game(ttr.edition(edition, trains=14), players, seed=1)
    assert game.play_out(["policy"] * players).ended_by in ("trains", "tickets", "stalemate")


def test_evaluate_gives_the_movers_probabilities_and_margin_from_its_view_alone():
    games, policy, rng = (
        ttr.Games("europe", count=24, players=3, seed=1),
        make("policy"),
        np.random.default_rng(0),
    )
    while not games.over.all():
        probabilities, margins = policy.evaluate(games)
        assert probabilities.shape == (24, games.edition.action_count) and margins.shape == (24,)
        assert not probabilities[~games.action_mask()].any()
        assert np.allclose(probabilities.sum(axis=1), ~games.over, atol=1e-5)
        if not (game := games[0]).over:
            view = game.view(game.seat)
            assert policy.act(view, rng) == probabilities[0].argmax()
            for same in (view, view.sample(rng)):
                assert [part.tolist() for part in policy.evaluate(same)] == [
                    [probabilities[0].tolist()],
                    [margins[0]],
                ]
        games.step(probabilities.argmax(axis=1))
    assert np.array_equal(
        policy.evaluate(games)[1], margins_of(games.results().scores)[np.arange(24), games.seat]
    )
    with pytest.raises(ttr.InputError, match="takes a Games"):
        policy.evaluate([games[0]])
    with pytest.raises(ttr.AgentError, match="version 1"):
        make(f"policy:path={STORED}").evaluate(games)


def test_every_legal_action_has_a_probability_since_version_3():
    games, policy = ttr.Games("europe", count=16, seed=2), make("policy")
    for _ in range(70):
        games.step(policy.evaluate(games)[0].argmax(axis=1))
    mask = games.action_mask()
    assert mask.sum(axis=1).max() > 60 and policy.evaluate(games)[0][mask].all()
    assert not make("policy:version=2").evaluate(games)[0][mask].all()


def test_the_seats_estimates_cancel_in_self_play():
    games, policy, sums = ttr.Games("usa", count=100, seed=4), make("policy"), []
    for _ in range(110):
        probabilities, margins = policy.evaluate(games)
        sums.append(
            [margins[games.seat == seat].sum() for seat in (0, 1)]
            + np.bincount(games.seat, minlength=2).tolist()
        )
        games.step(probabilities.argmax(axis=1))
    first, second, *counts = np.sum(sums, axis=0)
    assert abs(first / counts[0] + second / counts[1]) < 2


def test_the_value_foretells_the_result():
    games, policy = ttr.Games("usa", count=200, seed=2), make("policy")
    for _ in range(100):
        games.step(policy.evaluate(games)[0].argmax(axis=1))
    seats, margins = games.seat, policy.evaluate(games)[1]
    ends = np.array([games[index].play_out([policy] * 2).scores for index in range(200)])
    assert np.corrcoef(margins, margins_of(ends)[np.arange(200), seats])[0, 1] > 0.5


def test_a_stored_checkpoint_of_version_2_gives_the_same_bits_on_every_processor():
    """experiments/bots/same_moves.py checks whole games on a processor without vector extensions."""
    digest, games, policy = (
        hashlib.sha256(),
        ttr.Games("nordic", count=8, seed=0),
        make(f"policy:path={SECOND}"),
    )
    while not games.over.all():
        probabilities, margins = policy.evaluate(games)
        digest.update(margins.tobytes())
        games.step(probabilities.argmax(axis=1))
    assert digest.hexdigest()[:16] == "8f7a32a1b21ae5ed"


def test_a_copied_environment_has_a_network_of_its_own():
    envs = gymnasium.make_vec(
        "ttr_sim:TicketToRide-v0", 4, edition="small", opponents=[f"policy:path={SECOND}"]
    )
    _, info = envs.reset(seed=0)
    copied = pickle.loads(pickle.dumps(envs))
    actions = info["action_mask"].argmax(axis=1)
    expected = envs.step(actions)[0]
    envs._arena.opponents._agents[1]._weights._packed[:] = np.nan
    assert np.array_equal(copied.step(actions)[0], expected)


def test_threads_that_load_the_shipped_weights_together_get_the_copy_that_is_kept(monkeypatch):
    both_loading, read = threading.Barrier(2, timeout=60), _policy.read_checkpoint

    def read_together(path):
        both_loading.wait()
        return read(path)

    monkeypatch.setattr(_policy, "_loaded", {})
    monkeypatch.setattr(_policy, "read_checkpoint", read_together)
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: _policy.shipped_network(), range(2))
    assert first is second is _policy.shipped_network()


def test_the_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in SHIPPED_WEIGHTS.parent.glob("*.npz")]
    assert len(sizes) == 2 and max(sizes) < 2_000_000


def test_a_version_names_a_shipped_network():
    assert repr(make("policy:version=2")) == "policy:version=2"
    with pytest.raises(ttr.AgentError, match="versions 2 and 3, not 1"):
        make("policy:version=1")
    with pytest.raises(ttr.AgentError, match="not both"):
        make(f"policy:version=2,path={SECOND}")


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


def test_version_1_refuses_another_board_by_name():
    with pytest.raises(ttr.AgentError, match=r"small_v1.npz is for the board 'small'.*europe"):
        gymnasium.make("ttr_sim:TicketToRide-v0", edition="europe", opponents=[f"policy:path={STORED}"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"header": {"observation_version": 2}}, "has observation version 2.*upgrade ttr-sim"),
        ({"header": {"observation_version": None}}, "is damaged.*lacks observation_version"),
        ({"header": {"version": 99}}, "has version 99.*upgrade ttr-sim"),
        ({"header": {"format": "other"}}, "is damaged.*no header"),
        ({"header": {"fingerprint": None}}, "is damaged.*lacks fingerprint"),
        ({"source": SECOND, "gate.weight": None}, "is damaged.*gate.weight is missing"),
        ({"source": SECOND, "first.bias": np.zeros(2000, np.float32)}, "is damaged.*width is over"),
        ({"source": SECOND, "header": {"observation_version": 2}}, "has observation version 2.*upgrade"),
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


@pytest.mark.parametrize(("edition", "players"), [("small", 2), ("new_york", 3), ("first_journey", 2)])
def test_what_it_remembers_between_moves_changes_none_of_them(edition, players):
    policy, games = ttr.agents.make("policy"), ttr.Games(edition, count=400, players=players, seed=5)
    remembering = games.play_out([policy] * players).scores
    while not games.over.all():
        games.step(policy.evaluate(games)[0].argmax(axis=1))
    assert np.array_equal(games.results().scores, remembering)
