"""The rules that other packages' kernels may call."""

from ttr_sim._core.cards import legal_picks
from ttr_sim._core.chance import deal_seed, derive, fraction, next_word, scale, seed_streams
from ttr_sim._core.deal import deal
from ttr_sim._core.hidden import (
    LONG,
    REGULAR,
    UNSEEN,
    Unseen,
    deal_hidden_cards,
    deal_rest_of_tickets,
    deal_rival_tickets,
    fill_hand,
    gather_unseen_cards,
    gather_unseen_tickets,
)
from ttr_sim._core.legal import can_draw_tickets, is_legal, list_legal, nth_action, random_legal
from ttr_sim._core.payments import can_build_station, find_claimable, most_of_a_color, within_reach
from ttr_sim._core.routes import close_route, far_end, is_open, joined, owns, place_trains, rivals_routes
from ttr_sim._core.scoring import margin_of, score_game
from ttr_sim._core.stations import LOANS, borrow_best, is_done
from ttr_sim._core.step import play_action, step
from ttr_sim._core.tickets import (
    award_coast_to_coast,
    complete_tickets,
    fewest_to_keep,
    is_joined,
    is_race,
    tickets_left,
)
from ttr_sim._core.trail import longest_path
