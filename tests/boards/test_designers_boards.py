"""Boards as designers save them: read right, or refused with the way to go on. The places are invented."""

import json
import re
import shlex
import struct
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pytest

from ttr_sim._support.errors import BoardError
from ttr_sim.board import main
from ttr_sim.boards import Board, City, Route, Ticket, load_board

pytestmark = pytest.mark.filterwarnings("error")

FOLDERS = Path(__file__).parents[1] / "fixtures" / "designers_boards"
BASE = (
    Route("Ash", "Elm", 2, "red"),
    Route("Ash", "Elm", 2, "blue"),
    Route("Elm", "Oak", 3),
    Route("Oak", "Fir", 4),
    Route("Ash", "Fir", 1, "green"),
)
MARKED = (*BASE[:2], BASE[2]._replace(tunnel=True), BASE[3]._replace(locomotives=1), BASE[4])
TICKETS = (Ticket("Ash", "Oak", 5), Ticket("Elm", "Fir", 3))
LINE = (Route("Ash", "Elm", 2, "red"), Route("Elm", "Oak", 3, "blue"), Route("Oak", "Fir", 4, "green"))
RING = (*LINE, Route("Ash", "Fir", 5))
RING_TICKETS = (TICKETS[0], Ticket("Elm", "Fir", 7))
HEADED = "from,to,length,color\nAsh,Elm,2,red\nElm,Oak,3,blue\nOak,Fir,4,green\n"
GRAY = "Ash,Elm,2\nElm,Oak,3\nOak,Fir,4\n"

# The routes, the tickets, and what the warnings must say.
READINGS = {
    "commented-out-row": (LINE, (), "line 5: skipped the comment"),
    "french-headings": (MARKED, TICKETS, ""),
    "hidden-old-sheet": (LINE, TICKETS[:1], r"did not read .*#Tickets \(hidden\)"),
    "keyword-read-as-a-city": (
        (*BASE[:2], Route("Elm", "Old Oak", 3), Route("Old Oak", "Fir", 4), BASE[4]),
        (),
        "",
    ),
    "large-unrelated-sheet": (RING, RING_TICKETS, "did not read .*#Playtests"),
    "long-tickets-by-title": (LINE, (TICKETS[0], Ticket("Ash", "Fir", 20, long=True)), ""),
    "merged-cell": ((*(route._replace(tunnel=True) for route in RING[:2]), *RING[2:]), RING_TICKETS, ""),
    "norwegian-headings": (MARKED, TICKETS, ""),
    "norwegian-workbook": (MARKED, TICKETS, ""),
    "ods-workbook": (MARKED, TICKETS, ""),
    "ticket-column-is-a-kind": (LINE, (TICKETS[0], Ticket("Ash", "Fir", 9)), ""),
    "tickets-under-an-unknown-title": (tuple(Route(*route[:3]) for route in BASE[1:]), TICKETS, "no colours"),
    "unread-first-section": (BASE, (), r"did not read .*the section '\[MAP\]'"),
    "xls-workbook": (MARKED, TICKETS, ""),
}
REFUSALS = {
    "colours-in-another-language": "unknown colour 'piros'.*--words",
    "each-route-from-both-ends": "from both ends, which is ambiguous",
    "formulas-never-calculated": "cell E2 has no value; open the workbook and save it",
    "neighbours-with-track-lists": "no colours, but column 'connections' may hold them",
}


def read(source, **options):
    """Return a board, and all that the reader warned of."""
    with warnings.catch_warnings(record=True, action="always") as said:
        board = load_board(source, **options)
    return board, "\n".join(str(each.message) for each in said)


def refusal(source):
    with pytest.raises(BoardError) as caught:
        read(source)
    return str(caught.value)


def flags_in(message):
    """Return each --columns flag of a message, as `load_board` takes it."""
    flags = re.findall(r"--columns ('[^']+'|\S+=[\w,-]*[\w-])", message)
    return [dict([shlex.split(flag)[0].split("=")]) for flag in flags]


@pytest.fixture
def folder(tmp_path):
    def folder(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text, "utf-8")
        return tmp_path

    return folder


@pytest.mark.parametrize("name", sorted({path.name for path in FOLDERS.iterdir()} - REFUSALS.keys()))
def test_each_board_is_read_as_it_is_meant(name):
    routes, tickets, warning = READINGS[name]
    board, said = read(FOLDERS / name)
    assert (board.routes, board.tickets) == (routes, tickets)
    assert re.search(warning, said) if warning else said == ""


@pytest.mark.parametrize("name", REFUSALS)
def test_the_others_are_refused_by_cause(name):
    assert re.search(REFUSALS[name], refusal(FOLDERS / name))


def test_routes_from_both_ends_can_be_read_either_way(tmp_path):
    source = FOLDERS / "each-route-from-both-ends"
    once, twice = (load_board(source, columns=flag) for flag in flags_in(refusal(source)))
    assert once.routes == LINE and len(twice.routes) == 6
    twice.save(tmp_path)
    assert read(tmp_path)[0] == twice


def test_a_key_gives_the_colours_of_another_language(capsys):
    key = ["piros=red", "kek=blue,zold=green", "Szürke=grey"]
    assert main([str(FOLDERS / "colours-in-another-language"), "--json", "--words", *key]) == 0
    assert Board(json.loads(capsys.readouterr().out)["routes"]).routes == MARKED


def test_a_key_reads_headings_and_marks_but_leaves_names_and_lengths(folder):
    path = folder(routes="from,to,length,szin,alagut\nIgen,Elm,2,1/2,igen\nElm,Oak,1,2,nem\n")
    key = {"1": "red", "2": "blue", "igen": "yes", "nem": "no", "szin": "color", "alagut": "tunnel"}
    tunnels = tuple(Route("Igen", "Elm", 2, color, tunnel=True) for color in ("red", "blue"))
    assert load_board(path, words=key).routes == (*tunnels, Route("Elm", "Oak", 1, "blue"))
    with pytest.raises(BoardError, match="--words: unknown meaning 'rde'; choose from red"):
        load_board(path, words={"1": "rde"})


@pytest.mark.parametrize(
    ("header", "words", "tickets"),
    [
        ("Från;Till;Längd;Färg;Tunnel;Lok", "röd och blå;grå;grön;ja;nej", "Uppdrag\nFrån;Till;Poäng"),
        ("Fra;Til;Længde;Farve;Tunnel;Lokomotiver", "rød og blå;grå;grøn;ja;nej", "Billetter\nFra;Til;Point"),
        ("Stadt 1;Stadt 2;Anzahl Waggons;Farbe;Tunnel;Fähre", "Rot/Blau;Grau;Grün;WAHR;FALSCH", "Aufträge"),
        ("Van;Naar;Lengte;Kleur;Tunnel;Locomotieven", "rood en blauw;grijs;groen;ja;nee", "Van;Naar;Punten"),
        ("De;À;Nombre de wagons;Couleur;Tunnel;Ferry", "rouge et bleu;gris;vert;oui;non", "# Billets"),
        ("Origen;Destino;Longitud;Color;Túnel;Locomotoras", "rojo y azul;gris;verde;sí;no", "Billetes"),
        ("Da;A;Lunghezza;Colore;Galleria;Locomotive", "rosso e blu;grigio;verde;sì;no", "Da;A;Punti"),
    ],
)
def test_each_language_is_read_without_a_flag(folder, header, words, tickets):
    twins, gray, green, yes, no = words.split(";")
    routes = (
        f"Ash;Elm;2;{twins};{no};0\nElm;Oak;3;{gray};{yes};0\nOak;Fir;4;{gray};{no};1\nAsh;Fir;1;{green};;\n"
    )
    assert load_board(folder(map=f"{header}\n{routes}{tickets}\nAsh;Oak;5\nElm;Fir;3\n")) == Board(
        MARKED, TICKETS
    )


@pytest.mark.parametrize(
    "text",
    [
        f"# Routes\n{GRAY}\n# Célok\nAsh,Oak,5\nElm,Fir,3\n",
        f"{HEADED}# Célok, 2nd draft\nAsh,Oak,5\nElm,Fir,3\n",
        f"{HEADED}Célok\nfrom,to,distance\nAsh,Oak,5\nElm,Fir,3\n",
        f"# Célok\nAsh,Oak,5\nElm,Fir,3\n# Routes\n{GRAY}",
    ],
)
@pytest.mark.parametrize("name", ["map", "routes"])
def test_an_unknown_section_never_becomes_routes(folder, name, text):
    path = folder(**{name: text})
    assert re.search("cannot tell what .*Célok", refusal(path))
    as_routes, as_tickets, skipped = (read(path, columns=flag)[0] for flag in flags_in(refusal(path)))
    assert (len(as_routes.routes), len(skipped.routes), skipped.tickets) == (5, 3, ())
    assert (len(as_tickets.routes), as_tickets.tickets) == (3, TICKETS)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"routes": "from,to,length,szin\nAsh,Elm,2,piros"}, "no colours, but column 'szin'.*=a,b,length,-$"),
        ({"routes": GRAY, "paint": "from,to,color\nAsh,Elm,red"}, "no colours, but .*paint.csv"),
        ({"routes": HEADED, "tickets": "from,to,prize\nAsh,Oak,5 pts"}, "no points, but column 'prize'"),
        ({"routes": HEADED, "tickets": "sor,from,to\n1,Ash,Oak\n2,Elm,Fir"}, "no points, but column 'sor'"),
        ({"routes": HEADED + "\nAsh,Oak,5"}, "line 6: .*the colours stop"),
        ({"routes": "LINE Ash Elm 2 red\nLINE Elm Oak 3 blue"}, "line 1: .*column 3 holds 'Elm'"),
        ({"routes": "Ash,Elm,2,red,0\nElm,Oak,3,red,0\nOak,Fir,3,red,1"}, "line 3: .*column 5 holds '1'"),
        ({"routes": "Ash,Elm,2,red\nElm,Oak,3,red\n\nAsh,Oak,5\nOak,Ash,6"}, "line 4: .*the colours stop"),
    ],
)
def test_what_cannot_be_accounted_for_is_refused(folder, files, message):
    assert re.search(message, refusal(folder(**files)))


def test_tickets_without_points_are_worth_their_shortest_path(folder):
    cities = "city,country\nAsh,\nElm,\nOak,\nFir,Abroad"
    board, said = read(folder(routes=HEADED, cities=cities, tickets="from,to\nAsh,Oak\nElm,Abroad"))
    assert board.tickets == (Ticket("Ash", "Oak", 5), Ticket("Elm", "Abroad", 7)) and "shortest path" in said


def test_a_file_of_long_tickets_joins_the_others(folder):
    path = folder(routes=HEADED, tickets="Ash,Oak,5", long_tickets="Ash,Fir,20")
    assert load_board(path).tickets == (TICKETS[0], Ticket("Ash", "Fir", 20, long=True))
    (path / "tickets.csv").unlink()
    (path / "long_tickets.csv").rename(path / "long_island_tickets.csv")
    assert load_board(path).tickets == (Ticket("Ash", "Fir", 20),)


def test_tables_may_stand_side_by_side(folder):
    beside = ("from,to,points,,Cities", "Ash,Oak,5,,Oak", "Elm,Fir,3,,Fir", ",,,,Elm", ",,,,Ash")
    rows = zip([*HEADED.splitlines(), ",,,"], beside, strict=True)
    board = load_board(folder(map="\n".join(map(",,".join, rows))))
    assert board == Board(LINE, TICKETS, ["Oak", "Fir", "Elm", "Ash"])


@pytest.mark.parametrize("last", ["Somme", "Route", "Ziel", "Rot"])
def test_a_saved_city_is_never_taken_for_a_known_word(tmp_path, last):
    board = Board([(last, "Ash", 2)], [(last, "Ash", 2)], [City("Ash", 1, 2), City(last, 3, 4)])
    board.save(tmp_path)
    assert load_board(tmp_path) == board


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("E3", "#REF!", "row 3: column 'tunnel': #REF! is a spreadsheet's error"),
        ("E3", "#GETTING_DATA", "row 3: column 'tunnel'"),
        ("XFD1048576", "x", "cannot read the sheet"),
        ("F3", "=C3*2", None),
    ],
)
def test_a_cell_without_a_value_matters_only_where_it_is_read(tmp_path, cell, value, message):
    book = openpyxl.Workbook()
    for row in (("from", "to", "length", "color", "tunnel", "notes"), *(route[:4] for route in LINE)):
        book.active.append(row)
    book.active.append(("Total", None, "=SUM(C2:C4)"))
    book.active[cell] = value
    book.save(tmp_path / "map.xlsx")
    assert message in refusal(tmp_path) if message else load_board(tmp_path).routes == LINE


def test_an_error_in_an_xls_sheet_is_refused(tmp_path):
    data = (FOLDERS / "xls-workbook/map.xls").read_bytes()
    cell = struct.pack("<2H", 1, 2)  # C2
    number, error = (struct.pack("<2H", record, 10) + cell for record in (0x027E, 0x0205))
    start = data.index(number)
    style, ref_error = data[start + 8 : start + 10], b"\x17\x01\x00\x00"
    (tmp_path / "map.xls").write_bytes(data[:start] + error + style + ref_error + data[start + 14 :])
    assert "#REF! is a spreadsheet's error" in refusal(tmp_path)


def test_an_error_in_an_ods_sheet_is_refused(tmp_path):
    error = b'xmlns:c="urn:c" c:value-type="error" office:string-value="" office:value-type="string"><text:p>#REF!'
    with (
        zipfile.ZipFile(FOLDERS / "ods-workbook/map.ods") as good,
        zipfile.ZipFile(tmp_path / "map.ods", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b'office:value-type="string"><text:p>ja', error))
    assert "row 4: column 'Tunnel': #ERROR! is a spreadsheet's error" in refusal(tmp_path)
