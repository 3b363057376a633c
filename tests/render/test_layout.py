"""The geometry hides nothing, on the shipped boards and on awkward ones."""

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial.distance import cdist, pdist

import ttr_sim as ttr
from ttr_sim.render._layout import layout_of
from ttr_sim.render._places import crossings, links_of
from ttr_sim.render._shapes import placed
from ttr_sim.render._style import CITY_RADIUS, NAME_SIZE, THICKNESS

SHIPPED = ("usa", "europe", "nordic", "first_journey", "small")
UNEVEN = ("india", "switzerland", "new_york", "london")
PAIR = [("A", "B", 2, "red")]
TRIANGLE = [*PAIR, ("B", "C", 1, "blue"), ("A", "C", 9, "gray")]
AWKWARD = {
    "one route": ttr.Board(PAIR),
    "three twins": ttr.Board([*PAIR, ("B", "A", 3, "blue"), ("A", "B", 2, "red")]),
    "no such triangle": ttr.Board(TRIANGLE),
    "islands": ttr.Board([*PAIR, ("C", "D", 1, "red")], places=list("ABCDE")),
    "one spot": ttr.Board(TRIANGLE, places=[(name, 5, 5) for name in "ABC"]),
    "a shared spot": ttr.Board(TRIANGLE, places=[("A", 0, 0), ("B", 0, 0), ("C", 1, 1)]),
    "a line": ttr.Board(TRIANGLE, places=[("A", 0, 0), ("B", 1, 0), ("C", 2, 0)]),
    "one placed": ttr.Board(TRIANGLE, places=[("A", 3, 4), "B", "C"]),
    "huge units": ttr.Board(TRIANGLE, places=[("A", 0, 0), ("B", 4e6, 1e6), ("C", 0, 9e6)]),
}


def without_coordinates(name):
    """With new names, so that nothing is known of its cities."""
    return ttr.Board([(a[::-1], b[::-1], *rest) for a, b, *rest in ttr.load_board(name).routes])


def middles(track):
    """Points along the middle 60% of each space."""
    return np.concatenate([placed(np.array([(-0.3, 0), (0, 0), (0.3, 0)]), *space) for space in track.spaces])


@pytest.fixture(params=[*SHIPPED, *UNEVEN, "usa, laid out", *AWKWARD])
def board(request):
    name = request.param
    return AWKWARD.get(name) or (
        ttr.load_board(name) if name in SHIPPED + UNEVEN else without_coordinates("usa")
    )


def test_each_route_has_its_spaces_and_runs_between_its_cities(board):
    layout = layout_of(board)
    for route, track in zip(board.routes, layout.tracks, strict=True):
        assert len(track.spaces) == route.length
        ends = layout.cities[sorted(board.cities.index(city) for city in route[:2])]
        assert np.allclose(track.line[[0, -1]], ends)
        assert (track.spaces[:, :2] > layout.frame[:2]).all() and (
            track.spaces[:, :2] < layout.frame[2:]
        ).all()


def test_no_space_lies_on_another_or_on_a_city(board):
    layout = layout_of(board)
    points = [middles(track) for track in layout.tracks]
    routes = np.repeat(np.arange(len(points)), [len(each) for each in points])
    points = np.concatenate(points)
    assert cdist(points, points)[routes[:, None] != routes].min(initial=np.inf) > 0.85 * THICKNESS
    assert cdist(points, layout.cities).min() > CITY_RADIUS + THICKNESS / 2
    assert pdist(layout.cities).min() > 5 * CITY_RADIUS


def test_names_cover_no_name_no_city_and_the_centre_of_no_space(board):
    layout = layout_of(board)
    boxes = np.array([name.box for name in layout.names.values()])
    low, high = boxes[:, None, :2], boxes[:, None, 2:]
    assert (np.minimum(high, boxes[:, 2:]) > np.maximum(low, boxes[:, :2])).all(axis=2).sum() == len(boxes)
    points = np.concatenate([layout.cities, *(track.spaces[:, :2] for track in layout.tracks)])
    assert not ((points > low) & (points < high)).all(axis=2).any()
    assert (low > layout.frame[:2]).all() and (high < layout.frame[2:]).all()


def test_no_two_names_read_as_one(board):
    boxes = np.array([name.box for name in layout_of(board).names.values()])
    apart = np.maximum(boxes[:, None, :2], boxes[:, :2]) - np.minimum(boxes[:, None, 2:], boxes[:, 2:])
    in_line = (apart[..., 1] < 0) & ~np.eye(len(boxes), dtype=bool)
    assert apart[..., 0][in_line].min(initial=np.inf) > NAME_SIZE


def inside(region, spots):
    return sum(Path(ring).contains_points(spots).astype(int) for ring in region.rings) % 2 == 1


def test_each_country_is_named_once_on_its_own_ground_with_its_crossings():
    board = ttr.load_board("switzerland")
    layout = layout_of(board)
    crossings = [number for region in layout.countries for number in region.cities]
    assert len(crossings) == 17 and layout.names.keys().isdisjoint(crossings)
    assert [(region.tag, region.name.text) for region in layout.countries] == [
        (name[0], name.upper()) for name in board.countries
    ]
    for region in layout.countries:
        assert inside(region, [region.name[1:3]]).all()
        assert inside(region, layout.cities[crossings]).tolist() == [n in region.cities for n in crossings]


def test_a_district_holds_its_places_and_no_others():
    board = ttr.load_board("london")
    layout = layout_of(board)
    for number, region in zip(board.districts, layout.districts, strict=True):
        assert inside(region, layout.cities).tolist() == [city.district == number for city in board.places]


def test_only_a_map_of_one_city_has_streets():
    assert [name for name in SHIPPED + UNEVEN if layout_of(ttr.load_board(name)).town] == [
        "new_york",
        "london",
    ]


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_boards_have_no_crossing_and_fit_a_wide_screen(name):
    board = ttr.load_board(name)
    layout = layout_of(board)
    assert crossings(layout.cities, links_of(board)) == 0
    width, height = layout.frame[2:] - layout.frame[:2]
    assert 1.4 < width / height < 2


def test_a_planar_board_without_coordinates_is_untangled():
    board = without_coordinates("usa")
    assert crossings(layout_of(board).cities, links_of(board)) == 0


def test_a_copy_of_a_shipped_board_needs_no_coordinates():
    shipped = ttr.load_board("first_journey")
    copy = ttr.Board([(a.upper(), b.upper(), *rest) for a, b, *rest in shipped.routes])
    assert np.allclose(layout_of(copy).cities, layout_of(shipped).cities)


def test_north_is_up_and_a_city_without_coordinates_joins_its_neighbours():
    board = (
        ttr.load_board("small").add_city("New").add_route("New", "Ashport", 2).add_route("New", "Cinderby", 2)
    )
    at = dict(zip(board.cities, layout_of(board).cities, strict=True))
    assert at["Birchwick"][1] < at["Cinderby"][1] and at["Ashport"][0] < at["Juniper Bay"][0]
    nearest = sorted(at, key=lambda city: np.linalg.norm(at[city] - at["New"]))
    assert set(nearest[1:3]) == {"Ashport", "Cinderby"}
