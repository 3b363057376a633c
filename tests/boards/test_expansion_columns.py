"""Countries, attractions, districts and tickets with several destinations, in a board's files."""

import json

import pytest

from ttr_sim._support.errors import BoardError
from ttr_sim.board import main
from ttr_sim.boards import City, Ticket, load_board

pytestmark = pytest.mark.filterwarnings("error")

FILES = {
    "routes": "a,b,length,color\nAsh,Elm,2,red\nElm,Oak,1,blue\nAsh,North Gate,3,gray\nOak,South Gate,1,gray\n",
    "cities": "city,country,attraction,district\nAsh,,1,2\nElm,,0,2\nOak,,yes,\n"
    "North Gate,Norda,,\nSouth Gate,Suda,,\n",
    "tickets": "a,b,points,ticket\nElm,Norda,5,1\nAsh,Oak,3,\nElm,SUDA,2,1\nAsh,Oak,3,\n",
}


@pytest.fixture
def read(tmp_path):
    def read(**edits):
        for kind, text in FILES.items():
            (tmp_path / f"{kind}.csv").write_text(text.replace(*edits.get(kind, ("", ""))), "utf-8")
        return load_board(tmp_path)

    return read


def test_the_columns_are_read(read, tmp_path):
    (tmp_path / "edition.toml").write_text('base = "usa"\n')
    board = read()
    assert board.tickets == (Ticket("Elm", "Suda", 2, others=(("Norda", 5),)), *[Ticket("Ash", "Oak", 3)] * 2)
    assert board.countries == {"Norda": ("North Gate",), "Suda": ("South Gate",)}
    assert (board.attractions, board.districts) == (("Ash", "Oak"), {2: ("Ash", "Elm")})
    assert load_board(board, tmp_path / "tickets.csv") == board


def test_only_the_columns_in_use_are_saved(read, tmp_path):
    read().change_cities("Ash", "Oak", attraction=False).save(tmp_path / "out")
    assert (tmp_path / "out/cities.csv").read_text().startswith("city,lat,lon,coast,country,district\n")
    tickets = "a,b,points,long,ticket\nElm,Suda,2,0,1\nElm,Norda,5,0,1\nAsh,Oak,3,0,2\nAsh,Oak,3,0,3\n"
    assert (tmp_path / "out/tickets.csv").read_text() == tickets


@pytest.mark.parametrize("name", ["switzerland", "new_york", "london"])
def test_json_reads_back(name, tmp_path, capsys):
    board = load_board(name)
    assert main([name, "--json"]) == 0
    for text in (capsys.readouterr().out, json.dumps(board.to_dict())):
        (tmp_path / "board.json").write_text(text)
        assert load_board(tmp_path / "board.json") == board


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"tickets": ("SUDA", "Sudo")}, r"tickets.csv, line 4: unknown city or country 'Sudo' .*'Suda'"),
        ({"cities": ("Elm,,0,2", "Elm,,0,")}, "cities.csv, line 2: 'Ash' is the only place in district 2"),
        ({"routes": ("Elm,Oak", "Elm,North Gate")}, "routes.csv, line 4: .*'North Gate'.*routes.csv, line 3"),
        ({"tickets": ("Elm,SUDA", "Oak,Suda")}, "tickets.csv, line 4: the ticket '1' .*line 2"),
        ({"tickets": ("SUDA", "Norda")}, "tickets.csv, line 2: the ticket names 'Norda' twice"),
        ({"cities": ("yes", "maybe")}, "cities.csv, line 4: column 'attraction': 'maybe'"),
        ({"cities": ("0,2", "0,two")}, "cities.csv, line 3: column 'district': 'two'"),
    ],
)
def test_bad_input_is_refused_by_name_file_and_line(read, edit, message):
    with pytest.raises(BoardError, match=message):
        read(**edit)


@pytest.mark.parametrize("heading", ["country", "attraction", "district"])
def test_a_column_that_only_describes_the_cities_is_ignored(tmp_path, heading):
    (tmp_path / "routes.csv").write_text("Paris,Wien,2,red")
    (tmp_path / "cities.csv").write_text(f"city,{heading}\nParis,France\nWien,Austria")
    with pytest.warns(UserWarning, match=f"ignored column '{heading}'"):
        assert load_board(tmp_path).places == (City("Paris"), City("Wien"))
