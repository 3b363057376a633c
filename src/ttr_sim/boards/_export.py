"""Writing a board in the clean CSV format."""

import csv
from collections.abc import Sequence
from pathlib import Path

from ttr_sim.boards._cells import guard
from ttr_sim.boards._headers import CLEAN_HEADER, Kind


def write_table(folder: Path, kind: Kind, parts: Sequence[tuple[object, ...]]) -> None:
    """Write `folder/KIND.csv`. An interrupted write leaves the old file whole."""
    draft = folder / f".{kind}.csv.part"
    with draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(CLEAN_HEADER[kind])
        writer.writerows([_cell(value) for value in part] for part in parts)
    draft.replace(folder / f"{kind}.csv")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guard(value)
    return int(value) if isinstance(value, bool) else value
