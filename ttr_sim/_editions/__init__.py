"""An edition: house rules, action numbers, and the record that kernels read."""

from ttr_sim._editions.actions import Action, Price, color_word, identity, illegal, price_of, with_marks
from ttr_sim._editions.editions import (
    BoardSource,
    Edition,
    actions_of,
    bonuses_of,
    checked_players,
    edition,
    edition_from_dict,
    edition_to_dict,
    house_rules,
    is_race_edition,
    long_offer,
    mechanisms_of,
    opening_offer,
    tables_of,
)
from ttr_sim._editions.files import EDITION_FILE
from ttr_sim._editions.flags import (
    add_edition_flags,
    add_reader_flags,
    add_rule_flags,
    board_from,
    earlier_edition,
    edition_from,
    edition_on,
    suited_to_board,
)
from ttr_sim._editions.rules import EDITIONS, RULES_VERSION
