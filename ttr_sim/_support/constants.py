"""The game's colours, and the limits of size that one compilation of the core serves."""

COLORS = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black")
CARD_NAMES = (*COLORS, "locomotive")
ROUTE_COLORS = (*COLORS, "gray")

MAX_CITIES = 128
MAX_ROUTES = 256
MAX_TICKETS = 128
MAX_LENGTH = 9
MAX_TWINS = 3  # routes between one pair of cities
MAX_TICKET_POINTS = 999
MAX_DESTINATIONS = 8  # on one ticket
MAX_WAYS = 2048  # pairs of cities that complete a ticket, over the whole deck
MAX_DISTRICT = 99  # its number

MAX_SEATS = 5
MAX_CARDS = 512
MAX_FACE_UP = 5
MAX_OFFER = 8  # tickets that a player chooses among
MAX_STATIONS = 5
MAX_BONUSES = 8  # kinds of end bonus
MAX_STEPS = 9  # in a bonus that is a list of totals
MAX_TRAINS = 250
MAX_TURNS = 100_000
