"""Text and JSON files as people save them. Errors name the file and, where there is one, the line."""

import json
import os
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from ttr_sim._support.errors import InputError

MAX_BYTES = 16_000_000
MAX_LENIENT_JSON = 250_000  # characters; json5 reads some 50,000 a second
_WESTERN = "cp1252"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be", _WESTERN]
_RESAVE = "save it as UTF-8 text"
_FENCED = re.compile(r"\A(\s*)```[^\n]*(\n.*\n)```\s*\Z", re.DOTALL)


def read_text(
    path: str | os.PathLike[str], error: type[InputError] = InputError, limit: int = MAX_BYTES
) -> str:
    """Return a file's text with `\\n` line ends, or raise `error`.

    Reads UTF-8, UTF-16 and UTF-32, with or without a byte-order mark, and Windows-1252 with a warning.
    A Markdown fence around the whole text is blanked, so lines keep their numbers.
    """
    from charset_normalizer import from_bytes

    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as cause:
        raise error(f"cannot read {path}: {cause.strerror or cause}") from None
    if len(data) > limit:
        raise error(f"{path} is larger than the limit of {limit:,} bytes")
    reading = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if reading is None or "\0" in str(reading):
        raise error(f"{path} is a workbook or other binary file, or text in an unknown encoding; {_RESAVE}")
    text = re.sub(r"\r\r?\n|\r", "\n", str(reading)).lstrip("\ufeff").rstrip("\x1a")
    if reading.encoding == _WESTERN and not text.isascii():
        number, line = next(pair for pair in enumerate(text.split("\n"), 1) if not pair[1].isascii())
        doubt = f"if line {number} is not {line.strip()[:60]!r}, {_RESAVE}"
        warnings.warn(f"{path} is not UTF-8, so it was read as Windows-1252; {doubt}", stacklevel=2)
    return _FENCED.sub(r"\1\2", text)


def read_json(path: str | os.PathLike[str], error: type[InputError] = InputError) -> Any:
    """Return the value in a JSON or JSON5 file, which may have comments and trailing commas, or raise `error`."""
    return parse_json(read_text(path, error), path, error)


def parse_json(text: str, path: object, error: type[InputError] = InputError) -> Any:
    """Do for text that `read_text` returned what `read_json` does for a file."""
    if not text.strip():
        raise error(f"{path} is empty")
    try:
        return _parse(text)
    except RecursionError:
        raise error(f"{path}: the JSON is nested too deeply") from None
    except ValueError as cause:
        line, problem = re.findall(r"\A(?:<string>:(\d+) )?(.*)", str(cause))[
            0
        ]  # json5 gives its place only as text
        raise error(f"{path}{f', line {line}' if line else ''}: not valid JSON ({problem})") from None


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_unique, strict=False)  # hundreds of times quicker
    except json.JSONDecodeError:
        if len(text) > MAX_LENIENT_JSON:
            raise
    import json5

    return json5.loads(text, object_pairs_hook=_unique, strict=False)


def _unique(pairs: Any) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"the key {key!r} appears twice in one object; keep one")
    return dict(pairs)
