"""The manifest of a stored league: all that decides its games, and how many deals it is to have."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from ttr_sim._editions import RULES_VERSION, Edition, checked_players, edition_from_dict
from ttr_sim._runner import Entrant, enter
from ttr_sim._support import version
from ttr_sim._support.errors import AgentError, InputError, whole_number
from ttr_sim._support.text import read_json
from ttr_sim.agents._internal import BUILT_IN
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._settings import LeagueSettings
from ttr_sim.league._sprt import Sprt

MANIFEST = "manifest.json"
FORMAT = "ttr-sim league"
FORMAT_VERSION = 2  # version 1 lacks the later house rules, and its rows have no column for each bonus
MAX_GAMES = 10**11
# Every manifest has these. A key that is added later must be optional.
_VERSION_1_KEYS = (
    *("format", "version", "package_version", "rules_version", "bots_version", "seed", "deals", "players"),
    *("agents", "move_time", "keep_moves", "sprt", "tables", "edition", "rules", "board"),
)


class Manifest(NamedTuple):
    """A manifest as it is read. The agents of its `settings` cannot be built."""

    settings: LeagueSettings
    deals: int
    package_version: str
    rules_version: int


def describe(settings: LeagueSettings, deals: int) -> dict[str, Any]:
    versions = {each.built_in: each.version or 1 for each in settings.entrants if each.built_in}
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "package_version": version.VERSION,
        "rules_version": RULES_VERSION,
        "bots_version": max(versions.values(), default=1),  # for any bot that `bot_versions` lacks
        "bot_versions": versions,
        "seed": settings.seed,
        "deals": deals,
        "players": settings.players,
        "agents": [
            {
                "label": each.label,
                "spec": each.spec,
                "version": each.version,
                "sha256": each.digest,
                "files": _shortened(each.files),
            }
            for each in settings.entrants
        ],
        "move_time": settings.move_time,
        "keep_moves": settings.keep_moves,
        "sprt": None if settings.sprt is None else asdict(settings.sprt),
        "tables": [list(table) for table in settings.schedule.tables],
        "edition": settings.edition.name,
        "rules": {key: list(v) if isinstance(v, tuple) else v for key, v in settings.edition.rules.items()},
        "board": settings.edition.board.to_dict(),
    }


def _shortened(files: Mapping[str, str]) -> dict[str, str]:
    """Shorten the paths in a spec.

    Paths are only for the reader, and a published league need not show its author's folders.
    """
    return {path.removeprefix(f"{Path.cwd()}{os.sep}"): digest for path, digest in files.items()}


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} holds no league: it has no {MANIFEST}; a tournament's --out makes one")
    manifest = read_json(path)
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(f"{path} is not the manifest of a ttr-sim league")
    if manifest.get("version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has version {manifest.get('version')!r}, but this ttr-sim reads versions 1 to {FORMAT_VERSION}"
        )
    try:
        if missing := [key for key in _VERSION_1_KEYS if key not in manifest]:
            raise KeyError(missing[0])
        versions: dict[str, Any] = dict.fromkeys(BUILT_IN, manifest["bots_version"])
        versions.update(manifest.get("bot_versions", {}))
        return Manifest(
            _settings_in(manifest, versions),
            whole_number(manifest["deals"], "deals", 1, MAX_GAMES),
            manifest["package_version"],
            manifest["rules_version"],
        )
    except (KeyError, TypeError, ValueError, IndexError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged: {problem}") from None


def _entrant_in(agent: dict[str, Any], bot_versions: Mapping[str, int]) -> Entrant:
    entrant = Entrant(str(agent["label"]), agent["spec"], files=dict(agent["files"]), digest=agent["sha256"])
    name = str(entrant.spec).strip().partition(":")[0]
    if name not in BUILT_IN:
        return replace(entrant, version=agent.get("version"))  # which a built-in bot's object has
    return replace(entrant, built_in=name, version=agent.get("version", bot_versions[name]))


def _settings_in(manifest: dict[str, Any], bot_versions: Mapping[str, int]) -> LeagueSettings:
    entrants = tuple(_entrant_in(agent, bot_versions) for agent in manifest["agents"])
    edition = edition_from_dict(manifest)
    players = checked_players(edition, manifest["players"])
    tables = tuple(
        tuple(whole_number(agent, "an agent's place", 0, len(entrants) - 1) for agent in table)
        for table in manifest["tables"]
    )
    if not tables or any(not len(table) == len(set(table)) == players for table in tables):
        raise ValueError(f"each table must seat {players} agents")
    return LeagueSettings(
        entrants,
        edition,
        Schedule(len(entrants), tables),
        whole_number(manifest["seed"], "seed", 0, 2**64 - 1),
        manifest["move_time"],
        bool(manifest["keep_moves"]),
        None if manifest["sprt"] is None else Sprt(**manifest["sprt"]),
    )


def changed(name: str, there: Any, here: Any) -> Iterator[str]:
    if there != here:
        yield f"{name} is {there!r} there and {here!r} here"


def version_differences(manifest: Manifest, new: LeagueSettings) -> Iterator[str]:
    """Say why this release would play other games than the one that wrote a manifest."""
    yield from changed("rules_version", manifest.rules_version, RULES_VERSION)
    for there, here in zip(manifest.settings.entrants, new.entrants, strict=True):
        if there.version is not None:
            yield from changed(f"the version of {here.built_in}", there.version, here.version)


def as_stored(entrants: Sequence[Entrant], folder: Path) -> Sequence[Entrant]:
    """Give each built-in bot the label that a stored league has for it, and the version if that still ships."""
    if not any(each.built_in for each in entrants) or not (folder / MANIFEST).is_file():
        return entrants
    stored = read_manifest(folder).settings.entrants
    return list(map(_as_stored, stored, entrants)) if len(stored) == len(entrants) else entrants


def _as_stored(there: Entrant, here: Entrant) -> Entrant:
    if not there.built_in or _without_version(there) != _without_version(here):
        return here
    if here.spec != _without_version(here):  # the user has named a version
        return replace(here, label=there.label) if here.label == here.spec else here
    if there.version != here.version:
        pinned = f"{here.spec}{',' if ':' in str(here.spec) else ':'}version={there.version}"
        with suppress(AgentError):
            here = enter({here.label: pinned})[0]
            warnings.warn(f"this league began with {pinned}, and goes on with it", stacklevel=4)
    return here


def _without_version(entrant: Entrant) -> str | None:
    """Return an entrant's spec. That of a built-in bot loses any `version=`, since versions are compared apart."""
    if entrant.built_in is None or entrant.spec is None:
        return entrant.spec
    name, _, options = entrant.spec.partition(":")
    others = [option for option in options.split(",") if option and not option.strip().startswith("version=")]
    return f"{name}:{','.join(others)}" if others else name


def _is_edited(there: Entrant, here: Entrant, manifest: Manifest) -> bool:
    if here.built_in and here.spec is None and manifest.package_version != version.VERSION:
        return False  # the hash of one of our objects changes with our code, so only its play can tell
    return there.digest not in (here.digest, here.earlier_digest or here.digest)


def differences(manifest: Manifest, new: LeagueSettings) -> Iterator[str]:
    """Find how a stored league differs from a new one. A rule that its manifest lacks has its printed value."""
    stored = manifest.settings
    for name in ("seed", "players", "move_time", "keep_moves", "sprt"):
        yield from changed(name, getattr(stored, name), getattr(new, name))
    yield from edition_differences(stored.edition, new.edition)
    yield from changed("the list of agents", list(stored.labels), list(new.labels))
    if stored.labels != new.labels:
        return
    for there, here in zip(stored.entrants, new.entrants, strict=True):
        if _without_version(there) != _without_version(here):
            yield from changed(f"the spec of {here.label!r}", there.spec, here.spec)
        elif _is_edited(there, here, manifest):
            files = _shortened(here.files)
            edited = [path for path, digest in files.items() if digest not in there.files.values()]
            yield f"the agent {here.label!r} has been edited ({', '.join(edited) or 'its code or data'})"
    tables = stored.schedule.tables
    others = new.schedule.tables
    if tables != others and (stored.players, stored.seed) == (new.players, new.seed):
        yield f"the schedule has {len(tables)} tables there and {len(others)} others here"


def edition_differences(stored: Edition, new: Edition) -> Iterator[str]:
    yield from changed("edition", stored.name, new.name)
    if stored.name != new.name:
        return
    for rule, value in new.rules.items():
        yield from changed(f"the rule {rule}", stored.rules[rule], value)
    there, here = stored.board.to_dict(), new.board.to_dict()
    if parts := [key for key in ("cities", "routes", "tickets") if there[key] != here[key]]:
        yield f"the board has other {' and '.join(parts)}"
