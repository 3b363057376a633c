"""How each thing on the table looks, as marks that any output can draw."""

from collections.abc import Iterable

import numpy as np

from ttr_sim.boards import Board, City, Route
from ttr_sim.render import _style as style
from ttr_sim.render._layout import Layout
from ttr_sim.render._pieces import Pieces
from ttr_sim.render._regions import Region
from ttr_sim.render._shapes import CIRCLE, HOUSE, SYMBOLS, Label, Mark, Shape, box, placed, star, text_width
from ttr_sim.render._style import CITY_RADIUS, INK, PAINTS, SEAT_COLORS, STAR_RADIUS, THICKNESS
from ttr_sim.render._tracks import Track

SYMBOL_SIZE = 3.3
LEADER_FROM = 22.0  # a name further than this from its city is tied to it by a line
BLOCK = 52.0  # between the streets of a town
WHITE = "#ffffff"


def rectangle(frame: Iterable[float]) -> np.ndarray:
    left, top, right, bottom = frame
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def spaces(
    track: Track, thickness: float = THICKNESS, radius: float = 2.5, grow: float = 0
) -> list[np.ndarray]:
    return [placed(box(length + grow, thickness, radius), *spot) for *spot, length in track.spaces]


def land(layout: Layout) -> list[Mark]:
    abroad = [Shape(region.rings, region.fill, style.PANEL, 2.5) for region in layout.countries]
    districts = [Shape(region.rings, region.fill) for region in layout.districts]
    if layout.town:
        paper = Shape([rectangle(layout.frame + BLOCK * np.array([-1, -1, 1, 1]))], style.LAND)
        streets = Shape(_streets(layout.frame), None, style.STREET, 3, opacity=0.7)
        return [paper, *abroad, Shape(layout.coast, style.LAND), *districts, streets]
    shores = [layout.coast, *(region.rings for region in layout.countries)]
    shallows = [Shape(rings, style.SHALLOWS, style.SHALLOWS, 16) for rings in shores]
    return [*shallows, *abroad, Shape(layout.coast, style.LAND, style.COAST, 1.2), *districts]


def _streets(frame: np.ndarray) -> list[np.ndarray]:
    """Return a slanting grid with uneven blocks, as large as the picture."""
    reach = np.linalg.norm(frame[2:] - frame[:2]) / 2
    offsets = np.arange(-reach, reach, BLOCK)
    offsets += BLOCK / 4 * np.sin(2.4 * np.arange(len(offsets)))
    lines = [np.array([(offset, -reach), (offset, reach)]) for offset in offsets]
    x, y = (frame[:2] + frame[2:]) / 2
    return [placed(line, x, y, 0.2 + turn) for turn in (0, np.pi / 2) for line in lines]


def country_names(layout: Layout) -> list[Mark]:
    return [region.name for region in layout.countries if region.name]


def symbol(kind: str, spots: Iterable[Iterable[float]], size: float, color: str | None = None) -> list[Mark]:
    """Return a colour's symbol at each (x, y, angle)."""
    rings = [placed(ring * size, *spot) for spot in spots for ring in SYMBOLS[kind]]
    return [Shape(rings, color or ("#e9eaee" if kind == "black" else PAINTS[kind][1]))] if rings else []


def open_route(
    route: Route, track: Track, symbol_size: float = SYMBOL_SIZE, ink: str | None = None
) -> list[Mark]:
    """Draw a route's spaces. A tunnel has a toothed outline, and a ferry a locomotive on each space that takes one.

    `ink` replaces the colour's own, for outlines and symbols.
    """
    fill, ink = PAINTS[route.color][0], ink or PAINTS[route.color][1]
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
        *symbol(
            route.color, track.spaces[~engines, :3], symbol_size, None if route.color == "black" else ink
        ),
    ]


def closed_route(track: Track) -> list[Mark]:
    return [Shape(spaces(track, THICKNESS + 5.5, grow=4.5), style.LAND, opacity=0.8)]


def trains(track: Track, seat: int) -> list[Mark]:
    """Draw coupled carriages from city to city, each with its seat's number."""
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


def city(board: Board, layout: Layout, number: int, fill: str | None = None) -> list[Mark]:
    """Return a city's mark and name. With a `fill`, as on a heat map, the mark shows only that."""
    place, spot, name = board.places[number], layout.cities[number], layout.names.get(number)
    marks: list[Mark] = []
    if name and name.distance > LEADER_FROM:
        marks.append(Shape([np.array([spot, np.clip(spot, name.box[:2], name.box[2:])])], None, INK, 1))
    if fill:
        marks.append(Shape([CIRCLE * (CITY_RADIUS + 3.5) + spot], fill, INK, 1.2))
    else:
        regions = [region for region in layout.countries + layout.districts if number in region.cities]
        marks += _city_mark(place, spot, regions)
    return marks + list(name.lines if name else [])


def _city_mark(place: City, spot: np.ndarray, regions: list[Region]) -> list[Mark]:
    """Draw a city's mark.

    A crossing is square, and an attraction is a star. It holds the tags of its regions, and its coast's initial.
    """
    x, y = spot
    text = "".join(region.tag for region in regions) + (place.coast or " ")[0].upper().strip()
    marks: list[Mark] = [Shape([star(8, STAR_RADIUS, 11) + spot], style.GOLD, INK, 1.2)] * place.attraction
    if regions:
        outline = box(22, 22, 3) if place.country else CIRCLE * (CITY_RADIUS + 3)
        size = min(14, 18 / text_width(text, 1))
        return [*marks, Shape([outline + spot], regions[0].ink, WHITE, 1.5), Label(text, x, y, size, WHITE)]
    radius = CITY_RADIUS + 2 * bool(text) - 1.5 * place.attraction
    dot = Shape([CIRCLE * radius + spot], WHITE, INK, 1.5 if place.attraction else 2.4)
    return [*marks, dot, Label(text, x, y, 11.5) if text else Shape([CIRCLE * 3.2 + spot], INK)]


def card(kind: str, x: float, y: float) -> list[Mark]:
    fill, ink = PAINTS[kind]
    face = Shape([placed(box(32, 42, 5), x, y)], fill, ink, 1.2)
    return [face, *symbol(kind, [(x, y, 0)], 6.5)]


def ground(board: Board, layout: Layout) -> list[Mark]:
    """Return what lies under the trains."""
    routes = zip(board.routes, layout.tracks, strict=True)
    return land(layout) + [mark for route, track in routes for mark in open_route(route, track)]


def claims(layout: Layout, pieces: Pieces) -> list[Mark]:
    marks = [mark for index in sorted(pieces.closed) for mark in closed_route(layout.tracks[index])]
    return marks + [
        mark for index, seat in pieces.owners.items() for mark in trains(layout.tracks[index], seat)
    ]


def cities(board: Board, layout: Layout) -> list[Mark]:
    return country_names(layout) + [
        mark for number in range(len(board.cities)) for mark in city(board, layout, number)
    ]


def stations(layout: Layout, pieces: Pieces) -> list[Mark]:
    return [mark for number, seat in pieces.stations.items() for mark in station(layout.cities[number], seat)]
