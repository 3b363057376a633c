"""Building each user's agent once before a league, to refuse a broken one and learn which files it needs."""

import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ttr_sim._editions import Edition
from ttr_sim._runner.child import Child, ChildDied
from ttr_sim._runner.entrants import Entrant, with_files
from ttr_sim._runner.imports import imported_files
from ttr_sim._runner.usage import has_usage, read_usage
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._internal import (
    Program,
    acting_method,
    describe_failure,
    installed_folders,
    is_batched,
    is_compiled,
    loaded_modules,
    neighbours_of,
    parse_spec,
    seat_records,
)

BUILD_SECONDS = 300
WEIGHT_SUFFIXES = {
    *(".bin", ".ckpt", ".h5", ".joblib", ".keras", ".msgpack", ".npy", ".npz", ".onnx"),
    *(".pickle", ".pkl", ".pt", ".pth", ".safetensors", ".zip"),
}
SCRIPT_SUFFIXES = {
    ".dll",
    ".jar",
    ".jl",
    ".js",
    ".lua",
    ".mjs",
    ".php",
    ".pl",
    ".py",
    ".r",
    ".rb",
    ".sh",
    ".ts",
}
_CACHE_SUFFIXES = {".pyc", ".nbi", ".nbc"}
_PACKAGE = Path(__file__).resolve().parent.parent
_EXAMINED: dict[str, Any] = {}  # in a child process: the agents, by label


def examine(entrants: Sequence[Entrant], edition: Edition, child: Child | None = None) -> tuple[Entrant, ...]:
    """Return the entrants with their files.

    Users' code runs in a child process, which keeps the agents if it is given.
    """
    if all(entrant.examined for entrant in entrants):
        return tuple(entrants)
    if child is None:
        with closing(Child(None)) as own:
            return examine(entrants, edition, own)
    child.assign(_Examiner(edition))
    examined = []
    try:
        for entrant in entrants:
            watch = partial(_check_time, entrant, time.monotonic() + BUILD_SECONDS)
            examined.append(entrant if entrant.examined else child.call(entrant, watch=watch))
    except ChildDied as death:
        raise AgentError(f"cannot build {entrant.label!r}: {death}") from None
    return tuple(examined)


def first_agent(entrant: Entrant) -> Any:
    """Build an entrant's agent, or take the one that this process built to examine it."""
    return _EXAMINED.pop(entrant.label) if entrant.label in _EXAMINED else entrant.build()


def _check_time(entrant: Entrant, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise AgentError(
            f"cannot build {entrant.label!r}: it took over {BUILD_SECONDS} s, which is the limit"
        )


class _Examiner:
    """Notes the files that an agent only reads while it is imported and built."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._hooked = self._listening = False
        self._read: set[Path] = set()
        self._written: set[Path] = set()
        self._imported: dict[Path, set[Path]] = {}  # by an agent's own module, which is imported only once

    def _note_opened(self, name: str, details: tuple[Any, ...]) -> None:
        if self._listening and name == "open" and isinstance(details[0], str | bytes | os.PathLike):
            opened = self._written if details[2] & (os.O_WRONLY | os.O_RDWR) else self._read
            opened.add(Path(os.fsdecode(details[0])).absolute())

    def __call__(self, entrant: Entrant) -> Entrant:
        if not self._hooked:
            sys.addaudithook(self._note_opened)  # which cannot be taken off
        self._hooked = self._listening = True
        self._read, loaded = set(), _files_of(loaded_modules())
        agent = _EXAMINED[entrant.label] = entrant.build()
        seat_records([agent], self._edition)
        if has_usage(agent):
            _check_usage(entrant, agent)
        self._listening = False
        sources = _files_of(loaded_modules()) - loaded
        found = (sources | self._read | _named_weights(entrant, agent)) - self._written
        found = {path for path in found if _is_users(path)}
        with neighbours_of(acting_method(agent)):
            own = _files_of([sys.modules.get(type(agent).__module__)])
        for file in own:
            if not file.resolve().is_relative_to(_PACKAGE):  # it counts even if it is installed
                found |= self._imported.setdefault(file, {file, *(found & sources)})
        late = imported_files(found, _is_users) - found
        return replace(
            with_files(entrant, found | late),
            earlier_digest=with_files(entrant, found).digest if late else None,
            examined=True,
            has_kernel=is_compiled(agent),
            batched=is_batched(agent),
        )


def _check_usage(entrant: Entrant, agent: Any) -> None:
    try:
        read_usage(agent)
    except Exception as error:
        cause = error if isinstance(error, AgentError) else describe_failure(error)
        raise AgentError(f"cannot read the usage of {entrant.label!r}: {cause}") from None


def _files_of(modules: Iterable[object]) -> set[Path]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
    return {Path(file).absolute() for file in files if isinstance(file, str)}


def _named_weights(entrant: Entrant, agent: Any) -> set[Path]:
    """Return weights that an option or attribute names: they may be read late, or by code that is not Python."""
    if isinstance(agent, Program):
        return {Path(word).absolute() for word in agent.words if _is_part_of_program(Path(word))}
    options = parse_spec(entrant.spec).options if entrant.spec else {}
    values = [*options.values(), *getattr(agent, "__dict__", {}).values()]
    paths = [Path(value) for value in values if isinstance(value, str | Path)]
    return {path.expanduser().absolute() for path in paths if path.suffix.lower() in WEIGHT_SUFFIXES}


def _is_part_of_program(path: Path) -> bool:
    """Tell whether a word of a command names its code or weights, and not an interpreter or a log."""
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    is_interpreter = str(path.parent) in os.get_exec_path() or (path.parent.parent / "pyvenv.cfg").exists()
    is_code = os.access(path, os.X_OK) or path.suffix.lower() in SCRIPT_SUFFIXES | WEIGHT_SUFFIXES
    return is_code and not is_interpreter


@cache
def _foreign_folders() -> list[Path]:
    system = map(Path, ["/proc", "/sys", "/etc", "/usr/share", "/usr/lib", "/usr/bin"])
    hidden = Path.home().glob(".*")  # settings, caches and keys
    return [*installed_folders(), *(folder.resolve() for folder in (*system, *hidden))]


def _is_users(path: Path) -> bool:
    if path.suffix in _CACHE_SUFFIXES or path.name.startswith(".") or not os.path.isfile(path):  # noqa: PTH113
        return False
    resolved = path.resolve()
    return not any(resolved.is_relative_to(folder) for folder in _foreign_folders())
