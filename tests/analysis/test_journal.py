import shutil
from pathlib import Path

import pandas as pd
import pytest
from analysis.study_helpers import ROUGH, study
from league.league_helpers import BOTS, snapshot

import ttr_sim as ttr
from ttr_sim import analysis
from ttr_sim._runner import pacing
from ttr_sim.league._store import folder

pytestmark = pytest.mark.filterwarnings(ROUGH, "ignore:.* forfeits game")
FIXTURE = Path(__file__).parents[1] / "fixtures/journals/v1"


def as_in_the_fixture(journal):
    board = ttr.load_board("small").change_ticket("Elmstow", "Ivyford", points=9)
    return study(ttr.edition("small", board, trains=14), games=4, journal=journal)


def zero_a_block(journal):
    (file,) = journal.glob("*/outcomes.npy")
    content = bytearray(file.read_bytes())
    content[-300:-200] = bytes(100)
    file.write_bytes(content)


def test_a_journal_of_version_1_is_taken_up_whole(tmp_path, monkeypatch):
    fresh, stored = as_in_the_fixture(None), as_in_the_fixture(shutil.copytree(FIXTURE, tmp_path / "v1"))
    expected = analysis.ticket_advantage(fresh), analysis.observe(fresh).routes
    monkeypatch.setattr("ttr_sim._runner.referee.Referee.play", None)
    for _ in range(2):
        pd.testing.assert_frame_equal(analysis.ticket_advantage(stored), expected[0])
        pd.testing.assert_frame_equal(analysis.observe(stored).routes, expected[1])


def test_a_zeroed_block_in_a_journal_of_version_1_moves_no_figure(tmp_path):
    zero_a_block(journal := shutil.copytree(FIXTURE, tmp_path / "v1"))
    tables = (analysis.ticket_advantage(as_in_the_fixture(each)) for each in (journal, None))
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize("damaged", ["outcomes.npy", "checksums.txt"])
def test_a_damaged_block_is_reported_and_played_again(tmp_path, monkeypatch, damaged):
    monkeypatch.setattr(pacing, "MAX_JOBS", 20)
    whole = analysis.ticket_advantage(study(games=8, journal=tmp_path))
    (file,) = tmp_path.glob(f"*/{damaged}")
    content = bytearray(file.read_bytes())
    content[-3] ^= 1
    file.write_bytes(content)
    with pytest.warns(UserWarning, match=r"outcomes.npy is damaged after byte [1-9]"):
        pd.testing.assert_frame_equal(analysis.ticket_advantage(study(games=8, journal=tmp_path)), whole)


def test_a_passing_fault_costs_only_the_games_that_were_stored_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_JOBS", 2)
    monkeypatch.setattr(folder, "PART_GAMES", 1)
    agents, journal = [f"{BOTS}:Brittle:marker={tmp_path}/raised", "greedy"], tmp_path / "journal"
    troubled = study(games=6, journal=journal)
    analysis.ticket_advantage(troubled)
    with monkeypatch.context() as patch:
        patch.setattr(
            "ttr_sim.analysis._journal.Journal.drop_forfeits", lambda _: None
        )  # as if it were killed
        with pytest.raises(ttr.AgentError):
            analysis.styles(troubled, agents)
    assert len(list(journal.glob("*/forfeits/*"))) == 1
    sound = {path: data for path, data in snapshot(journal).items() if not path.name.startswith("0" * 12)}
    assert sum(path.suffix in (".npy", ".parquet") for path in sound) >= 3
    analysis.styles(troubled, agents)
    assert sound.items() <= snapshot(journal).items() and not list(journal.glob("*/forfeits/*"))


def test_a_bot_that_has_changed_unseen_gets_its_old_trials_only_on_trust(tmp_path, monkeypatch):
    moody = study(games=2, agents=f"{BOTS}:Moody", journal=tmp_path)
    monkeypatch.setenv("MOOD", "first")
    first = analysis.routes_closed(moody)
    monkeypatch.setenv("MOOD", "rarely last")
    with pytest.raises(ttr.InputError, match="no longer plays"):
        analysis.routes_closed(moody)
    trusting = study(games=2, agents=f"{BOTS}:Moody", journal=tmp_path, trust_stored=True)
    pd.testing.assert_frame_equal(analysis.routes_closed(trusting), first)
