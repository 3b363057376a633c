"""The invented ground of each country and district, and a place for each country's name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ttr_sim.boards import Board
from ttr_sim.render._land import CELL, Terrain
from ttr_sim.render._names import cut_short, gaps
from ttr_sim.render._shapes import Label, text_width
from ttr_sim.render._style import REGION_PAINTS

COUNTRY_REACH, COUNTRY_SPREAD = 170.0, 1.5  # from a crossing; and how much further for each step from home
DISTRICT_REACH, DISTRICT_GAP = 135.0, 7.0
COUNTRY_SIZE = 23.0
CLEARANCE = 34.0  # round a country's name; more is no better


class Region(NamedTuple):
    """A country or a district. Each of its cities has its `tag`, in a mark of the colour `ink`."""

    cities: list[int]
    tag: str
    fill: str
    ink: str
    rings: list[np.ndarray]
    name: Label | None = None


def _tags(names: Sequence[str]) -> list[str]:
    """Abbreviate names to as few first letters as tell them apart or, if two would not, to numbered initials."""
    for length in (1, 2):
        tags = [name[:length].capitalize() for name in names]
        if len(set(tags)) == len(tags):
            return tags
    return [f"{name[0].upper()}{number}" for number, name in enumerate(names, 1)]


def _numbers(board: Board, names: Sequence[str]) -> list[int]:
    return [board.cities.index(name) for name in names]


def districts_of(board: Board, terrain: Terrain, cities: np.ndarray) -> list[Region]:
    regions = []
    for place, (number, names) in enumerate(board.districts.items(), len(board.countries)):
        members = _numbers(board, names)
        near = terrain.distance(cities[members])
        field = np.minimum(
            terrain.distance(np.delete(cities, members, axis=0)) - DISTRICT_GAP, DISTRICT_REACH
        )
        field = np.minimum(ndimage.gaussian_filter(field - near, 1.5), terrain.home)
        paints = REGION_PAINTS[place % len(REGION_PAINTS)]
        regions.append(Region(members, str(number), *paints, terrain.rings(field)))
    return regions


def countries_of(
    board: Board, terrain: Terrain, cities: np.ndarray, frame: np.ndarray, taken: np.ndarray
) -> list[Region]:
    """Draw the countries. `taken` are points that a name should keep clear of."""
    members = {name: _numbers(board, crossings) for name, crossings in board.countries.items()}
    regions = []
    for place, (name, tag) in enumerate(zip(members, _tags([*members]), strict=True)):
        near = terrain.distance(cities[members[name]])
        rivals = terrain.distance(*(cities[others] for other, others in members.items() if other != name))
        reach = np.minimum(COUNTRY_REACH + COUNTRY_SPREAD * terrain.to_land - near, terrain.shore)
        field = np.minimum(reach + terrain.rough, rivals - near + terrain.rough * (-1) ** place + 2)
        field = np.maximum(field, 20 - near)
        fill, ink = REGION_PAINTS[place % len(REGION_PAINTS)]
        own = np.minimum(field, -terrain.home) > 0
        label = _name(cut_short(name).upper(), ink, terrain.grid, own, near, frame, taken)
        taken = np.concatenate([taken, _along(label)])
        regions.append(Region(members[name], tag, fill, ink, terrain.rings(field), label))
    return regions


def _along(label: Label) -> np.ndarray:
    across = np.linspace(-0.5, 0.5, 12) * text_width(label.text, label.size)
    return np.column_stack([label.x + across, np.full_like(across, label.y)])


def _name(
    text: str,
    ink: str,
    grid: np.ndarray,
    own: np.ndarray,
    near: np.ndarray,
    frame: np.ndarray,
    taken: np.ndarray,
) -> Label:
    """Place a name in the open, on the country's `own` cells, and `near` its crossings."""
    half = np.array([text_width(text, COUNTRY_SIZE), COUNTRY_SIZE]) / 2
    strays = ndimage.uniform_filter(1.0 * ~own, tuple((2 * half[::-1] / CELL + 3).astype(int)))
    inside = ((grid - half - 8 > frame[:2]) & (grid + half + 8 < frame[2:])).all(axis=2)
    costs = np.where(inside, 120 * strays + 0.12 * near, np.inf).ravel()
    likely = np.argsort(costs, kind="stable")[:1200]
    centres = grid.reshape(-1, 2)[likely]
    room = gaps(np.hstack([centres - half, centres + half]), taken).min(axis=1)
    x, y = centres[(costs[likely] + 0.12 * np.maximum(CLEARANCE - room, 0) ** 2).argmin()]
    return Label(text, x, y, COUNTRY_SIZE, ink)
