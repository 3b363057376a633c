"""The rows of a workbook's sheets. Calamine reads the values, and the rest finds what it gives as a blank."""

import warnings
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._reader.cells import UNSAVED, sheet_error, tidy
from ttr_sim.boards._reader.table import MAX_COLUMNS, MAX_ROWS, SIZE_LIMIT, Row

MAX_UNPACKED_BYTES = 10_000_000
ANY_ERROR = "#ERROR!"
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Cells = dict[tuple[int, int], str]  # by row and column, from 0


def open_workbook(file: Path) -> Any:
    parts = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
    if max(file.stat().st_size, sum(part.file_size for part in parts)) > MAX_UNPACKED_BYTES:
        raise BoardError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
    return CalamineWorkbook.from_path(file)


def sheet_rows(book: Any, name: str) -> list[Row]:
    """Return a sheet's rows as they look: a cell that is merged down several rows is in each of them."""
    file = Path(book.path)
    is_ods = file.suffix.lower() == ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    if sheet.end and (sheet.end[0] >= MAX_ROWS or sheet.end[1] >= MAX_COLUMNS):
        raise BoardError(f"it reaches row {sheet.end[0] + 1:,}, column {sheet.end[1] + 1}; {SIZE_LIMIT}")
    rows = [[*map(_text, row)] for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    if is_ods:
        valueless, merged = _ods_gaps(file, name)
    else:
        valueless = _unsaved_formulas(file, name) if file.suffix.lower() == ".xlsx" else {}
        merged = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
    cells = {(y, x): cell for y, row in enumerate(rows) for x, cell in enumerate(row)} | valueless
    for top, bottom, x in merged:
        cells |= {(y, x): cells.get((top, x), "") for y in range(top, min(bottom + 1, len(rows)))}
    columns = range(max((x for _, x in cells), default=0) + 1)
    return [Row(f"row {y + 1}", [cells.get((y, x), "") for x in columns]) for y in range(len(rows))]


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value if sheet_error(value.value) else ANY_ERROR
    return tidy(str(value).removesuffix(".0") if isinstance(value, float) else str(value))


def _unsaved_formulas(file: Path, name: str) -> Cells:
    """Find the formulas that were never calculated."""
    import openpyxl

    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # of styles that it drops
        books = (openpyxl.load_workbook(stream, read_only=True, data_only=only) for only in (False, True))
        typed, saved = ([*book[name].iter_rows(1, MAX_ROWS, 1, MAX_COLUMNS)] for book in books)
    return {
        (cell.row - 1, cell.column - 1): UNSAVED + cell.coordinate
        for row, results in zip(typed, saved, strict=True)
        for cell, result in zip(row, results, strict=True)
        if (cell.data_type, result.data_type, result.value) == ("f", "n", None)
    }


def _ods_gaps(file: Path, name: str) -> tuple[Cells, list[tuple[int, int, int]]]:
    """Find the errors, and the cells that are merged down, with their first row, last row and column."""
    sheets = ElementTree.fromstring(zipfile.ZipFile(file).read("content.xml")).iter(f"{_ODS}table")
    errors, merged, y = {}, [], 0
    for row in next(sheet for sheet in sheets if sheet.get(f"{_ODS}name") == name).iter(f"{_ODS}table-row"):
        x = 0
        for cell in row:
            if span := cell.get(f"{_ODS}number-rows-spanned"):
                merged.append((y, y + int(span) - 1, x))
            if any(key.endswith("value-type") and sort == "error" for key, sort in cell.items()):
                errors[y, x] = ANY_ERROR
            x += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        y += int(row.get(f"{_ODS}number-rows-repeated", 1))
    return errors, merged
