"""Splitting CSV, TSV and their relatives into rows."""

import csv
import io
import re

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._reader.cells import is_number, tidy
from ttr_sim.boards._reader.headers import Kind
from ttr_sim.boards._reader.table import Row, SourceTable, known_headings, sheet

SEPARATORS = ",\t;|"
SAMPLE_LINES = 40  # enough to tell the separator
MAX_COLUMNS = 100
MAX_ROWS = 2000  # far more than any board, so that a wrong file is refused quickly

_SEP_LINE = re.compile(r'\A"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_QUOTED_LINE = re.compile(r'^ *"((?:[^"\n]|"")*)" *$', re.MULTILINE)
_COMMENT_LINE = re.compile(r"^(?:#|//) .*$", re.MULTILINE)


def delimited_table(text: str, file: str, kind: Kind) -> SourceTable:
    """Return the table in a file's text, whichever separator it uses."""
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() :]
        separator = declared[1]
    else:
        text, separator = _dialect(text, kind)
    return sheet(file, kind, _split(text, separator, file))


def _dialect(text: str, kind: Kind) -> tuple[str, str]:
    """Choose the reading that frees most numbers and headings. Some files quote each line as a whole."""
    unquoted = _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)
    mostly_quoted = 2 * len(_QUOTED_LINE.findall(text)) > len(_sample(text))
    samples = {version: _sample(version) for version in ((text, unquoted) if mostly_quoted else (text,))}
    fits = {
        (version, each): _fit(lines, each, kind) for version, lines in samples.items() for each in SEPARATORS
    }
    best = max(fits, key=fits.__getitem__)
    numbers_per_row = 2 if kind == "cities" else 1  # a list of names may hold "Sector 7"
    if fits[best][0] <= 1 and _fit(samples[text], " ", kind)[0] >= numbers_per_row * max(
        len(samples[text]) - 1, 1
    ):
        return text, " "
    return best if fits[best][0] else (text, max(SEPARATORS, key=lambda each: fits[text, each]))


def _sample(text: str) -> list[str]:
    return [line[:1000] for line in text.split("\n") if line.strip(" " + SEPARATORS)][:SAMPLE_LINES]


def _fit(lines: list[str], separator: str, kind: Kind) -> tuple[int, int]:
    freed = unsplit = 0
    for line in lines:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
        freed += sum(map(is_number, cells)) or known_headings(cells, kind)
        unsplit += sum(any(other in cell for other in SEPARATORS) for cell in cells)
    return freed, -unsplit


def _split(text: str, separator: str, file: str) -> list[Row]:
    text = _COMMENT_LINE.sub(lambda line: line[0].replace('"', ""), text)
    if separator != " ":
        edge = re.escape(separator)  # the csv module refuses spaces after a closing quotation mark
        text = re.sub(rf'(?m)((?:^|{edge}) *+"(?:[^"\n]|"")*+") +(?={edge}|$)', r"\1", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if any(_holds_rows(cell, separator) for cell in cells):
                raise csv.Error("the quotation runs over other rows")
            if filled := _trimmed(cells):
                rows.append(Row(f"line {line}", filled))
            if len(rows) > MAX_ROWS or len(filled) > MAX_COLUMNS:
                limits = f"{MAX_ROWS:,} rows and {MAX_COLUMNS} columns"
                raise BoardError(f"{file}, line {line}: a board file has at most {limits}")
            line = reader.line_num + 1
    except csv.Error as cause:
        raise BoardError(
            f"{file}, line {line}: a quotation mark is unclosed or misplaced ({cause})"
        ) from None
    return rows


def _holds_rows(cell: str, separator: str) -> bool:
    return any(
        line.count(separator) >= 2 and any(is_number(part.strip()) for part in line.split(separator))
        for line in cell.split("\n")[1:]
    )


def _trimmed(cells: list[str]) -> list[str]:
    cells = [tidy(cell) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
