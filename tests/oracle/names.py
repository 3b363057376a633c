"""How actions and positions name routes and tickets. Identical twins share the first one's name."""

from collections import Counter


def ends(part):
    return frozenset((part.a, part.b))


def twins_alike(parts):
    """The routes or tickets, each replaced by the first that differs at most in the order of its cities."""
    first = {}
    return [first.setdefault((ends(part), *part[2:]), part) for part in parts]


def numbered(parts, label):
    names, seen = {}, Counter()
    for part in dict.fromkeys(twins_alike(parts)):
        key = (ends(part), *label(part))
        seen[key] += 1
        names[part] = [part.a, part.b, *label(part)] + ([f"#{seen[key]}"] if seen[key] > 1 else [])
    return names


def route_names(routes):
    return numbered(routes, lambda route: [route.color])


def ticket_names(tickets):
    return numbered(tickets, lambda ticket: [])
