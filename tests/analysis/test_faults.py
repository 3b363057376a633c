"""What to change: planted faults are named with edits that help, and a sound board is left alone."""

import numpy as np
import pytest
from analysis.study_helpers import ROUGH, WHEEL, study, two_islands

import ttr_sim as ttr
from ttr_sim import analysis
from ttr_sim.analysis._changes import advised_changes, changes_table
from ttr_sim.analysis._needs import needs_of
from ttr_sim.analysis._stats import error_of, estimate_in
from ttr_sim.analysis._survey import Survey

pytestmark = pytest.mark.filterwarnings(ROUGH)
SMALL = ttr.load_board("small")


def changes_on(edition, games=150):
    return changes_table(advised_changes(study(edition, games), None)).set_index(["kind", "subject"])


def test_a_survey_agrees_with_the_experiment_and_with_a_watched_league():
    lopsided = study(
        ttr.edition("small", SMALL.change_ticket("Elmstow", "Ivyford", points=20)), 600, players=3
    )
    survey = Survey(lopsided, 8, 9, "")
    offered = estimate_in(analysis.ticket_advantage(lopsided), "win")
    errors = np.hypot(error_of(offered), error_of(survey.advantage))
    assert (
        offered.value.max() > 3 * errors.max()
        and np.corrcoef(offered.value, survey.advantage.value)[0, 1] > 0.7
    )
    assert (np.abs(survey.advantage.value - offered.value) < 3.5 * errors).all()
    for link, claimed in analysis.observe(lopsided)._links["claimed"].items():
        assert survey.claimed(link).value == pytest.approx(claimed, abs=0.08)


def test_a_sound_board_needs_no_change():
    assert changes_on(ttr.edition("small", WHEEL, trains=12)).empty


def test_a_high_value_that_tempts_players_to_fail_a_ticket_is_named():
    board = SMALL.add_city("Mid").add_city("Far").add_route("Ashport", "Mid", 6).add_route("Mid", "Far", 6)
    edition = ttr.edition("small", board.add_ticket("Far", "Hollowgate", 40), trains=22)
    change = changes_on(edition, 60).loc["overpriced_ticket", "Far-Hollowgate"]
    assert (
        change["harm"] >= -change["before"] > 0.05 and "tempts them to keep it and fail" in change["reason"]
    )


def test_a_cheap_long_ticket_is_named_though_it_costs_little_to_be_dealt():
    longest = analysis.ticket_graph("small")["trains"].idxmax()
    board = SMALL.change_ticket(*longest.split("-"), points=1)
    change = changes_on(ttr.edition("small", board)).loc["underpriced_ticket", longest]
    assert change["edit"].startswith(f"raise the ticket {longest} from 1 to ")


def test_a_bottleneck_is_given_a_bypass_that_is_not_as_bad():
    change = changes_on(two_islands()).loc["bottleneck", "E1-W1"]
    assert change["edit"].startswith("add a gray route E") and "-W" in change["edit"]
    assert change["after_high"] < change["before_low"]


def test_a_colour_on_too_much_track_is_repainted():
    routes = [
        r._replace(color="red") if n % 2 and r.color != "gray" else r for n, r in enumerate(SMALL.routes)
    ]
    change = changes_on(ttr.edition("small", ttr.Board(routes, SMALL.tickets))).loc["scarce_color", "red"]
    assert change["edit"].startswith("turn the red route") and change["after"] < 0.7 * change["before"]


def test_a_dead_end_is_unneeded_unless_a_ticket_or_a_bonus_leads_there():
    board = SMALL.add_city("Far").add_route("Ashport", "Far", 2)
    assert needs_of(ttr.edition("small", board)).unneeded == [{"Ashport", "Far"}]
    assert needs_of(ttr.edition("small", board.add_ticket("Far", "Ivyford", 9))).unneeded == []
    for city, points, count in (("Far", 1, 0), ("Far", 0, 1), ("Ashport", 1, 1)):
        marked = ttr.edition("small", board.change_cities(city, attraction=True), attraction_points=points)
        assert len(needs_of(marked).unneeded) == count


def test_a_bypass_crosses_no_route():
    places = [("A", 0, 0), ("B", 0, 2), ("C", 0, 4), ("Up", 1, 2), ("Wall", 3, 2), ("Down", -1, 2.5)]
    routes = [
        ("A", "B", 2),
        ("B", "C", 2),
        ("B", "Up", 1),
        ("Up", "Wall", 2),
        ("B", "Down", 1),
        ("A", "Up", 2),
    ]
    board = ttr.Board([*routes, ("Wall", "C", 4)], [("A", "Down", 3)] * 9, places)
    ends = {route[:2] for route in needs_of(ttr.edition("small", board)).bypasses(frozenset(("B", "Down")))}
    assert ends == {("A", "Down"), ("C", "Down")}  # Up and Wall lie beyond B-C
