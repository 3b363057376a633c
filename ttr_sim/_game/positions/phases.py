"""Checks that what a position has in hand fits its phase, so that play can go on from it."""

from typing import Any

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core import layout as core
from ttr_sim._editions import Edition, actions_of, is_race_edition, opening_offer, tables_of
from ttr_sim._support.errors import PositionError


def _need(state: Any, holds: Any, what: str) -> None:
    if not holds:
        raise PositionError(f"in the phase {core.PHASES[state['phase']]!r}, {what}")


def check_phase(states: np.ndarray, edition: Edition) -> None:
    """Make the checks that need nothing hidden."""
    state = states[0]
    phase = state["phase"]
    _check_offers(state, edition)
    chosen = int(state["route"] != core.NONE) + int(state["city"] != core.NONE)
    if phase in (core.PAYING, core.SURCHARGE, core.DISCARDING):
        _need(state, chosen == 1, "`pending` must name one route or station")
        _need(state, phase == core.PAYING or state["city"] == core.NONE, "`pending` must name a route")
        _check_choice(state, edition)
    else:
        _need(state, chosen == 0, "`pending` must be null")
    if phase == core.SURCHARGE:
        _check_tunnel(states, edition)
    else:
        _need(state, not state["laid"].any() and not state["revealed"].any(), "no card is laid or revealed")
    if phase == core.DISCARDING:
        _need(
            state, tables_of(edition)[0]["trade"][state["route"]], "the route must be one that takes trades"
        )
        _need(state, 0 < state["owed"] <= state["hand_size"][state["seat"]], "`owed` is 1 to the hand's size")
    elif phase != core.SURCHARGE:
        _need(state, state["owed"] == 0, "nothing is `owed`")


def _check_offers(state: Any, edition: Edition) -> None:
    phase, mover = state["phase"], state["seat"]
    size = opening_offer(edition)
    _need(
        state,
        not is_race_edition(edition) or phase not in (core.OPENING, core.KEEPING),
        "the game cannot be a race",
    )
    for seat in range(state["players"]):
        offered, kept = state["offer_count"][seat], state["ticket_count"][seat]
        if phase == core.OPENING:
            whole = offered + kept == size and (seat < mover or kept == 0)
            _need(state, whole, f"seat {seat} must have {size} tickets, all in `offer` until it has chosen")
        elif phase == core.KEEPING and seat == mover:
            drawn = edition.rules["tickets_drawn"]
            _need(state, 0 < offered <= drawn, f"seat {seat} must have an `offer` of 1 to {drawn} tickets")
        else:
            _need(
                state, offered == 0, f"seat {seat} has no `offer`; that takes the phase 'opening' or 'keep'"
            )


def _check_choice(state: Any, edition: Edition) -> None:
    seat = state["seat"]
    route = int(state["route"])
    if route == core.NONE:
        _need(state, not state["has_station"][state["city"]], "the pending city must have no station yet")
        _need(
            state, state["station_count"][seat] < tables_of(edition)[0]["stations"], "a station must be left"
        )
    else:
        _need(
            state, int(state["open"][seat, route // 64]) >> route % 64 & 1, "the pending route must be open"
        )
        _need(state, actions_of(edition).routes[route].length <= state["trains"][seat], "trains must suffice")


def _check_tunnel(states: np.ndarray, edition: Edition) -> None:
    state = states[0]
    route = actions_of(edition).routes[state["route"]]
    colors = np.count_nonzero(state["laid"][: core.LOCOMOTIVE])
    _need(state, route.tunnel, "the pending route must be a tunnel")
    _need(state, state["laid"].sum() == route.length and colors <= 1, "`laid` must be a full payment")
    most = edition.rules["tunnel_cards"]
    _need(state, state["revealed"].sum() <= most, f"at most {most} cards are `revealed`")
    stated = int(state["owed"])
    calls.restore_surcharge(states, tables_of(edition))
    _need(state, state["owed"] > 0, "the revealed cards must add to the price")
    _need(state, stated in (0, state["owed"]), f"these cards make `owed` {state['owed']}")


def check_playable(states: np.ndarray, edition: Edition) -> None:
    """Check that the mover has a legal action, which needs its hand."""
    legal = calls.legal_actions(states, tables_of(edition), np.empty(core.MAX_ACTIONS, np.int64))
    state = states[0]
    _need(state, legal or state["phase"] == core.OVER, f"seat {state['seat']} must be able to pay or draw")
