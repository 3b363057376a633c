"""An agent's own counts reach the standings."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from league.league_helpers import BOTS, command_json

import ttr_sim as ttr
from ttr_sim import league, report
from ttr_sim._runner.jobs import COUNT, MAX_COUNTS
from ttr_sim._runner.usage import add_growth, read_usage

pytestmark = pytest.mark.filterwarnings("ignore:.* forfeits game")


def decisions_of(results, agent):
    return sum(len(chunk["game"]) for chunk in results.decisions(agent))


def test_counts_outlast_faults_and_resuming_and_go_wherever_the_standings_go(tmp_path, capsys):
    spec = f"{BOTS}:Metered"
    flags = [
        "--agents",
        spec,
        "greedy",
        "--edition",
        "small",
        "--workers",
        1,
        "--keep-moves",
        "--out",
        tmp_path,
    ]
    command_json(capsys, *flags, "--games", 6)
    printed = command_json(capsys, *flags, "--games", 12)["standings"]
    stored = league.load(tmp_path)
    calls = decisions_of(stored, spec) + len(stored.forfeits)
    assert stored.forfeits
    expected = {"usage_tokens": 100 * calls, "usage_<cost>": pytest.approx(0.001 * calls), "usage_retries": 0}
    by_agent = {row["agent"]: {name: row[name] for name in expected} for row in printed}
    assert by_agent == {spec: expected, "greedy": dict.fromkeys(expected)}

    assert f"{100 * calls:,}" in str(stored)
    assert report.main([str(tmp_path), "--format", "csv"]) == report.main([str(tmp_path)]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), nrows=2)
    assert (
        table.usage_tokens.sum()
        == league.combine([stored, stored]).standings.usage_tokens.sum()
        == 100 * calls
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;cost&gt;" in page and f"{100 * calls:,}" in page


@pytest.mark.parametrize(
    "totals",
    [
        "help",
        {"a": "1"},
        {"a": math.nan},
        {1: 1},
        {"": 1},
        {"a" * 65: 1},
        dict.fromkeys("abcdefghijklmnopq", 1),
    ],
    ids=lambda totals: str(totals)[:20],
)
def test_anything_but_names_with_numbers_is_refused(totals):
    class Odd:
        def usage(self):
            return totals

    with pytest.raises(ttr.AgentError, match=r"`usage\(\)` must return a dict of finite numbers"):
        read_usage(Odd())


def test_a_bad_hook_stops_a_league_before_it_starts():
    class Odd:
        def act(self, view, rng): ...

        def usage(self, verbose): ...

    with pytest.raises(ttr.AgentError, match="cannot read the usage of 'Odd': TypeError"):
        league.run([Odd, "greedy"], workers=1)


def test_names_that_come_one_at_a_time_have_the_same_limit():
    counts = np.zeros(MAX_COUNTS, COUNT)
    for number in range(MAX_COUNTS):
        add_growth(counts, {}, {str(number): 1})
    with pytest.raises(ttr.AgentError, match="'more' is one name too many"):
        add_growth(counts, {}, {"more": 1})
