"""Games that have no proper end, and the number of trains that avoids them."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ttr_sim import league
from ttr_sim._editions import Edition
from ttr_sim._editions import edition as find_edition

STALLED = "ended by stalemate or the turn limit"  # as a league's warning says
WORRYING_SHARE = 0.05
BOT = "planner"  # the simpler bots stall in 1 or 2% of games even on some printed editions
TRIAL_GAMES = (100, 1000)  # the short trial settles most numbers that are too high
MOST_STALLS = 3  # in 1,000 games, which puts the true share below 1% with 95% confidence
PRINTED_SHARE = 0.75  # of the most trains that would do: about what printed editions give a full table


@contextmanager
def without_stall_warnings() -> Iterator[None]:
    """Silence warnings of stalls, for a caller that plays many leagues and speaks of their stalls once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", f".*{STALLED}")
        yield


def stalled_share(played: league.League) -> float:
    """Return the share of a league's games that ended by stalemate or the turn limit."""
    return sum(played.endings.get(ending, 0) for ending in ("stalemate", "turn_limit")) / played.games


def _stalls(edition: Edition, players: int) -> bool:
    table = {f"seat{seat}": BOT for seat in range(players)}
    with without_stall_warnings():
        played = (
            league.run(table, edition=edition, players=players, games=n, progress=False) for n in TRIAL_GAMES
        )
        return any(stalled_share(each) * each.games > MOST_STALLS for each in played)


def _most_trains(edition: Edition, players: int) -> int | None:
    """Return the edition's trains if under 1% of games stall, or else the most that are found to do, by bisection.

    It is None if no number does that lets a player claim a route before the final round.
    """
    if not _stalls(edition, players):
        return edition.rules["trains"]
    fewest = enough = edition.rules["final_round_trains"]
    too_many = edition.rules["trains"]
    while too_many - enough > 1:
        trains = (enough + too_many) // 2
        if _stalls(find_edition(edition, trains=trains), players):
            too_many = trains
        else:
            enough = trains
    return enough if enough > fewest else None


def suggested_trains(edition: Edition, players: int) -> tuple[int, int] | None:
    """Suggest a number of trains to play with, and give the most that would do, which all but fill the board."""
    most = _most_trains(edition, players)
    if most is None or most == edition.rules["trains"]:
        return None if most is None else (most, most)
    roomy = max(math.ceil(PRINTED_SHARE * most), edition.rules["final_round_trains"] + 1)
    return most if _stalls(find_edition(edition, trains=roomy), players) else roomy, most


def stall_caution(played: league.League, in_contests: float) -> str | None:
    """Word a caution if many games stall, in a study's own league or in its contests of styles."""
    own = stalled_share(played)
    if max(own, in_contests) <= WORRYING_SHARE:
        return None
    found = suggested_trains(played.edition, played.players)
    if found is None:
        cure = "No number of trains cures that; see the rules turn_limit and final_round_trains"
    elif found[0] < played.edition.rules["trains"]:
        cure = f"There are too many trains for this board; try --rule trains={found[0]}"
    else:
        cure = "Planners finish their games with these trains, so the cause lies with the other bots"
    shares = f"{own:.0%} of the study's games, and up to {in_contests:.0%} in the contests of styles,"
    return f"{shares} {STALLED}, and such games mean little. {cure}."
