"""Writing a stored league's report."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from ttr_sim._support.errors import InputError
from ttr_sim._support.files import write_whole
from ttr_sim.league._combining import combined
from ttr_sim.league._report import export
from ttr_sim.league._run import load
from ttr_sim.league._store.manifest import MANIFEST, read_manifest
from ttr_sim.league._summary import unfinished_warning

_TABLES = {"csv": export.to_csv, "markdown": export.to_markdown, "latex": export.to_latex}
FORMATS = ("html", *_TABLES)
_SUFFIXES = {".html": "html", ".htm": "html", ".csv": "csv", ".md": "markdown", ".tex": "latex"}


def write_report(folders: Sequence[Path], form: str | None, out: Path | None) -> None:
    """Write a page or a table, and print where it is. A table with no `out` is printed itself."""
    folders = [folder.expanduser() for folder in folders]
    for folder in folders:
        out = None if out is None else _checked_place(out.expanduser(), folder)
    form = form or ("html" if out is None else _SUFFIXES.get(out.suffix.lower()))
    if form is None:
        raise InputError(
            f"cannot tell the format of {out}; end it in {', '.join(_SUFFIXES)}, or give --format"
        )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        parts = [load(folder) for folder in folders]
    league = parts[0] if len(parts) == 1 else combined(parts, list(map(str, folders)))
    from_loading = [str(each.message) for each in caught if each.category is UserWarning]
    grave = [*from_loading, *filter(None, [unfinished_warning(league)])]
    for warning in grave:
        print(f"warning: {warning}", file=sys.stderr)
    if form == "html":
        from ttr_sim.league._report.page import page

        text = page(league, list(zip(parts, map(read_manifest, folders), strict=True)), grave)
        out = out or (folders[0] / "report.html" if len(folders) == 1 else Path("combined.html"))
    else:
        text = _TABLES[form](league, from_loading)
    if out is None:
        print(text, end="")
        return
    needs_mark = form == "csv" and not text.isascii()  # or Excel misreads the names
    write_whole(out, "\ufeff" * needs_mark + text)
    print(out)


def _checked_place(out: Path, folder: Path) -> Path:
    from ttr_sim.league._store.parts import FORFEITS, GAMES, MOVES  # it loads Arrow

    if out.is_dir():
        raise InputError(f"{out} is a folder; --out takes a file, such as {out / 'report.html'}")
    if any(
        out.resolve().is_relative_to((folder / name).resolve()) for name in (MANIFEST, GAMES, MOVES, FORFEITS)
    ):
        raise InputError(f"{out} is among the league's own files; write the report somewhere else")
    return out
