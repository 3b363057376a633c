"""Building each user's agent once before a league, to refuse a broken one and learn which files it needs."""

import os
import site
import sys
import sysconfig
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ttr_sim._editions import Edition
from ttr_sim._runner.child import Child, ChildDied
from ttr_sim._runner.entrants import Entrant, with_files
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._internal import is_compiled, parse_spec, seat_records

BUILD_SECONDS = 300
WEIGHT_SUFFIXES = {
    *(".bin", ".ckpt", ".h5", ".joblib", ".keras", ".msgpack", ".npy", ".npz", ".onnx"),
    *(".pickle", ".pkl", ".pt", ".pth", ".safetensors", ".zip"),
}
_CACHE_SUFFIXES = {".pyc", ".nbi", ".nbc"}
_PACKAGE = Path(__file__).resolve().parent.parent


def examine(entrants: Sequence[Entrant], edition: Edition) -> tuple[Entrant, ...]:
    """The entrants with their files. Users' code runs in a child process."""
    if all(entrant.examined for entrant in entrants):
        return tuple(entrants)
    child = Child(_Examiner(edition))
    examined = []
    try:
        for entrant in entrants:
            watch = partial(_check_time, entrant, time.monotonic() + BUILD_SECONDS)
            examined.append(entrant if entrant.examined else child.call(entrant, watch=watch))
    except ChildDied as death:
        raise AgentError(f"cannot build {entrant.label!r}: {death}") from None
    finally:
        child.close()
    return tuple(examined)


def _check_time(entrant: Entrant, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise AgentError(
            f"cannot build {entrant.label!r}: it took over {BUILD_SECONDS} s, which is the limit"
        )


class _Examiner:
    """Notes the files that an agent only reads while it is imported and built."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._listening = False
        self._read: set[Path] = set()
        self._written: set[Path] = set()
        self._imported: dict[str, set[Path]] = {}  # by an agent's own module, which is imported only once

    def _hear(self, name: str, details: tuple[Any, ...]) -> None:
        if name == "open" and isinstance(details[0], str | bytes | os.PathLike):
            opened = self._written if details[2] & (os.O_WRONLY | os.O_RDWR) else self._read
            opened.add(Path(os.fsdecode(details[0])).absolute())

    def __call__(self, entrant: Entrant) -> Entrant:
        if not self._listening:
            sys.addaudithook(self._hear)
            self._listening = True
        self._read, loaded = set(), set(sys.modules)
        agent = entrant.build()
        seat_records([agent], self._edition)
        sources = {file for name in set(sys.modules) - loaded if (file := _file_of(name))}
        found = (sources | self._read | _named_weights(entrant, agent)) - self._written
        found = {path for path in found if _is_users(path)}
        own = type(agent).__module__
        if (file := _file_of(own)) and not file.resolve().is_relative_to(_PACKAGE):
            found |= self._imported.setdefault(own, {file, *(found & sources)})  # even if it is installed
        return replace(with_files(entrant, found), examined=True, has_kernel=is_compiled(agent))


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return Path(file).absolute() if isinstance(file, str) else None


def _named_weights(entrant: Entrant, agent: Any) -> set[Path]:
    """Weights that an option or attribute names: they may be read late, or by code that is not Python."""
    options = parse_spec(entrant.spec).options if entrant.spec else {}
    values = [*options.values(), *getattr(agent, "__dict__", {}).values()]
    paths = [Path(value) for value in values if isinstance(value, str | Path)]
    return {path.expanduser().absolute() for path in paths if path.suffix.lower() in WEIGHT_SUFFIXES}


@cache
def _foreign_folders() -> list[Path]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    system = ["/proc", "/sys", "/etc", "/usr/share", "/usr/lib"]
    packages = [*site.getsitepackages(), site.getusersitepackages(), str(_PACKAGE)]
    hidden = map(str, Path.home().glob(".*"))  # settings, caches and keys
    return [Path(folder).resolve() for folder in (*python, *system, *packages, *hidden)]


def _is_users(path: Path) -> bool:
    if path.suffix in _CACHE_SUFFIXES or path.name.startswith(".") or not os.path.isfile(path):  # noqa: PTH113
        return False
    resolved = path.resolve()
    return not any(resolved.is_relative_to(folder) for folder in _foreign_folders())
