"""SVG, pixels, Matplotlib axes and heat maps."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import ttr_sim as ttr
from ttr_sim import render
from ttr_sim.render._layout import layout_of
from ttr_sim.render._pieces import pieces_in
from ttr_sim.render._shapes import SYMBOLS, placed
from ttr_sim.render._style import GOLD, PAINTS, SEAT_COLORS

SMALL = ttr.load_board("small")
SPACE_SHOULDER = np.array([[0.3, 0.0]])  # clear of a space's symbol and of a carriage's number


def sketch(edition, *players):
    return ttr.Game.from_position({"edition": edition, "players": list(players)})


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def spot(board, route):
    return placed(SPACE_SHOULDER, *layout_of(board).tracks[route].spaces[0])[0]


def color_on(ax, point):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(point)
    return np.asarray(canvas.buffer_rgba())[-1 - int(y), int(x), :3] / 255


@pytest.fixture
def ax():
    return Figure(figsize=(9, 6)).subplots()


def test_a_board_that_mixes_countries_attractions_and_districts_shows_them_all(ax):
    places = [
        ttr.City("Fair", attraction=True, district=7),
        ttr.City("Port", coast="west", district=7),
        ttr.City("North gate", country="Norway"),
        ttr.City("Low gate", country="Netherlands"),
    ]
    board = ttr.Board(
        [("Fair", "Port", 3), ("Fair", "North gate", 2), ("Port", "Low gate", 2)], places=places
    )
    svg = render.svg(board)
    assert sorted(texts(svg)) == sorted(["Fair", "Port", "7", "7W", "No", "Ne", "NORWAY", "NETHERLANDS"])
    assert svg.count(GOLD) == 1
    drawn = render.heat_map(board, cities={"North gate": 1}, ax=ax).artists[0].marks
    assert {"NORWAY", "Ne"} <= {getattr(mark, "text", None) for mark in drawn}


def test_all_outputs_show_a_claim_in_the_same_place(ax):
    game = sketch("small", {}, {"routes": [["Ashport", "Cinderby", "blue"]]})
    pixels, frame = render.rgb_array(game), layout_of(SMALL).frame
    scale = pixels.shape[1] / (frame[2] - frame[0])
    assert render.draw(game, ax=ax) is ax
    for route, color in ((0, PAINTS["red"][0]), (1, SEAT_COLORS[1])):
        x, y = spot(SMALL, route)
        up = (ax.get_ylim()[0] - y) * scale
        assert np.allclose(pixels[-int(up), int((x - frame[0]) * scale)] / 255, to_rgb(color), atol=0.02)
        assert np.allclose(color_on(ax, (x, y)), to_rgb(color), atol=0.02)
    assert texts(render.svg(game)).count("1") == 3 + 1  # three carriages, and the seat's badge


def test_frames_keep_their_shape_and_leave_no_trace():
    game = ttr.Game("small", seed=1)
    first = render.rgb_array(game)
    later = render.rgb_array(sketch("small", {"routes": [["Ashport", "Cinderby", "blue"]]}, {}).view(1))
    assert first.dtype == np.uint8 and first.shape == later.shape == (first.shape[0], 960, 3)
    assert (first != later).any() and (render.rgb_array(game) == first).all()


def test_a_picture_gives_away_no_ticket_or_card():
    route = {"routes": [["Denver", "Santa Fe", "gray"], ["El Paso", "Santa Fe", "gray"]]}
    done = sketch("usa", {}, route | {"tickets": [["Denver", "El Paso"]], "cards": {"red": 2}}).position()
    other = {"tickets": [["Los Angeles", "New York"]], "cards": {"blue": 2}}
    undone = {"edition": "usa", "face_up": done["face_up"], "players": [{}, route | other]}
    pictures = {render.svg(ttr.Game.from_position(position)) for position in (done, undone)}
    assert len(pictures) == 1 and "4 points" in texts(pictures.pop())


def test_names_stay_text(ax):
    names = ["<b>&amp;", "$\\frac{$", 'Łódź "x"']
    board = ttr.Board([(names[0], names[1], 3, "red"), (names[1], names[2], 3, "red")], name='"><i>')
    assert all(word in " ".join(texts(board._repr_svg_())) for name in names for word in name.split())
    for kind in ("png", "pdf", "svg"):
        render.draw(board, ax=ax).figure.savefig(file := io.BytesIO(), format=kind)
        assert file.tell() > 1000


def test_notebooks_get_the_same_svg():
    game = ttr.Game("small", seed=1)
    assert game._repr_svg_() == game.view(1)._repr_svg_() == render.svg(game)
    assert set(SMALL.cities) <= set(texts(SMALL._repr_svg_()))


def test_every_colour_has_its_own_symbol():
    outlines = {b"".join(ring.round(2).tobytes() for ring in SYMBOLS[kind]) for kind in PAINTS}
    assert len(outlines) == len(PAINTS)


def test_identical_twins_get_a_track_each_and_trains_never_move():
    twin = {"routes": [["Dallas", "Houston", "gray"]]}
    first, both = sketch("usa", {}, twin, {}, {}), sketch("usa", twin, twin, {}, {})
    earlier = pieces_in(first.position(), first.edition)
    (index,) = earlier.owners
    assert pieces_in(both.position(), both.edition, earlier).owners == {index: 1, index + 1: 0}
    assert not earlier.closed
    assert pieces_in(sketch("usa", {}, twin).position(), first.edition).closed == {index + 1}


@pytest.mark.parametrize(
    "values",
    [
        [3, -1] + [np.nan] * 19,
        {0: 3, 1: -1},
        {SMALL.routes[0]: 3, ("Cinderby", "Ashport"): -1},
        pd.Series({("Ashport", "Cinderby", "blue"): -1, ("Ashport", "Birchwick", "red"): 3}),
    ],
)
def test_a_heat_map_colours_each_route_by_its_number(ax, values):
    render.heat_map(SMALL, values, ax=ax, diverging=True, label="worth")
    bar = ax.figure.axes[1]
    assert bar.get_ylim() == (-3, 3) and bar.get_ylabel() == "worth"
    for route, share in ((0, 1.0), (1, 1 / 3)):
        assert np.allclose(color_on(ax, spot(SMALL, route)), colormaps["RdBu_r"](share)[:3], atol=0.02)


def test_a_heat_map_colours_cities(ax):
    render.heat_map("small", cities={"Cinderby": 5}, ax=ax, limits=(0, 10), cmap="Greens", colorbar=False)
    assert len(ax.figure.axes) == 1
    assert np.allclose(color_on(ax, layout_of(SMALL).cities[2]), colormaps["Greens"](0.5)[:3], atol=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs `routes`, `cities` or both"),
        ({"routes": [1, 2]}, "each of the board's 21 routes"),
        ({"routes": {("Ashport", "Ivyford"): 1}}, "no route"),
        ({"routes": {0: "high"}}, "must hold numbers"),
        ({"cities": {"Ashprot": 1}}, "did you mean 'Ashport'"),
        ({"cities": {"Ashport": 1}, "limits": (2, 1)}, "low below high"),
        ({"cities": {"Ashport": 1}, "cmap": "virdis"}, "did you mean 'viridis'"),
    ],
)
def test_bad_heat_maps_are_refused(ax, arguments, message):
    with pytest.raises(ttr.InputError, match=message):
        render.heat_map(SMALL, ax=ax, **arguments)


def test_other_things_cannot_be_drawn():
    with pytest.raises(ttr.InputError, match="cannot draw a dict"):
        render.svg({})
