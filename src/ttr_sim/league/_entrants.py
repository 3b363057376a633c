"""The agents of a league: their labels, how a worker builds them, and what they are made of."""

import hashlib
import os
import pickle
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any

from ttr_sim._errors import AgentError
from ttr_sim.agents._specs import BUILT_IN, as_agent, describe_failure, make, parse_spec
from ttr_sim.agents._table import is_compiled
from ttr_sim.league._digest import digest_object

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
        return _pickled_entrant(label, agent)
    options = parse_spec(agent).options
    if agent.strip().partition(":")[0] not in BUILT_IN:
        return Entrant(label, agent)
    entrant = Entrant(label, agent, built_in=True, compiled=is_compiled(make(agent)))
    return with_files(entrant, [Path(os.path.expanduser(value)) for value in options.values()])  # noqa: PTH111


def _pickled_entrant(label: str, agent: Any) -> Entrant:
    import cloudpickle

    if not callable(agent):
        as_agent(agent)
    home = _unreachable_module(agent)
    if home:
        cloudpickle.register_pickle_by_value(home)
    try:
        pickled = cloudpickle.dumps(agent)
    except Exception as error:
        raise AgentError(
            f"cannot send {label!r} to the workers ({error}); give a class or factory that builds it there"
        ) from None
    finally:
        if home:
            cloudpickle.unregister_pickle_by_value(home)
    ours = type(agent).__module__.startswith("ttr_sim.agents.")
    digest = digest_object(agent, home.__name__ if home else None)
    return Entrant(label, None, pickled, built_in=ours, compiled=ours and is_compiled(agent), digest=digest)


def _unreachable_module(agent: Any) -> ModuleType | None:
    """The agent's module, if a worker could not import it by name, as when it was loaded from a file."""
    module = sys.modules.get(getattr(getattr(agent, "func", agent), "__module__", None) or "")
    if module is None or module.__name__ == "__main__":
        return None
    path = None
    for name in accumulate(module.__name__.split("."), "{}.{}".format):
        found = next(filter(None, (finder.find_spec(name, path) for finder in sys.meta_path)), None)
        if found is None:
            return module
        path = found.submodule_search_locations
    return None


def _hash_file(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def with_files(entrant: Entrant, paths: Iterable[Path]) -> Entrant:
    """The entrant, made of those of these paths that are files."""
    hashes = {str(path.absolute()): _hash_file(path) for path in filter(os.path.isfile, paths)}
    files = {path: digest for path, digest in sorted(hashes.items()) if digest}
    if not files:
        return entrant
    whole = "".join([entrant.digest or "", *sorted(set(files.values()))])  # the same wherever the files lie
    return replace(entrant, files=files, digest=hashlib.sha256(whole.encode()).hexdigest())
