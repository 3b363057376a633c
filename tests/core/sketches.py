"""Short ways to write the boards and positions of the rule tests."""

from collections import Counter
from itertools import combinations, pairwise

from oracle.editions import EDITIONS, full_deck

import ttr_sim as ttr
from ttr_sim.boards import Board

L = "locomotive"
PLAIN_ROW = "orange orange yellow yellow white"
ROWS = {"first_journey": "", "new_york": "2 orange 3 green", "london": "2 orange 3 green"}
FAR_AWAY = [f"Z{number}" for number in range(7)]


def cards(text):
    """A list of cards from text such as "3 red L blue"."""
    listed, count = [], 1
    for word in text.split():
        if word.isdigit():
            count = int(word)
        else:
            listed += [L if word == "L" else word] * count
            count = 1
    return listed


def counts(text):
    return dict(Counter(cards(text)))


def board(routes, tickets=(), cities=None):
    """A board from rows such as ("A", "B", 3, "red"), with an island that supplies tickets to deal."""
    island = [(a, b, 6, "black") for a, b in pairwise(FAR_AWAY)]
    spare = [(a, b, 1) for a, b in combinations(FAR_AWAY, 2)]
    return Board([*routes, *island], [*tickets, *spare], cities and [*cities, *FAR_AWAY])


def player(hand="", routes=(), tickets=(), **more):
    """A seat of a sketch. Routes are written "A-B red", and tickets "A-B" or "A-B/C"."""
    claimed = [[*pair.split("-"), color] for pair, color in (route.rsplit(" ", 1) for route in routes)]
    return {"cards": counts(hand), "routes": claimed, "tickets": pairs(*tickets), **more}


def pairs(*tickets):
    ends = (ticket.split("-") for ticket in tickets)
    return [[a, b.split("/") if "/" in b else b] for a, b in ends]


def sketch(name, *players, row=None, deck="", discards="", exact=False, board=None, rules=None, **more):
    """A game from a sketch, with at least two seats.

    With `exact`, the supply is just `deck` and `discards`: the last seat holds every other card.
    """
    rules = rules or {}
    seats = [*players, *(player() for _ in range(2 - len(players)))]
    row = cards(ROWS.get(name, PLAIN_ROW) if row is None else row)
    if exact:
        spare = Counter(full_deck(EDITIONS[name] | rules)) - Counter(row + cards(deck) + cards(discards))
        for seat in seats[:-1]:
            spare -= Counter(seat["cards"])
        seats[-1] = seats[-1] | {"cards": dict(spare)}
    fresh = ttr.Game(ttr.edition(name, board=board, **rules), players=2, seed=0).position()
    position = {key: fresh[key] for key in ("edition", "board", "rules") if key in fresh}
    position |= {"players": seats, "face_up": row, "deck": cards(deck), "discards": counts(discards)}
    return ttr.Game.from_position(position | more)


def scored(name, *networks, tickets=(), cities=None, **rules):
    """The result when each seat is (routes such as "AB3 BC2", its tickets such as "AC", its stations).

    A ticket such as "ACD" has several destinations.
    """
    routes, seats = [], []
    for owned, held, stations in networks:
        routes += [(a, b, int(length)) for a, b, length in owned.split()]
        claimed = [f"{a}-{b} gray" for a, b, _ in owned.split()]
        named = [f"{origin}-{'/'.join(goals)}" for origin, *goals in held.split()]
        seats.append(player("", claimed, named, stations=list(stations)))
    return sketch(name, *seats, board=board(routes, tickets, cities), rules=rules).result()


def legal(game, verb=""):
    """The texts of the legal actions that start with `verb`."""
    return {text for text in map(game.describe, game.legal_actions()) if text.startswith(verb)}


def play(game, *texts):
    for text in texts:
        game.step(text)
    return game


def after(game, *texts):
    """A copy of the game, played on."""
    return play(game.copy(), *texts)


def table(game, *keys):
    position = game.position()
    return position[keys[0]] if len(keys) == 1 else tuple(position[key] for key in keys)


def held(game, key="cards", seat=0):
    return game.position()["players"][seat][key]
