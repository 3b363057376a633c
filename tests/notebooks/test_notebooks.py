"""The notebooks run, and are committed as a reader should find them."""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
MOST_BYTES = 400_000
NEEDS = {"6_training": "torch"}
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs_of(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def figure_count(cells):
    return sum("image/png" in output.get("data", {}) for output in outputs_of(cells))


@each_notebook
def test_it_is_committed_as_a_paper_with_clean_outputs(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    counts = [cell["execution_count"] for cell in cells if cell["cell_type"] == "code"]
    assert counts == list(range(1, len(counts) + 1))
    prose = "".join(line for cell in cells if cell["cell_type"] == "markdown" for line in cell["source"])
    assert re.search(r"\*\*Question\..*\*\*Method\..*## Answer.*## Limits", prose, re.DOTALL)
    assert figure_count(cells) > 0 and path.stat().st_size < MOST_BYTES
    for output in outputs_of(cells):
        assert output["output_type"] != "error" and output.get("name") != "stderr"
        text = "".join([*output.get("text", []), *output.get("data", {}).get("text/plain", [])])
        assert not re.search(r"/(tmp|home|root|Users)/|━", text)


@each_notebook
def test_it_runs_at_a_small_size(path, tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip(NEEDS.get(path.stem, "ipykernel"))
    monkeypatch.setenv("TTR_NOTEBOOK_GAMES", "4")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    figures = figure_count(notebook.cells)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)
    assert figure_count(notebook.cells) == figures
    assert not list(tmp_path.iterdir())
