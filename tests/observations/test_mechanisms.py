import gymnasium
import numpy as np
import pytest
from playing import sketch

import ttr_sim as ttr
from ttr_sim._paths import FAR

BERN = ["Bern", ["Deutschland", "France", "Italia", "Österreich"]]


def part(game, name):
    """The entries that are not 0, as whole numbers by item."""
    layout = ttr.env.observation_layout(game.edition, game.players)
    whole = np.rint(game.view(0).observation() / layout._scales)[layout.parts[name]].astype(int).tolist()
    return {
        item: value for item, value in zip(layout.items[name.partition(".")[0]], whole, strict=True) if value
    }


def owning(edition, *pairs, **rest):
    routes = [
        next(r for r in ttr.edition(edition).board.routes if {r.a, r.b} == set(pair.split("/")))
        for pair in pairs
    ]
    return {"routes": [[route.a, route.b, route.color] for route in routes], **rest}


def test_each_destination_that_would_add_points_has_its_trains():
    me = owning("switzerland", "Bern/Neuchâtel", "La Chaux-de-Fonds/Neuchâtel", tickets=[BERN])
    game = sketch(me, edition="switzerland")
    assert part(game, "destination.trains_needed")["Bern-France"] == 2 and not part(
        game, "ticket.points_reached"
    )
    me["routes"] += owning("switzerland", "France (La Chaux-de-Fonds)/La Chaux-de-Fonds")["routes"]
    game = sketch(me, edition="switzerland")
    needed = part(game, "destination.trains_needed")
    assert (
        set(needed) == {"Bern-Deutschland", "Bern-Italia", "Bern-Österreich"} and max(needed.values()) < FAR
    )
    assert list(part(game, "ticket.points_reached").values()) == [5] and part(game, "route.best_path")
    assert len(part(game, "city.country")) == 17


def test_a_district_shows_the_route_that_would_finish_it():
    game = sketch(owning("london", "Globe Theatre/Waterloo", "Big Ben/Elephant & Castle"), edition="london")
    gains = part(game, "route.districts_gain")
    assert (
        gains["Big Ben-Waterloo blue"] == 3
        and gains["British Museum-Covent Garden gray"] == 1
        and not part(game, "seat.districts")
    )
    assert part(game, "city.district")["Waterloo"] == 3


def test_attractions_show_for_every_seat():
    game = sketch({}, owning("new_york", "Chinatown/Wall Street"), "new_york")
    assert part(game, "seat.attractions") == {"viewer + 1": 2} and len(part(game, "city.attraction")) == 9


def test_the_tour_shows_the_route_that_closes_the_loop():
    edition = ttr.edition("usa", grand_tour_points=[5, 10])
    pairs = ["Denver/Santa Fe", "El Paso/Santa Fe", "Denver/Phoenix"]
    me = owning(edition, *pairs, tickets=[["Denver", "El Paso"]])
    assert part(sketch(me, edition=edition), "route.grand_tour_gain") == {"El Paso-Phoenix gray": 5}
    game = sketch(me | owning(edition, *pairs, "El Paso/Phoenix"), edition=edition)
    assert part(game, "game.grand_tour") == {"": 5} and part(game, "ticket.on_tour") == {"Denver-El Paso": 1}


@pytest.mark.parametrize("edition", ["india", "switzerland", "new_york", "london", "europe_mega"])
@pytest.mark.parametrize("extended", [False, True])
def test_what_an_environment_remembers_changes_no_observation(edition, extended):
    env = gymnasium.make("ttr_sim:TicketToRide-v0", edition=edition, opponents=["planner"], extended=extended)
    observation, _ = env.reset(seed=3)
    planner, rng, over = ttr.agents.make("planner"), np.random.default_rng(0), False
    while not over:
        view = env.unwrapped.game.view(env.unwrapped.game.seat)
        assert (
            np.array_equal(observation, view.observation(extended=extended))
            and observation in env.observation_space
        )
        observation, _, over, _, _ = env.step(planner.act(view, rng))
