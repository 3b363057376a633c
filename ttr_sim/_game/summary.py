"""A position as a few lines of text."""

from collections.abc import Iterable, Mapping
from typing import Any

from ttr_sim._game.result import Result

_DOING = {
    "opening": "to choose opening tickets",
    "turn": "to move",
    "second_card": "to draw a second card",
    "pay": "to pay",
    "surcharge": "to pay a surcharge or decline",
    "discard": "to discard",
    "keep": "to choose tickets",
}


def counted(number: int, noun: str) -> str:
    """Write "1 train" or "3 trains"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """Write "a, b and c"."""
    *first, last = map(str, items)
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def card_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or "none"


def _pair(a: str, b: str | list[str], *rest: str) -> str:
    return " ".join([f"{a}-{b if isinstance(b, str) else '/'.join(b)}", *rest])


def _pairs(names: Iterable[list[Any]]) -> str:
    return ", ".join(_pair(*name) for name in names)


def _headline(position: Mapping[str, Any], result: Result | None) -> str:
    if position["phase"] == "over":
        status = f"over ({position['ended_by'].replace('_', ' ')})"
        return status + (f", won by seat {' and '.join(map(str, result.winners))}" if result else "")
    status = f"seat {position['seat']} {_DOING[position['phase']]}"
    if pending := position["pending"]:
        status += " for " + (
            _pairs([pending["route"]]) if "route" in pending else f"a station in {pending['station']}"
        )
        status += f" ({pending['owed']} owed)" if pending["owed"] else ""
    if position["turns_left"]:
        seats = [
            (position["seat"] + ahead) % len(position["players"]) for ahead in range(position["turns_left"])
        ]
        status += f"; final round, with one last turn for seat {', then seat '.join(map(str, seats))}"
    return status


def _player(player: Mapping[str, Any]) -> dict[str, str]:
    if "cards" in player:
        lines = {
            "cards": card_counts(player["cards"]),
            "tickets": _pairs(player["tickets"]),
            "offer": _pairs(player["offer"]),
        }
    else:
        lines = {"cards": f"{player['card_count']} (known: {card_counts(player['known_cards'])})"}
        lines["tickets"] = str(player["ticket_count"])
    return lines | {
        "done": _pairs(player.get("done", [])),
        "bonus": "coast to coast" if player.get("coast_to_coast") else "",
        "routes": _pairs(player["routes"]),
        "stations": ", ".join(player["stations"]),
    }


def summarise(position: Mapping[str, Any], result: Result | None) -> str:
    """Describe a game's or a view's position."""
    deck, tickets = (
        position.get(f"{key}_count", len(position.get(key, ()))) for key in ("deck", "ticket_deck")
    )
    lines = [f"{position['edition']} after {position['turn']} turns: {_headline(position, result)}"]
    if position["face_up"]:
        lines.append(f"face up: {', '.join(position['face_up'])}")
    lines.append(f"deck {deck}, discards {sum(position['discards'].values())}, ticket deck {tickets}")
    for seat, player in enumerate(position["players"]):
        lines.append(
            f"seat {seat}: {player['trains']} trains" + (f", score {result.scores[seat]}" if result else "")
        )
        lines += [f"  {label + ':':<10}{text}" for label, text in _player(player).items() if text]
    return "\n".join(lines)
