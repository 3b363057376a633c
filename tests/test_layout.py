"""What import-linter cannot see: private attributes."""

import ast
from collections import defaultdict
from pathlib import Path

import ttr_sim

ROOT = Path(ttr_sim.__file__).parent
TREES = {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")}


def private_attributes(tree):
    """Those that a module defines, and those that it uses."""
    defined, used = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr.startswith("_") and not node.attr.endswith("__"):
            is_own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if is_own else used).add(node.attr)
        elif isinstance(node, ast.ClassDef):
            for member in node.body:
                targets = getattr(member, "targets", [getattr(member, "target", None)])
                defined |= {getattr(member, "name", None), *(getattr(each, "id", None) for each in targets)}
    return defined, used


def test_no_package_reaches_for_anothers_private_attribute():
    owners, users = defaultdict(set), defaultdict(set)
    for path, tree in TREES.items():
        for names, packages in zip(private_attributes(tree), (owners, users), strict=True):
            for name in names:
                packages[name].add(path.parts[0])
    for name in ("_asdict", "_fields", "_replace"):  # public on any named tuple
        owners.pop(name, None)
    assert {
        name: users[name] - owners[name] for name in users if owners[name] and users[name] - owners[name]
    } == {}
