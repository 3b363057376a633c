"""What the network reads: a summary of each observation, and a few numbers for each legal action.

Every action is described by the same columns, so one set of weights scores them all.
"""

from functools import lru_cache
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from ttr_sim._core import layout as core
from ttr_sim._editions import Edition, actions_of, tables_of
from ttr_sim._jit import FlagRows, FloatRows, Ints, array_of, entry
from ttr_sim._observations import SCHEMES, layout_for

ROUTE_COLUMNS = ("cards_missing", "planned", "half_turns_saved", "rival_gap")
SCHEME = "extended"
CITY_COLUMNS = ("loose_end", "reached", "rivals_reach")  # for a claim, the mean over its two cities
CARD_COLUMNS = (
    *("hand", "face_up", "unseen", "needed", "short", "spare", "most_spare"),
    *("longest_open", "longest_extending", "known_1"),
)
COLUMNS = (
    *(f"city.{name}" for name in CITY_COLUMNS),
    *(f"route.{name}" for name in ROUTE_COLUMNS),
    *(f"card.{name}" for name in CARD_COLUMNS),
    *(f"keep.{feature.name}" for feature in SCHEMES[SCHEME].groups["keep"]),
    "station.half_turns_saved",
    *(f"game.{name}" for name in ("spare_trains", "plan_trains", "plan_short", "fewest_rival_trains")),
    *(f"game.{name}" for name in ("last_trains", "final_round", "pending_length")),
)
SUMMARY_CARDS = ("hand", "face_up", "short", "spare", "longest_open", "known_1")
CITY_COUNT = len(CITY_COLUMNS)
KIND_COUNT = core.PASS + 1
TRAITS = ("length", "points", "gray", "tunnel", "ferry", "detour", "twinned", "cards", "locomotives")
TRAIT_UNITS = np.array([4, 8, 1, 1, 2, 4, 1, 4, 2], np.float32)

IndexRows: TypeAlias = Annotated[Any, array_of(np.uint32, 2)]


class Inputs(NamedTuple):
    """Some decisions. A pair is one decision with one of its legal actions; they are sorted by decision."""

    summaries: Any  # (decisions, summary size)
    columns: Any  # (pairs, len(COLUMNS))
    decisions: Any  # (pairs,): the row of `summaries`
    actions: Any  # (pairs,)


@entry
def _gather(
    observations: FloatRows,
    masks: FlagRows,
    rows: Ints,
    sources: IndexRows,
    present: FloatRows,
    columns: FloatRows,
    decisions: Ints,
    actions: Ints,
) -> None:
    pair = 0
    for decision in range(len(rows)):
        observation = observations[rows[decision]]
        mask = masks[rows[decision]]
        for action in range(len(mask)):
            if mask[action]:
                decisions[pair], actions[pair] = decision, action
                for place in range(columns.shape[1]):
                    columns[pair, place] = observation[sources[action, place]] * present[action, place]
                for place in range(CITY_COUNT):
                    other = observation[sources[action, columns.shape[1] + place]] * present[action, place]
                    columns[pair, place] = (columns[pair, place] + other) / 2
                pair += 1


class Encoder:
    """Turns extended observations into `Inputs`. Their widths are the same at any player count.

    Attributes:
        traits: What never changes about each action, such as its kind and its route's length.
    """

    def __init__(self, edition: Edition, players: int) -> None:
        parts = layout_for(edition, players, SCHEME).parts
        rules = tables_of(edition)[0]
        summary = [part.start for name, part in parts.items() if name.startswith("game.")][
            : len(SCHEMES[SCHEME].groups["game"])
        ]
        summary += [
            parts[f"seat.{feature.name}"].start + seat
            for feature in SCHEMES[SCHEME].groups["seat"]
            for seat in (0, 1)
        ]
        summary += [
            parts[f"card.{name}"].start + kind for name in SUMMARY_CARDS for kind in range(core.KINDS)
        ]
        self.summary = np.array(summary)
        self._sources = np.zeros((edition.action_count, len(COLUMNS) + CITY_COUNT), np.uint32)
        self._present = np.zeros(self._sources.shape, np.float32)
        self.traits = np.zeros((edition.action_count, KIND_COUNT + len(TRAITS)), np.float32)
        for number, action in enumerate(actions_of(edition).actions):
            items = {"game": 0} | _items_of(
                action, number, layout_for(edition, players, SCHEME).actions["keep"], rules
            )
            for place, name in enumerate(COLUMNS):
                if (item := items.get(name.partition(".")[0])) is not None:
                    self._sources[number, place] = parts[name].start + item
                    self._present[number, place] = 1
            other_city = items.get("other city", items.get("city", 0))
            self._sources[number, -CITY_COUNT:] = [
                parts[name].start + other_city for name in COLUMNS[:CITY_COUNT]
            ]
            self.traits[number, action.kind] = 1
            self.traits[number, KIND_COUNT:] = _traits_of(action, rules) / TRAIT_UNITS

    def __call__(self, observations: np.ndarray, masks: np.ndarray, rows: np.ndarray) -> Inputs:
        """Return the inputs for some rows of a batch."""
        pairs = np.count_nonzero(masks[rows])
        columns = np.empty((pairs, len(COLUMNS)), np.float32)
        decisions, actions = np.empty(pairs, np.int64), np.empty(pairs, np.int64)
        _gather(observations, masks, rows, self._sources, self._present, columns, decisions, actions)
        return Inputs(self.summarise(observations, rows), columns, decisions, actions)

    def summarise(self, observations: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return observations.take(self.summary, axis=1)[rows]


encoder_for = lru_cache(maxsize=64)(Encoder)


def _items_of(action: Any, number: int, keeps: range, rules: Any) -> dict[str, int]:
    """Return the item of each group of the observation that an action is about."""
    if action.kind == core.CLAIM:  # a gray route reads the locomotives' entries
        card, a, b = (int(rules[name][action.subject]) for name in ("color", "route_a", "route_b"))
        return {"route": action.subject, "card": card, "city": a, "other city": b}
    if action.kind == core.DRAW and number != core.DRAW_DECK:
        return {"card": number - core.FIRST_FACE_UP}
    if action.kind in (core.PAY, core.DISCARD):
        return {"card": action.subject}
    if action.kind == core.STATION:
        return {"station": action.subject, "city": action.subject}
    return {"keep": keeps.index(number)} if action.kind == core.KEEP else {}


def _traits_of(action: Any, rules: Any) -> np.ndarray:
    traits = dict.fromkeys(TRAITS, 0) | {"cards": action.cards, "locomotives": action.locomotives}
    if action.kind == core.KEEP:
        traits["cards"] = action.subject.bit_count()
    elif action.kind == core.CLAIM:
        route = action.subject
        traits |= {name: rules[name][route] for name in ("length", "points", "tunnel", "ferry", "detour")}
        traits["gray"] = rules["color"][route] == core.GRAY
        traits["twinned"] = (
            np.bitwise_count(rules["twins"][route].view(np.uint64)).sum() + rules["copies"][route] > 2
        )
    return np.array(list(traits.values()), np.float32)
