"""The train cards on the table: the deck, the discards and the face-up cards."""

from collections import Counter

from oracle.editions import COLORS, LOCOMOTIVE
from oracle.streams import Stream


class Cards:
    def __init__(self, position, rules, events):
        self.rules = rules
        self.events = events
        self.deck = list(position["deck"])
        self.discards = Counter(position["discards"])
        self.face_up = list(position["face_up"])
        self.stream = Stream(position["streams"]["cards"])

    @property
    def supply(self):
        return len(self.deck) + self.discards.total()

    def draw(self, count):
        """Up to `count` cards from the top, reshuffling only when one is needed (3)."""
        drawn = []
        while len(drawn) < count and self.supply:
            if not self.deck:
                pile = [card for card in (*COLORS, LOCOMOTIVE) for _ in range(self.discards[card])]
                self.deck = self.stream.shuffled(pile)[::-1]
                self.discards = Counter()
                self.events["reshuffle"] += 1
            drawn.append(self.deck.pop(0))
        if len(drawn) < count:
            self.events["short supply"] += 1
        return drawn

    def picks(self, second):
        """What may follow "draw" (1, 4)."""
        picks = {"deck"} if self.supply else set()
        if self.supply or self.rules["face_up_without_supply"]:
            picks |= set(self.face_up)
        if second and self.rules["face_up_locomotive_ends_turn"]:
            picks.discard(LOCOMOTIVE)
        return picks

    def take_face_up(self, card):
        place = self.face_up.index(card)
        self.face_up[place : place + 1] = self.draw(1)
        self.reset()

    def top_up(self):
        self.face_up += self.draw(self.rules["face_up_cards"] - len(self.face_up))

    def reset(self):
        """Rulings 6 to 8."""
        while self.rules["face_up_reset"] and self.face_up.count(LOCOMOTIVE) >= 3:
            others = sum(
                card != LOCOMOTIVE for card in (*self.face_up, *self.deck, *self.discards.elements())
            )
            if others < self.rules["face_up_cards"] - 2:
                self.events["reset withheld"] += 1
                return
            self.discards.update(self.face_up)
            self.face_up = []
            self.top_up()
            self.events["reset"] += 1
