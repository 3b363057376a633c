"""Finding the modules that a bot's source imports, even within a function, without running it."""

import ast
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path


def imported_files(sources: Iterable[Path], wanted: Callable[[Path], bool]) -> set[Path]:
    """Find the `wanted` files that some Python files import from their own folders, directly or through each other."""
    found: set[Path] = set()
    waiting = [(source, _import_root(source)) for source in sources if source.suffix == ".py"]
    while waiting:
        source, root = waiting.pop()
        new = set(filter(wanted, _candidates(source, root))) - found
        found |= new
        waiting += [(path, root) for path in new]
    return found


def _import_root(source: Path) -> Path:
    """Return the folder that a file's absolute imports start from: its own, or the one that holds its package."""
    return next((folder for folder in source.parents if not (folder / "__init__.py").exists()), source.parent)


def _candidates(source: Path, root: Path) -> Iterator[Path]:
    """Return every path that an import in a file could stand for."""
    try:
        tree = ast.parse(source.read_bytes())
    except (OSError, SyntaxError, ValueError):  # it may be for another Python, or never be imported
        return
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, package = getattr(node, "level", 0), getattr(node, "module", None)
        for folder in source.parents[level - 1 : level] if level else (root, source.parent):
            for alias in node.names:
                path = folder
                for name in f"{package or ''}.{alias.name}".strip(".").split("."):
                    path /= name
                    yield path.with_suffix(".py")
                    yield path / "__init__.py"
