"""The oracle's own table of each edition's rules."""

COLORS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black")
LOCOMOTIVE = "locomotive"

USA = {
    "min_players": 2,
    "max_players": 5,
    "trains": 45,
    "colors": COLORS,
    "cards_per_color": 12,
    "locomotive_cards": 14,
    "opening_hand": 4,
    "face_up_cards": 5,
    "face_up_locomotive_ends_turn": True,
    "face_up_reset": True,
    "face_up_without_supply": False,
    "opening_tickets": 3,
    "long_tickets": False,
    "opening_keep": 2,
    "opening_rejects_return": True,
    "tickets_drawn": 3,
    "tickets_keep": 1,
    "rejects_return": True,
    "locomotives_wild": True,
    "doubles_from_players": 4,
    "ferry_trade": 0,
    "nine_trade": 0,
    "tunnel_cards": 3,
    "tunnel_printed_color": False,
    "stations": 0,
    "station_points": 4,
    "route_points": (1, 2, 4, 7, 10, 15, 18, 21, 27),
    "longest_path_bonus": 10,
    "globetrotter_bonus": 0,
    "final_round_trains": 2,
    "tie_breaks": ("tickets", "path_bonus"),
    "ticket_target": 0,
    "coast_to_coast": False,
    "turn_limit": 1000,
}

EUROPE = USA | {
    "long_tickets": True,
    "opening_rejects_return": False,
    "stations": 3,
    "tie_breaks": ("tickets", "stations", "path_bonus"),
}

NORDIC = USA | {
    "max_players": 3,
    "trains": 40,
    "face_up_locomotive_ends_turn": False,
    "face_up_reset": False,
    "opening_tickets": 5,
    "opening_rejects_return": False,
    "rejects_return": False,
    "locomotives_wild": False,
    "doubles_from_players": 3,
    "ferry_trade": 3,
    "nine_trade": 4,
    "longest_path_bonus": 0,
    "globetrotter_bonus": 10,
    "tie_breaks": ("tickets", "path"),
}

FIRST_JOURNEY = USA | {
    "max_players": 4,
    "trains": 20,
    "colors": ("red", "yellow", "green", "blue", "white", "black"),
    "cards_per_color": 10,
    "locomotive_cards": 12,
    "face_up_cards": 0,
    "opening_tickets": 2,
    "doubles_from_players": 2,
    "longest_path_bonus": 0,
    "tie_breaks": (),
    "ticket_target": 6,
    "coast_to_coast": True,
}

EDITIONS = {"usa": USA, "europe": EUROPE, "nordic": NORDIC, "first_journey": FIRST_JOURNEY}


def full_deck(rules):
    """How many cards of each kind the game has."""
    return dict.fromkeys(rules["colors"], rules["cards_per_color"]) | {LOCOMOTIVE: rules["locomotive_cards"]}
