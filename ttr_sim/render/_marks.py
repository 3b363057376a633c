"""How each thing on the table looks, as marks that any output can draw."""

from collections.abc import Iterable

import numpy as np

from ttr_sim.boards import Board, Route
from ttr_sim.render import _style as style
from ttr_sim.render._layout import Layout
from ttr_sim.render._pieces import Pieces
from ttr_sim.render._shapes import CIRCLE, HOUSE, SYMBOLS, Label, Mark, Shape, box, placed
from ttr_sim.render._style import CITY_RADIUS, INK, PAINTS, SEAT_COLORS, THICKNESS
from ttr_sim.render._tracks import Track

SYMBOL_SIZE = 3.3
LEADER_FROM = 22.0  # a name further than this from its city is tied to it by a line
WHITE = "#ffffff"


def rectangle(frame: Iterable[float]) -> np.ndarray:
    left, top, right, bottom = frame
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def spaces(
    track: Track, thickness: float = THICKNESS, radius: float = 2.5, grow: float = 0
) -> list[np.ndarray]:
    return [placed(box(length + grow, thickness, radius), *spot) for *spot, length in track.spaces]


def land(layout: Layout) -> list[Mark]:
    return [
        Shape(layout.coast, style.SHALLOWS, style.SHALLOWS, 16),
        Shape(layout.coast, style.LAND, style.COAST, 1.2),
    ]


def symbol(kind: str, spots: Iterable[Iterable[float]], size: float, color: str | None = None) -> list[Mark]:
    """A colour's symbol at each (x, y, angle)."""
    rings = [placed(ring * size, *spot) for spot in spots for ring in SYMBOLS[kind]]
    return [Shape(rings, color or ("#e9eaee" if kind == "black" else PAINTS[kind][1]))] if rings else []


def open_route(route: Route, track: Track) -> list[Mark]:
    """A tunnel has a toothed outline, and a ferry a locomotive on each space that takes one."""
    fill, ink = PAINTS[route.color]
    marks: list[Mark] = [Shape([track.line], None, style.RAIL, 1.6, (2, 3) if route.locomotives else ())]
    if route.tunnel:
        marks.append(Shape(spaces(track, THICKNESS - 0.5, 1, -1.5), fill, INK, 5.6, (3.2, 3)))
    marks.append(Shape(spaces(track, THICKNESS - route.tunnel, grow=-1.5 * route.tunnel), fill, ink, 1))
    first = (route.length - route.locomotives) // 2
    engines = np.isin(np.arange(route.length), range(first, first + route.locomotives))
    engine_ink = WHITE if route.color == "black" else INK
    return [
        *marks,
        *symbol("locomotive", track.spaces[engines, :3], 4.3, engine_ink),
        *symbol(route.color, track.spaces[~engines, :3], SYMBOL_SIZE),
    ]


def closed_route(track: Track) -> list[Mark]:
    return [Shape(spaces(track, THICKNESS + 5.5, grow=4.5), style.LAND, opacity=0.8)]


def trains(track: Track, seat: int) -> list[Mark]:
    """Coupled carriages from city to city, each with its seat's number."""
    color = SEAT_COLORS[seat]
    cars = spaces(track, THICKNESS + 3, 5.5, 1)
    return [
        Shape([car + np.array([0.8, 2]) for car in cars], INK, INK, 2.5, opacity=0.3),
        Shape([track.line], None, color, 5),
        Shape(cars, color, WHITE, 1.3),
        *(Label(str(seat), x, y, 11.5, WHITE) for x, y in track.spaces[:, :2]),
    ]


def station(spot: np.ndarray, seat: int) -> list[Mark]:
    x, y = spot
    return [
        Shape([placed(HOUSE, x + 0.8, y + 1, scale=13)], INK, INK, 3, opacity=0.35),
        Shape([placed(HOUSE, x, y - 1, scale=13)], SEAT_COLORS[seat], WHITE, 2),
        Label(str(seat), x, y + 1.5, 14, WHITE),
    ]


def city(layout: Layout, number: int, coast: str | None = None, fill: str | None = None) -> list[Mark]:
    """A city's dot and name. One on a coast, for the coast-to-coast bonus, has that coast's initial."""
    spot, name = layout.cities[number], layout.names[number]
    marks: list[Mark] = []
    if name.distance > LEADER_FROM:
        marks.append(Shape([np.array([spot, np.clip(spot, name.box[:2], name.box[2:])])], None, INK, 1))
    radius = CITY_RADIUS + (3.5 if fill else 2 if coast else 0)
    marks.append(Shape([CIRCLE * radius + spot], fill or WHITE, INK, 1.2 if fill else 2.4))
    if not fill:
        dot = Shape([CIRCLE * 3.2 + spot], INK)
        marks.append(Label(coast[0].upper(), spot[0], spot[1], 11.5) if coast else dot)
    return [*marks, *name.lines]


def card(kind: str, x: float, y: float) -> list[Mark]:
    fill, ink = PAINTS[kind]
    face = Shape([placed(box(32, 42, 5), x, y)], fill, ink, 1.2)
    return [face, *symbol(kind, [(x, y, 0)], 6.5)]


def ground(board: Board, layout: Layout) -> list[Mark]:
    """What lies under the trains."""
    routes = zip(board.routes, layout.tracks, strict=True)
    return land(layout) + [mark for route, track in routes for mark in open_route(route, track)]


def claims(layout: Layout, pieces: Pieces) -> list[Mark]:
    marks = [mark for index in sorted(pieces.closed) for mark in closed_route(layout.tracks[index])]
    return marks + [
        mark for index, seat in pieces.owners.items() for mark in trains(layout.tracks[index], seat)
    ]


def cities(board: Board, layout: Layout) -> list[Mark]:
    return [mark for number, place in enumerate(board.places) for mark in city(layout, number, place.coast)]


def stations(layout: Layout, pieces: Pieces) -> list[Mark]:
    return [mark for number, seat in pieces.stations.items() for mark in station(layout.cities[number], seat)]
