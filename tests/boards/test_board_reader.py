import json
import re

import pytest

import ttr_sim as ttr
from ttr_sim._support.errors import BoardError
from ttr_sim.board import main
from ttr_sim.boards import City, Route, Ticket, load_board

pytestmark = pytest.mark.filterwarnings("error")  # a test that expects no warning gets none

ROUTES = (Route("Oslo", "Umeå", 2, "pink"), Route("Oslo", "Umeå", 2, "black"), Route("Umeå", "Mo I Rana", 3))
BODY = "Oslo,Umeå,2,pink\nOslo,Umeå,2,black\nUmeå,Mo I Rana,3,gray\n"
HEADER = "a,b,length,color\n"
CLEAN = HEADER + BODY


@pytest.fixture
def read(tmp_path):
    def read(routes=CLEAN, **others):
        for kind, text in {"routes": routes, **others}.items():
            (tmp_path / f"{kind}.csv").write_bytes(text.encode())
        return load_board(tmp_path)

    return read


def with_column(heading, *cells):
    return "".join(f"{a},{b}\n" for a, b in zip(CLEAN.splitlines(), (heading, *cells), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        *(text.replace(",", sep) for sep in (";", "\t", "|", ", ", " ,\t") for text in (CLEAN, BODY)),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My map, draft 2,,\n,,,\n# by me\nCities,,Values\n" + CLEAN + "\n  \n,,,\nTotal,,7,\n",
        HEADER + ",,(cars),-\n" + BODY + HEADER,
        "From City,To City,Length (cars),COLOUR\n" + BODY,
        "City,City,# of trains,Route colour\n" + BODY,
        "Colour,Cost,End,Start\npurple,2.0,Umeå,Oslo\nK,2E+00,Umeå,Oslo\nGrey.,\uff13,Mo I Rana,Umeå",
        "Oslo,Umeå,pink,2\nOslo,Umeå,black,2\nUmeå,Mo I Rana,X,3",
        "Oslo, Umeå, 2, pink, black\nUmeå, Mo I Rana, 3, grey",
        HEADER + "Oslo,Umeå,2,pink,black\nUmeå,Mo I Rana,3,any",
        HEADER + "Oslo,Umeå,2,Pink/Black\nUmeå,Mo I Rana,3,none",
        "a,b,length,color 1,color 2\nOslo,Umeå,2,pink,black\nUmeå,Mo I Rana,3,gray,none",
        "Route,Length,Colors\nOslo - Umeå,2,pink and black\nUmeå→Mo I Rana,3,gray",
        with_column("Double?", "yes", "yes", ""),
        with_column("Notes", '"short, but\nbusy"', "", "x"),
        "," + HEADER + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines())),
        "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines(), 1)),
        BODY.replace(",", ":"),
        BODY.replace(",", "    "),
        "Oslo - Umeå (2) pink/black\nUmeå - Mo I Rana (3) gray",
        HEADER + "# Long routes\n" + BODY.replace("black\n", "black\n\n# Kansas City\n"),
        "".join(f'"{line}"\r\n' for line in BODY.splitlines()),
        CLEAN.replace("Oslo", '"Oslo" ').replace("å", "a\u030a").replace(" I", "\u00a0I"),
        "| a | b | length | color |\n|---|---|--:|---|\n" + re.sub("(?m)^(?=.)|,", "| ", BODY),
        json.dumps([list(route[:4]) for route in ROUTES]),
        json.dumps({"data": {"edges": [route._asdict() for route in ROUTES]}}),
        json.dumps({f"route{n}": route._asdict() for n, route in enumerate(ROUTES)}),
        """// mine
        [{"endpoints": ["Oslo", "Umeå"], "length": "2", "colors": ["Pink", "Black"]},
         {"endpoints": ["Umeå", "Mo I Rana"], "length": 3.0, "color": "Unspecified"},]""",
    ],
)
def test_routes_as_people_save_them(read, text):
    assert read(text).routes == ROUTES


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (with_column("Tunnel", "", "no", "x"), [ROUTES[2]._replace(tunnel=True)]),
        (with_column("Type", "", "normal", "Tunnel"), [ROUTES[2]._replace(tunnel=True)]),
        (with_column("ferries", "", "0", "2"), [ROUTES[2]._replace(locomotives=2)]),
        (with_column("Tracks", "2", "2", "2"), [ROUTES[2], ROUTES[2]]),
    ],
)
def test_special_routes(read, text, last):
    assert read(text).routes == (*ROUTES[:2], *last)


@pytest.mark.parametrize("text", ["A,B,3,R\nB,C,1,X", "A B 3 red\nB C 1 gray"])
def test_cities_named_like_headings_and_colours(read, text):
    assert read(text).routes == (Route("A", "B", 3, "red"), Route("B", "C", 1))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CLEAN.replace("gray", ""), "read as gray .line 4"),
        (CLEAN.replace("Umeå,2,black", "UMEA,2,black"), "line 3: read 'UMEA' as 'Umeå'"),
        (with_column("Scenery", "hills", "", ""), "ignored column 'Scenery'"),
        ("My map\n" + BODY, "line 1: took 'My map' for a title"),
        (CLEAN + "# Oslo,Mo I Rana,4,red", "line 5: skipped the comment"),
        (BODY.replace("\n", ",0,0\n"), "has no header"),
        (CLEAN.replace("color", "paint"), "took column 'paint' for color"),
        (CLEAN.replace("length", "effort"), "took column 'effort' for length"),
        (with_column("tunnle", "0", "0", "0"), "took column 'tunnle' for tunnel"),
        ("Honnan,Hova,Hossz,Szín\n" + BODY, "--columns routes.csv=a,b,length,color"),
    ],
)
def test_assumptions_are_reported(read, text, warning):
    with pytest.warns(UserWarning, match=warning):
        assert read(text).routes == ROUTES


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"routes": "Start,End,weight\nOslo,Umeå,2"}, "no colours"),
        ({"routes": "Oslo,Umeå,2,B"}, "read the letter B as blue"),
        ({"routes": CLEAN + "Oslo,Mo I Rama,1,red\nOslo,Mo I Rana,1,red"}, "did you mean 'Mo I Rana'"),
        ({"routes": CLEAN + "Olso,Umeå,1,red"}, "line 5: 'Olso' appears only here"),
        ({"routes": CLEAN + "**Oslo**,Umeå,1,red"}, "did you mean 'Oslo'"),
        ({"tickets": "a,b,points"}, "lists no tickets"),
        ({"tickets": "from,to\nOslo,Umeå"}, "worth its shortest path"),
        ({"tickets": "from,to,points,routes\nOslo,Umeå,2,3"}, "ignored column 'routes'"),
        ({"cities": "Oslo\nUmeå\nMo I Rana\nBodø"}, "line 4: no route reaches 'Bodø'"),
    ],
)
def test_doubts_are_reported(read, files, warning):
    with pytest.warns(UserWarning, match=warning):
        read(**files)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (CLEAN.replace("black", "blak"), ["line 3", "'blak'", "did you mean 'black'"]),
        (CLEAN.replace(",3,", ",10,"), ["line 4", "from 1 to 9"]),
        (CLEAN.replace(",2,", ",2.5,"), ["line 2", "'2.5' is not a whole number", "line 3"]),
        (CLEAN.replace(",3,", ",,"), ["line 4", "missing"]),
        (CLEAN.replace("Mo I Rana", "#REF!"), ["line 4", "spreadsheet's error"]),
        (CLEAN.replace("3,gray", "3,gray,7"), ["line 4", "column 5 holds '7'"]),
        (CLEAN.replace("length", "points"), ["line 1", "no column could be the length", "=a,b,length,color"]),
        (with_column("Paint", "red", "", ""), ["line 1", "'Paint' is ambiguous", "=a,b,length,color,color2"]),
        ("a,b,length,Colored\nOslo,Umeå,2,true", ["line 2", "'Colored'", "which colour"]),
        (with_column("Cost", "2", "2", "9"), ["line 4", "'length' and column 'Cost' are ambiguous"]),
        (with_column("Ferry", "", "", "yes"), ["line 4", "how many locomotives"]),
        (with_column("Tunnel", "", "", "maybe"), ["line 4", "neither yes nor no"]),
        (with_column("Notes", '"', "", '"'), ["line 2", "quotation mark"]),
        (with_column("Notes", '"open', "", ""), ["line 2", "quotation mark"]),
        ("a,b,length,color,double\nOslo,Umeå,2,red,1", ["line 2", "list each colour"]),
        ("Oslo,Umeå,1,red\n" + CLEAN, ["line 1", "above the header"]),
        ("Oslo Umeå 1 red\n" + BODY, ["line 1", "not split"]),
        ("Oslo,Umeå,one,red\n" + BODY, ["line 1", "Oslo, Umeå, one, red"]),
        ("Oslo,red,2", ["line 1", "cities cannot be found"]),
        ("Oslo,Umeå,2,1,red", ["line 1", "column 3 or column 4", "=a,b,length,-,color"]),
        (CLEAN + "Ferries\n", ["line 5", "city is missing"]),
        (CLEAN + "Oslo,Umeå,2,red/blue", ["line 5", "at most 3"]),
        (HEADER + "Oslo,Umeå,2,red\n" * 257, ["line 258", "at most 256 routes"]),
        (HEADER + "Oslo,Umeå,2,red\n" * 3000, ["at most 2,000 rows"]),
        ("x" * 1_000_001, ["larger than"]),
        (HEADER, ["no routes"]),
        ("", ["is empty"]),
        ('[{"a": "Oslo", "b": null, "length": 2}]', ["item 1", "city is missing"]),
        ('[{"a": "Oslo", "b": ["Umeå"], "length": 2}]', ["item 1", "city is missing"]),
        ('{"a":' * 1200 + "[]" + "}" * 1200, ["nested too deeply"]),
        ("from,start,to,length\nOslo,,Umeå,1\n,,Oslo,2", ["line 3", "city is missing"]),
        ('{"things": 3}', ["no list of routes"]),
        ('{"version": 9, "name": "", "cities": [], "routes": [], "tickets": []}', ["version 9"]),
        (
            '{"version": 3, "name": "", "cities": [], "routes": [["A", "B", 1]], "tickets": [], "new": 1}',
            ["version 3"],
        ),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_bad_routes_name_file_row_and_cause(read, text, parts):
    with pytest.raises(BoardError) as caught:
        read(text)
    assert [part for part in ["routes.csv", *parts] if part not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"tickets": "a,b,points\nOlso,Umeå,2"}, r"tickets.csv, line 2: unknown city 'Olso' .*'Oslo'"),
        ({"tickets": "a,b,prize,year\nOslo,Umeå,2,9"}, "tickets.csv, line 1: .*'prize' or column 'year'"),
        ({"tickets": 'Oslo,Umeå,"1,000"'}, "tickets.csv, line 1"),
        ({"routes": "A,B,1,red\nB,C,1,red", "tickets": "A,C,5\nA,B,"}, "tickets.csv, line"),
        ({"routes": CLEAN + "Ås,Bø,1,red", "tickets": "Oslo,Ås,2"}, "tickets.csv, line 1: no chain"),
        ({"cities": "city\nOslo\nUmeå"}, "routes.csv, line 4: unknown city 'Mo I Rana'.*cities.csv"),
        (
            {"cities": "city,lon,lat\nOslo,1,\nUmeå,,\nMo I Rana,,"},
            "cities.csv, line 2: Oslo has one coordinate",
        ),
        ({"cities": "city\nOslo\nUmeå\nMo I Rana\nOSLO"}, "cities.csv, line 5: 'Oslo' repeats"),
        ({"tickets_a": "Oslo,Umeå,2", "tickets_b": "Oslo,Umeå,2"}, "could be the tickets"),
    ],
)
def test_bad_tickets_and_cities(read, files, message):
    with pytest.raises(BoardError, match=message):
        read(**files)


def test_names_match_across_files(read):
    board = read(tickets="Source;Target;Value;Type\nOSLO;moirana;5;Long\nUmea;oslo;2;regular")
    assert board.tickets == (Ticket("Oslo", "Mo I Rana", 5, True), Ticket("Umeå", "Oslo", 2))


@pytest.mark.parametrize(
    "text",
    [
        "Town;Latitude;Longitude\nOslo;1,5°N;2 W\nUmea;;\nMo I Rana;0;0",
        "name,x,y\nOslo,-2,1.5\nUmeå\nMo I Rana,0,0",
        '{"Oslo": {"x": -2, "y": 1.5}, "Umeå": {"x": null, "y": null}, "Mo I Rana": {"x": 0, "y": 0}}',
        '[{"id": "Oslo", "at": {"y": 1.5, "x": -2}}, {"id": "Umeå"}, {"id": "Mo I Rana", "y": 0, "x": 0}]',
    ],
)
def test_coordinates(read, text):
    assert read(cities=text).places == (City("Oslo", 1.5, -2), City("Umeå"), City("Mo I Rana", 0, 0))


def test_other_tickets_replace_a_boards_own(tmp_path):
    (tmp_path / "mine.tsv").write_text("montreal\tMiami\t12\n")
    board = load_board("usa", tmp_path / "mine.tsv")
    assert (board.routes, board.tickets) == (load_board("usa").routes, (Ticket("Montréal", "Miami", 12),))


def test_command_json_reads_back(tmp_path, capsys):
    assert main(["europe", "--json"]) == 0
    text = capsys.readouterr().out
    assert list(json.loads(text)) == ["cities", "routes", "tickets"]
    (tmp_path / "out.json").write_text(text)
    board, europe = load_board(tmp_path / "out.json"), load_board("europe")
    assert (board.cities, board.routes, board.tickets) == (europe.cities, europe.routes, europe.tickets)


@pytest.mark.filterwarnings("error")
def test_a_position_is_told_from_a_board(read):
    game = ttr.Game("usa", seed=1)
    sketch = {"edition": "usa", "players": [{"routes": [["Denver", "Omaha", "pink"]]}, {}]}
    for position in (game.position(), game.view(0).position(), sketch):
        with pytest.raises(BoardError, match="is a position, and lacks a board's list of routes"):
            read(json.dumps(position))
    assert len(read('{"edition": "mine", "players": [], "edges": [["A", "B", 1, "red"]]}').routes) == 1
