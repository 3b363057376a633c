"""The tables of games: playing them as leagues, and scoring them by replaying their moves."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ttr_sim import league
from ttr_sim._game import Game, Games, View
from ttr_sim._support.errors import AgentError, InputError
from ttr_sim.agents import make
from ttr_sim.benchmark._entry import AGENT, Entry, RunOptions, identity_of
from ttr_sim.benchmark._suites import GameTable
from ttr_sim.league._internal import batches_of, entrants_of, make_schedule

ROUNDING = 1e-3  # a network may choose either of two moves whose chances are this close, on another processor
_LEAGUE_WARNINGS = (
    ".*(forfeits game|ended by stalemate)"  # a result has the forfeits, and the rules are fixed
)


def play_games(agent: Any, tables: Sequence[GameTable], options: RunOptions) -> Entry:
    """Play a league for each table, or resume it."""
    entry = Entry()
    for place, table in enumerate(tables, 1):
        try:
            played = _play_league(agent, table, options)
        except AgentError as error:
            raise AgentError(f"{error} (at the table {table.name})" if entry.moves else str(error)) from None
        identity = identity_of(entrants_of(played)[0])
        if entry.agent and identity != entry.agent:
            raise AgentError(f"the agent's code or weights changed between {tables[0].name} and {table.name}")
        entry.agent = identity
        _add_games(entry, table, played)
        if options.progress:
            forfeits = len(entry.forfeited(table.name))
            lost = f", {forfeits} forfeited: {played.forfeits[0].message}" if forfeits else ""
            print(f"{place} of {len(tables)}: {table.name}, {len(table)} games{lost}", file=sys.stderr)
    return entry


def _play_league(agent: Any, table: GameTable, options: RunOptions) -> league.League:
    rivals = {f"rival {number}": spec for number, spec in enumerate(table.rivals, 1)}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _LEAGUE_WARNINGS)
        return league.run(
            {AGENT: agent} | rivals,
            edition=table.edition,
            players=table.players,
            games=len(table),
            seed=table.seed,
            workers=options.workers,
            scheduler=options.scheduler,
            out=options.folder and options.folder / table.name,
            move_time=options.move_time,
            keep_moves=True,
            trust_stored=options.trust_stored,
            progress=options.progress,
        )


def _add_games(entry: Entry, table: GameTable, played: league.League) -> None:
    entry.moves[table.name] = [
        " ".join(map(str, batch.actions(game)))
        for batch in batches_of(played, with_moves=True)
        for game in range(batch.start, batch.stop)
    ]
    entry.forfeits += [
        {"table": table.name, "number": each.game, "cause": each.cause, "message": each.message}
        for each in played.forfeits
    ]
    own = played.standings.set_index("agent").loc[AGENT].filter(regex="^usage_").dropna()
    entry.add_usage({name.removeprefix("usage_"): float(total) for name, total in own.items()})


def replay_games(table: GameTable, entry: Entry, check_rivals: bool) -> Iterator[dict[str, Any]]:
    """Play each game's moves on its deal, and yield the agent's outcome. A forfeit is a loss.

    Raises:
        InputError: If a move is illegal or not the rival's own, or a game stops short with no forfeit.
    """
    deals = Games(table.edition, count=table.deals, players=table.players, seed=table.seed)
    lineups = make_schedule(table.players, table.players, False, None, table.seed).lineups(0, len(table))
    bots = [None, *(make(spec) if check_rivals else None for spec in table.rivals)]
    forfeited = entry.forfeited(table.name)
    for number, (moves, lineup) in enumerate(zip(entry.moves[table.name], lineups.tolist(), strict=True)):
        game, seat = deals[number // table.players], lineup.index(0)
        try:
            decisions = _replay(game, moves, [bots[place] for place in lineup])[seat]
            if not game.over and number not in forfeited:
                raise InputError("its moves stop before its end")
        except InputError as error:
            raise InputError(f"game {number} of {table.name}: {error}") from None
        result = game.result()
        has_won = seat in result.winners and number not in forfeited
        yield {
            "table": table.name,
            "game": number,
            "deal": number // table.players,
            "seat": seat,
            "win": has_won / len(result.winners),
            "margin": result.scores[seat] - max(result.scores[:seat] + result.scores[seat + 1 :]),
            "decisions": decisions,
            "forfeited": number in forfeited,
        }


def _replay(game: Game, moves: str, bots: Sequence[Any]) -> list[int]:
    """Play some moves, asking any seat's bot whether it agrees. Returns each seat's number of decisions."""
    decisions = [0] * game.players
    rng = np.random.default_rng(0)  # no rival draws from it
    for action in map(int, moves.split()):
        seat = game.seat
        if bots[seat] and not _would_play(bots[seat], game.view(seat), action, rng):
            raise InputError(f"the rival in seat {seat} would not play {game.describe(action)!r}")
        game.step(action)
        decisions[seat] += 1
    return decisions


def _would_play(bot: Any, view: View, action: int, rng: np.random.Generator) -> bool:
    if bot.act(view, rng) == action:
        return True
    if not hasattr(bot, "evaluate") or action not in view.legal_actions():
        return False
    chances = bot.evaluate(view)[0][0]
    return bool(chances[action] >= (1 - ROUNDING) * chances.max())
