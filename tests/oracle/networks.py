"""What a set of routes joins, by brute force."""

from functools import lru_cache


@lru_cache(maxsize=256)
def reachable(routes, start):
    cities = {start}
    while True:
        more = {city for r in routes if r.a in cities or r.b in cities for city in (r.a, r.b)}
        if more <= cities:
            return cities
        cities |= more


def joined(routes, start, goal):
    return goal in reachable(routes, start)


def doubly_joined(routes, start, goal):
    """Whether the cities are joined, and stay so whichever one route is lost (43)."""
    after_a_loss = (routes[:lost] + routes[lost + 1 :] for lost in range(len(routes)))
    return joined(routes, start, goal) and all(joined(rest, start, goal) for rest in after_a_loss)


@lru_cache(maxsize=64)
def longest_path(routes):
    """Ruling 29."""

    def onward(city, unused):
        best = 0
        for i, (a, b, length) in enumerate(unused):
            if city in (a, b):
                best = max(best, length + onward(b if city == a else a, unused[:i] + unused[i + 1 :]))
        return best

    edges = [(r.a, r.b, r.length) for r in routes]
    return max((onward(city, edges) for city in {city for edge in edges for city in edge[:2]}), default=0)
