import base64
import io
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from league.league_helpers import BOTS, snapshot

import ttr_sim as ttr
from ttr_sim import league, report
from ttr_sim.league._report.page import _ratings_figure, _scores_figure, score_counts

FIXTURE = Path(__file__).parents[1] / "fixtures/leagues/v1"
NAMES = ["<script>alert(1)</script>", "=1+1", r"[a]_b$\x$ & 5% | #1", "Ünï 東京"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out, usa = tmp_path_factory.mktemp("league"), ttr.load_board("usa")
    board = ttr.Board(usa.routes, usa.tickets[1:], name="<script>\n\\end{document}")
    agents = dict(zip(NAMES, ["planner", "hoarder", "random", f"{BOTS}:Failing:how=raises"], strict=True))
    with pytest.warns(UserWarning, match="forfeits"):
        league.run(agents, edition=ttr.edition(board=board), games=6, out=out, workers=1)
    return out


def test_long_labels_that_differ_only_in_the_middle_are_drawn_whole():
    labels = [f"runs/experiment_of_december/seed_{seed}/checkpoints/the_last_of_them.npz" for seed in (1, 2)]
    played = league.run(dict.fromkeys(labels, "random"), edition="small", games=2, workers=1, progress=False)
    for address in (_ratings_figure(played), _scores_figure(played)):
        picture = ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))
        drawn = "".join("".join(picture.itertext()).split())
        assert all(label in drawn for label in labels)


def printed(folder, form, capsys):
    assert report.main([str(folder), "--format", form]) == 0
    return capsys.readouterr().out


def test_the_page_is_self_contained_and_names_stay_text(folder):
    assert report.main([str(folder)]) == 0
    page = Page((folder / "report.html").read_text(encoding="utf-8"))
    assert not page.tags & {"script", "link"}
    assert all(name in page.text for name in [*NAMES, "one too many", "Head to head", "SHA-256"])
    assert len(page.addresses) == 2
    for address in page.addresses:
        picture = ElementTree.fromstring(base64.b64decode(address.removeprefix("data:image/svg+xml;base64,")))
        assert set(NAMES) <= set(picture.itertext())


def test_the_score_distributions_count_every_row(folder):
    stored = league.load(folder)
    expected = {
        agent: scores.value_counts().to_dict() for agent, scores in stored.rows.groupby("agent").score
    }
    assert score_counts(stored) == expected


def test_csv_has_the_standings_and_no_formula(folder, capsys):
    table, standings = pd.read_csv(io.StringIO(printed(folder, "csv", capsys))), league.load(folder).standings
    assert "'=1+1" in set(table.agent)
    assert "Forfeits ended 9" in table.pop("warnings")[0]
    pd.testing.assert_frame_equal(table.assign(agent=table.agent.str.removeprefix("'")), standings)


def test_markdown_and_latex_escape_names(folder, capsys):
    markdown, latex = (printed(folder, form, capsys) for form in ("markdown", "latex"))
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.split("\n\n")[0].splitlines()} == {10}
    assert "<script>" not in markdown
    assert r"| \<script\>alert(1)\</script\> |" in markdown
    assert r"{[}a]\_b\$\textbackslash{}x\$ \& 5\% \textbar{} \#1 & " in latex
    assert latex.splitlines()[1].startswith(r"\begin{tabular}")


def test_the_format_follows_the_file_and_the_league_is_never_overwritten(tmp_path, capsys):
    stored = shutil.copytree(FIXTURE, tmp_path / "v1")
    assert report.main([str(stored), "--out", str(tmp_path / "table.tex")]) == 0
    assert r"\toprule" in (tmp_path / "table.tex").read_text()
    before = snapshot(stored)
    for out in ("manifest.json", "games/table.csv", "games"):
        assert report.main([str(stored), "--format", "csv", "--out", str(stored / out)]) == 2
    assert report.main([str(stored), "--out", str(stored / "table.xlsx")]) == 2
    assert report.main([str(tmp_path)]) == 2
    assert "holds no league" in capsys.readouterr().err
    assert snapshot(stored) == before
