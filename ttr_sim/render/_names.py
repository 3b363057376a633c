"""Finds each city's name a place that covers as little as it can."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ttr_sim.render._shapes import Label, placed, text_width
from ttr_sim.render._style import CITY_RADIUS, LAND, THICKNESS
from ttr_sim.render._tracks import Track

DIRECTIONS = 48
DISTANCES = (5, 10, 16, 23, 31, 40)
SHRINKS = (1, 0.88)  # a name may be set smaller, where that covers less
LINE_HEIGHT = 0.98
LONGEST_NAME = 28
PASSES = 3
APART = np.array([22, 3])  # between names: side by side, two would read as one


class Name(NamedTuple):
    """A name's lines, the box that they fill (left, top, right, bottom), and its distance from the city."""

    lines: list[Label]
    box: np.ndarray
    distance: float


def _elided(name: str) -> str:
    head = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[:head]}…{name[head + 1 - LONGEST_NAME :]}"


def cut_short(name: str, names: Iterable[str] = ()) -> str:
    """Cut the middle out of a long name, unless another of the `names` would then read the same."""
    label = _elided(name)
    return name if any(other != name and _elided(other) == label for other in names) else label


def _wrappings(name: str) -> list[list[str]]:
    """Return the name on one line and, if it has several words, on two."""
    words = name.split()
    splits = [[" ".join(words[:cut]), " ".join(words[cut:])] for cut in range(1, len(words))]
    return [[name], *sorted(splits, key=lambda lines: max(map(len, lines)))[:1]]


def _boxes(city: np.ndarray, radius: float, half: np.ndarray) -> np.ndarray:
    """Return boxes of this half size all round a city, at each of `DISTANCES`."""
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    heading = np.column_stack([np.cos(angles), np.sin(angles)])
    slide = heading / np.abs(heading).max(axis=1, keepdims=True)
    outward = np.where(np.abs(slide) > 0.999, slide, 0)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    centres = np.concatenate([city + slide * half + outward * (radius + gap) for gap in DISTANCES])
    return np.hstack([centres - half, centres + half])


def gaps(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the distance from each box to each point."""
    outside = np.maximum(boxes[:, None, :2] - points, points - boxes[:, None, 2:])
    return np.linalg.norm(np.maximum(outside, 0), axis=2)


def _shared_area(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return np.maximum(sides + APART, 0).prod(axis=2).sum(axis=1)


def _costs(boxes: np.ndarray, number: int, cities: np.ndarray, rails: np.ndarray) -> np.ndarray:
    """Price covering routes and cities, straying, seeming to name another city, and enlarging the picture."""
    near = ((rails > boxes[:, :2].min(axis=0) - 10) & (rails < boxes[:, 2:].max(axis=0) + 10)).all(axis=1)
    covered = np.maximum(1 - gaps(boxes, rails[near]) / (THICKNESS / 2 + 1), 0).sum(axis=1)
    apart = gaps(boxes, cities)
    own = apart[:, number]
    other = np.delete(apart, number, axis=1).min(axis=1)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    beyond = np.maximum(cities.min(axis=0) - boxes[:, :2], boxes[:, 2:] - cities.max(axis=0))
    return (
        22 * covered
        + 0.7 * own
        + 0.022 * own**2
        + 0.05 * np.linalg.norm(centres - cities[number], axis=1)
        + 2 * np.maximum(own + 10 - other, 0)
        + 20 * np.maximum(CITY_RADIUS + 6 - other, 0)
        + 0.25 * np.maximum(beyond - 45, 0).sum(axis=1)
    )


def rails_of(tracks: tuple[Track, ...]) -> np.ndarray:
    """Return points along every space."""
    steps = np.linspace(-0.42, 0.42, 6)[:, None] * (1, 0)
    return np.concatenate([placed(steps, *space) for track in tracks for space in track.spaces])


def place_names(
    names: Mapping[int, str], cities: np.ndarray, radii: Sequence[float], rails: np.ndarray, full_size: float
) -> dict[int, Name]:
    """Place the names of the cities with these numbers. `radii` are those of the cities' marks."""
    forms, boxes, costs = [], [], []
    for number, name in names.items():
        wrappings = _wrappings(cut_short(name, names.values()))
        forms.append([(lines, full_size * share) for share in SHRINKS for lines in wrappings])
        halves = [
            np.array(
                [max(text_width(line, size) for line in lines), size * (LINE_HEIGHT * len(lines) - 0.15)]
            )
            for lines, size in forms[-1]
        ]
        boxes.append(np.concatenate([_boxes(cities[number], radii[number], half / 2) for half in halves]))
        awkward = [5 * (len(lines) - 1) + 5 * (full_size - size) for lines, size in forms[-1]]
        costs.append(
            _costs(boxes[-1], number, cities, rails) + np.repeat(awkward, DIRECTIONS * len(DISTANCES))
        )
    chosen = [int(cost.argmin()) for cost in costs]
    taken = np.array([options[choice] for options, choice in zip(boxes, chosen, strict=True)])
    for number in list(range(len(names))) * PASSES:
        clash = _shared_area(boxes[number], np.delete(taken, number, axis=0))
        chosen[number] = int((costs[number] + clash).argmin())
        taken[number] = boxes[number][chosen[number]]
    return {
        number: _name(*options[choice // (DIRECTIONS * len(DISTANCES))], box, cities[number])
        for options, choice, box, number in zip(forms, chosen, taken, names, strict=True)
    }


def _name(lines: list[str], size: float, box: np.ndarray, city: np.ndarray) -> Name:
    x, y = (box[:2] + box[2:]) / 2
    top = y - size * LINE_HEIGHT * (len(lines) - 1) / 2
    labels = [
        Label(line, x, top + row * size * LINE_HEIGHT, size, halo=LAND) for row, line in enumerate(lines)
    ]
    return Name(labels, box, float(gaps(box[None], city[None])[0, 0]))
