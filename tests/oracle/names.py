"""How actions and positions name routes and tickets. Identical twins share the first one's name."""

import unicodedata
from collections import Counter


def ends(part):
    """The places that it names. Two come in either order, but of more, the origin is set apart."""
    if getattr(part, "others", ()):
        return part.a, frozenset(place for place, _ in part.destinations)
    return frozenset((part.a, part.b))


def twins_alike(parts):
    """The routes or tickets, each replaced by the first that differs at most in the order of its cities."""
    first = {}
    return [first.setdefault((ends(part), *part[2:], getattr(part, "others", ())), part) for part in parts]


def numbered(parts, plain_name):
    names, seen = {}, Counter()
    for part in dict.fromkeys(twins_alike(parts)):
        name = plain_name(part)
        key = (ends(part), *name[2:])
        seen[key] += 1
        names[part] = name + ([f"#{seen[key]}"] if seen[key] > 1 else [])
    return names


def route_names(routes):
    return numbered(routes, lambda route: [route.a, route.b, route.color])


def alphabetical(places):
    return sorted(
        places, key=lambda place: unicodedata.normalize("NFKD", place).encode("ascii", "ignore").lower()
    )


def ticket_names(tickets):
    return numbered(tickets, lambda t: [t.a, alphabetical(dict(t.destinations)) if t.others else t.b])


def hashable(name):
    return tuple(tuple(word) if isinstance(word, list) else word for word in name)
