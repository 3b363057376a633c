"""The printed prototype: real pieces fit it, its pages join, and nothing is missing from them."""

import json
import re

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._game import rules_in_words
from ttr_sim.board import main
from ttr_sim.render._prototype import document
from ttr_sim.render._prototype.cards import card_pages
from ttr_sim.render._prototype.tiles import tile_pages, tiling_of

pytestmark = pytest.mark.filterwarnings("error")

SMALL = ttr.load_board("small")
TINY = ttr.Board([("Ash", "$Elm$", 2, "red"), ("$Elm$", "Oak", 3)], [("Ash", "Oak", 5)] * 6)


def written(*pages):
    return [text.get_text() for page in pages for text in page.figure.texts]


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--json"]) == status
        return capsys.readouterr().err

    return run


@pytest.fixture
def tiny(tmp_path):
    ttr.edition("small", TINY, trains=4).save(tmp_path / "tiny")
    return tmp_path / "tiny"


@pytest.mark.parametrize(
    ("board", "space"),
    [(ttr.load_board("new_york"), 26), (ttr.Board(SMALL.routes), 15), (ttr.Board([("A", "B", 9)]), 26)],
    ids=["squeezed on the screen", "no coordinates", "one route"],
)
def test_a_piece_fits_every_space_and_every_space_is_on_a_page(board, space):
    tiling = tiling_of(board, "A4", space, 200)
    frames = np.array([tiling.frame_of(*tile) for tile in tiling.tiles()])
    for route, track in zip(board.routes, tiling.layout.tracks, strict=True):
        centres = track.spaces[:, :2]
        assert track.spaces[:, 3] * tiling.scale == pytest.approx([space] * route.length)
        assert (np.linalg.norm(np.diff(centres, axis=0), axis=1) * tiling.scale > space).all()
        for centre in centres:
            assert ((frames[:, :2] <= centre) & (centre < frames[:, 2:])).all(axis=1).sum() == 1


def test_the_pages_join_and_are_drawn_to_scale():
    tiling = tiling_of(SMALL, "Letter", 26, 200)
    pages = {written(page)[0]: page for page in tile_pages(tiling)}
    joins = {
        (name, text.removeprefix("joins ")) for name, page in pages.items() for text in written(page)[1:]
    }
    assert len(pages) > 1 and joins == {(b, a) for a, b in joins} and {a for a, _ in joins} == set(pages)
    for tile, page in zip(tiling.tiles(), pages.values(), strict=True):
        assert sorted(page.figure.get_size_inches()) == pytest.approx([8.5, 11])
        corners = page.figure.artists[0].get_transform().transform(tiling.frame_of(*tile).reshape(2, 2))
        on_paper = corners / page.figure.dpi * 25.4  # from the bottom left corner
        assert on_paper.ravel() == pytest.approx([12, page.height - 12, page.width - 12, 12])


def test_each_ticket_gets_a_card_with_its_names_and_points():
    board = SMALL.add_ticket("Ashport", "Ivyford", 7, others=[("Elmstow", 9)], long=True)
    board = board.change_ticket(board.tickets[0], long=True)
    layout = tiling_of(SMALL, "A4", 26, 200).layout
    pages = list(card_pages(ttr.edition("small", board, long_tickets=True), layout, "A4"))
    plain = [text for each in board.tickets[:-1] for text in (f"{each.a} – {each.b}", str(each.points))]
    several = ["Ashport to any of", "LONG", "Ivyford", "7", "Elmstow", "9"]
    assert (len(pages), written(*pages)) == (3, [plain[0], "LONG", *plain[1:], *several])
    race = card_pages(ttr.edition("small", ticket_target=3), layout, "A4")
    assert not any(map(str.isdecimal, written(*race)))


def test_the_rules_in_force_are_all_on_one_page():
    edition = ttr.edition("europe_mega", trains=33, grand_tour_points=[5, 10], globetrotter_bonus=15)
    page = document._rules_page(edition, "Letter", 3)
    text = " ".join(written(page))
    assert "33 trains" in text and all(
        f"{topic} {rule}" in text for topic, rule in rules_in_words(edition, 3)
    )
    assert max(line.get_position()[1] for line in page.figure.texts) < page.height - 12


def test_the_command_writes_one_pdf_and_replaces_only_its_own(run, tiny, tmp_path):
    pdf = tmp_path / "new" / "tiny.pdf"
    said = run(tiny, "--print", pdf, "--paper", "letter", "--space", 12)
    assert "4 pages of Letter, 1 of them for the map, with spaces of 12 mm and rules for 4 trains" in said
    first = pdf.read_bytes()
    assert first.startswith(b"%PDF") and len(re.findall(rb"/Type /Page\b", first)) == 4
    run(tiny, "--print", pdf, "--paper", "letter", "--space", 12)
    assert pdf.read_bytes() == first
    pdf.write_bytes(b"%PDF-1.4 my thesis")
    assert "is not a prototype" in run(tiny, "--print", pdf, status=2)
    assert pdf.read_bytes() == b"%PDF-1.4 my thesis"


def test_a_map_that_is_too_large_is_told_the_spaces_that_would_fit(run, tmp_path):
    said = run("small", "--print", tmp_path / "a.pdf", "--pages", 1, status=2)
    space = int(re.search(r"takes \d+ pages of A4 .* more than --pages 1; .*--space (\d+)", said)[1])
    assert len(tiling_of(SMALL, "A4", space, 1).tiles()) == 1 and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("board", "flags", "message"),
    [
        (TINY, ["--print", "{}/board.json"], "must end in .pdf"),
        (TINY, ["--print", "{}/a.pdf", "--space", "0"], "--space must be a whole number from 10 to 60"),
        (TINY, ["--print", "{}/a.pdf", "--pages", "0"], "--pages must be a whole number from 1"),
        (TINY, ["--print", "{}/a.pdf", "--paper", "A0"], "--paper: invalid choice"),
        (TINY, ["--pages", "3"], "add --print FILE.pdf"),
        (ttr.Board(TINY.routes, TINY.tickets[:1]), ["--print", "{}/a.pdf"], "too few tickets"),
        (ttr.Board(SMALL.routes), ["--print", "{}/a.pdf"], "no tickets to print; add --make-tickets 20"),
        (
            TINY.add_city("東京").add_route("Ash", "東京", 1),
            ["--print", "{}/a.pdf"],
            "lacks a letter of '東京'",
        ),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(run, tmp_path, board, flags, message):
    (tmp_path / "board.json").write_text(json.dumps(board.to_dict()))
    assert message in run(tmp_path, *(flag.format(tmp_path) for flag in flags), status=2)
    assert [file.name for file in tmp_path.iterdir()] == ["board.json"]
