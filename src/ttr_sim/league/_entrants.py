"""The agents of a league: their labels, how a worker builds them, and what they are made of."""

import hashlib
import os
import pickle
import site
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from ttr_sim._edition import Edition
from ttr_sim._errors import AgentError
from ttr_sim.agents._specs import BUILT_IN, as_agent, describe_failure, make, parse_spec
from ttr_sim.agents._table import is_compiled, seat_records
from ttr_sim.league._child import Child, ChildDied
from ttr_sim.league._digest import digest_object

WEIGHT_SUFFIXES = frozenset(
    [
        ".bin",
        ".ckpt",
        ".h5",
        ".joblib",
        ".keras",
        ".msgpack",
        ".npy",
        ".npz",
        ".onnx",
        ".pickle",
        ".pkl",
        ".pt",
        ".pth",
        ".safetensors",
        ".zip",
    ]
)
_PACKAGE = Path(__file__).resolve().parent.parent
_THREADED = ("mcts",)  # Python agents that spend their time in kernels


@dataclass(frozen=True)
class Entrant:
    """An agent, given by `spec` or else as a `pickled` class, factory or object.

    Attributes:
        files: The SHA-256 of each file of its source and weights, by path.
        digest: A hash of those and of any pickled code. None for a built-in agent that reads no file.
    """

    label: str
    spec: str | None = None
    pickled: bytes | None = field(default=None, repr=False)
    built_in: bool = False
    compiled: bool = False
    files: Mapping[str, str] = field(default_factory=dict)
    digest: str | None = None

    @property
    def suits_threads(self) -> bool:
        threaded = self.built_in and str(self.spec).strip().partition(":")[0] in _THREADED
        return self.compiled or (threaded and not self.files)

    def build(self) -> Any:
        for path, digest in self.files.items():
            if _hash_file(Path(path)) != digest:
                raise AgentError(f"{self.label!r}: {path} has changed since the league began")
        if self.spec is not None:
            return make(self.spec)
        try:
            given = pickle.loads(self.pickled or b"")
        except Exception as error:
            raise AgentError(f"cannot load {self.label!r} in a worker: {describe_failure(error)}") from error
        return as_agent(given)


def enter(agents: Sequence[Any] | Mapping[str, Any]) -> tuple[Entrant, ...]:
    """Label the agents. None of a user's code is run."""
    if isinstance(agents, str | bytes) or not isinstance(agents, Iterable):
        raise AgentError(f"give a list of agents or specs, or a dict of them by label, not {agents!r}")
    pairs = agents.items() if isinstance(agents, Mapping) else [(_name(agent), agent) for agent in agents]
    entrants: dict[str, Entrant] = {}
    seen: Counter[str] = Counter()
    for name, agent in pairs:
        if not isinstance(name, str) or not name.strip():
            raise AgentError(f"an agent's label or spec must be some text, not {name!r}")
        label = name = name.encode(errors="backslashreplace").decode()
        while label in entrants:
            seen[name] += 1
            label = f"{name}#{seen[name] + 1}"
        entrants[label] = _entrant(label, agent)
    return tuple(entrants.values())


def _name(agent: Any) -> str:
    if isinstance(agent, str):
        return agent
    agent = getattr(agent, "func", agent)  # of a partial
    return repr(agent) if is_compiled(agent) else getattr(agent, "__name__", type(agent).__name__)


def _entrant(label: str, agent: Any) -> Entrant:
    if not isinstance(agent, str):
        if not callable(agent):
            as_agent(agent)
        ours = type(agent).__module__.startswith("ttr_sim.agents.")
        return Entrant(
            label, None, _pickle(label, agent), ours, ours and is_compiled(agent), {}, digest_object(agent)
        )
    options = parse_spec(agent).options
    if agent.strip().partition(":")[0] not in BUILT_IN:
        return Entrant(label, agent)
    named = [Path(value).expanduser() for value in options.values()]
    entrant = Entrant(label, agent, built_in=True, compiled=is_compiled(make(agent)))
    return _with_files(entrant, [path for path in named if os.path.isfile(path)])  # noqa: PTH113


def _pickle(label: str, agent: Any) -> bytes:
    import cloudpickle

    module = sys.modules.get(getattr(getattr(agent, "func", agent), "__module__", None) or "")
    top = module.__name__.partition(".")[0] if module else "ttr_sim"
    unreachable = top not in ("ttr_sim", "__main__") and PathFinder.find_spec(top) is None
    if unreachable:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(agent)
    except Exception as error:
        raise AgentError(
            f"cannot send {label!r} to the workers ({error}); give a class or factory that builds it there"
        ) from None
    finally:
        if unreachable:
            cloudpickle.unregister_pickle_by_value(module)


def _hash_file(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _with_files(entrant: Entrant, paths: Iterable[Path]) -> Entrant:
    hashes = {str(path.absolute()): _hash_file(path) for path in paths}
    files = {path: digest for path, digest in sorted(hashes.items()) if digest}
    if not files:
        return entrant
    whole = "".join([entrant.digest or "", *sorted(set(files.values()))])  # the same wherever the files lie
    return replace(entrant, files=files, digest=hashlib.sha256(whole.encode()).hexdigest())


def examine(entrants: Sequence[Entrant], edition: Edition) -> tuple[Entrant, ...]:
    """Build each user's agent once, in a process of its own, to refuse a broken one and find its files."""
    if all(entrant.built_in for entrant in entrants):
        return tuple(entrants)
    child, examined = Child(_Examiner(edition)), []
    try:
        for entrant in entrants:
            examined.append(entrant if entrant.built_in else child.call(entrant))
    except ChildDied as death:
        raise AgentError(f"cannot build {entrant.label!r}: {death}") from None
    finally:
        child.close()
    return tuple(examined)


class _Examiner:
    """Notes the files that agents read while they are imported and built, apart from installed packages."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._opened: list[Path] | None = None
        self._by_source: dict[str, set[Path]] = {}

    def _hear(self, name: str, details: tuple[Any, ...]) -> None:
        reading = name == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR)
        if reading and self._opened is not None and isinstance(details[0], str | bytes | os.PathLike):
            self._opened.append(Path(os.fsdecode(details[0])).absolute())

    def __call__(self, entrant: Entrant) -> Entrant:
        if self._opened is None:
            sys.addaudithook(self._hear)
        self._opened, loaded = [], set(sys.modules)
        agent = entrant.build()
        seat_records([agent], self._edition)
        modules = [sys.modules[name] for name in set(sys.modules) - loaded]
        sources = {Path(file) for module in modules if (file := vars(module).get("__file__"))}
        read = {path for path in self._opened if path.suffix != ".pyc"}
        found = {path for path in sources | read | _named_weights(entrant, agent) if _is_users(path)}
        own = sys.modules.get(type(agent).__module__)
        if own and own.__name__ != "__main__" and (file := getattr(own, "__file__", None)):
            if _PACKAGE not in Path(file).resolve().parents:
                found.add(Path(file))  # even in an installed package
            found |= self._by_source.setdefault(file, found)  # a module is imported only once
        return _with_files(entrant, found)


def _named_weights(entrant: Entrant, agent: Any) -> set[Path]:
    """Weights that an option or attribute names: they may be read late, or by code that is not Python."""
    options = parse_spec(entrant.spec).options if entrant.spec else {}
    values = [*options.values(), *getattr(agent, "__dict__", {}).values()]
    paths = [Path(value) for value in values if isinstance(value, str | Path)]
    return {path.expanduser().absolute() for path in paths if path.suffix.lower() in WEIGHT_SUFFIXES}


@cache
def _foreign_folders() -> list[Path]:
    from ttr_sim._core.cache import cache_folder

    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    system = ["/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib", Path.home() / ".cache"]
    others = [*site.getsitepackages(), site.getusersitepackages(), _PACKAGE, cache_folder()]
    return [Path(folder).resolve() for folder in (*python, *system, *others)]


def _is_users(path: Path) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    return not any(path.resolve().is_relative_to(folder) for folder in _foreign_folders())
