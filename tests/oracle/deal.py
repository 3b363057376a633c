"""The oracle cannot foresee the opening shuffles, so it checks that the deal is one that the rules allow."""

from collections import Counter

from oracle.editions import LOCOMOTIVE, full_deck
from oracle.names import twins_alike


def assert_cards_dealt(oracle):
    rules, table = oracle.rules, oracle.cards
    hands = [player.cards for player in oracle.players]
    assert [hand.total() for hand in hands] == [rules["opening_hand"]] * len(hands)
    assert len(table.face_up) == rules["face_up_cards"]
    unheld = Counter(table.deck + table.face_up) + table.discards
    assert sum(hands, unheld) == Counter(full_deck(rules))
    if rules["face_up_reset"] and table.face_up.count(LOCOMOTIVE) >= 3:  # 6, 8
        assert unheld.total() - unheld[LOCOMOTIVE] < rules["face_up_cards"] - 2


def assert_tickets_dealt(oracle):
    """Rulings 10, 38 and 41."""
    rules, printed = oracle.rules, Counter(twins_alike(oracle.board.tickets))
    long = rules["long_tickets_dealt"] if any(map(oracle.kept_apart, printed)) else 0
    in_play = Counter(oracle.ticket_deck)
    for player in oracle.players:
        dealt, empty = (player.tickets, player.offer) if oracle.race else (player.offer, player.tickets)
        assert list(map(oracle.kept_apart, dealt)) == [True] * long + [False] * rules["opening_tickets"]
        assert not empty
        in_play.update(dealt)
    assert in_play <= printed
    assert all(map(oracle.kept_apart, printed - in_play))
    assert not any(map(oracle.kept_apart, oracle.ticket_deck))
