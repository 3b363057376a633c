"""Studies of boards with countries, districts and several long tickets."""

import pytest
from analysis.study_helpers import ROUGH, study

import ttr_sim as ttr
from ttr_sim import analysis
from ttr_sim.analysis._relabelling import relabellings_of

pytestmark = pytest.mark.filterwarnings(ROUGH)


def with_a_border(*points):
    """The small board, with a ticket from Ashport to a near country and a far one."""
    board = ttr.load_board("small")
    for gate, country, city, length in (("Gate", "Norda", "Ashport", 2), ("Port", "Suda", "Ivyford", 1)):
        board = board.add_city(gate, country=country).add_route(gate, city, length)
    return board.add_ticket("Ashport", "Norda", points[0], others=[("Suda", points[1])])


@pytest.mark.parametrize("name", ["switzerland", "london", "new_york"])
def test_relabelling_keeps_what_scores(name):
    own, *others = (order.edition.board for order in relabellings_of(ttr.edition(name), 4, 1))

    def ways(board):
        return [{(frozenset(way[:2]), way[2]) for way in board.ways(ticket)} for ticket in board.tickets]

    assert all(set(other.places) == set(own.places) and ways(other) == ways(own) for other in others)


def test_tickets_are_named_by_their_destinations_and_measured_to_the_nearest():
    table = analysis.ticket_graph("switzerland")
    assert table.loc["Bern-France/Deutschland/Italia/Österreich", "trains"] == 5
    assert table.loc["Österreich-Deutschland/Italia/France #2", "trains"] == 5
    board = with_a_border(2, 9)
    near = analysis.route_graph(ttr.Board(board.routes, board.tickets[-1:], board.places))
    assert near["tickets"][near["tickets"] > 0].to_dict() == {"Gate-Ashport gray": 1}


def test_a_cards_destinations_are_priced_together():
    proposal = analysis.propose_tickets(
        study(ttr.edition("small", with_a_border(40, 47)), 1000), check_agents=None, second_agents=None
    )
    (_, near), (_, far) = proposal.board.tickets[-1].destinations
    assert near < 20 and far == near + 7
