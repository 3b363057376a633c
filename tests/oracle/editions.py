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
    "long_tickets_dealt": 1,
    "long_tickets_kept": 1,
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
    "grand_tour_points": (),
    "attraction_points": 0,
    "district_points": 0,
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

USA_1910 = USA | {"longest_path_bonus": 0, "globetrotter_bonus": 15, "tie_breaks": ("tickets",)}  # 39, 52

USA_MEGA = USA | {"opening_tickets": 5, "opening_keep": 3, "tickets_drawn": 4, "globetrotter_bonus": 15}

USA_BIG_CITIES = USA | {
    "opening_tickets": 4,
    "tickets_drawn": 4,
    "longest_path_bonus": 0,  # 42
    "tie_breaks": ("tickets",),  # 52
}

EUROPE_MEGA = EUROPE | {"long_tickets_dealt": 2, "opening_tickets": 5, "opening_keep": 3}  # 41

EUROPE_BIG_CITIES = EUROPE | {"long_tickets": False, "opening_tickets": 5, "tickets_drawn": 4}

INDIA = USA | {"max_players": 4, "opening_tickets": 4, "grand_tour_points": (5, 10, 20, 30, 40)}  # 44

SWITZERLAND = USA | {
    "max_players": 3,
    "trains": 40,
    "face_up_locomotive_ends_turn": False,  # 47
    "opening_tickets": 5,
    "opening_rejects_return": False,
    "rejects_return": False,
    "locomotives_wild": False,  # 47
    "doubles_from_players": 3,
}

ONE_CITY = USA | {
    "max_players": 4,
    "cards_per_color": 6,
    "locomotive_cards": 8,
    "opening_hand": 2,
    "opening_tickets": 2,
    "opening_keep": 1,
    "tickets_drawn": 2,
    "doubles_from_players": 3,
    "longest_path_bonus": 0,
    "tie_breaks": ("tickets",),
}

NEW_YORK = ONE_CITY | {
    "trains": 15,
    "colors": ("red", "orange", "green", "blue", "pink", "black"),
    "attraction_points": 1,  # 49
}

LONDON = ONE_CITY | {
    "trains": 17,
    "colors": ("orange", "yellow", "green", "blue", "pink", "black"),
    "district_points": 1,  # 50
}

BASE_GAMES = {"usa": USA, "europe": EUROPE, "nordic": NORDIC, "first_journey": FIRST_JOURNEY}
EXPANSIONS = {
    "usa_1910": USA_1910,
    "usa_mega": USA_MEGA,
    "usa_big_cities": USA_BIG_CITIES,
    "europe_expanded": EUROPE,
    "europe_mega": EUROPE_MEGA,
    "europe_big_cities": EUROPE_BIG_CITIES,
    "india": INDIA,
    "switzerland": SWITZERLAND,
    "new_york": NEW_YORK,
    "london": LONDON,
}
EDITIONS = BASE_GAMES | EXPANSIONS


def full_deck(rules):
    """How many cards of each kind the game has."""
    return dict.fromkeys(rules["colors"], rules["cards_per_color"]) | {LOCOMOTIVE: rules["locomotive_cards"]}
