"""Writing files."""

import csv
import io
import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ttr_sim._support.errors import InputError

UNFINISHED = ".unfinished"  # starts a draft's name; readers of Parquet folders skip names with a leading dot


def write_whole(path: Path, content: Any) -> None:
    """Replace a file with some text or bytes, whole or not at all. Its folder is made if need be."""
    path = path.expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file's name")
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
        path.write_bytes(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(UNFINISHED + secrets.token_hex(8))
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
