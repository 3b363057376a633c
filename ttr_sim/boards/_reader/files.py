"""Splitting a folder or a file into tables. A file or sheet that cannot be read becomes a table with a problem."""

import re
from dataclasses import replace
from pathlib import Path

from ttr_sim._support.errors import BoardError, some_of
from ttr_sim._support.text import parse_json, read_text
from ttr_sim.boards._reader.delimited import delimited_rows
from ttr_sim.boards._reader.json import json_tables
from ttr_sim.boards._reader.sheets import sheet_tables
from ttr_sim.boards._reader.table import SourceTable, warn
from ttr_sim.boards._reader.words import kind_of
from ttr_sim.boards._reader.workbooks import open_workbook, sheet_rows

MAX_FILE_BYTES = 1_000_000
WORKBOOKS = (".xlsx", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", *WORKBOOKS)

_JSON_START = re.compile(r"(?:\s|//.*+|#.*+)*+(?:\{|\[\s*[\[{\]\"]|/\*)")


def folder_tables(folder: Path, but: Path | None) -> list[SourceTable]:
    files = [file for file in sorted(folder.glob("[!.~]*")) if file.is_file() and file.suffix != ".toml"]
    if others := [file.name for file in files if file.suffix.lower() not in SUFFIXES]:
        warn(f"{folder}: did not read {some_of(others)}; a board's files end in {', '.join(SUFFIXES)}")
    files = [file for file in files if file.name not in others and file.resolve() != (but and but.resolve())]
    return [table for file in files for table in file_tables(file, file.stem)]


def file_tables(file: Path, name: str) -> list[SourceTable]:
    """Return at least one table. The file's `name` speaks for a sheet or a list only if that is its only one."""
    try:
        tables = _workbook(file) if file.suffix.lower() in WORKBOOKS else _text_file(file, name)
    except BoardError as error:
        return [SourceTable(str(file), name, problem=str(error))]
    except RecursionError:
        return [SourceTable(str(file), name, problem=f"{file}: the JSON is nested too deeply")]
    if len(tables) == 1 and not kind_of(tables[0].name):
        tables[0].name = name
    return tables or [SourceTable(str(file), name, problem=f"{file} is empty")]


def _text_file(file: Path, name: str) -> list[SourceTable]:
    text = read_text(file, BoardError, MAX_FILE_BYTES)
    if file.suffix.lower() == ".json" or _JSON_START.match(text):
        return json_tables(parse_json(text, file, BoardError), str(file))
    return (
        sheet_tables(delimited_rows(text, str(file), kind_of(name)), str(file), name) if text.strip() else []
    )


def _workbook(file: Path) -> list[SourceTable]:
    try:
        book = open_workbook(file)
    except Exception as cause:  # the libraries have no one error for a damaged file
        raise BoardError(f"cannot read the workbook {file}: {cause}; save its tables as CSV") from None
    tables = []
    with book:
        for sheet in book.sheets_metadata:
            where, hidden = f"{file}#{sheet.name}", sheet.visible != type(sheet.visible).Visible
            try:
                found = [t for t in sheet_tables(sheet_rows(book, sheet.name), where, sheet.name) if t.rows]
            except Exception as cause:
                found = [SourceTable(where, sheet.name, problem=f"cannot read the sheet {where}: {cause}")]
            tables += [replace(table, hidden=hidden) for table in found]
    return [replace(tables[0], where=str(file))] if len(tables) == 1 else tables
