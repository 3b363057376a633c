"""Sizes and colours. Sizes are in the drawing's own units, about a pixel each at full size."""

SPACE = 39.0  # along a route, for one train
THICKNESS = 13.0
TWIN_GAP = 15.5  # between the middles of twins
CITY_RADIUS = 8.0
STAR_RADIUS = 17.0  # of an attraction
CITY_ROOM = 16.0  # from a city's centre to its routes' first spaces
NAME_SIZE = 15.5

SEA, SHALLOWS, COAST, LAND = "#d3e5ea", "#deedf0", "#b4c6c4", "#f7f1e1"
INK, MUTED, PANEL, RAIL = "#27303a", "#667080", "#fffdf8", "#9a948a"

# Fill, and then the ink of the outline and symbol. They are pale, so that trains stand out.
PAINTS = {
    "red": ("#f08377", "#96281f"),
    "orange": ("#f9b568", "#99560b"),
    "yellow": ("#f9e56e", "#85720a"),
    "green": ("#93cf8a", "#2b6a2c"),
    "blue": ("#86bcf0", "#1e5796"),
    "pink": ("#f2aede", "#993a7e"),
    "white": ("#ffffff", "#767b83"),
    "black": ("#5c5f68", "#26282d"),
    "gray": ("#d2cec5", "#8c877d"),
    "locomotive": ("#e2d8f7", "#3b2d66"),
}
# A country's or a district's ground, and then the ink of its marks.
REGION_PAINTS = (
    ("#e4dff0", "#5b4a94"),
    ("#dbe8d2", "#3d6b35"),
    ("#f3dcd3", "#a0452c"),
    ("#f1e6b8", "#7d6410"),
    ("#d3e7e3", "#1f6b66"),
    ("#f0dbe6", "#96396c"),
    ("#dde1e8", "#4a5870"),
    ("#e8dcc8", "#74532b"),
)
STREET, GOLD = "#fffcf4", "#ffc21a"
SEAT_COLORS = ("#c8173c", "#123f9e", "#00745a", "#7a1fa8", "#a85500")
