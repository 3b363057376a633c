"""`improve` mends what was planted, keeps to its locks, resumes, and loses nobody's board."""

import json

import pytest
from analysis.study_helpers import ROUGH, study

import ttr_sim as ttr
from ttr_sim import analysis, balance
from ttr_sim.analysis._replacements import candidates_for
from ttr_sim.analysis._survey import _SurveyGames

pytestmark = pytest.mark.filterwarnings(ROUGH)
ODD_NAME = "<b>No-where"
BOARD = ttr.load_board("small").change_ticket("Elmstow", "Ivyford", points=20)
FAULTY = ttr.edition("small", BOARD.add_city(ODD_NAME).add_route("Ashport", ODD_NAME, 1, "red"))
GAMES = 120


def improved(games=GAMES, **settings):
    return analysis.improve(study(FAULTY, games), second_agents=None, **settings)


def rich_ticket(edition):
    return next(ticket for ticket in edition.board.tickets if ticket[:2] == ("Elmstow", "Ivyford"))


@pytest.fixture(scope="module")
def result():
    return improved()


def test_the_planted_faults_are_mended_and_the_cities_and_rules_stay(result):
    board = result.edition.board
    assert rich_ticket(result.edition).points < 10
    assert any(ODD_NAME in ticket for ticket in board.tickets)
    assert (board.places, board.routes) == (FAULTY.board.places, FAULTY.board.routes)
    assert result.edition.rules == FAULTY.rules
    assert not {"Elmstow-Ivyford", f"{ODD_NAME}-Ashport"} & set(result.remaining["subject"])
    spread = result.spread.loc["planner"]
    assert spread["after_high"] < spread["before_low"]


def test_the_list_has_one_line_for_each_ticket_that_differs(result):
    differing = {ticket.label for ticket in set(result.edition.board.tickets) ^ set(FAULTY.board.tickets)}
    assert len(result.changes) == len(set(result.edition.board.tickets) - set(FAULTY.board.tickets))
    assert all(result.changes["edit"].str.contains(label, regex=False).sum() == 1 for label in differing)


def test_the_spread_is_halved_by_sensible_values_and_by_replacing_a_few_tickets(result):
    spread = result.spread.loc["planner"]
    assert spread["after"] < spread["before"] / 2
    old, new = FAULTY.board.tickets, result.edition.board.tickets
    assert len({frozenset(ticket[:2]) for ticket in new}) == len(new) == len(old) + 1  # one for the dead end
    moved = sum(before[:2] != after[:2] for before, after in zip(old, new, strict=False))
    assert 0 < moved == result.changes["edit"].str.startswith("replace the ticket").sum() < len(old) / 2
    tickets = analysis.ticket_graph(result.edition)
    assert (tickets["points"] / tickets["trains"]).between(1 / 3, 2).all()


def test_a_wide_enough_spread_leaves_all_but_the_faults_alone():
    assert set(improved(spread=0.2).changes["kind"]) == {"overpriced_ticket", "useless_route"}


def test_a_dead_end_keeps_its_one_ticket_and_gains_no_other():
    board = FAULTY.board.add_ticket(ODD_NAME, "Ivyford", 9)
    edition, other, own = ttr.edition("small", board), board.tickets[0], board.tickets[-1]
    candidates = candidates_for(edition, [other, own], 20, edition)
    assert {new.a for new in candidates[own]} == {ODD_NAME}
    assert {len(set(new[:2]) & {*other[:2], ODD_NAME}) for new in candidates[other]} == {1}


def test_what_is_locked_stays_and_is_listed_as_left():
    one = improved(60, locks=["ivyford-ELMSTOW"])
    assert rich_ticket(one.edition).points == 20 and "Elmstow-Ivyford" in set(one.remaining["subject"])
    assert any(ODD_NAME in ticket for ticket in one.edition.board.tickets)
    everything = improved(60, locks=["routes", "tickets", f"Ashport-{ODD_NAME}"])
    assert everything.edition == FAULTY and "No edit proved to help" in str(everything)


def test_an_interrupted_command_resumes_to_the_same_board(result, tmp_path, monkeypatch, capsys):
    FAULTY.save(tmp_path / "mine")
    out, play, played = tmp_path / "better", _SurveyGames.play, []
    command = f"--improve --json --second-agents --games {GAMES} --seed 5 --workers 1".split()
    command += ["--edition", str(tmp_path / "mine"), "--out", str(out)]

    def counted(self, referee, start, stop):
        played.append((self.edition, start, stop))
        return play(self, referee, start, stop)

    def until_the_first_edit(self, referee, start, stop):
        if self.edition != FAULTY:
            raise KeyboardInterrupt
        return play(self, referee, start, stop)

    monkeypatch.setattr(_SurveyGames, "play", until_the_first_edit)
    assert balance.main(command) == 130 and not (out / "board").exists()
    monkeypatch.setattr(_SurveyGames, "play", counted)
    assert balance.main(command) == 0
    assert played and FAULTY not in [edition for edition, *_ in played]
    assert [each["edit"] for each in json.loads(capsys.readouterr().out)["changes"]] == list(
        result.changes["edit"]
    )
    assert ttr.edition(out / "board") == result.edition and ttr.edition(tmp_path / "mine") == FAULTY
    assert (out / "changes.txt").read_text(encoding="utf-8") == f"{result}\n"
    assert (out / "before.svg").read_text(encoding="utf-8").count("<svg") == 1 and (
        out / "after.svg"
    ).exists()
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 2 and "<b>" not in page and not (out / "unfinished").exists()
    assert balance.main(["--edition", "small", "--out", str(out)]) == 2
    assert "holds an improved board" in capsys.readouterr().err


def test_saving_never_writes_over_the_board_that_was_given(result, tmp_path):
    result.save(tmp_path)
    FAULTY.save(tmp_path / "board")
    with pytest.raises(ttr.InputError, match="the board that was given"):
        result.save(tmp_path)
    assert ttr.edition(tmp_path / "board") == FAULTY


def test_a_race_has_its_routes_mended_and_no_spread():
    race = analysis.improve(study("first_journey", 60), second_agents=None)
    assert race.spread.empty and set(race.changes["kind"]) <= {"useless_route", "scarce_color"}
    assert "spread" not in str(race)
