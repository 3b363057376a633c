"""A bot that builds its tickets one route at a time. Play it as docs/examples/ticket_follower.py:Follower."""


def trains_for(view, ticket):
    way = view.cheapest_way(ticket.a, ticket.b)
    return 99 if way is None else sum(route.length for route in way)


class Follower:
    def act(self, view, rng):
        ways = [view.cheapest_way(ticket.a, ticket.b) or [] for ticket in view.tickets]
        wanted = [route for way in ways for route in way]
        colors = {route.color for route in wanted if view.cards_missing(route)}

        def merit(choice):
            if choice.kind == "claim":  # once the tickets are done, wait for long routes
                return (
                    10 + choice.subject.length
                    if choice.subject in wanted
                    else choice.subject.length - 3.5 - 9 * bool(wanted)
                )
            if choice.kind == "draw":
                return 2 if choice.subject in colors else choice.subject == "deck"
            if choice.kind == "keep":
                return -sum(trains_for(view, ticket) for ticket in choice.subject)
            if choice.kind == "pay":
                return -choice.subject.get("locomotive", 0)
            return -20

        return max(view.choices(), key=merit).action
