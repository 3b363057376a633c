"""The two things that every picture is made of, shapes and labels, and a stock of outlines."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttr_sim.render._style import INK


class Shape(NamedTuple):
    """Polygons or, without a fill, lines. Each ring is an (n, 2) array; y grows downwards."""

    rings: Sequence[np.ndarray]
    fill: str | None = None
    stroke: str | None = None
    width: float = 1.0
    dash: tuple[float, ...] = ()
    opacity: float = 1.0


class Label(NamedTuple):
    """One line of bold text, centred on `y`. `align` is the share of its width that lies left of `x`."""

    text: str
    x: float
    y: float
    size: float
    color: str = INK
    halo: str | None = None
    align: float = 0.5


Mark = Shape | Label
BASELINE = 0.35  # below a label's centre, in font sizes
HALO = 0.26

_LETTER_WIDTHS = (("iljI.,'· ", 0.28), ("ftr-()", 0.35), ("mwMW", 0.87), ("aceksvxyz0123456789", 0.556))


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    usual = 0.71 if letter.isupper() else 0.61
    return next((width for letters, width in _LETTER_WIDTHS if letter in letters), usual)


def text_width(text: str, size: float) -> float:
    """Return the room that a label is given, whichever font draws it."""
    return size * sum(map(_letter_width, unicodedata.normalize("NFD", text)))


def placed(ring: np.ndarray, x: float, y: float, angle: float = 0.0, scale: float = 1.0) -> np.ndarray:
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return ring @ np.array([[cos, sin], [-sin, cos]]) + (x, y)


def star(points: int, outer: float = 1.0, inner: float | None = None) -> np.ndarray:
    """Return a star that points up or, without `inner`, a regular polygon."""
    radii = np.resize([outer, inner] if inner else [outer], points * (2 if inner else 1))
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([radii * np.sin(angles), -radii * np.cos(angles)])


def box(length: float, height: float, radius: float) -> np.ndarray:
    """Return a rounded rectangle around the origin."""
    radius = min(radius, length / 2, height / 2)
    steps = np.linspace(0, np.pi / 2, 3 if radius < 4 else 6)
    corners = []
    for quarter, (right, down) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        angles = steps + quarter * np.pi / 2
        centre = (right * (length / 2 - radius), down * (height / 2 - radius))
        corners.append(radius * np.column_stack([np.cos(angles), np.sin(angles)]) + centre)
    return np.concatenate(corners)


def _outline(*numbers: float) -> np.ndarray:
    return np.array(numbers, float).reshape(-1, 2)


CIRCLE = star(24)
HOUSE = _outline(0, -1.2, 1.2, -0.2, 0.92, -0.2, 0.92, 0.95, -0.92, 0.95, -0.92, -0.2, -1.2, -0.2)
_PLUS = np.concatenate(
    [placed(_outline(-0.33, -1.05, 0.33, -1.05, 0.33, -0.33), 0, 0, turn * np.pi / 2) for turn in range(4)]
)
_ENGINE = _outline(
    *(-1.7, -1.15, -0.35, -1.15, -0.35, -0.45, 0.7, -0.45, 0.55, -1.15, 1.3, -1.15, 1.15, -0.45),
    *(1.45, -0.3, 1.45, 0.25, 1.9, 0.8, 1.3, 0.8, 1.3, 0.45, -1.55, 0.45, -1.55, -0.85, -1.7, -0.85),
)

# Each colour's symbol, about 1 in radius, for readers who cannot tell the colours apart.
SYMBOLS: dict[str, list[np.ndarray]] = {
    "red": [star(12, 0.92)],
    "orange": [placed(star(4, 1.15), 0, 0, np.pi / 4)],
    "yellow": [star(5, 1.25, 0.52)],
    "green": [placed(star(3, 1.25), 0, 0.25)],
    "blue": [star(4, 1.15) * (1.3, 1)],
    "pink": [_PLUS],
    "white": [star(12, 1.05), star(12, 0.6)[::-1]],
    "black": [placed(box(0.55, 2, 0.1), x, 0) for x in (-0.55, 0.55)],
    "gray": [],
    "locomotive": [_ENGINE, *(placed(star(10, 0.42), x, 0.8) for x in (-1.05, -0.15, 0.75))],
}
