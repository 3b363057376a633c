"""Which column holds what: from the header if there is one, and from the values if not."""

from collections import Counter
from typing import NoReturn

from ttr_sim._support.errors import BoardError, suggestion
from ttr_sim.boards._reader.cells import is_blank, is_colors, is_flag, is_number, word
from ttr_sim.boards._reader.headers import CITY_EXTRAS, CLEAN_HEADER, Kind, role_of
from ttr_sim.boards._reader.table import Row, SourceTable, warn

Columns = dict[str, list[int]]  # a role, and the columns that claim it

_REQUIRED: dict[Kind, dict[str, str]] = {
    "routes": {"a": "first city", "b": "second city", "length": "length"},
    "tickets": {"a": "first city", "b": "second city"},
    "cities": {"name": "city's name"},
}


def find_columns(table: SourceTable) -> Columns:
    """Return the columns of each role. Those of the role `unnamed` may hold only further colours."""
    return _from_header(table) if table.header else _from_values(table)


def heading(table: SourceTable, column: int) -> str:
    """Return a column as a message names it."""
    text = table.header.cell(column) if table.header else ""
    return f"column {text!r}" if text else f"column {column + 1}"


def _from_header(table: SourceTable) -> Columns:
    assert table.header
    columns: Columns = {}
    for column in range(table.width()):
        text = table.header.cell(column)
        if text.strip("#"):
            role = role_of(text, table.kind) or "unknown"
        else:
            role = "spare" if _is_index(table, column) else "unnamed"
        if role == "double" and _holds_colors(table, column):
            role = "color2"
        if role in CITY_EXTRAS and _only_describes(table, column, role):
            role = "unknown"
        if role != "unknown" or table.values(column):
            columns.setdefault(role, []).append(column)
    for role in [role for role in columns if role.endswith("?")]:
        columns.setdefault(role[:-1], columns.pop(role))
    _settle_ends(table, columns)
    for role, meaning in _REQUIRED[table.kind].items():
        if role not in columns and not (role in ("a", "b") and "pair" in columns):
            raise BoardError(
                f"{table.label(table.header)}: no column of {table.header.text()} gives the {meaning}; "
                f"{table.kind} have the columns {', '.join(CLEAN_HEADER[table.kind])}"
            )
    for column in columns.pop("unknown", []):
        _settle_unknown(table, columns, column)
    return columns


def _settle_ends(table: SourceTable, columns: Columns) -> None:
    """Give the ends that no heading names to columns called just `city`."""
    missing = [end for end in ("a", "b") if end not in columns]
    plain = columns.pop("city", [])
    if len(plain) == len(missing):
        columns.update({end: [column] for end, column in zip(missing, plain, strict=True)})
    elif plain and not missing:
        _ambiguous(table, plain[0], "it is a third column of cities")
    if "a" in columns or "b" in columns:
        columns.pop("pair", None)  # then it is only a label
    elif "ticket" in columns:
        columns.setdefault("pair", columns.pop("ticket"))


def _only_describes(table: SourceTable, column: int, role: str) -> bool:
    """Tell a column that says where every city lies, or names its sights, from one that scores."""
    filled = [cell for cell in table.values(column) if not is_blank(cell)]
    if role == "country":
        return len(filled) == len(table.rows)
    return bool(filled) and not any(is_number(cell) or is_flag(cell) for cell in filled)


def _settle_unknown(table: SourceTable, columns: Columns, column: int) -> None:
    """Ignore an unknown column, with a warning, unless it may hold something that the board needs."""
    assert table.header
    missing = [role for role in CLEAN_HEADER[table.kind][1:] if role not in columns and len(role) > 1]
    text = table.header.cell(column)
    near = suggestion(text, missing)
    if near and any(
        role[0] == word(text)[0] and abs(len(role) - len(text)) <= 1 and role in near for role in missing
    ):
        _ambiguous(table, column, f"the heading is unknown{near}")
    if table.kind == "routes" and _holds_colors(table, column):
        _ambiguous(table, column, "it holds colours, but is not called color or color2")
    if "points" in missing and all(map(is_number, table.values(column))):
        _ambiguous(table, column, "it holds numbers, and no column is called points")
    clean = ", ".join(CLEAN_HEADER[table.kind])
    warn(f"{table.file}: ignored {heading(table, column)}; {table.kind} have {clean}")


def _from_values(table: SourceTable) -> Columns:
    if (
        len(table.rows) > 1
        and not _has_number(table.rows[0])
        and _has_number(table.rows[1])
        and table.kind != "cities"
    ):
        _needs_header(table, "found neither known headings nor a number")
    sorts = {column: _sort(table, column) for column in range(table.width()) if table.values(column)}
    first = min(sorts, default=0)
    if _is_index(table, first) and list(sorts.values()).count("number") > 1 and "text" in sorts.values():
        del sorts[first]
        columns = {"spare": [first]}
    else:
        columns = {}
    ends = ("name",) if table.kind == "cities" else ("a", "b")
    texts = [column for column, sort in sorts.items() if sort == "text"]
    # Cities may be numbers, or letters that also stand for colours. Then they must come first.
    named = texts[: len(ends)] if len(texts) >= len(ends) else list(sorts)[: len(ends)]
    odd = [column for column in named if sorts[column] != "text" and not _holds_letters(table, column)]
    if len(named) < len(ends) or (odd and any(sorts[column] != "number" for column in named)):
        _needs_header(table, "cannot find the cities")
    columns |= {end: [column] for end, column in zip(ends, named, strict=True)}
    rest = {column: sort for column, sort in sorts.items() if column not in named}
    return columns | (_city_values(table, rest) if table.kind == "cities" else _pair_values(table, rest))


def _pair_values(table: SourceTable, rest: dict[int, str]) -> Columns:
    """Place the other columns of a route or ticket. Several numbers must be in the clean order."""
    usual = Counter(len(row.cells) for row in table.rows).most_common(1)[0][0]
    numbers = [column for column, sort in rest.items() if sort in ("number", "flag") and column < usual]
    others = [column for column in rest if column not in numbers]
    roles = [role for role in CLEAN_HEADER[table.kind][2:] if role != "color"]
    if not numbers and (table.kind == "routes" or others):
        _needs_header(table, f"cannot find the {roles[0]}")
    if len(numbers) > 1:
        in_clean_order = (
            len(numbers) == len(roles) and numbers[0] < min(others, default=numbers[1]) <= numbers[1]
        )
        if not in_clean_order:
            _needs_header(table, f"columns {', '.join(str(n + 1) for n in numbers)} are ambiguous")
        clean = ", ".join(CLEAN_HEADER[table.kind])
        warn(f"{table.file} has no header, so its columns were read as {clean}")
    columns = {role: [column] for role, column in zip(roles, numbers, strict=False)}
    if others and table.kind == "routes":
        color = next((column for column in others if rest[column] == "color"), others[0])
        columns["color"] = [color]
        others.remove(color)
    return columns | {"unnamed": others}


def _city_values(table: SourceTable, rest: dict[int, str]) -> Columns:
    numbers = [column for column, sort in rest.items() if sort == "number"]
    others = [column for column in rest if column not in numbers]
    if len(numbers) not in (0, 2):
        _needs_header(table, f"expected two coordinates but found {len(numbers)}")
    if numbers:
        warn(f"{table.file} does not name its coordinates, so they were read as lat, lon (y before x)")
    return {"lat": numbers[:1], "lon": numbers[1:], "coast": others[:1], "unnamed": others[1:]}


def _holds_letters(table: SourceTable, column: int) -> bool:
    return any(len(cell) == 1 and cell.isalpha() for cell in table.values(column))


def _has_number(row: Row) -> bool:
    return any(map(is_number, row.cells))


def _sort(table: SourceTable, column: int) -> str:
    """Return what most cells of a column are, so that a broken row is blamed and not the file."""
    tests = {"number": is_number, "color": is_colors, "flag": is_flag}
    sorts = (next((s for s, test in tests.items() if test(cell)), "text") for cell in table.values(column))
    return Counter(sorts).most_common(1)[0][0]


def _holds_colors(table: SourceTable, column: int) -> bool:
    cells = [cell for cell in table.values(column) if not is_blank(cell)]
    return all(map(is_colors, cells)) and not all(map(is_flag, cells))


def _is_index(table: SourceTable, column: int) -> bool:
    """Tell a leading column of rising row numbers, as pandas writes."""
    cells = table.values(column)
    if any(table.values(earlier) for earlier in range(column)) or not all(map(str.isdecimal, cells)):
        return False
    return len(set(cells)) == len(table.rows) and (table.header is not None or len(cells) > 2)


def _ambiguous(table: SourceTable, column: int, reason: str) -> NoReturn:
    assert table.header
    raise BoardError(
        f"{table.label(table.header)}: {heading(table, column)} is ambiguous: {reason}; rename or remove it"
    )


def _needs_header(table: SourceTable, problem: str) -> NoReturn:
    row = table.rows[0]
    raise BoardError(
        f"{table.label(row)}: {problem} in {row.text()}; "
        f"add a header that names the columns, such as {','.join(CLEAN_HEADER[table.kind])}"
    )
