import io
import zipfile

import pytest

from ttr_sim._support.errors import PositionError
from ttr_sim._support.text import read_json, read_text
from ttr_sim.boards._shipped import DATA

TEXT = "Umeå,東京\nKraków,2\n"


def workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", TEXT * 9)
    return content.getvalue()


@pytest.fixture
def saved(tmp_path):
    def saved(data):
        (tmp_path / "file").write_bytes(data)
        return tmp_path / "file"

    return saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_encodings_and_line_ends(saved, encoding, mark, end):
    assert read_text(saved((mark + TEXT.replace("\n", end)).encode(encoding))) == TEXT


def test_windows_1252_is_read_with_a_warning(saved):
    with pytest.warns(UserWarning, match="Windows-1252; if line 2 is not 'Montréal'"):
        assert read_text(saved("a\nMontréal".encode("cp1252"))) == "a\nMontréal"


def test_a_file_in_two_encodings_is_not_misread_in_silence(saved):
    with pytest.warns(UserWarning, match="if line 1 is not 'UmeÃ¥'"):
        read_text(saved("Umeå\n".encode() + "Umeå\n".encode("cp1252")))


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_shipped_table_reads_in_every_encoding(saved, encoding):
    tables = [path.read_text(encoding="utf-8") for path in DATA.glob("*/*.csv")]
    assert any(not table.isascii() for table in tables)
    assert [read_text(saved(table.encode(encoding))) for table in tables] == tables


def test_lenient_json_leaves_strings_alone(saved):
    text = b'```json\n// note\n{"a": "http://x, ]#", /* why\n */ "b": [1, 2, // last\n],}\n```\n'
    assert read_json(saved(text)) == {"a": "http://x, ]#", "b": [1, 2]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a\n\xcc\xee\xf1\xea\xe2\xe0", "unknown encoding; save it as UTF-8"),  # Windows-1251
        (workbook(), "workbook"),
        (b"a long enough line\nb\0", "binary file"),
        (b'/* one\ntwo */ {"a": 1\n"b": 2}', "file, line 3: not valid JSON"),
        (b"[1] /* never closed", "not valid JSON"),
        (b'{"a": 1, "a": 2}', "'a' appears twice"),
        (b"[" * 100_000, "nested too deeply"),
        (b" ", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_are_the_callers_and_name_the_cause(saved, data, message):
    with pytest.raises(PositionError, match=message):
        read_json(saved(data), PositionError)


def test_missing_and_oversized_files(saved, tmp_path):
    with pytest.raises(PositionError, match=r"cannot read .*nowhere"):
        read_text(tmp_path / "nowhere", PositionError)
    with pytest.raises(PositionError, match="limit of 3 bytes"):
        read_text(saved(b"four"), PositionError, limit=3)
