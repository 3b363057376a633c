"""An edition's file: it names a board, a base edition, and the rules that differ from the base's."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ttr_sim._support.errors import RuleError, suggestion
from ttr_sim._support.files import write_whole
from ttr_sim._support.text import read_text

EDITION_FILE = "edition.toml"
EDITION_VERSION = 1
MAX_EDITION_BYTES = 100_000
_KEYS = {"version": int, "base": str, "board": str, "rules": dict}
_FORMS = {int: "a number without quotes", str: "a name in quotes", dict: "a table, below a line [rules]"}


class EditionFile(NamedTuple):
    base: str | None
    board: str | None  # a shipped board, or a path from the file's folder
    rules: dict[str, Any]


@cache
def shipped_file(name: str) -> EditionFile:
    return _parse((Path(__file__).with_name("data") / f"{name}.toml").read_text("utf-8"), name)


def read_edition_file(path: Path) -> EditionFile:
    return _parse(read_text(path, RuleError, MAX_EDITION_BYTES), str(path))


def line_naming(path: Path, error: Exception, rules: Iterable[str]) -> str:
    """Return text such as ", line 5", for the first rule in an error's message that the file sets."""
    named = [word for word in re.findall(r"\w+", str(error)) if word in rules][:1]
    lines = enumerate(read_text(path, RuleError, MAX_EDITION_BYTES).splitlines(), 1)
    return next(
        (f", line {number}" for number, line in lines if [line.partition("=")[0].strip()] == named), ""
    )


def write_edition_file(path: Path, file: EditionFile) -> None:
    """Write an edition's file. JSON spells numbers, flags, plain words and their lists as TOML does."""
    head = {"version": EDITION_VERSION, "base": file.base, "board": file.board}
    top, rules = ("".join(f"{k} = {json.dumps(v)}\n" for k, v in part.items()) for part in (head, file.rules))
    write_whole(path, f"{top}\n[rules]\n{rules}")


def _parse(text: str, where: str) -> EditionFile:
    try:
        stored = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RuleError(f"{where} is not TOML: {error}") from None
    version = stored.get("version", EDITION_VERSION)
    if isinstance(version, int) and version != EDITION_VERSION:
        raise RuleError(f"{where} has version {version!r}, but this ttr-sim reads version {EDITION_VERSION}")
    for key, value in stored.items():
        if key not in _KEYS:
            raise RuleError(
                f"{where} has the unknown key {key!r}{suggestion(key, _KEYS)}; it may have version, base and "
                "board, and house rules below a line [rules]"
            )
        if not isinstance(value, _KEYS[key]) or value == "":
            raise RuleError(f"{where}: {key} must be {_FORMS[_KEYS[key]]}, not {value!r}")
    return EditionFile(stored.get("base"), stored.get("board"), stored.get("rules", {}))
