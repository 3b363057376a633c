"""Marks on Matplotlib's renderers. Lines and text scale with the picture, as they do in SVG."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform

from ttr_sim.render._marks import rectangle
from ttr_sim.render._scene import Subject, scene_of
from ttr_sim.render._shapes import BASELINE, HALO, Label, Mark, Shape, text_width
from ttr_sim.render._style import SEA

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE_WIDTH = 11.0  # inches


@lru_cache(maxsize=2048)
def _lettering(text: str) -> Path:
    """Return a text's outline at size 1, narrowed to the room that it was given, and centred in that room."""
    font = FontProperties(family=["sans-serif"], weight="bold")
    outline, codes = text_to_path.get_text_path(font, text, ismath=False)
    if not len(codes):
        return Path(np.empty((0, 2)))
    points = np.array(outline, float) / text_to_path.FONT_SCALE * (1, -1)
    across = points[np.array(codes) != Path.CLOSEPOLY, 0]
    room = text_width(text, 1)
    points[:, 0] = (points[:, 0] - across.min() - np.ptp(across) / 2) * min(0.95, room / np.ptp(across))
    return Path(points + np.array([room / 2, BASELINE]), codes)


def _paths(mark: Mark) -> Iterator[tuple[Path, Shape]]:
    if isinstance(mark, Label):
        letters = _lettering(mark.text)
        left = mark.x - mark.align * text_width(mark.text, mark.size)
        path = Path(np.asarray(letters.vertices) * mark.size + (left, mark.y), letters.codes)
        if mark.halo:
            yield path, Shape((), mark.halo, mark.halo, HALO * mark.size)
        yield path, Shape((), mark.color)
    elif mark.rings:
        closed = mark.fill is not None
        rings = [Path(np.vstack([ring, ring[:1]]) if closed else ring, closed=closed) for ring in mark.rings]
        yield Path.make_compound_path(*rings), mark


def paint(renderer: Any, marks: Iterable[Mark], transform: Transform, clip: Any = None) -> None:
    matrix = transform.get_affine().get_matrix()
    scale = abs(matrix[0, 0]) / renderer.points_to_pixels(1.0)  # points for each unit
    for mark in marks:
        for path, shape in _paths(mark):
            pen = renderer.new_gc()
            pen.set_clip_rectangle(clip)
            pen.set_snap(False)
            pen.set_joinstyle("round")
            pen.set_foreground(to_rgba(shape.stroke or "none", shape.opacity))
            pen.set_linewidth(shape.width * scale if shape.stroke else 0)
            pen.set_dashes(0, [length * scale for length in shape.dash] or None)
            face = to_rgba(shape.fill, shape.opacity) if shape.fill else None
            renderer.draw_path(pen, path, Affine2D(matrix), face)
            pen.restore()


class Picture(Artist):
    """All the marks of a picture, as one artist."""

    def __init__(self, marks: list[Mark]) -> None:
        super().__init__()
        self.marks = marks

    def draw(self, renderer: Any) -> None:
        if self.get_visible():
            clip = self.axes.bbox if self.axes else self.get_clip_box()
            paint(renderer, self.marks, self.get_transform(), clip)


def show(marks: list[Mark], frame: np.ndarray, sea: str, ax: "Axes | None", extra_width: float = 0) -> "Axes":
    """Put marks on axes, which are made if there are none."""
    left, top, right, bottom = frame
    if ax is None:
        from matplotlib import pyplot

        height = FIGURE_WIDTH * min((bottom - top) / (right - left), 1.2)
        _, ax = pyplot.subplots(figsize=(FIGURE_WIDTH + extra_width, height), layout="constrained")
    ax.add_artist(Picture([Shape([rectangle(frame)], sea), *marks]))
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    return ax


def draw(subject: Subject, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a board, an edition, a game or a view on Matplotlib axes, by default new ones. Return them."""
    scene = scene_of(subject)
    return show(scene.marks(), scene.frame, SEA, ax)
