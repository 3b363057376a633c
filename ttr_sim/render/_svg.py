"""Marks as SVG."""

import re
from collections.abc import Iterable
from html import escape

import numpy as np

from ttr_sim.render._scene import Subject, scene_of
from ttr_sim.render._shapes import BASELINE, HALO, Label, Mark, Shape, text_width
from ttr_sim.render._style import SEA

FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
SHOWN_WIDTH = 900
_LATIN = re.compile("[ -\u024f…]{4,}")
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """Return text that stays text in XML and HTML."""
    return escape(_NOT_XML.sub(" ", text))


def _ring(ring: np.ndarray) -> str:
    """Write a ring as a start and steps, which are shorter than places."""
    x, y, *steps = (np.diff((ring * 10).round(), axis=0, prepend=0) / 10 + 0.0).ravel().tolist()
    return f"M{x:g} {y:g}l{' '.join(f'{step:g}' for step in steps)}".replace(" -", "-")


def _shape(shape: Shape) -> str:
    path = "".join(_ring(ring) + ("z" if shape.fill else "") for ring in shape.rings)
    paint = f'fill="{shape.fill or "none"}"'
    if shape.stroke:
        paint += f' stroke="{shape.stroke}" stroke-width="{shape.width:g}"'
    if shape.dash:
        paint += f' stroke-dasharray="{" ".join(map(str, shape.dash))}"'
    if shape.opacity < 1:
        paint += f' opacity="{shape.opacity:g}"'
    return f'<path d="{path}" {paint}/>'


def _label(label: Label) -> str:
    paint = f'font-size="{label.size:.1f}" fill="{label.color}"'
    if label.align:
        paint += ' text-anchor="middle"'
    if label.halo:
        paint += f' stroke="{label.halo}" stroke-width="{HALO * label.size:.1f}" paint-order="stroke"'
        if _LATIN.fullmatch(
            label.text
        ):  # a wide font would run into the next name; other scripts' widths are guesses
            paint += f' textLength="{text_width(label.text, label.size):.1f}" lengthAdjust="spacingAndGlyphs"'
    y = label.y + BASELINE * label.size
    return f'<text x="{label.x:.1f}" y="{y:.1f}" {paint}>{plain(label.text)}</text>'


def elements(marks: Iterable[Mark]) -> str:
    return "".join(_label(mark) if isinstance(mark, Label) else _shape(mark) for mark in marks)


def document(frame: Iterable[float], body: str, attributes: str = "") -> str:
    left, top, right, bottom = frame
    view = f"{left:g} {top:g} {right - left:g} {bottom - top:g}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" '
        f'font-family="{FONT}" font-weight="bold" stroke-linejoin="round" {attributes}>{body}</svg>'
    )


def svg(subject: Subject) -> str:
    """Return the picture of a board, an edition, a game or a view, as the text of an SVG file."""
    scene = scene_of(subject)
    left, top, right, bottom = scene.frame
    sea = f'<rect x="{left:g}" y="{top:g}" width="{right - left:g}" height="{bottom - top:g}" fill="{SEA}"/>'
    size = f'width="{SHOWN_WIDTH}" height="{SHOWN_WIDTH * (bottom - top) / (right - left):.0f}"'
    attributes = (
        f'{size} style="max-width:100%;height:auto" role="img" aria-label="{plain(scene.board.name)}"'
    )
    return document(scene.frame, sea + elements(scene.marks()), attributes)
