"""The folder that a balance report or an improved board is written to."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from ttr_sim._support.errors import InputError
from ttr_sim.boards import Board, load_board

PAGE, BOARD, JOURNAL = "report.html", "board", "unfinished"
CHANGES, MAP_BEFORE, MAP_AFTER = "changes.txt", "before.svg", "after.svg"
REPORT_TITLE, IMPROVEMENT_TITLE = "Ticket to Ride board balance", "Ticket to Ride board, improved"
_HEAD_BYTES = 1000  # of a page, which hold its title


def prepare_folder(folder: str | os.PathLike[str], is_improvement: bool = False) -> Path:
    """Make the folder, and refuse one that cannot be written, or where something would be lost.

    A report replaces only a report. An improvement replaces a report or an improvement.
    """
    if not isinstance(folder, str | os.PathLike) or not str(folder).strip():
        raise InputError(f"a report's folder must be a path, not {folder!r}")
    path = Path(folder).expanduser()
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; a balance report takes a folder")
    written = {PAGE, BOARD} | ({CHANGES, MAP_BEFORE, MAP_AFTER} if is_improvement else set())
    if _has_title(path / PAGE, IMPROVEMENT_TITLE):
        if not is_improvement:
            raise InputError(f"{path} holds an improved board, which would be lost; choose another folder")
        written = set()
    elif _has_title(path / PAGE, REPORT_TITLE):
        written -= {PAGE, BOARD}
    for taken in (path / name for name in sorted({*written, BOARD}, reverse=True)):
        if taken.is_file() or (taken.exists() and taken.name in written):
            raise InputError(
                f"{taken} is not from a balance report, and would be lost; choose another folder"
            )
    path.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise InputError(f"cannot write in {path} ({error.strerror}); choose another folder") from None
    return path


def holds_board(folder: Path, board: Board) -> bool:
    """Tell whether a folder is a saved copy of a board."""
    with suppress(InputError):
        return folder.is_dir() and load_board(folder) == board
    return False


def _has_title(page: Path, title: str) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return f"<title>{title}</title>".encode() in file.read(_HEAD_BYTES)
