"""The agents of a league: their labels, how a worker builds them, and what they are made of."""

import hashlib
import os
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any

from ttr_sim._runner.digest import digest_object
from ttr_sim._support.errors import AgentError
from ttr_sim.agents import make
from ttr_sim.agents._internal import (
    BUILT_IN,
    Program,
    acting_method,
    as_agent,
    describe_failure,
    is_compiled,
    name_of,
    neighbours_of,
    parse_spec,
    version_of_policy,
)


@dataclass(frozen=True)
class Entrant:
    """An agent, given by `spec` or else as a `pickled` class, factory or object.

    Attributes:
        built_in, version: Its name and version, if it is a built-in bot.
        examined: Whether its files are known, and whether it `has_kernel` to stand in for it.
        batched: Whether it has `act_batch`, once it has been examined.
        wrap: Turns the agent that was built into the one that plays.
        files: The SHA-256 of each file of its source and weights, by path.
        digest: A hash of those and of any pickled code. None for a built-in agent that reads no file.
        earlier_digest: The hash that version 0.1.0 stored, if that is another. It left out late imports.
    """

    label: str
    spec: str | None = None
    pickled: bytes | None = field(default=None, repr=False)
    built_in: str | None = None
    version: int | None = None
    examined: bool = False
    has_kernel: bool = False
    batched: bool = False
    wrap: Callable[[Any], Any] | None = None
    files: Mapping[str, str] = field(default_factory=dict)
    digest: str | None = None
    earlier_digest: str | None = None

    @property
    def compiled(self) -> bool:
        """Whether it plays with no Python at all."""
        return self.has_kernel and self.built_in is not None

    @property
    def may_change(self) -> bool:
        """Whether it could play otherwise with the same hash. A built-in bot's spec and version say all."""
        return self.built_in is None or self.spec is None

    @property
    def plays_to_time(self) -> bool:
        """Whether it is a built-in search with a budget in seconds, which is not repeatable."""
        return not self.may_change and "seconds" in parse_spec(self.spec or "").options

    @property
    def suits_threads(self) -> bool:
        in_kernels = self.built_in is not None and bool(BUILT_IN[self.built_in].entries)
        return self.compiled or (in_kernels and self.spec is not None and not self.files)

    def build(self) -> Any:
        return self._build() if self.wrap is None else self.wrap(self._build())

    def _build(self) -> Any:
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
    return (
        repr(agent)
        if is_compiled(agent) or isinstance(agent, Program)
        else getattr(agent, "__name__", type(agent).__name__)
    )


def _version(name: str, agent: Any) -> int:
    """Return the version of a built-in bot's play. That of `policy` goes with its weights."""
    return version_of_policy(agent) if name == "policy" else BUILT_IN[name].version


def _entrant(label: str, agent: Any) -> Entrant:
    if not isinstance(agent, str):
        return _pickled_entrant(label, agent)
    options = parse_spec(agent).options
    if (name := agent.strip().partition(":")[0]) not in BUILT_IN:
        return Entrant(label, agent)
    built = make(agent)
    entrant = Entrant(
        label,
        agent,
        built_in=name,
        version=_version(name, built),
        examined=True,
        has_kernel=is_compiled(built),
    )
    return with_files(entrant, [Path(os.path.expanduser(value)) for value in options.values()])  # noqa: PTH111


def _pickled_entrant(label: str, agent: Any) -> Entrant:
    import cloudpickle

    if not callable(agent):
        as_agent(agent)
    neighbours = neighbours_of(acting_method(agent) or agent)
    try:
        with neighbours, ExitStack() as stack:
            home = _unreachable_module(agent)
            for module in dict.fromkeys(filter(None, [home, *getattr(neighbours, "contested", list)()])):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            pickled = cloudpickle.dumps(agent)
    except Exception as error:
        raise AgentError(
            f"cannot send {label!r} to the workers ({error}); give a class or factory that builds it there"
        ) from None
    name = name_of(agent)
    digest = digest_object(agent, home.__name__ if home else None)
    return Entrant(
        label,
        None,
        pickled,
        built_in=name,
        version=_version(name, agent) if name else None,
        examined=bool(name),
        has_kernel=is_compiled(agent),
        digest=digest,
    )


def _unreachable_module(agent: Any) -> ModuleType | None:
    """Return the agent's module, if a worker could not import it by name, as when it was loaded from a file."""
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
    """Return the entrant, made of those of these paths that are files."""
    hashes = {str(path.absolute()): _hash_file(path) for path in filter(os.path.isfile, paths)}
    files = {path: digest for path, digest in sorted(hashes.items()) if digest}
    if not files:
        return entrant
    whole = "".join([entrant.digest or "", *sorted(set(files.values()))])  # the same wherever the files lie
    return replace(entrant, files=files, digest=hashlib.sha256(whole.encode()).hexdigest())
