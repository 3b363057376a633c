"""A page of a PDF. Places and sizes on it are in millimetres from its top left corner, and type is in points."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from ttr_sim._support.errors import InputError
from ttr_sim.render._paint import Picture
from ttr_sim.render._shapes import Mark

PAPERS = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
MARGIN = 12.0  # most printers reach to 5 mm from the edge, and the joining marks lie between
INCH = 25.4
POINT = INCH / 72
WORD_GAP = 0.42  # in font sizes, with the room at the ends of the two words
BLACK = "#000000"

Box = Sequence[float] | np.ndarray  # left, top, right and bottom


class Page:
    """A sheet of paper, to draw marks and write text on."""

    def __init__(self, size: Sequence[float]) -> None:
        from matplotlib.figure import Figure  # slow to import, and other pictures do without it

        self.width, self.height = size
        self.figure = Figure((self.width / INCH, self.height / INCH))
        upright = Affine2D().translate(0, -self.height).scale(1 / INCH, -1 / INCH)
        self.transform = upright + self.figure.dpi_scale_trans

    def draw(
        self, marks: list[Mark], scale: float = 1.0, origin: Iterable[float] = (0, 0), clip: Box | None = None
    ) -> None:
        """Draw marks at `scale` millimetres to their unit, with their (0, 0) at `origin`."""
        picture = Picture(marks)
        picture.set_transform(Affine2D().scale(scale).translate(*origin) + self.transform)
        if clip is not None:
            left, top, right, bottom = clip
            picture.set_clip_box(TransformedBbox(Bbox.from_extents(left, bottom, right, top), self.transform))
        self.figure.add_artist(picture)

    def write(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        *,
        bold: bool = False,
        align: str = "left",
        room: float = np.inf,
        turn: float = 0,
    ) -> None:
        """Write one line, centred on `y`, and smaller if it would be wider than `room`."""
        size *= min(1, room / max(width_of(text, size, bold), POINT))
        self.figure.text(
            x,
            y,
            text,
            transform=self.transform,
            fontproperties=_font(size, bold),
            color=BLACK,
            horizontalalignment=align,
            verticalalignment="center_baseline",
            rotation=turn,
            rotation_mode="anchor",
            parse_math=False,
        )


def _font(size: float, bold: bool) -> FontProperties:
    return FontProperties(family=["sans-serif"], weight="bold" if bold else "normal", size=size)


@lru_cache(maxsize=4096)
def _width_at_one_point(text: str, bold: bool) -> float:
    return text_to_path.get_text_width_height_descent(text, _font(1, bold), ismath=False)[0]


def width_of(text: str, size: float, bold: bool = False) -> float:
    """Measure a line word by word, since measuring is slow and words repeat."""
    letters = sum(_width_at_one_point(word, bold) for word in text.split())
    return POINT * size * (letters + WORD_GAP * text.count(" "))


def wrapped(text: str, size: float, room: float) -> list[str]:
    """Break a paragraph into lines that fit."""
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def check_lettering(names: Iterable[str]) -> None:
    """Refuse a name that would be printed as empty boxes."""
    font = get_font(findfont(_font(10, bold=True)))
    for name in names:
        if not all(font.get_char_index(ord(letter)) for letter in name):
            raise InputError(
                f"the font {font.family_name} lacks a letter of {name!r}; "
                "name one that has it as font.sans-serif, in a file matplotlibrc in this folder"
            )
