"""Splitting CSV, TSV and their relatives into rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from ttr_sim._support.errors import BoardError
from ttr_sim.boards._reader.cells import is_number, tidy
from ttr_sim.boards._reader.table import Row
from ttr_sim.boards._reader.words import Kind

SEPARATORS = ",\t;|"
SAMPLE_LINES = 200  # enough to tell the separator, even below a list of cities

_SEP_LINE = re.compile(r'\A"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_QUOTED_LINE = re.compile(r'^ *"((?:[^"\n]|"")*)" *$', re.MULTILINE)
_COMMENT_LINE = re.compile(r"^(?:#|//) .*$", re.MULTILINE)


def delimited_rows(text: str, file: str, named: Kind | None) -> Iterator[Row]:
    """Yield the rows in a file's text, whichever separator it uses."""
    text = _COMMENT_LINE.sub(lambda line: line[0].replace('"', ""), text)
    declared = _SEP_LINE.match(text)
    text, separator = (text[declared.end() :], declared[1]) if declared else _dialect(text, named)
    if separator != " ":
        edge = re.escape(separator)  # the csv module refuses spaces after a closing quotation mark
        text = re.sub(rf'(?m)((?:^|{edge}) *+"(?:[^"\n]|"")*+") +(?={edge}|$)', r"\1", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            swallowed = [part.split(separator) for cell in cells for part in cell.split("\n")[1:]]
            if any(len(parts) > 2 and any(is_number(part.strip()) for part in parts) for parts in swallowed):
                raise csv.Error("the quotation runs over other rows")
            yield Row(f"line {line}", [tidy(cell) for cell in cells])
            line = reader.line_num + 1
    except csv.Error as cause:
        raise BoardError(f"{file}, line {line}: a quotation mark is open or misplaced ({cause})") from None


def _dialect(text: str, named: Kind | None) -> tuple[str, str]:
    """Return the version of a text, and the separator, that free most numbers and line them up best."""
    lines = sum(not line.startswith(("#", "//")) for line in _sample(text))
    marked = [(text, each) for each in SEPARATORS] + [(re.sub(r"\t+", "\t", text), "\t")]
    if 2 * len(_QUOTED_LINE.findall(text)) > lines:  # some files quote each line as a whole
        unquoted = _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)
        marked += [(unquoted, each) for each in SEPARATORS]
    spaced = [
        (re.sub(r'(?m)^((?:#(?!\d)|//)[^"\n]*)$', r'"\1"', text), " "),
        (re.sub(r"(?<=\S)[ \t]{2,}", "\t", text), "\t"),
        (re.sub(r"[(\[](\d+)[)\]]", r"\t\1\t", text), "\t"),
        *((text, each) for each in ":-"),
    ]
    best, loose = max(marked, key=_fit), max(spaced, key=_fit)
    needed = 2 * (lines - 1) if named == "cities" else lines / 3  # a name may be "Sector 7"
    if _fit(best)[0] <= 1 and _fit(loose)[0] >= max(needed, 1):
        return loose
    return best if _fit(best)[0] else max(marked[: len(SEPARATORS)], key=_fit)


def _sample(text: str) -> list[str]:
    return [line[:1000] for line in text.split("\n") if line.strip(" " + SEPARATORS)][:SAMPLE_LINES]


def _fit(dialect: tuple[str, str]) -> tuple[int, int, int]:
    text, separator = dialect
    freed = unsplit = 0
    columns: Counter[int] = Counter()
    for line in _sample(text):
        cells = [*map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))]
        numbers = [at for at, cell in enumerate(cells) if is_number(cell)]
        freed += (len(numbers) or len(Row("", cells).headings())) if len(cells) > 1 else 0
        columns.update(numbers[:1])
        unsplit += sum(any(other in cell for other in SEPARATORS) for cell in cells)
    return freed, max(columns.values(), default=0), -unsplit
