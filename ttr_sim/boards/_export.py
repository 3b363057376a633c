"""Writing a board in the clean CSV format."""

from collections.abc import Sequence
from pathlib import Path

from ttr_sim._support.files import csv_text, write_whole
from ttr_sim.boards._reader.cells import guard
from ttr_sim.boards._reader.headers import CLEAN_HEADER, Kind


def write_table(folder: Path, kind: Kind, parts: Sequence[tuple[object, ...]]) -> None:
    write_whole(folder / f"{kind}.csv", csv_text([CLEAN_HEADER[kind], *(map(_cell, part) for part in parts)]))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guard(value)
    return int(value) if isinstance(value, bool) else value
