"""The manifest of a stored league: all that decides its games, and how many deals it is to have."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import ttr_sim
from ttr_sim._edition import Edition
from ttr_sim._errors import InputError, whole_number
from ttr_sim._rules import RULES_VERSION
from ttr_sim._text import read_json
from ttr_sim.league._entrants import Entrant
from ttr_sim.league._plan import Plan
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._sprt import Sprt

MANIFEST = "manifest.json"
FORMAT, FORMAT_VERSION = "ttr-sim league", 1
MAX_GAMES = 10**11


def describe(plan: Plan, deals: int) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "package_version": ttr_sim.__version__,
        "rules_version": RULES_VERSION,
        "seed": plan.seed,
        "deals": deals,
        "players": plan.players,
        "agents": [
            {"label": each.label, "spec": each.spec, "sha256": each.digest, "files": _shortened(each.files)}
            for each in plan.entrants
        ],
        "move_time": plan.move_time,
        "keep_moves": plan.keep_moves,
        "sprt": None if plan.sprt is None else asdict(plan.sprt),
        "tables": [list(table) for table in plan.schedule.tables],
        "edition": plan.edition.name,
        "rules": {key: list(v) if isinstance(v, tuple) else v for key, v in plan.edition.rules.items()},
        "board": plan.edition.board.to_dict(),
    }


def _shortened(files: Mapping[str, str]) -> dict[str, str]:
    """Paths are only for the reader, and a published league need not show its author's folders."""
    return {path.removeprefix(f"{Path.cwd()}{os.sep}"): digest for path, digest in files.items()}


def read_manifest(folder: Path) -> tuple[dict[str, Any], Plan]:
    """The manifest, and the plan in it. That plan's agents cannot be built."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} holds no league: it has no {MANIFEST}; a tournament's --out makes one")
    manifest = read_json(path)
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(f"{path} is not the manifest of a ttr-sim league")
    if manifest.get("version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has version {manifest.get('version')!r}, but this ttr-sim reads version {FORMAT_VERSION}"
        )
    try:
        plan = _plan_in(manifest)
        if missing := describe(plan, 1).keys() - manifest.keys():
            raise KeyError(min(missing))
    except (KeyError, TypeError, ValueError, IndexError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged: {problem}") from None
    return manifest, plan


def _plan_in(manifest: dict[str, Any]) -> Plan:
    entrants = tuple(
        Entrant(str(agent["label"]), agent["spec"], files=dict(agent["files"]), digest=agent["sha256"])
        for agent in manifest["agents"]
    )
    edition = Edition._from_dict(manifest)
    players = edition._check_players(manifest["players"])
    tables = tuple(
        tuple(whole_number(agent, "an agent's place", 0, len(entrants) - 1) for agent in table)
        for table in manifest["tables"]
    )
    if not tables or any(not len(table) == len(set(table)) == players for table in tables):
        raise ValueError(f"each table must seat {players} agents")
    whole_number(manifest["deals"], "deals", 1, MAX_GAMES)
    return Plan(
        entrants,
        edition,
        Schedule(len(entrants), tables),
        whole_number(manifest["seed"], "seed", 0, 2**64 - 1),
        manifest["move_time"],
        bool(manifest["keep_moves"]),
        None if manifest["sprt"] is None else Sprt(**manifest["sprt"]),
    )


def differences(stored: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """How a stored league differs from a new one, in all but its length."""

    def changed(name: str, there: Any, here: Any) -> Iterator[str]:
        if there != here:
            yield f"{name} is {there!r} there and {here!r} here"

    for key in (
        "package_version",
        "rules_version",
        "seed",
        "players",
        "edition",
        "move_time",
        "keep_moves",
        "sprt",
    ):
        yield from changed(key, stored[key], new[key])
    if stored["edition"] == new["edition"]:
        for rule, value in new["rules"].items():
            yield from changed(f"the rule {rule}", stored["rules"].get(rule), value)
        if parts := [
            key for key in ("cities", "routes", "tickets") if stored["board"][key] != new["board"][key]
        ]:
            yield f"the board has other {' and '.join(parts)}"
    labels = [[agent["label"] for agent in manifest["agents"]] for manifest in (stored, new)]
    yield from changed("the list of agents", *labels)
    if labels[0] != labels[1]:
        return
    for there, here in zip(stored["agents"], new["agents"], strict=True):
        yield from changed(f"the spec of {here['label']!r}", there["spec"], here["spec"])
        if there["spec"] == here["spec"] and there["sha256"] != here["sha256"]:
            edited = [path for path, digest in here["files"].items() if digest not in there["files"].values()]
            yield f"the agent {here['label']!r} has been edited ({', '.join(edited) or 'its code or data'})"
    if stored["tables"] != new["tables"] and (stored["players"], stored["seed"]) == (
        new["players"],
        new["seed"],
    ):
        yield f"the schedule has {len(stored['tables'])} tables there and {len(new['tables'])} others here"
