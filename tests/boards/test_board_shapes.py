"""Telling a source's tables apart. Each folder of fixtures/board_shapes holds the same invented board."""

import json
import re
import shlex
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pytest

from ttr_sim._support.errors import BoardError
from ttr_sim.boards import Board, City, Route, Ticket, load_board

pytestmark = pytest.mark.filterwarnings("error")

SHAPES = Path(__file__).parents[1] / "fixtures" / "board_shapes"
ROUTES = [
    ("Anvel", "Brisk", 2, "red"),
    ("Brisk", "Curle", 3, "blue"),
    ("Curle", "Dovrin", 1, "gray"),
    ("Dovrin", "Eskmar", 4, "black"),
    ("Eskmar", "Anvel", 2, "gray"),
    ("Brisk", "Dovrin", 3, "green"),
]
TICKETS = [("Anvel", "Curle", 5), ("Brisk", "Eskmar", 4)]
VALE = Board(ROUTES, TICKETS)
WITH_TICKETS = re.compile("goals|prefixed|map-txt|are-tickets|sections|bracketed")
LATITUDES = {"prefixed-file-names": 52.4, "node-and-path-records": 52.4, "screen-coordinates": 40}
WARNINGS = {
    "adjacency-matrix": "no colours",
    "no-header-extra-fields": "ignored column 5; ignored column 6; ignored column 7",
    "screen-coordinates": "cities.csv: took y to grow upwards.*--columns cities.csv=city,x,y_down",
    "u-for-blue": "read the letter B as black",
}
REFUSALS = {
    "decimal-icons": "routes.txt, line 3: .*'2.1'",
    "numbered-colours": "routes.csv, line 2: column 'color': .*write a name",
}


def tracks(routes, colored=True):
    return sorted((*sorted(route[:2]), route[2], route[3] if colored else "gray") for route in routes)


def lines(rows, header=""):
    return header + "".join(",".join(map(str, row)) + "\n" for row in rows)


def hinted(message):
    """Return the flag in a message, as `load_board` takes it."""
    flag = shlex.split(str(message).rpartition("--columns")[2].partition(", or")[0])[0]
    return dict([flag.split("=")])


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        return tmp_path

    return folder


@pytest.mark.parametrize("shape", sorted({path.name for path in SHAPES.iterdir()} - REFUSALS.keys()))
def test_each_shape_gives_the_board(shape):
    with warnings.catch_warnings(record=True, action="always") as said:
        board = load_board(SHAPES / shape)
    assert tracks(board.routes) == tracks(ROUTES, colored=shape != "adjacency-matrix")
    assert not any(route.tunnel or route.locomotives for route in board.routes)
    assert board.cities == VALE.cities
    assert board.tickets == (VALE.tickets if WITH_TICKETS.search(shape) else ())
    assert board.places[0].lat == LATITUDES.get(shape)
    assert len(said) == (shape in WARNINGS)
    assert all(re.search(WARNINGS[shape], str(each.message)) for each in said)


@pytest.mark.parametrize("shape", REFUSALS)
def test_an_ambiguous_shape_is_refused_with_the_flag(shape):
    with pytest.raises(BoardError, match=rf"{REFUSALS[shape]}.*--columns routes.\w+=a,b,length,color$"):
        load_board(SHAPES / shape)


@pytest.mark.parametrize(
    "files",
    [
        {"one.txt": lines(ROUTES), "two.txt": lines(TICKETS)},
        {"tickets.csv": lines(ROUTES), "routes.csv": lines(TICKETS, "from,to,points\n")},
        {"all.csv": lines(ROUTES, "a,b,length,color\n") + lines(TICKETS, "Goals\nfrom,to,value\n")},
        {"all.csv": lines(TICKETS, "[Destination tickets]\n") + lines(ROUTES, "Routes:\n")},
        {"all.csv": lines([("route", *each) for each in ROUTES] + [("ticket", *each) for each in TICKETS])},
        {"all.json": json.dumps({"map": {"name": "Vale", "lines": ROUTES, "goals": TICKETS}})},
    ],
)
def test_tables_are_told_by_what_they_hold(folder, files):
    assert load_board(folder(files)) == VALE


@pytest.mark.parametrize(
    "network",
    [
        {"Ash": {"Elm": [2, "red"]}, "Elm": {"Ash": [2, "red"], "Oak": [3, "gray"]}},
        {"Ash": [["Elm", 2, "red"]], "Elm": [["Ash", 2, "red"], ["Oak", 3, "gray"]], "Oak": []},
        {
            "Ash": [{"city": "Elm", "length": 2, "color": "red"}],
            "Oak": [],
            "Elm": [{"city": "Oak", "length": 3, "color": "gray"}],
        },
    ],
)
def test_neighbours_may_be_listed_from_one_end_or_both(folder, network):
    board = load_board(folder({"map.json": json.dumps(network)}))
    assert board.routes == (Route("Ash", "Elm", 2, "red"), Route("Elm", "Oak", 3))


def test_two_ends_that_disagree_are_refused(folder):
    with pytest.raises(BoardError, match="line 2: Ash-Elm is not the same from its other end"):
        load_board(folder({"map.csv": ",Ash,Elm,Oak\nAsh,,2,\nElm,3,,1\nOak,,1,"}))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "Version 2\nTry Anvel with 3 players\n"),
        ("results.csv", "game,winner,score\n1,Bob,102\n"),
        ("sizes.csv", "city,people\nAnvel,900\n"),
        ("routes_old.csv", lines(ROUTES[:3])),
        ("broken.json", "{"),
        ("map.png", ""),
        ("tickets.numbers", ""),
    ],
)
def test_no_file_is_passed_over_in_silence(folder, name, text):
    with pytest.warns(UserWarning, match=f"did not read .*{name}"):
        assert load_board(folder({"routes.csv": lines(ROUTES), name: text})) == Board(ROUTES)


def test_the_flag_in_a_message_does_what_it_says(folder):
    path = folder({"my map.txt": "Ash,Elm,2,1,red\nElm,Oak,3,2,blue\n"})
    with pytest.raises(BoardError) as refusal:
        load_board(path)
    assert hinted(refusal.value) == {"my map.txt": "a,b,length,-,color"}
    assert load_board(path, columns=hinted(refusal.value)).routes[1] == Route("Elm", "Oak", 3, "blue")
    ferries = load_board(path, columns={"my map.txt": ["b", "a", "length", "locomotives", "color"]})
    assert ferries.routes[1] == Route("Oak", "Elm", 3, "blue", locomotives=2)
    turned = load_board(SHAPES / "screen-coordinates", columns={"cities.csv": "city,x,y_down"})
    assert turned.places[0] == City("Anvel", -40, 300)


def test_the_flag_chooses_among_rivals(folder):
    path = folder(
        {"routes.csv": lines(ROUTES), "tickets_a.csv": lines(TICKETS), "tickets_b.csv": "Anvel,Brisk,2"}
    )
    with pytest.raises(BoardError, match="could be the tickets") as refusal:
        load_board(path)
    with pytest.warns(UserWarning, match="did not read .*tickets_b.csv"):
        assert load_board(path, columns=hinted(refusal.value)) == VALE
    assert load_board(path, columns={"tickets_a.csv": "-"}).tickets == (Ticket("Anvel", "Brisk", 2),)
    both = dict.fromkeys(("tickets_a.csv", "tickets_b.csv"), "a,b,points")
    assert len(load_board(path, columns=both).tickets) == 3


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"map.csv": "a,b"}, "no table 'map.csv'; the tables are routes.csv"),
        ({"routes.csv": "a,b,lenf"}, "unknown heading 'lenf'"),
        ({"routes.csv": "a,b,-,color"}, "no column could be the length"),
        ({"routes.csv": 3}, "unknown heading '3'"),
        ("a,b,length", "columns must map"),
    ],
)
def test_bad_columns(folder, columns, message):
    with pytest.raises(BoardError, match=message):
        load_board(folder({"routes.csv": lines(ROUTES)}), columns=columns)


def workbook(path, **sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_read_sheet_by_sheet(tmp_path):
    routes = [["My map"], [], [None, "From", "To", "Cars", "Colour"], *([None, *route] for route in ROUTES)]
    cities = [["Town", "Lat", "Lon"], *([name, 50.5, place] for place, name in enumerate(VALE.cities))]
    path = workbook(tmp_path / "vale.xlsx", One=cities, Two=TICKETS, Three=routes, Notes=[["Ask Bob"]])
    with pytest.warns(UserWarning, match="did not read .*vale.xlsx#Notes"):
        board = load_board(path)
    assert (board.routes, board.tickets, board.places[1]) == (
        VALE.routes,
        VALE.tickets,
        City("Brisk", 50.5, 1),
    )


def test_a_text_file_beats_the_workbook_that_it_came_from(folder):
    path = folder({"routes.csv": lines(ROUTES)})
    workbook(path / "vale.xlsx", Routes=ROUTES[:2], Tickets=TICKETS)
    with pytest.warns(UserWarning, match="did not read .*vale.xlsx#Routes"):
        assert load_board(path) == VALE


def test_bad_workbooks_are_refused(tmp_path):
    path = workbook(tmp_path / "vale.xlsx", Routes=[*ROUTES, ("Anvel", "Curle", 2.5, "red")], Tickets=TICKETS)
    with pytest.raises(BoardError, match=r"vale.xlsx#Routes, row 7: .*'2.5'"):
        load_board(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(10_000_000))
    with pytest.raises(BoardError, match="unpacks to more than the limit"):
        load_board(path)
    path.write_text(lines(ROUTES))
    with pytest.raises(BoardError, match="cannot read the workbook"):
        load_board(path)
