"""Splitting a folder or a file into tables. A file that cannot be read becomes a table with a problem."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ttr_sim._support.errors import BoardError
from ttr_sim._support.text import parse_json, read_text
from ttr_sim.boards._reader.cells import tidy
from ttr_sim.boards._reader.delimited import delimited_rows
from ttr_sim.boards._reader.headers import Kind, kind_of
from ttr_sim.boards._reader.json import json_tables
from ttr_sim.boards._reader.sheets import sheet_tables
from ttr_sim.boards._reader.table import Row, SourceTable, some_of, warn

MAX_FILE_BYTES = 1_000_000
MAX_UNPACKED_BYTES = 10_000_000
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".xlsx")

_JSON_START = re.compile(r"(?:\s|//.*+|#.*+)*+(?:\{|\[\s*[\[{\]\"]|/\*)")


def folder_tables(folder: Path, but: Path | None) -> list[SourceTable]:
    files = [file for file in sorted(folder.glob("[!.~]*")) if file.is_file() and file.name != "edition.toml"]
    if others := [file.name for file in files if file.suffix.lower() not in SUFFIXES]:
        warn(f"{folder}: did not read {some_of(others)}; a board's files end in {', '.join(SUFFIXES)}")
    files = [file for file in files if file.name not in others and file.resolve() != (but and but.resolve())]
    return [table for file in files for table in file_tables(file, kind_of(file.stem))]


def file_tables(file: Path, named: Kind | None) -> list[SourceTable]:
    """Return at least one table. A file's name speaks for a sheet or a list only if that is its only one."""
    try:
        tables = list(_workbook(file) if file.suffix.lower() == ".xlsx" else _text_file(file, named))
    except BoardError as error:
        return [SourceTable(str(file), named, problem=str(error))]
    except RecursionError:
        return [SourceTable(str(file), named, problem=f"{file}: the JSON is nested too deeply")]
    if len(tables) == 1:
        tables[0].where, tables[0].named = str(file), tables[0].named or named
    return tables or [SourceTable(str(file), named, problem=f"{file} is empty")]


def _text_file(file: Path, named: Kind | None) -> list[SourceTable]:
    text = read_text(file, BoardError, MAX_FILE_BYTES)
    if file.suffix.lower() == ".json" or _JSON_START.match(text):
        return json_tables(parse_json(text, file, BoardError), str(file))
    return sheet_tables(delimited_rows(text, str(file), named), str(file), named) if text.strip() else []


def _workbook(file: Path) -> Iterator[SourceTable]:
    import openpyxl

    try:
        with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # of styles that it drops
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_UNPACKED_BYTES:
                raise BoardError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs record them wrongly
                cells = (["" if each is None else tidy(str(each)) for each in row] for row in sheet.values)
                rows = (Row(f"row {number}", row) for number, row in enumerate(cells, 1))
                tables = sheet_tables(rows, f"{file}#{sheet.title}", kind_of(sheet.title))
                yield from (table for table in tables if table.rows)
    except Exception as cause:  # openpyxl has no one error for a damaged file
        raise BoardError(f"cannot read the workbook {file}: {cause}; save its tables as CSV") from None
