"""The map at the size of real pieces, cut into pages with joining marks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ttr_sim._support.errors import InputError
from ttr_sim.boards import Board
from ttr_sim.render import _marks
from ttr_sim.render._layout import PIECE_LENGTH, Layout, table_layout
from ttr_sim.render._prototype.pages import BLACK, MARGIN, PAPERS, Box, Page
from ttr_sim.render._shapes import CIRCLE, Label, Mark, Shape, text_width
from ttr_sim.render._style import COAST, THICKNESS

BLEED = 3.0  # the map runs so far past the cutting line, so that a careless cut leaves no gap
CROSS = 3.0  # the radius of a joining mark
REACH = 12.0  # the most that a mark's ink spreads beyond its outline, in the drawing's units
BORDER = 6.0  # round the whole map, in the same units
SYMBOL_SIZE = 4.2
SHORTEST_SPACE, LONGEST_SPACE = 10, 60  # in millimetres


class Tiling(NamedTuple):
    """How a map lies on its pages. `scale` is in millimetres to a unit of the layout."""

    board: Board
    layout: Layout
    paper: str
    scale: float
    page: np.ndarray  # its width and height, as it is turned
    columns: int
    rows: int
    extents: np.ndarray  # the box round each mark that a player needs

    @property
    def kept(self) -> np.ndarray:
        """The width and height of what is kept of a page."""
        return self.page - 2 * MARGIN

    @property
    def space(self) -> tuple[float, float]:
        """The length and width of every space."""
        return PIECE_LENGTH * self.scale, THICKNESS * self.scale

    def tiles(self) -> list[tuple[int, int]]:
        """List the column and row of each page. One with no route or city on it is left out."""
        grid = [(column, row) for row, column in np.ndindex(self.rows, self.columns)]
        return [tile for tile in grid if _within(self.extents, self.frame_of(*tile), BORDER).any()]

    def frame_of(self, column: int, row: int) -> np.ndarray:
        """Find the part of the layout that a page shows. The map is centred on the whole of them."""
        size = self.kept / self.scale
        centre = (self.layout.frame[:2] + self.layout.frame[2:]) / 2
        corner = centre + size * (column - self.columns / 2, row - self.rows / 2)
        return np.concatenate([corner, corner + size])


def tiling_of(board: Board, paper: str, space: float, most_pages: int) -> Tiling:
    """Lay a board out with spaces so many millimetres long, on whichever way up of the paper takes fewer pages."""
    layout = table_layout(board)
    extents = np.array(
        [*map(_extent, _routes_and_cities(board, layout))]
    )  # a coast is not worth a page of its own
    frame = np.concatenate([extents[:, :2].min(axis=0) - BORDER, extents[:, 2:].max(axis=0) + BORDER])
    layout = layout._replace(frame=frame)

    def tiled(length: float) -> Tiling:
        scale = length / PIECE_LENGTH
        size = (layout.frame[2:] - layout.frame[:2]) * scale
        ways = []
        for page in np.array([PAPERS[paper], PAPERS[paper][::-1]]):
            columns, rows = np.ceil(size / (page - 2 * MARGIN)).astype(int).tolist()
            ways.append(Tiling(board, layout, paper, scale, page, columns, rows, extents))
        return min(ways, key=_page_count)

    tiling = tiled(space)
    if _page_count(tiling) > most_pages:
        shorter = [n for n in range(SHORTEST_SPACE, int(space) + 1) if _page_count(tiled(n)) <= most_pages]
        cure = f", or give --space {shorter[-1]} and use smaller pieces" if shorter else ""
        raise InputError(
            f"the map of {board.name!r} takes {_page_count(tiling)} pages of {paper} with spaces of {space:g} mm, "
            f"which is more than --pages {most_pages}; allow more{cure}"
        )
    return tiling


def _page_count(tiling: Tiling) -> int:
    return len(tiling.tiles())


def tile_name(column: int, row: int) -> str:
    """Name a page as a spreadsheet names a cell."""
    first, last = divmod(column, 26)
    return f"{chr(ord('A') + first - 1) if first else ''}{chr(ord('A') + last)}{row + 1}"


def map_marks(board: Board, layout: Layout) -> list[Mark]:
    """Draw the board on bare paper, with outlines in place of land and sea."""
    regions = [*layout.countries, *layout.districts]
    outlines = [ring for region in regions for ring in region.rings] + ([] if layout.town else layout.coast)
    return [*(Shape([ring], None, COAST, 1.5) for ring in outlines), *_routes_and_cities(board, layout)]


def _routes_and_cities(board: Board, layout: Layout) -> list[Mark]:
    """Draw what a player needs: the routes, in black ink, and the cities."""
    marks: list[Mark] = []
    for route, track in zip(board.routes, layout.tracks, strict=True):
        marks += _marks.open_route(route, track, SYMBOL_SIZE, BLACK)
    return marks + [
        mark._replace(halo=_marks.WHITE) if isinstance(mark, Label) and mark.halo else mark
        for mark in _marks.cities(board, layout)
    ]


def tile_pages(tiling: Tiling) -> Iterator[Page]:
    marks = map_marks(tiling.board, tiling.layout)
    extents = np.array([_extent(mark) for mark in marks])
    for column, row in tiling.tiles():
        page, frame = Page(tiling.page.tolist()), tiling.frame_of(column, row)
        shown = _within(extents, frame, REACH + BLEED / tiling.scale)
        kept = np.array([MARGIN, MARGIN, *(tiling.page - MARGIN)])
        page.draw(
            [marks[at] for at in np.flatnonzero(shown)],
            tiling.scale,
            origin=MARGIN - frame[:2] * tiling.scale,
            clip=kept + BLEED * np.array([-1, -1, 1, 1]),
        )
        _add_joining_marks(page, tiling, column, row, kept)
        yield page


def _within(extents: np.ndarray, frame: np.ndarray, reach: float) -> np.ndarray:
    """Tell which boxes come within `reach` of a frame."""
    return ((extents[:, :2] < frame[2:] + reach) & (extents[:, 2:] > frame[:2] - reach)).all(axis=1)


def _extent(mark: Mark) -> np.ndarray:
    if isinstance(mark, Label):
        half = np.array([text_width(mark.text, mark.size), mark.size]) / 2
        return np.array([mark.x, mark.y] * 2) + np.concatenate([-half, half])
    points = np.concatenate(mark.rings)
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def _add_joining_marks(page: Page, tiling: Tiling, column: int, row: int, kept: Box) -> None:
    """Draw the cutting line, and on each side that meets another page, two crosses and that page's name."""
    corners = _marks.rectangle(kept)
    page.draw([Shape([np.vstack([corners, corners[:1]])], None, BLACK, 0.15, (2, 2))])
    page.write(tile_name(column, row), MARGIN, MARGIN / 2 + 0.5, 11, bold=True)
    tiles = tiling.tiles()
    for side, (right, down) in enumerate([(0, -1), (1, 0), (0, 1), (-1, 0)]):
        if (column + right, row + down) in tiles:
            start, end = corners[side], corners[(side + 1) % 4]
            page.draw([_cross(start + share * (end - start)) for share in (0.15, 0.85)])
            x, y = (start + end) / 2 + (BLEED + 2.2) * np.array([right, down])
            neighbour = tile_name(column + right, row + down)
            page.write(f"joins {neighbour}", x, y, 8, align="center", turn=-90 * right)


def _cross(spot: np.ndarray) -> Shape:
    ring = np.vstack([CIRCLE, CIRCLE[:1]]) * CROSS * 0.6
    arms = [np.array([-arm, arm]) for arm in CROSS * np.eye(2)]
    return Shape([line + spot for line in (ring, *arms)], None, BLACK, 0.2)
