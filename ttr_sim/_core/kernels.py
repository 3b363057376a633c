"""The rules that other packages' kernels may call."""

from ttr_sim._core.bonuses.grand_tour import count_toured_tickets
from ttr_sim._core.bonuses.table import (
    ATTRACTIONS,
    BONUS_COUNT,
    BONUSES,
    DISTRICTS,
    GRAND_TOUR,
    LONGEST_PATH,
    STATIONS,
    Bonus,
    bonus_for,
    own_bonuses,
    own_bonuses_with,
)
from ttr_sim._core.branches import LEAVES, Leaves, strip_leaves
from ttr_sim._core.cards import count_face_up, legal_picks, supply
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
    hide,
    unseen_cards,
)
from ttr_sim._core.keys import KEY
from ttr_sim._core.legal import can_draw_tickets, is_legal, list_legal, nth_action, random_legal
from ttr_sim._core.loops import LABELS, Labels, find_loops
from ttr_sim._core.payments import (
    can_build_station,
    cards_missing,
    find_claimable,
    most_of_a_color,
    within_reach,
)
from ttr_sim._core.routes import (
    close_route,
    far_end,
    is_open,
    join_cities,
    joined,
    owns,
    place_trains,
    reaches,
    rivals_routes,
    routes_at,
)
from ttr_sim._core.scoring import margin_of, score_game, share_win
from ttr_sim._core.stations import LOANS, borrow_best, is_done
from ttr_sim._core.step import play_action, step
from ttr_sim._core.tickets import (
    award_coast_to_coast,
    complete_tickets,
    is_joined,
    is_race,
    may_keep,
    points_reached,
    ticket_score,
    tickets_left,
    ways_of,
)
from ttr_sim._core.trail import longest_path
