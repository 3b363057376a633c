"""A set-up makes its one change, and leaves the rest of the deal alone."""

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._core.layout import NONE, STATE
from ttr_sim._editions.editions import long_offer
from ttr_sim._game.result import score
from ttr_sim._runner.jobs import JOB
from ttr_sim.analysis import _trials


def begun(edition, kind, subject=0, seat=NONE):
    edition, trials = ttr.edition(edition), np.array([(kind, subject, seat)], _trials.TRIAL)
    jobs, states = np.zeros(1, JOB), np.empty(1, STATE)
    jobs["seed"] = 3
    _trials.set_up_trials(trials, jobs, states, edition._tables, 3)
    return ttr.Game._around(states, edition), trials


def ticket_places(game):
    position = game.position()
    piles = [player["offer"] + player["tickets"] for player in position["players"]] + [
        position["ticket_deck"]
    ]
    return {
        (pile, place): set(t[:2]) for pile, tickets in enumerate(piles) for place, t in enumerate(tickets)
    }


def cards(game):
    position = game.position()
    return position["deck"], position["face_up"], [player["cards"] for player in position["players"]]


def number_of(claim):
    usa = ttr.edition("usa")
    return usa._actions.routes.index(usa.route_for(claim))


def claims_of(game, seat):
    """What a seat could claim at the start with a hand full of locomotives."""
    while game.position()["phase"] != "turn":
        game.step(game.legal_actions()[0])
    rich = game.copy()
    rich._states["seat"], rich._states["hand"][0, seat, -1] = seat, 6
    rich._states["hand_size"][0, seat] += 6
    return {rich.describe(action) for action in rich.legal_actions() if "claim" in rich.describe(action)}


def test_no_change_gives_the_plain_deal():
    assert begun("usa", _trials.NOTHING)[0].position() == ttr.Game("usa", 3, seed=3).position()


@pytest.mark.parametrize("edition", ["usa", "europe", "europe_mega", "nordic", "first_journey"])
def test_an_offered_ticket_trades_places_with_one_other(edition):
    plain = ttr.Game(edition, 3, seed=3)
    before, tickets = ticket_places(plain), plain.edition.board.tickets
    for number, ticket in enumerate(tickets):
        game, _ = begun(edition, _trials.OFFER, number, seat=1)
        after = ticket_places(game)
        mine = [ends for (pile, _), ends in after.items() if pile == 1]
        moved = [place for place in before if before[place] != after[place]]
        assert set(ticket[:2]) in mine
        assert cards(game) == cards(plain) and after.keys() == before.keys()
        if len(moved) == 2:
            assert [before[place] for place in moved] == [after[place] for place in reversed(moved)]
        else:  # it was in the offer already, or it is a long ticket that was not dealt
            assert not moved or (ticket.long and moved == [(1, 0)])
        assert sum(each.long for each in tickets if set(each[:2]) in mine) == long_offer(plain.edition)


def test_a_given_route_costs_trains_but_no_cards():
    game, _ = begun("usa", _trials.GIVE, number_of("claim El Paso-Houston green"), seat=2)
    player = game.position()["players"][2]
    assert (player["routes"], player["trains"]) == ([["El Paso", "Houston", "green"]], 39)
    assert game.result().route_points == (0, 0, 15)
    assert cards(game) == cards(ttr.Game("usa", 3, seed=3))


def test_a_denied_route_and_its_twin_are_closed_to_that_seat_alone():
    twins = {"claim Boston-New York red", "claim Boston-New York yellow"}
    everything = claims_of(ttr.Game("usa", 3, seed=3), 0)
    denied, _ = begun("usa", _trials.DENY, number_of(min(twins)), seat=1)
    closed, _ = begun("usa", _trials.CLOSE, number_of(min(twins)))
    assert [everything - claims_of(denied, seat) for seat in range(3)] == [set(), twins, set()]
    assert [everything - claims_of(closed, seat) for seat in range(3)] == [twins] * 3


def test_a_trial_notes_its_seats_result():
    game, trials = begun("usa", _trials.OFFER, 4, seat=1)
    rng = np.random.default_rng(0)
    while not game.over:
        game.step(ttr.agents.make("planner").act(game.view(game.seat), rng))
    outcomes, scores = np.zeros((1, len(_trials.OUTCOMES)), np.float32), score(game._states, game.edition)
    _trials.note_outcomes(trials, game._states, game.edition._tables, scores, outcomes)
    noted, result = dict(zip(_trials.OUTCOMES, outcomes[0], strict=True)), game.result()
    assert noted["win"] == (1 in result.winners) / len(result.winners)
    assert noted["lead"] == result.scores[1] - (result.scores[0] + result.scores[2]) / 2
    assert (noted["score"], noted["tickets_done"]) == (result.scores[1], result.tickets_done[1])
