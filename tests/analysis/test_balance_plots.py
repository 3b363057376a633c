import numpy as np
import pandas as pd
import pytest
from analysis.study_helpers import ROUGH, study
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

import ttr_sim as ttr
from ttr_sim import analysis, render
from ttr_sim.analysis._plots import SHARES

TICKETS = pd.DataFrame(
    {
        "points": [4, 9, 6],
        "win": [-0.1, 0.2, 0.0],
        "win_low": [-0.15, 0.1, -0.1],
        "win_high": [-0.05, 0.3, 0.1],
    },
    pd.Index(["low", "$high$", "even"], name="ticket"),
).assign(win_flagged=[True, True, False])


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_ranking_shows_intervals_in_points_and_hollows_what_is_not_flagged(ax):
    analysis.plot(TICKETS, ax=ax)
    bars, dots = ax.collections
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$high$", "even", "low"]
    assert np.allclose([bar[:, 0] for bar in bars.get_segments()], [[10, 30], [-10, 10], [-15, -5]])
    assert (dots.get_facecolors() == 1).all(axis=1).tolist() == [False, True, False]


def test_a_ranking_can_show_only_its_ends(ax):
    assert [label.get_text() for label in analysis.plot(TICKETS, ends=1, ax=ax).get_yticklabels()] == [
        "$high$",
        "low",
    ]


def test_a_scatter_plot(ax):
    dots = analysis.plot(TICKETS, against="points", ax=ax).collections[-1]
    assert dots.get_offsets().tolist() == [[4, -10], [9, 20], [6, 0]]


@pytest.mark.filterwarnings(ROUGH)
def test_every_table_has_a_plot():
    rough = study(games=20)
    seen, proposal, points = (
        analysis.observe(rough),
        analysis.propose_tickets(rough),
        analysis.sweep_points(rough, [1, 2]),
    )
    experiments = (
        "routes_given",
        "routes_denied",
        "routes_closed",
        "ticket_advantage",
        "ticket_spread",
        "styles",
    )
    tables = [
        *(seen.routes, seen.tickets, seen.lengths, seen.seats, proposal.tickets, proposal.spread, points),
        *(getattr(analysis, name)(rough) for name in experiments),
        *(
            measure("small")
            for measure in (analysis.route_graph, analysis.ticket_graph, analysis.color_demand)
        ),
        analysis.placebos(rough, 5),
        analysis.sweep(rough, "route_points", [(1, 2), (2, 4)]),
        analysis.sweep(rough, "face_up_reset", [True, False]),
    ]
    for table in tables:
        ax = analysis.plot(table, ax=Figure().subplots())
        dots = np.concatenate(
            [each.get_offsets() for each in ax.collections if isinstance(each, PathCollection)]
        )
        main = next((name for name in ("before", "supply") if name in table), None) or next(
            (name for name in table if f"{name}_low" in table),
            "betweenness" if "betweenness" in table else "resistance",
        )
        values = table[main].dropna().to_numpy(float) * (100 if main in SHARES else 1)
        assert len(values) and np.isclose(values[:, None], dots.ravel()).any(axis=1).all()
        assert ax.get_xlabel()


def test_a_map_gives_twins_their_value_and_leaves_noise_blank(monkeypatch):
    monkeypatch.setattr(
        render, "heat_map", lambda board, values, **_: dict(zip(board.routes, values, strict=True))
    )
    table = analysis.route_graph("usa").assign(win=lambda rows: rows["length"] / 4)
    drawn = analysis.plot_map(table.assign(win_flagged=table["length"] > 1), "usa", "win")
    assert all(value == 25 * r.length if r.length > 1 else np.isnan(value) for r, value in drawn.items())


def test_mistakes_are_named(ax):
    with pytest.raises(ttr.InputError, match="did you mean 'win'"):
        analysis.plot(TICKETS, "wins", ax=ax)
    with pytest.raises(ttr.InputError, match="each route of the board 'europe'"):
        analysis.plot_map(analysis.route_graph("usa"), "europe", ax=ax)


def test_a_dollar_in_any_label_is_no_formula():
    odd, other = "cost $_^$ each", r"$\frac$"
    routes = analysis.route_graph("small").rename(columns={"tickets": odd, "detour": other})
    curve = routes.reset_index(drop=True).rename_axis(other)
    for ax in (
        analysis.plot(routes.rename(index=lambda name: f"{name} {other}"), [odd, other]),
        analysis.plot(curve, other),
        analysis.plot(routes, other, against=odd),
        analysis.plot_map(routes, ttr.load_board("small"), other),
    ):
        ax.figure.canvas.draw()  # a formula that does not parse raises here
        assert any(other in text.get_text() for text in ax.figure.findobj(Text))
