"""The course of each route: bent round what is in its way, with twins side by side."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ttr_sim.boards import Board
from ttr_sim.render._places import Links
from ttr_sim.render._style import CITY_RADIUS, CITY_ROOM, SPACE, THICKNESS, TWIN_GAP

# How far the middle of a route may leave the straight line, as a share of the distance.
BENDS = np.array(
    [0, *(side * bend for bend in (0.03, 0.06, 0.1, 0.14, 0.19, 0.25, 0.32) for side in (1, -1))]
)
SAMPLES = 25
PASSES = 3
SPACE_GAP = 3.5
LONGEST_SPACE = 1.6 * SPACE


class Track(NamedTuple):
    """`line` runs from city to city. A row of `spaces` is a centre's x and y, an angle and a length."""

    line: np.ndarray
    spaces: np.ndarray


def _curves(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return a parabola for each of `BENDS`, as an array (bends, samples, 2)."""
    share = np.linspace(0, 1, SAMPLES)[:, None]
    along = end - start
    return start + share * along + BENDS[:, None, None] * 4 * share * (1 - share) * (-along[1], along[0])


def _travelled(line: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])


def points_along(line: np.ndarray, distances: np.ndarray) -> np.ndarray:
    travelled = _travelled(line)
    return np.column_stack([np.interp(distances, travelled, line[:, axis]) for axis in (0, 1)])


def _body(line: np.ndarray) -> np.ndarray:
    """Return points on the part of a line that has spaces."""
    return points_along(line, np.linspace(CITY_ROOM + 8, _travelled(line)[-1] - CITY_ROOM - 8, SAMPLES))


def _overlap(bodies: np.ndarray, others: np.ndarray, room: np.ndarray | float) -> np.ndarray:
    """Return, for each body, how deeply its points come within `room` of the others."""
    flat = bodies.reshape(-1, 2)
    room = np.broadcast_to(room, len(others))
    reach = room[:, None]
    near = ((others > flat.min(axis=0) - reach) & (others < flat.max(axis=0) + reach)).all(axis=1)
    depth = (room[near] - cdist(flat, others[near])).max(axis=1, initial=0)
    return (depth.reshape(len(bodies), -1) ** 2).mean(axis=1)


def _courses(cities: np.ndarray, links: Links) -> list[np.ndarray]:
    """Return each link's middle line. Links take turns to choose the bend that suits them best."""
    curves = [_curves(cities[a], cities[b]) for a, b in zip(links.a, links.b, strict=True)]
    bodies = np.array([[_body(line) for line in options] for options in curves])
    halves = np.array([THICKNESS / 2 + TWIN_GAP * (len(twins) - 1) / 2 for twins in links.routes])
    lengths = np.array([[_travelled(line)[-1] for line in options] for options in curves])
    costs = 90 * BENDS**2 + 60 * np.minimum(lengths / links.wanted[:, None] - 1, 0) ** 2
    for link, ends in enumerate(zip(links.a, links.b, strict=True)):
        passed = np.delete(cities, ends, axis=0)
        costs[link] += 2 * _overlap(bodies[link], passed, halves[link] + CITY_RADIUS + 12)
    numbers = np.arange(len(curves))
    chosen = costs.argmin(axis=1)
    for link in np.tile(np.argsort(-links.wanted, kind="stable"), PASSES):
        others = numbers != link
        room = np.repeat(halves[others] + halves[link] + 5, SAMPLES)
        clash = _overlap(bodies[link], bodies[numbers, chosen][others].reshape(-1, 2), room)
        chosen[link] = (costs[link] + clash * lengths[link] / 250).argmin()
    return [options[choice] for options, choice in zip(curves, chosen, strict=True)]


def _beside(line: np.ndarray, distance: float) -> np.ndarray:
    heading = np.gradient(line, axis=0)
    return line + distance * heading[:, ::-1] * (-1, 1) / np.linalg.norm(heading, axis=1, keepdims=True)


def _track(line: np.ndarray, ends: np.ndarray, count: int, room: np.ndarray) -> Track:
    total = _travelled(line)[-1]
    room = room * min(1, 0.6 * total / room.sum())
    joints = points_along(line, np.linspace(room[0], total - room[1], count + 1))
    steps = np.diff(joints, axis=0)
    angles = (np.arctan2(steps[:, 1], steps[:, 0]) + np.pi / 2) % np.pi - np.pi / 2  # never upside down
    lengths = np.clip(np.linalg.norm(steps, axis=1) - SPACE_GAP, 3, LONGEST_SPACE)
    spaces = np.column_stack([joints[:-1] + steps / 2, angles, lengths])
    return Track(np.concatenate([ends[:1], joints, ends[1:]]), spaces)


def _rooms(courses: list[np.ndarray], links: Links) -> np.ndarray:
    """Find how far from each of its two cities a link starts: further where another leaves at a sharp angle."""
    city = np.concatenate([links.a, links.b])
    heading = np.array([line[3] - line[0] for line in courses] + [line[-4] - line[-1] for line in courses])
    angle = np.arctan2(heading[:, 1], heading[:, 0])
    between = np.abs((angle[:, None] - angle + np.pi) % (2 * np.pi) - np.pi)
    half = np.tile([TWIN_GAP * len(twins) / 2 - 1.5 for twins in links.routes], 2)
    meet = (city[:, None] == city) & ~np.eye(len(city), dtype=bool) & (between < np.pi / 2)
    needed = (half + half[:, None] * np.cos(between)) / np.maximum(np.sin(between), 1e-3)
    most = np.tile(CITY_ROOM + 0.09 * links.wanted, 2)
    return np.clip((needed * meet).max(axis=1), CITY_ROOM - 3, most).reshape(2, -1).T


def lay_tracks(board: Board, cities: np.ndarray, links: Links) -> tuple[Track, ...]:
    """Return a track for each of `board.routes`."""
    tracks = {}
    courses = _courses(cities, links)
    for course, room, twins in zip(courses, _rooms(courses, links), links.routes, strict=True):
        for place, index in enumerate(twins):
            line = _beside(course, TWIN_GAP * (place - (len(twins) - 1) / 2))
            tracks[index] = _track(line, course[[0, -1]], board.routes[index].length, room)
    return tuple(tracks[index] for index in range(len(board.routes)))
