"""The game itself. Each phase lists its moves as {action text: what it does}."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

from oracle.cards import Cards
from oracle.editions import LOCOMOTIVE
from oracle.names import ends, hashable, route_names, ticket_names, twins_alike
from oracle.networks import joined
from oracle.payments import route_payments, wild_payments
from oracle.scoring import reached, score
from oracle.streams import Stream


@dataclass
class Player:
    cards: Counter
    trains: int
    tickets: list
    offer: list
    routes: list = field(default_factory=list)
    stations: list = field(default_factory=list)
    done: list = field(default_factory=list)
    coast_to_coast: bool = False

    @property
    def race_count(self):
        return len(self.done) + self.coast_to_coast


class Oracle:
    """Takes the shuffled cards and tickets from a fresh deal's position, and plays on by itself.

    `events` counts the rare things that happened, so that tests can show that they reached them.
    """

    def __init__(self, board, rules, deal):
        self.board = board
        self.rules = rules
        self.race = rules["ticket_target"] > 0
        self.route_names = route_names(board.routes)
        self.ticket_names = ticket_names(board.tickets)
        self.events = Counter()
        self.cards = Cards(deal, rules, self.events)
        self.ticket_stream = Stream(deal["streams"]["tickets"])
        self.ticket_deck = self.find_tickets(deal["ticket_deck"])
        self.players = [
            Player(Counter(p["cards"]), rules["trains"], *map(self.find_tickets, (p["tickets"], p["offer"])))
            for p in deal["players"]
        ]
        self.open_routes = twins_alike(board.routes)
        self.seat = self.turn = self.passes = 0
        self.turns_left = self.ended_by = None
        self.laid, self.revealed = Counter(), Counter()
        if self.race:
            self.ask_turn()
        else:
            self.ask_keep("opening", rules["opening_keep"], self.keep_opening)

    def find_tickets(self, names):
        tickets = {hashable(name): ticket for ticket, name in self.ticket_names.items()}
        return [tickets[hashable(name)] for name in names]

    def kept_apart(self, ticket):
        """Whether it is a long ticket under these rules (38)."""
        return self.rules["long_tickets"] and ticket.long and not self.race

    @property
    def player(self):
        return self.players[self.seat]

    def step(self, text):
        self.passes = self.passes + 1 if text == "pass" else 0
        self.events[text.split()[0]] += 1
        self.moves[text]()

    def result(self):
        return score(self.players, self.rules, self.board.places) | {"ended_by": self.ended_by}

    def ask(self, phase, moves):
        self.phase, self.moves = phase, moves

    # Turns

    def ask_turn(self):
        moves = self.draw_moves(second=False) | self.claim_moves() | self.station_moves()
        if self.race:
            moves["tickets"] = self.swap_tickets  # 35
        elif self.ticket_deck:
            moves["tickets"] = self.draw_tickets  # 11
        self.ask("turn", moves or {"pass": self.end_turn})  # 33

    def end_turn(self):
        self.cards.discards += self.revealed  # 23
        self.laid, self.revealed = Counter(), Counter()
        self.cards.top_up()
        self.cards.reset()
        self.turn += 1
        if self.turns_left is not None:
            self.turns_left -= 1
        elif not self.race and self.player.trains <= self.rules["final_round_trains"]:
            self.turns_left = len(self.players)  # 31
        self.ended_by = self.reason_to_end()
        if self.ended_by:
            self.events[f"ended by {self.ended_by}"] += 1
            self.ask("over", {})
        else:
            self.seat = (self.seat + 1) % len(self.players)
            self.ask_turn()

    def reason_to_end(self):
        if self.race and self.player.race_count >= self.rules["ticket_target"]:
            return "tickets"
        if self.turns_left == 0 or (self.race and self.player.trains == 0):  # 31, 37
            return "trains"
        if self.passes == len(self.players):
            return "stalemate"
        return "turn_limit" if self.turn == self.rules["turn_limit"] else None

    # Train cards

    def draw_moves(self, second):
        return {f"draw {pick}": partial(self.draw, pick, second) for pick in self.cards.picks(second)}

    def draw(self, pick, second):
        if self.rules["face_up_cards"] == 0:
            self.player.cards.update(self.cards.draw(2))
            last = True
        elif pick == "deck":
            self.player.cards.update(self.cards.draw(1))
            last = second
        else:
            self.cards.take_face_up(pick)
            self.player.cards[pick] += 1
            last = second or (pick == LOCOMOTIVE and self.rules["face_up_locomotive_ends_turn"])
        if not last and (moves := self.draw_moves(second=True)):  # 2, 5
            self.ask("second_card", moves)
        else:
            self.end_turn()

    def spend(self, cards):
        self.player.cards -= cards
        self.cards.discards += cards

    # Routes

    def claim_moves(self):
        owned = {ends(route) for route in self.player.routes}
        kinds = {route[2:]: route for route in self.open_routes}  # a price does not depend on the cities
        affordable = {
            kind for kind, r in kinds.items() if any(route_payments(self.player.cards, r, self.rules))
        }
        moves = {}
        for route in self.open_routes:
            if ends(route) in owned or route.length > self.player.trains:  # 14, 16
                continue
            if route[2:] in affordable:
                a, *rest = self.route_names[route]
                moves[f"claim {a}-{' '.join(rest)}"] = partial(self.ask_payment, route)
        return moves

    def ask_payment(self, route):
        use = self.try_tunnel if route.tunnel else self.pay_route
        payments = route_payments(self.player.cards, route, self.rules)
        self.ask("pay", {pay.text: partial(use, route, pay) for pay in payments})

    def pay_route(self, route, payment):
        self.spend(payment.cards)
        if payment.traded:
            self.events["ferry trade" if route.locomotives else "nine trade"] += 1
        self.trade(route, payment.traded)

    def trade(self, route, owed):
        if owed:
            moves = {
                f"discard {card}": partial(self.discard, route, card, owed) for card in +self.player.cards
            }
            self.ask("discard", moves)
        else:
            self.place(route)

    def discard(self, route, card, owed):
        self.spend(Counter([card]))
        self.trade(route, owed - 1)

    def place(self, route):
        self.player.routes.append(route)
        self.player.trains -= route.length
        self.open_routes.remove(route)
        if len(self.players) < self.rules["doubles_from_players"]:  # 16
            self.open_routes = [other for other in self.open_routes if ends(other) != ends(route)]
        if self.race:
            self.count_coast_to_coast()
            self.count_tickets()
        self.end_turn()

    # Tunnels (20 to 25)

    def try_tunnel(self, route, payment):
        self.laid = payment.cards
        self.player.cards -= self.laid
        self.revealed = Counter(self.cards.draw(self.rules["tunnel_cards"]))
        colors = [payment.color] if payment.color else []
        if self.rules["tunnel_printed_color"] and route.color != "gray":
            colors = [route.color]
        surcharge = sum(self.revealed[card] for card in (*colors, LOCOMOTIVE))
        if surcharge:
            payments = wild_payments(self.player.cards, colors, surcharge)
            moves = {pay.text: partial(self.finish_tunnel, route, pay.cards) for pay in payments}
            self.ask("surcharge", moves | {"decline": self.decline})
        else:
            self.finish_tunnel(route, Counter())

    def finish_tunnel(self, route, surcharge):
        if surcharge:
            self.events["surcharge paid"] += 1
        self.spend(surcharge)
        self.cards.discards += self.laid
        self.place(route)

    def decline(self):
        self.player.cards += self.laid
        self.end_turn()

    # Stations (26)

    def station_moves(self):
        price = len(self.player.stations) + 1
        if self.race or price > self.rules["stations"]:
            return {}
        payments = wild_payments(self.player.cards, self.rules["colors"], price)
        taken = {city for player in self.players for city in player.stations}
        free = [city for city in self.board.cities if city not in taken]
        return {f"station {city}": partial(self.ask_station, city, payments) for city in free if payments}

    def ask_station(self, city, payments):
        self.ask("pay", {pay.text: partial(self.build_station, city, pay) for pay in payments})

    def build_station(self, city, payment):
        self.spend(payment.cards)
        self.player.stations.append(city)
        self.end_turn()

    # Tickets (9 to 13, 41)

    def take_tickets(self, count):
        taken, self.ticket_deck = self.ticket_deck[:count], self.ticket_deck[count:]
        return taken

    def return_tickets(self, tickets):
        self.ticket_deck += self.ticket_stream.shuffled(tickets)

    def draw_tickets(self):
        self.player.offer = self.take_tickets(self.rules["tickets_drawn"])
        self.ask_keep("keep", self.rules["tickets_keep"], self.keep_drawn)

    def ask_keep(self, phase, fewest, then):
        size = len(self.player.offer)
        moves = {}
        for count in range(min(fewest, size), size + 1):
            for numbers in combinations(range(1, size + 1), count):
                long = sum(self.kept_apart(self.player.offer[number - 1]) for number in numbers)
                if long > self.rules["long_tickets_kept"]:  # 41
                    self.events["too many long tickets"] += 1
                    continue
                moves["keep " + " ".join(map(str, numbers))] = partial(self.keep, numbers, then)
        self.ask(phase, moves)

    def keep(self, numbers, then):
        offer = self.player.offer
        self.player.tickets += [offer[number - 1] for number in numbers]
        self.player.offer = [ticket for number, ticket in enumerate(offer, 1) if number not in numbers]
        then()

    def clear_offer(self, player, rejects_return):
        if rejects_return:  # 10: a long ticket never enters the deck
            self.return_tickets([ticket for ticket in player.offer if not self.kept_apart(ticket)])
        player.offer = []

    def keep_drawn(self):
        self.clear_offer(self.player, self.rules["rejects_return"])
        self.end_turn()

    def keep_opening(self):
        self.seat = (self.seat + 1) % len(self.players)
        if self.seat:
            self.ask_keep("opening", self.rules["opening_keep"], self.keep_opening)
            return
        for player in self.players:
            self.clear_offer(player, self.rules["opening_rejects_return"])
        self.ask_turn()

    # The race (34 to 36)

    def count_coast_to_coast(self):
        west = [city.name for city in self.board.places if city.coast == "west"]
        east = [city.name for city in self.board.places if city.coast == "east"]
        crossed = any(joined(tuple(self.player.routes), a, b) for a in west for b in east)
        if self.rules["coast_to_coast"] and crossed and not self.player.coast_to_coast:
            self.player.coast_to_coast = True
            self.events["coast to coast"] += 1

    def count_tickets(self):
        player = self.player
        while player.race_count < self.rules["ticket_target"]:
            ticket = next((t for t in player.tickets if reached(player.routes, t, self.board.places)), None)
            if ticket is None:
                return
            player.tickets.remove(ticket)
            player.done.append(ticket)
            player.tickets += self.take_tickets(1)

    def swap_tickets(self):
        player, hand_size = self.player, self.rules["opening_tickets"]
        old, player.tickets = player.tickets, self.take_tickets(hand_size)
        self.count_tickets()
        self.return_tickets(old)
        player.tickets += self.take_tickets(hand_size - len(player.tickets))
        self.count_tickets()
        self.end_turn()
