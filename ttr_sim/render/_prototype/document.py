"""The prototype's first two pages, and the PDF that holds them all."""

import io
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context

from ttr_sim._editions import Edition
from ttr_sim._game import rules_in_words
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim._support.files import write_whole
from ttr_sim.boards import Board
from ttr_sim.render import _marks
from ttr_sim.render._prototype.cards import card_pages
from ttr_sim.render._prototype.pages import BLACK, MARGIN, PAPERS, POINT, Page, check_lettering, wrapped
from ttr_sim.render._prototype.tiles import (
    LONGEST_SPACE,
    SHORTEST_SPACE,
    Tiling,
    map_marks,
    tile_name,
    tile_pages,
    tiling_of,
)
from ttr_sim.render._scene import counted
from ttr_sim.render._shapes import Shape, box, placed
from ttr_sim.render._style import PAINTS

CREATOR = "ttr-sim prototype"  # in the file's properties, so that only one of these is ever replaced
USUAL_MOST_PAGES, MOST_PAGES = 200, 1000  # of the map
LEFT = MARGIN + 4
RULER = 100
TOPIC_WIDTH = 35.0
LEADING = 1.35 * POINT


def plan_prototype(board: Board, path: Path, paper: str, space: int, most_pages: int | None) -> Tiling:
    """Lay the map out on its pages, and refuse all that would stop `write_prototype`."""
    whole_number(space, "--space", SHORTEST_SPACE, LONGEST_SPACE)
    most_pages = whole_number(
        USUAL_MOST_PAGES if most_pages is None else most_pages, "--pages", 1, MOST_PAGES
    )
    if path.suffix.lower() != ".pdf":
        raise InputError(f"--print writes a PDF, so its file must end in .pdf, unlike {path}")
    if path.is_dir() or (
        path.is_file() and path.stat().st_size and CREATOR.encode() not in path.read_bytes()
    ):
        raise InputError(
            f"{path} is not a prototype, and would be overwritten; choose another name, or remove it"
        )
    check_lettering([*board.cities, *board.countries, board.name])
    return tiling_of(board, paper, space, most_pages)


def write_prototype(edition: Edition, tiling: Tiling, path: Path, players: int | None = None) -> int:
    """Write the PDF, and return its number of pages."""
    from matplotlib.backends.backend_pdf import PdfPages

    pages = chain(
        [_plan_page(edition, tiling), _rules_page(edition, tiling.paper, players)],
        tile_pages(tiling),
        card_pages(edition, tiling.layout, tiling.paper),
    )
    content = io.BytesIO()
    properties = {"Title": edition.board.name, "Creator": CREATOR, "CreationDate": None}
    # The user's own settings must not crop a page, and TrueType keeps the text searchable.
    settings: dict[Any, Any] = {"savefig.bbox": None, "pdf.fonttype": 42, "text.usetex": False}
    with rc_context(settings), PdfPages(content, metadata=properties) as pdf:
        for page in pages:
            pdf.savefig(page.figure, facecolor="white")
        count = pdf.get_pagecount()
    write_whole(path, content.getvalue())
    return count


def _plan_page(edition: Edition, tiling: Tiling) -> Page:
    """Say how to print and join the pages, with a ruler to check the size by, and a plan of the whole map."""
    page = Page(PAPERS[tiling.paper])
    room = page.width - 2 * LEFT
    page.write(edition.board.name, LEFT, 22, 22, bold=True, room=room)
    width, height = tiling.kept * (tiling.columns, tiling.rows) / 10
    length, breadth = tiling.space
    steps = (
        f"Print on {tiling.paper} paper, on one side, at actual size (100%), and not scaled to fit.",
        f"The map has {counted(len(tiling.tiles()), 'page')}, and takes {width:.0f} × {height:.0f} cm of the table. "
        f"Each space is {length:.0f} × {breadth:.1f} mm.",
        "Cut each page of the map along its dashed line. Join the pages as in the plan below, so that the halves "
        "of each cross meet.",
        f"Cut out the {len(edition.board.tickets)} tickets. Take the trains and train cards from a boxed game, "
        "in the numbers that the rules give.",
    )
    y = 35.0
    for number, step in enumerate(steps, 1):
        page.write(f"{number}.", LEFT, y, 10, bold=True)
        y = _add_lines(page, wrapped(step, 10, room - 7), LEFT + 7, y, 10)
    _add_ruler(page, y + 6)
    _add_plan(page, tiling, np.array([LEFT, y + 20, page.width - LEFT, page.height - LEFT]))
    return page


def _add_lines(page: Page, lines: list[str], x: float, y: float, size: float) -> float:
    """Write a paragraph, and return where the next one starts."""
    for number, line in enumerate(lines):
        page.write(line, x, y + number * size * LEADING, size, room=page.width - LEFT - x)
    return y + _height(lines, size)


def _height(lines: list[str], size: float) -> float:
    return (len(lines) + 0.45) * size * LEADING


def _add_ruler(page: Page, y: float) -> None:
    ticks = [np.array([(LEFT + x, y - 2.5), (LEFT + x, y)]) for x in range(0, RULER + 1, 10)]
    page.draw([Shape([np.array([(LEFT, y), (LEFT + RULER, y)]), *ticks], None, BLACK, 0.25)])
    page.write(f"This line must measure {RULER} mm.", LEFT + RULER + 4, y - 1, 9)


def _add_plan(page: Page, tiling: Tiling, room: np.ndarray) -> None:
    start, end = tiling.frame_of(0, 0)[:2], tiling.frame_of(tiling.columns - 1, tiling.rows - 1)[2:]
    scale = ((room[2:] - room[:2]) / (end - start)).min()
    origin = room[:2] - start * scale
    page.draw(map_marks(tiling.board, tiling.layout), scale, origin, [*room[:2], *(origin + end * scale)])
    for column, row in tiling.tiles():
        corners = _marks.rectangle(tiling.frame_of(column, row)) * scale + origin
        x, y = corners[0] + (3.6, 2.2)
        page.draw([Shape([placed(box(7, 4.2, 0), x, y)], _marks.WHITE)])
        page.draw([Shape([np.vstack([corners, corners[:1]])], None, BLACK, 0.3)])
        page.write(tile_name(column, row), x, y, 8, bold=True, align="center", room=6.5)


def _rules_page(edition: Edition, paper: str, players: int | None) -> Page:
    """Set the rules in the largest type that keeps them on one page, below a key to the colours."""
    page = Page(PAPERS[paper])
    room = page.width - 2 * LEFT
    counts = dict.fromkeys(
        [players] if players else [edition.rules["min_players"], edition.rules["max_players"]]
    )
    title = f"{edition.board.name}: rules for {' to '.join(map(str, counts))} players"
    page.write(title, LEFT, 20, 16, bold=True, room=room)
    _add_color_key(page, [*edition.rules["colors"], "gray"], 32)
    rules, y = rules_in_words(edition, players), 49.0
    for size in np.arange(10.5, 2, -0.5).tolist():
        paragraphs = [wrapped(rule.text, size, room - TOPIC_WIDTH) for rule in rules]
        if y + sum(_height(lines, size) for lines in paragraphs) < page.height - MARGIN:
            break
    for rule, lines in zip(rules, paragraphs, strict=True):
        page.write(rule.topic, LEFT, y, size, bold=True, room=TOPIC_WIDTH - 2)
        y = _add_lines(page, lines, LEFT + TOPIC_WIDTH, y, size)
    return page


def _add_color_key(page: Page, colors: list[str], y: float) -> None:
    step = (page.width - 2 * LEFT) / len(PAINTS.keys() - {"locomotive"})
    for place, color in enumerate(colors):
        x = LEFT + (place + 0.5) * step
        space = Shape([placed(box(step - 2, 7, 1.3), x, y)], PAINTS[color][0], BLACK, 0.3)
        page.draw([space, *_marks.symbol(color, [(x, y, 0)], 2.2, None if color == "black" else BLACK)])
        page.write(color, x, y + 6.5, 9, align="center")
