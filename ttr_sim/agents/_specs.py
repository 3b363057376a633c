"""Agents from text: `planner`, `mcts:rollouts=2000`, `my_bots.py:Camper`, `my.bots:Camper:bold=true`."""

import hashlib
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ttr_sim._support.errors import AgentError, InputError, suggestion
from ttr_sim.agents._neighbours import neighbours_in
from ttr_sim.agents._program import EXEC, Program
from ttr_sim.agents._protocol import acting_method
from ttr_sim.agents._registry import BUILT_IN, place_of

_FORMS = (
    f"use one of {', '.join(BUILT_IN)}, or FILE.py:Class, package.module:Class or exec:COMMAND for your own"
)
_OWN = re.compile(r"(?P<source>.+?\.py|[\w.]+):(?P<name>[\w.]+)(?::(?P<options>.*))?", re.DOTALL)
LONGEST_MESSAGE = 2000
_WORDS = {"true": True, "false": False, "none": None}
_TYPES = {"bool": (bool,), "int": (int,), "float": (int, float)}


class Spec(NamedTuple):
    """A spec taken apart. `source` is a module's name or a file's path."""

    source: str
    name: str
    options: dict[str, str]


def parse_spec(spec: str) -> Spec:
    if not isinstance(spec, str):
        raise AgentError(f"an agent spec is text, not {spec!r}; {_FORMS}")
    head, _, options = spec.strip().partition(":")
    if head == EXEC:
        return Spec(Program.__module__, Program.__name__, {"command": options})
    if head in BUILT_IN:
        source, name = place_of(head)
    elif own := _OWN.fullmatch(spec.strip()):
        source, name = own["source"], own["name"]
        options = own["options"] or ""
    elif head.endswith(".py"):
        raise AgentError(
            f"{spec!r} does not say which class to use; write {head}:Class or {head}:Class:key=value"
        )
    else:
        raise AgentError(f"unknown agent {head!r}{suggestion(head, BUILT_IN)}; {_FORMS}")
    return Spec(source, name, _split_options(options, spec))


def _split_options(text: str, spec: str) -> dict[str, str]:
    options: dict[str, str] = {}
    for item in re.split(r",(?=\s*\w+\s*=)", text) if text.strip() else []:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or not key.isidentifier() or key in options:
            raise AgentError(
                f"{spec!r}: write each option once, as key=value, with commas between; not {item!r}"
            )
        options[key] = value
    return options


def _load_file(path: Path) -> ModuleType:
    """Run a file as a module, once for each content, so that an edited bot is never stale."""
    if not path.is_file():
        raise AgentError(f"there is no file {str(path)!r} (looked from {Path.cwd()})")
    source = path.read_bytes()
    path = path.resolve()
    name = f"ttr_sim_bot_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        neighbours_in(path.parent).adopt(module)
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _import(name: str) -> ModuleType:
    if "" not in sys.path:
        sys.path.append("")  # `ttr-sim NAME` then finds the modules that `python -m ttr_sim.NAME` does
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise AgentError(
                f"there is no module or agent {name!r}{suggestion(name, BUILT_IN)}; {_FORMS}"
            ) from None
        raise


def describe_failure(error: BaseException) -> str:
    """Return an exception from a user's code in one line, with the place that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    try:
        message = f"{error!s:.{LONGEST_MESSAGE}}"
    except Exception:
        message = "its message cannot be printed"
    return f"{type(error).__name__}: {message}{'' if isinstance(error, SyntaxError) else place}"


def find_factory(spec: Spec) -> Callable[..., Any]:
    """Return the class or function that a spec names."""
    try:
        module = (
            _load_file(Path(spec.source).expanduser())
            if spec.source.endswith(".py")
            else _import(spec.source)
        )
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot load {spec.source}: {describe_failure(error)}") from error
    found: Any = module
    for part in spec.name.split("."):
        found = getattr(found, part, None)
    if not callable(found):
        agents = [name for name, value in vars(module).items() if acting_method(value) and name != "Agent"]
        raise AgentError(
            f"{spec.source} has no class {spec.name!r}; its agents are: {', '.join(agents) or 'none'}"
        )
    return found


def _guess(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text


def _convert(text: str, parameter: inspect.Parameter | None, spec: str) -> Any:
    """Read an option's value, as its parameter's annotation or default says, or else by its look."""
    value = _guess(text)
    if parameter is None:
        return value
    annotation = parameter.annotation
    kind = annotation if isinstance(annotation, str) else getattr(annotation, "__name__", str(annotation))
    if kind.split(" | ")[0] == "str" or (
        annotation is parameter.empty and isinstance(parameter.default, str)
    ):
        return text
    if kind == "bool" and text.lower() in ("0", "1", "no", "yes"):
        return text.lower() in ("1", "yes")
    if kind in _TYPES and type(value) not in _TYPES[kind]:
        wanted = {"bool": "true or false", "int": "a whole number", "float": "a number"}[kind]
        raise AgentError(f"{spec!r}: {parameter.name} must be {wanted}, not {text!r}")
    return float(value) if kind == "float" else value


def _arguments(factory: Callable[..., Any], options: dict[str, str], spec: str) -> dict[str, Any]:
    if not options:
        return {}
    parameters = inspect.signature(factory).parameters
    named = [name for name, p in parameters.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters.values())
    for key in options:
        if key not in named and not takes_any:
            known = f"its options are {', '.join(named)}" if named else "it takes no options"
            raise AgentError(f"{spec!r}: unknown option {key!r}{suggestion(key, named)}; {known}")
    return {key: _convert(text, parameters.get(key), spec) for key, text in options.items()}


def takes_two(method: Any) -> bool:
    """Tell whether a method can be called as `act(view, rng)` and `finish(view, result)` are."""
    try:
        inspect.signature(method, follow_wrapped=False).bind("view", "other")
    except TypeError:
        return False
    except ValueError:  # a compiled callable may have no signature
        pass
    return True


def _build(factory: Callable[..., Any], arguments: dict[str, Any], label: str) -> Any:
    try:
        agent = factory(**arguments)
    except InputError as error:
        raise AgentError(f"{label!r}: {error}") from None
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot build {label!r}: {describe_failure(error)}") from error
    if not takes_two(acting_method(agent)):
        raise AgentError(
            f"{label!r} is no agent: it needs a method act(self, view, rng) or act_batch(self, views, rngs)"
        )
    return agent


def _surroundings(spec: Spec) -> Any:
    path = Path(spec.source).expanduser()
    return (
        neighbours_in(path.resolve().parent)
        if spec.source.endswith(".py") and path.is_file()
        else nullcontext()
    )


def make(spec: str) -> Any:
    """Build an agent from the text that the command line takes.

    Raises:
        AgentError: If the bot or an option is unknown, or the bot's own code fails.

    >>> make("planner")
    planner
    """
    parsed = parse_spec(spec)
    with _surroundings(parsed):
        factory = find_factory(parsed)
        return _build(factory, _arguments(factory, parsed.options, spec), spec)


def as_agent(given: Any) -> Any:
    """Return an agent, given one, a spec, a class or a factory."""
    if isinstance(given, str):
        return make(given)
    if acting_method(given) and not isinstance(given, type):
        return given
    if not callable(given):
        raise AgentError(
            f"{given!r} is no agent; give a spec, a class, a factory or an object with act(view, rng)"
        )
    return _build(given, {}, getattr(given, "__name__", repr(given)))
