"""Self-contained HTML pages.

A report's template starts with `{% extends "base.html" %}`, fills the block `content` (and `style`, if it
likes), and may use the macros `table` and `figure` from "parts.html". It is rendered with a `title` and an
optional `subtitle`. Every value is escaped, and a report loads nothing and runs no script.
"""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, MUTED, RULE, ACCENT, WARM = "#1d2430", "#5d6675", "#dde1e7", "#1f5fa8", "#c2571a"
_STYLE: Any = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "svg.fonttype": "none",  # the browser has fonts for more scripts
    "svg.hashsalt": "ttr-sim",  # the same figure gives the same bytes
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": INK,
}


def render(template: Path, **values: Any) -> str:
    """Return the page that a template file gives for these values.

    `asset(name)` in it is a file beside it, as it is.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def asset(name: str) -> Markup:
        return Markup(template.with_name(name).read_text(encoding="utf-8"))

    return environment.get_template(template.name).render(values, asset=asset)


@contextmanager
def drawing(width: float, height: float) -> Iterator["Figure"]:
    """Return a figure in the pages' style, sized in inches. Draw on it and `embed` it inside the `with` block."""
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _STYLE]):
        yield Figure((width, height), layout="constrained")


def embed(figure: "Figure") -> str:
    """Return a figure as an address for the `figure` macro."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
