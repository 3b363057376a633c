"""A number for each route or city, shown by colour."""

from collections.abc import Callable, Hashable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize, to_hex

from ttr_sim._support.errors import InputError, suggestion
from ttr_sim.boards import Board, Route
from ttr_sim.render import _marks
from ttr_sim.render._layout import layout_of
from ttr_sim.render._paint import show
from ttr_sim.render._scene import Subject, board_of
from ttr_sim.render._shapes import Label, Mark, Shape
from ttr_sim.render._style import INK, THICKNESS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SEA, LAND, COAST, BLANK = "#eef2f4", "#fbfaf7", "#d9dfe0", "#c5c3bd"
BAR_WIDTH = 1.0  # inches


def _route_indices(board: Board, key: Hashable) -> list[int]:
    routes = board.routes
    if isinstance(key, Integral):
        found = [int(key)] if 0 <= int(key) < len(routes) else []
    elif isinstance(key, Route):
        found = [index for index, route in enumerate(routes) if route == key]
    elif isinstance(key, tuple) and len(key) in (2, 3):
        ends = set(key[:2])
        color = key[2:]
        found = [
            i for i, route in enumerate(routes) if set(route[:2]) == ends and color in ((), (route.color,))
        ]
    else:
        found = []
    if not found:
        raise InputError(
            f"the board has no route {key!r}; name one by its index in board.routes, by the Route, "
            "or as (a, b) or (a, b, color)"
        )
    return found


def _city_indices(board: Board, key: Hashable) -> list[int]:
    if isinstance(key, Integral) and 0 <= int(key) < len(board.cities):
        return [int(key)]
    if key not in board.cities:
        raise InputError(f"the board has no city {key!r}{suggestion(key, board.cities)}")
    return [board.cities.index(key)]


def _numbers(board: Board, given: Any, noun: str, find: Callable[[Board, Hashable], list[int]]) -> np.ndarray:
    """Return one float for each of the board's routes or cities, NaN where none is given."""
    values = np.full(len(getattr(board, noun)), np.nan)
    if given is None:
        return values
    keyed = dict(given.items()) if hasattr(given, "items") else None
    try:
        numbers = np.array(given if keyed is None else list(keyed.values()), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{noun}` must hold numbers: {error}") from None
    if keyed is not None and numbers.shape == (len(given),):
        for key, number in zip(keyed, numbers, strict=True):
            values[find(board, key)] = number
        return values
    if numbers.shape != values.shape or keyed is not None:
        raise InputError(
            f"`{noun}` needs one number for each of the board's {len(values)} {noun}, "
            "or a mapping with one number for each key"
        )
    return numbers


def _scale(values: np.ndarray, diverging: bool, limits: Sequence[float] | None) -> Normalize:
    finite = values[np.isfinite(values)]
    if limits is not None:
        if np.shape(limits) != (2,) or not limits[0] < limits[1]:
            raise InputError(f"`limits` must be (low, high) with low below high, not {limits!r}")
        return Normalize(limits[0], limits[1])
    if diverging:
        reach = np.abs(finite).max(initial=0) or 1
        return Normalize(-reach, reach)
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    return Normalize(low, high) if low < high else Normalize(low - 0.5, high + 0.5)


def _heat_marks(board: Board, routes: np.ndarray, cities: np.ndarray, colors: ScalarMappable) -> list[Mark]:
    def color(value: Any) -> str | None:
        rgba: Any = colors.cmap(colors.norm(value))
        return None if np.isnan(value) else to_hex(rgba)

    layout = layout_of(board)
    marks: list[Mark] = [Shape(layout.coast, LAND, COAST), *_marks.country_names(layout)]
    for track, fill in zip(layout.tracks, map(color, routes), strict=True):
        marks.append(Shape([track.line], None, BLANK, 1.5))
        if fill:
            marks.append(Shape(_marks.spaces(track, THICKNESS + 1, grow=1.5), fill, INK, 0.6))
        else:
            marks.append(Shape(_marks.spaces(track, THICKNESS / 2), LAND, BLANK, 1))
    for number, fill in enumerate(map(color, cities)):
        dot_and_name = _marks.city(board, layout, number, fill)
        marks += [
            mark._replace(halo=mark.halo and LAND) if isinstance(mark, Label) else mark
            for mark in dot_and_name
        ]
    return marks


def heat_map(
    subject: Subject,
    routes: Any = None,
    cities: Any = None,
    *,
    ax: "Axes | None" = None,
    label: str = "",
    diverging: bool = False,
    limits: Sequence[float] | None = None,
    cmap: str | Colormap | None = None,
    colorbar: bool = True,
) -> "Axes":
    """Colour a board's routes, its cities or both by a number, on one scale, and return the axes.

    Args:
        routes: A number for each of `board.routes`, or a dict or Series keyed by index, `Route`, `(a, b)`
            or `(a, b, color)`. A route that is left out, or NaN, is drawn thin and blank.
        cities: A number for each of `board.cities`, or a dict or Series keyed by name.
        label: The colour bar's caption.
        diverging: Centre the scale on 0, with blue below and red above.
        limits: The numbers at the two ends of the scale. By default it spans the data.
    """
    board = board_of(subject)
    if routes is None and cities is None:
        raise InputError("a heat map needs `routes`, `cities` or both; `draw` shows the plain board")
    if isinstance(cmap, str) and cmap not in colormaps:
        raise InputError(f"Matplotlib has no colour map {cmap!r}{suggestion(cmap, colormaps)}")
    by_route = _numbers(board, routes, "routes", _route_indices)
    by_city = _numbers(board, cities, "cities", _city_indices)
    scale = _scale(np.concatenate([by_route, by_city]), diverging, limits)
    colors = ScalarMappable(scale, cmap or ("RdBu_r" if diverging else "YlGnBu"))
    marks = _heat_marks(board, by_route, by_city, colors)
    ax = show(marks, layout_of(board).frame, SEA, ax, BAR_WIDTH * colorbar)
    if colorbar:
        bar = ax.figure.colorbar(colors, ax=ax, fraction=0.03, pad=0.015, shrink=0.7, aspect=28)
        bar.set_label(label, parse_math=False)
    return ax
