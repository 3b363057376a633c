"""Printed editions with drawn house rules, and decks with mispriced tickets, for training on."""

import numpy as np

import ttr_sim as ttr

BOARD_RULES = ("trains", "max_players", "colors", "attraction_points", "district_points")


def varied_edition(name: str, seed: int) -> ttr.Edition:
    """A printed edition with other trains, and with the house rules of some generated edition."""
    rng = np.random.default_rng([seed, 0])
    while True:
        drawn = ttr.random_edition(rng.integers(2**63), cities=16, house_rules=True)
        printed = ttr.edition(drawn.name).rules
        rules = {
            rule: value
            for rule, value in drawn.rules.items()
            if value != printed[rule] and rule not in BOARD_RULES
        }
        trains = round(ttr.edition(name).rules["trains"] * rng.uniform(0.6, 1.15))
        try:
            varied = ttr.edition(name, **rules, trains=trains)
            ttr.Game(varied, varied.rules["max_players"], 0)
        except ttr.RuleError:  # a rule for points in a race, say, or too few cards for a full table
            continue
        return varied


def mispriced_edition(edition: ttr.Edition, seed: int) -> ttr.Edition:
    """An edition with tickets that pay too much or too little, as a designer's draft does. A few are far out."""
    rng = np.random.default_rng([seed, 1])
    board = edition.board
    spreads = np.where(rng.random(len(board.tickets)) < 0.1, 1.0, rng.uniform(0.15, 0.55))

    def scaled(points: int, factor: float) -> int:
        return int(np.clip(round(points * factor), 1, 60))

    tickets = [
        ticket._replace(
            points=scaled(ticket.points, factor),
            others=tuple((place, scaled(points, factor)) for place, points in ticket.others),
        )
        for ticket, factor in zip(board.tickets, rng.lognormal(0, spreads), strict=True)
    ]
    return ttr.edition(edition, ttr.Board(board.routes, tickets, board.places, board.name))
