"""Writing files whole, in folders that one run holds at a time."""

import csv
import errno
import io
import os
import secrets
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ttr_sim._support.errors import InputError

UNFINISHED = ".unfinished"  # starts a draft's name; readers of Parquet folders skip names with a leading dot
LOCK = ".lock"
_DEVICES = (Path("/dev"), Path("/dev/fd"))


def write_whole(path: Path, content: Any) -> None:
    """Replace a file with some text or bytes, whole or not at all. Its folder is made if need be."""
    path = path.expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file's name")
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    if path.parent in _DEVICES or (path.exists() and not path.is_file()):  # such as /dev/stdout
        path.write_bytes(data)
        return
    path = path.resolve()  # so that a link stays one
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(UNFINISHED + secrets.token_hex(8))
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if error.errno:  # a full disk names no file, and the draft means nothing
            error.filename = str(path)
            del error.filename2
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder and hold it. The lock goes with the process, however that ends."""
    from filelock import FileLock, Timeout

    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is writing to {folder}; wait for it, or choose another folder"
        ) from None
    except (NotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        warnings.warn(
            f"the file system of {folder} has no locks, so see that no other run writes there", stacklevel=3
        )
    try:
        yield
    except BaseException:
        with suppress(OSError):
            if {path.name for path in folder.iterdir()} <= {LOCK}:  # a mistake leaves nothing behind
                (folder / LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()
        raise
    finally:
        lock.release()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
