"""A league's folder: claiming it, finding what is already played, and adding to it."""

import json
import shutil
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ttr_sim._support.errors import InputError
from ttr_sim._support.files import LOCK, UNFINISHED, locked, write_whole
from ttr_sim.league._batch import Batch, join
from ttr_sim.league._settings import LeagueSettings
from ttr_sim.league._store.manifest import (
    MANIFEST,
    describe,
    differences,
    read_manifest,
    version_differences,
)
from ttr_sim.league._store.parts import FORFEITS, GAMES, MOVES, Part, part_at, write_part

PART_GAMES, PART_MOVES, PART_FORFEITS = 1 << 17, 1 << 23, 1 << 10
# A part is also written once play has gone on for this share of the run so far, within these limits.
PART_SHARE, SOONEST_SECONDS, LATEST_SECONDS = 0.05, 0.5, 60.0
_HARMLESS = {LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "lost+found"}


class Store:
    """Appends batches to a folder that `claim` has checked. `parts` are the sound ones, in order."""

    def __init__(self, folder: Path, settings: LeagueSettings, deals: int, parts: list[Part]) -> None:
        self.parts = parts
        self._deals = deals
        self._folder, self._settings = folder, settings
        self._pending: list[Batch] = []
        self._began = self._written = time.monotonic()

    def extend_to(self, deals: int) -> None:
        """Write the manifest, if the league is new or is to have more deals. Call it before `add`."""
        if deals > self._deals:
            write_whole(self._folder / MANIFEST, _layout(describe(self._settings, deals)))
            self._deals = deals

    def add(self, batch: Batch) -> None:
        if self._pending and self._pending[-1].stop != batch.start:
            self.flush()
        self._pending.append(batch)
        now = time.monotonic()
        patience = min(max(SOONEST_SECONDS, PART_SHARE * (now - self._began)), LATEST_SECONDS)
        if now - self._written > patience or self._is_full():
            self.flush()

    def _is_full(self) -> bool:
        return (
            sum(map(len, self._pending)) >= PART_GAMES
            or sum(len(batch.moves) for batch in self._pending if batch.moves is not None) >= PART_MOVES
            or sum(len(batch.forfeits) for batch in self._pending) >= PART_FORFEITS
        )

    def flush(self) -> None:
        pending = self._pending
        self._pending = []
        self._written = time.monotonic()
        if pending:
            try:
                part = write_part(self._folder, join(pending), self._settings)
            except OSError as error:
                cause = f"cannot write to {self._folder} ({error.strerror or error})"
                raise OSError(
                    f"{cause}; what is stored is safe, and the same command goes on from it"
                ) from error
            self.parts = sorted([*self.parts, part], key=lambda each: each.start)


@contextmanager
def claim(folder: Path, settings: LeagueSettings) -> Iterator[Store]:
    """Hold a folder for one run. It is left untouched unless it is empty or holds this same league."""
    _check(folder, settings)
    with locked(folder):
        deals = _check(folder, settings)  # again, now that nobody else can write
        store = Store(folder, settings, deals, _repair(folder, settings))
        try:
            yield store
        except BaseException:
            with suppress(OSError):
                store.flush()
            raise
        store.flush()


def _layout(manifest: dict[str, object]) -> str:
    return (
        "{\n"
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items())
        + "\n}\n"
    )


def _contents(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.glob("*") if path.name not in _HARMLESS and not path.match(UNFINISHED + "*")
    )


def _check(folder: Path, settings: LeagueSettings) -> int:
    """Refuse a folder that is not this league's. Returns the deals that its manifest asks for, if any."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; a league is stored in a folder")
    if not (folder / MANIFEST).exists():
        if others := [path.name for path in _contents(folder)]:
            listed = ", ".join(others[:3]) + (", ..." if others[3:] else "")
            raise InputError(
                f"{folder} holds other files ({listed}) and no league; choose a new or empty folder"
            )
        return 0
    manifest = read_manifest(folder)
    if found := list(differences(manifest, settings)):
        raise InputError(f"{folder} holds another league: {'; '.join(found)}. Choose another folder")
    if found := list(version_differences(manifest, settings)):
        raise InputError(
            f"this ttr-sim would play other games than those in {folder}: {'; '.join(found)}. "
            f"Resume it with ttr-sim {manifest.package_version}, or choose another folder"
        )
    find_parts(folder)
    return manifest.deals


def find_parts(folder: Path) -> list[Part]:
    """Return the parts in a league's folder, sound or not, in order."""
    parts: list[Part] = []
    for path in _contents(folder / GAMES):
        if path.name.startswith("."):
            continue
        if (part := part_at(path)) is None:
            raise InputError(f"{path} is no part of this league, and would be read as its rows; move it away")
        if parts and part.start < parts[-1].stop:
            raise InputError(f"{path} repeats games of {parts[-1].path.name}; move one of them away")
        parts.append(part)
    return parts


def drop_forfeited_parts(folder: Path) -> None:
    """Remove the parts that hold a forfeit, so that the next run plays their games again.

    If that leaves no game, the folder goes too.
    """
    starts = {part.start for part in map(part_at, _contents(folder / FORFEITS)) if part}
    if not starts:
        return
    with locked(folder):
        for part in find_parts(folder):
            if part.start in starts:
                part.path.unlink()
        is_empty = not _repair(folder, read_manifest(folder).settings)
    if is_empty:
        shutil.rmtree(folder)


def _repair(folder: Path, settings: LeagueSettings) -> list[Part]:
    """Remove damaged parts, and the files that a killed run left with no rows. Returns the sound parts."""
    sound = []
    for part in find_parts(folder):
        if damaged := part.damaged_file(settings):
            again = f"games {part.start} to {part.stop - 1} will be played again"
            warnings.warn(f"{damaged} is damaged or missing; {again}", stacklevel=1)
            part.path.unlink()
        else:
            sound.append(part)
    wanted = {path for part in sound for path in part.companions().values()}
    for path in [*_contents(folder / MOVES), *_contents(folder / FORFEITS)]:
        if part_at(path) and path not in wanted:
            path.unlink()
    for path in list(folder.glob(f"*/{UNFINISHED}*")):
        path.unlink()
    return sound
