"""The public names, signatures and flags are those in the fixture. Run this file to write it anew."""

import ast
import importlib
import inspect
import textwrap
from pathlib import Path
from unittest import mock

import pytest

import ttr_sim
from ttr_sim.__main__ import COMMANDS
from ttr_sim._support import cli as _cli
from ttr_sim.env._common import make_arena

FIXTURE = Path(__file__).parent / "fixtures/public_interface.txt"
REGENERATE = "run `python tests/test_public_interface.py`"
ONLY_RECEIVED = {
    *("View", "Edition", "Result", "Results", "League", "CombinedLeague", "Forfeit", "ObservationLayout"),
    *("Observed", "Proposal", "Report", "Advice", "Move", "Belief"),
}
OPERATORS = {"__getitem__", "__iter__", "__len__"}


class Optional:
    def __repr__(self):
        return "..."


def signature(function):
    """Without `self`, annotations or default values."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else Optional())
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters))


def is_ours(kind):
    return kind.__module__.startswith("ttr_sim.")


def members(kind):
    """What this package gives a class and its instances, by name."""
    names = set()
    for base in filter(is_ours, kind.__mro__):
        names |= {*vars(base), *inspect.get_annotations(base)}
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(base)))):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                names |= {node.attr} if ast.unparse(node.value) == "self" else set()
    return sorted(name for name in names if not name.startswith("_") or name in OPERATORS)


def class_lines(path, kind):
    if issubclass(kind, BaseException):
        yield f"{path} subclasses {kind.__base__.__name__}"
    else:
        yield path if kind.__name__ in ONLY_RECEIVED else path + signature(kind)
    for name in members(kind):
        member = getattr(kind, name, None)
        is_method = inspect.isfunction(member) or inspect.ismethod(member)
        yield f"{path}.{name}{signature(member) if is_method else ''}"


def name_lines():
    package = Path(ttr_sim.__file__).parent
    modules = [
        f"ttr_sim.{path.stem}" for path in sorted(package.glob("[a-z]*")) if path.suffix in ("", ".py")
    ]
    listed = set()
    for module in map(importlib.import_module, ["ttr_sim", *modules]):
        for name in sorted(module.__all__):
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            if value in listed:
                yield path
            elif inspect.isclass(value):
                yield from class_lines(path, value)
            else:
                yield path + signature(value)
            listed.add(value)


def flag_lines():
    for command in sorted(COMMANDS):
        with mock.patch.object(_cli, "run", lambda parser, *_: parser):
            parser = importlib.import_module(f"ttr_sim.{command}").main([])
        for action in parser._actions:
            values = {None: " VALUE", 0: "", "?": " [VALUE]", "+": " VALUE ...", "*": " [VALUE ...]"}
            choices = f" ({', '.join(action.choices)})" if action.choices else ""
            for flag in action.option_strings or [f"<{action.dest}>"]:
                if flag not in ("-h", "--help"):
                    required = " (required)" * (action.required and flag.startswith("-"))
                    yield f"ttr-sim {command} {flag}{values[action.nargs]}{choices}{required}"


def interface():
    passed_on = [f"ttr_sim.env: **arguments takes {name}" for name in make_arena.__kwdefaults__]
    return [*name_lines(), *passed_on, *flag_lines()]


@pytest.fixture(scope="module")
def today():
    return set(interface())


@pytest.fixture(scope="module")
def promised():
    return set(FIXTURE.read_text(encoding="utf-8").splitlines())


def test_nothing_public_is_removed_or_changed(promised, today):
    lost = "\n".join(sorted(promised - today))
    assert not lost, f"Programs rely on these:\n{lost}\nIf every call that worked still does, {REGENERATE}."


def test_everything_public_is_in_the_fixture(promised, today):
    new = "\n".join(sorted(today - promised))
    assert not new, f"These are new:\n{new}\nIf they are to stay for ever, {REGENERATE}."


if __name__ == "__main__":
    FIXTURE.write_text("".join(f"{line}\n" for line in interface()), encoding="utf-8")
