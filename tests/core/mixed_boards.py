"""Small dense boards that have every scoring mechanism at once. Even random play closes loops on them."""

from itertools import combinations

from oracle.names import twins_alike

from ttr_sim.boards import Board, City, Route, Ticket

COUNTRIES = ["Norland", "Süd Mark", "Ost-Rand"]


def short_route(rng, a, b, colors):
    length = rng.choice([1, 1, 1, 1, 2, 3])
    color = rng.choice(["gray", rng.choice(colors)])
    return Route(a, b, length, color, rng.random() < 0.1, int(rng.random() < 0.05))


def dense_routes(rng, cities, crossings, colors):
    """Any two cities but a few are joined, some by twins, and each crossing has its one route."""
    pairs = list(combinations(cities, 2))
    pairs = rng.sample(pairs, len(pairs) - rng.randint(0, len(cities) - 2))
    pairs += [(b, a) for a, b in rng.sample(pairs, rng.randint(0, 3))]
    pairs += [rng.sample([crossing, rng.choice(cities)], 2) for crossing in crossings]
    rng.shuffle(pairs)
    return [short_route(rng, a, b, colors) for a, b in pairs]


def marked_places(rng, names, crossings):
    """At least one attraction and one district. Crossings may be in either."""
    numbers = rng.sample([1, 2, 3, 5, 9], rng.randint(1, 3))
    members = numbers * 2 + rng.choices([*numbers, None], k=len(names) - 2 * len(numbers))
    rng.shuffle(members)
    attractions = rng.sample(names, rng.randint(1, len(names)))
    coasts = rng.choices([None, "west", "east"], k=len(names))
    return [
        City(
            name, coast=coast, country=crossings.get(name), attraction=name in attractions, district=district
        )
        for name, coast, district in zip(names, coasts, members, strict=True)
    ]


def random_ticket(rng, cities, crossings, long):
    """Its ends are cities, countries and now and then a single crossing."""
    countries = sorted(set(crossings.values()))
    ends = rng.choice([cities, cities + countries, [*cities, *countries, *crossings]])
    origin = rng.choice(ends)
    apart = [end for end in ends if origin not in (end, crossings.get(end)) and end != crossings.get(origin)]
    first, *others = [(end, rng.randint(1, 9)) for end in rng.sample(apart, rng.choice([1, 1, 2, 3]))]
    return Ticket(origin, *first, long, others=tuple(others))


def mixed_board(rng, city_names, colors, regular_tickets, long_tickets):
    cities = rng.sample(city_names, rng.randint(5, 7))
    borders = rng.choices(COUNTRIES, k=rng.randint(1, 5))
    crossings = {f"Gate {number}": country for number, country in enumerate(borders)}
    names = rng.sample([*cities, *crossings], len(cities) + len(crossings))
    kinds = [True] * long_tickets + [False] * (regular_tickets + rng.randint(0, 10))
    tickets = [random_ticket(rng, cities, crossings, long) for long in kinds]
    for ticket in rng.choices(tickets, k=2):
        tickets.append(ticket._replace(points=ticket.points + rng.randint(0, 1)))
    rng.shuffle(tickets)
    tickets = twins_alike(tickets)  # nothing says which of A-B and an identical B-A gives both their name
    return Board(dense_routes(rng, cities, crossings, colors), tickets, marked_places(rng, names, crossings))
