"""Text and JSON files as people save them. Errors name the file and, where there is one, the line."""

import codecs
import json
import os
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from ttr_sim._errors import InputError

MAX_BYTES = 16_000_000

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich text file",
}
_RESAVE = "save it as UTF-8 text"
# In Windows-1252: a byte that it lacks, or a run that is really UTF-8, Cyrillic, Greek or East Asian.
_NOT_WESTERN = re.compile(
    rb"[\x81\x8d\x8f\x90\x9d]|[\x80-\xff]{4}|[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]"
)
_FENCED = re.compile(r"\A(\s*)```[^\n]*(\n.*\n)```\s*\Z", re.DOTALL)
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|#[^\n]*|/\*(?s:.*?)(?:\*/|(\Z))|[^\S\n ]")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


def read_text(
    path: str | os.PathLike[str], error: type[InputError] = InputError, limit: int = MAX_BYTES
) -> str:
    """Return a file's text with `\\n` line ends, or raise `error`.

    Reads UTF-8, UTF-16 and UTF-32, with or without a byte-order mark, and Windows-1252 with a warning.
    A Markdown fence around the whole text is blanked, so lines keep their numbers.
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as cause:
        raise error(f"cannot read {path}: {cause.strerror or cause}") from None
    if len(data) > limit:
        raise error(f"{path} is larger than the limit of {limit:,} bytes")
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise error(f"{path} is {kind}, not plain text; {_RESAVE} (CSV or JSON)")
    text = _unix_lines(_decode(data, path, error)).lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        line = _line_after(text.partition("\0")[0])
        raise error(f"{path}, line {line}: a NUL character, so this is not plain text; {_RESAVE}")
    return _FENCED.sub(r"\1\2", text)


def read_json(path: str | os.PathLike[str], error: type[InputError] = InputError) -> Any:
    """Return the value in a JSON file, which may have comments and trailing commas, or raise `error`."""
    return parse_json(read_text(path, error), path, error)


def parse_json(text: str, path: object, error: type[InputError] = InputError) -> Any:
    """Do for text that `read_text` returned what `read_json` does for a file."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise error(f"{path}: the key {key!r} appears twice in one object; keep one")
        return found

    text = _LAST_COMMA.sub(lambda match: match[1] or " ", _COMMENT.sub(_blank_comment, text))
    if not text.strip():
        raise error(f"{path} is empty")
    try:
        return json.loads(text, object_pairs_hook=unique, strict=False)
    except json.JSONDecodeError as cause:
        near = text[cause.pos :].partition("\n")[0][:30]
        where = f"at {near!r}" if near else "at the end"
        raise error(f"{path}, line {cause.lineno}: not valid JSON {where} ({cause.msg})") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise error(f"{path}: the JSON is nested too deeply or holds an enormous number") from None


def _blank_comment(match: re.Match[str]) -> str:
    is_string, is_unclosed = match[1] is not None, match[2] is not None
    return match[0] if is_string or is_unclosed else re.sub(r"[^\n]", " ", match[0])


def _decode(data: bytes, path: object, error: type[InputError]) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _wide_encoding(data)
    try:
        return data.decode(encoding or "UTF-8")
    except UnicodeDecodeError as cause:
        start = cause.start
    line = _line_after(data[:start].decode(encoding or "UTF-8", "replace"))
    if encoding or b"\0" in data or _NOT_WESTERN.search(data):
        expected = encoding or "UTF-8 or Windows-1252"
        raise error(f"{path}, line {line}: this is not {expected} throughout; {_RESAVE}")
    text = data.decode("cp1252")
    sample = _unix_lines(text).split("\n")[line - 1].strip()[:60]
    warnings.warn(
        f"{path} is not UTF-8, so it was read as Windows-1252; if line {line} is not {sample!r}, {_RESAVE}",
        stacklevel=3,
    )
    return text


def _wide_encoding(data: bytes) -> str | None:
    """Tell UTF-16 or UTF-32 without a mark by where the zero bytes of its ASCII characters fall."""
    quarter = len(data) // 4
    zeros = [data[offset::4].count(0) for offset in range(4)]
    if not quarter or sum(zeros) < quarter / 2:
        return None
    if zeros[3] == quarter and zeros[2] > quarter / 2:
        return "UTF-32-LE"
    if zeros[0] == quarter and zeros[1] > quarter / 2:
        return "UTF-32-BE"
    return "UTF-16-LE" if zeros[1] + zeros[3] > zeros[0] + zeros[2] else "UTF-16-BE"


def _unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _line_after(text: str) -> int:
    return _unix_lines(text).count("\n") + 1
