"""Pictures as arrays of pixels. What never changes on a board is painted once."""

from functools import lru_cache

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D

from ttr_sim._support.errors import whole_number
from ttr_sim.boards import Board
from ttr_sim.render._marks import rectangle
from ttr_sim.render._paint import paint
from ttr_sim.render._scene import Subject, fixed_marks, scene_of
from ttr_sim.render._shapes import Mark, Shape
from ttr_sim.render._style import SEA

BLOCK = 16  # video encoders like heights that are a multiple of this
DPI = 72


class _Canvas:
    def __init__(self, frame: tuple[float, ...], width: int) -> None:
        left, top, right, bottom = frame
        scale = width / (right - left)
        height = BLOCK * int(np.ceil((bottom - top) * scale / BLOCK))
        self.renderer = RendererAgg(width, height, DPI)
        self.pixels = np.asarray(self.renderer.buffer_rgba())
        self.transform = Affine2D().translate(-left, -bottom).scale(scale, -scale)
        self.frame = (left, bottom - height / scale, right, bottom)

    def paint(self, marks: list[Mark]) -> np.ndarray:
        paint(self.renderer, marks, self.transform)
        return self.pixels


@lru_cache(maxsize=4)
def _fixed_layers(board: Board, frame: tuple[float, ...], width: int) -> tuple[np.ndarray, ...]:
    """Return the ground's pixels; then the places, colours and opacities of the pixels that the cities touch."""
    ground, cities = fixed_marks(board)
    canvas = _Canvas(frame, width)
    below = canvas.paint([Shape([rectangle(canvas.frame)], SEA, SEA, 4), *ground]).copy()
    above = _Canvas(frame, width).paint(cities).reshape(-1, 4)
    touched = np.flatnonzero(above[:, 3])
    return below, touched, above[touched, :3], above[touched, 3:] / np.float32(255)


def rgb_array(subject: Subject, *, width: int = 960) -> np.ndarray:
    """Return the picture of a board, an edition, a game or a view, as a new uint8 array (height, width, 3).

    Every game and view on one board gives the same shape.
    """
    width = whole_number(width, "width", 64, 8192)
    scene = scene_of(subject)
    frame = tuple(scene.frame)
    below, touched, colors, opacity = _fixed_layers(scene.board, frame, width)
    canvas = _Canvas(frame, width)
    canvas.pixels[:] = below
    flat = canvas.paint(scene.claims).reshape(-1, 4)
    flat[touched, :3] = (colors * opacity + flat[touched, :3] * (1 - opacity)).round()
    return canvas.paint(scene.top)[..., :3].copy()
