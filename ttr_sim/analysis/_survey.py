"""A survey: unchanged games, each on a deal of its own, which measure the whole board at once.

Opening tickets are dealt at random, so the win rate of those who were offered one estimates the same advantage as
`ticket_advantage` does. Every game tells of all the tickets that it deals, so a survey needs far fewer games.
"""

import math
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from ttr_sim._core.layout import MAX_OFFER, NONE, ROUTE_WORDS, RulesArray, States
from ttr_sim._editions import is_race_edition, tables_of
from ttr_sim._jit import array_of, entry, layout, local
from ttr_sim._runner import MAX_SET_UP, Referee
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.intervals import Estimate, Ratio, wilson_interval
from ttr_sim.analysis._completion import DONE, FAILED, FATES, NOT_HELD, find_fates
from ttr_sim.analysis._experiment import DealWorkload, play_workload
from ttr_sim.analysis._frames import Link, route_links, route_rows
from ttr_sim.analysis._relabelling import Relabelling
from ttr_sim.analysis._stats import mean_of, spread_of, win_chance_per_point
from ttr_sim.analysis._study import MAX_GAMES, Study
from ttr_sim.analysis._trials import NOTHING, TRIAL, set_up_trials

# One game. `offer` has each seat's opening tickets, padded with NONE, and `claimed` its routes, as bits.
GAME_ROW = layout(
    ("claimed", "u1", (MAX_SEATS, 8 * ROUTE_WORDS)),
    ("win", "f4", MAX_SEATS),
    ("score", "i4", MAX_SEATS),
    ("offer", "i1", (MAX_SEATS, MAX_OFFER)),
    ("fate", "i1", (MAX_SEATS, MAX_OFFER)),
)
GameRows: TypeAlias = Annotated[Any, array_of(GAME_ROW)]


@entry
def note_fates(games: States, rules: RulesArray, rows: GameRows) -> None:
    """Record whether each opening ticket was done, failed or not kept."""
    fates = local(FATES)
    for index in range(len(rows)):
        row = rows[index]
        for seat in range(games[index].players):
            find_fates(games[index], rules[0], seat, fates)
            for place in range(MAX_OFFER):
                if row.offer[seat, place] != NONE:
                    row.fate[seat, place] = fates.of_ticket[row.offer[seat, place]]


class _SurveyGames(DealWorkload):
    """One unchanged game for each deal, with a `GAME_ROW` for each."""

    kernels = (set_up_trials, note_fates)
    deals_per_relabelling, most_relabellings = (
        MAX_SET_UP,
        16,
    )  # making a relabelling costs as much as a hundred games

    def _play_in(self, order: Relabelling, referee: Referee, start: int, stop: int) -> np.ndarray:
        count, players = stop - start, self._players
        jobs = self._set_up(order, referee, start, np.full(count, np.array((NOTHING, 0, NONE), TRIAL)))
        states, rows = referee.states[:count], np.zeros(count, GAME_ROW)
        rows["offer"] = NONE
        if not is_race_edition(self.edition):  # a race has no offer, and no ticket values to judge
            is_dealt = np.arange(MAX_OFFER) < states["offer_count"][:, :players, None]
            rows["offer"][:, :players] = np.where(is_dealt, states["offer"][:, :players], NONE)
        scores = self._play_jobs(order, referee, jobs)
        rows["win"][:, :players] = scores["win"][:, :players]
        rows["score"][:, :players] = scores["scores"][:, :players]
        note_fates(referee.states, tables_of(order.edition), rows)
        owned = np.unpackbits(states["owned"][:, :players].copy().view(np.uint8), axis=2, bitorder="little")
        claimed = np.packbits(owned[..., order.routes], axis=2)
        rows["claimed"][:, :players, : claimed.shape[2]] = claimed
        return rows


class Survey:
    """What some unchanged games show of a board. Arrays have an item for each of the board's tickets."""

    def __init__(self, study: Study, times: float, series: int, label: str) -> None:
        """Play so many `times` the study's games, on one series of deals."""
        self.edition, self._players = study.edition, study.players
        self.games = min(MAX_GAMES, max(2, math.ceil(times * study.games)))
        workload = _SurveyGames(study, series, self.games, 1)
        self._rows = np.concatenate(list(play_workload(study, workload, label, "survey", series, self.games)))
        self._links = np.array(route_links(self.edition), object)
        self._is_dealt = self._rows["offer"] != NONE
        self._tickets = self._rows["offer"][self._is_dealt]
        self._offers = np.bincount(self._tickets, minlength=len(self.edition.board.tickets))

    def _share_of_offers(self, values: np.ndarray) -> np.ndarray:
        """Average values, [game, seat, place], over the times that each ticket was offered."""
        return np.bincount(self._tickets, values[self._is_dealt], len(self._offers)) / np.maximum(
            self._offers, 1
        )

    @cached_property
    def _ticket_estimates(self) -> tuple[Estimate, Estimate]:
        games, seats, _ = np.nonzero(self._is_dealt)
        wins = self._rows["win"] - self._rows["win"].mean(axis=0)
        by_deal = np.zeros(
            (self.games, len(self._offers))
        )  # scaled, so that a column's mean is over its offers
        by_deal[games, self._tickets] = wins[games, seats] * self.games / self._offers[self._tickets]
        return mean_of(by_deal), spread_of(by_deal)

    @property
    def advantage(self) -> Estimate:
        """The win chance that comes of finding each ticket in one's opening offer."""
        return self._ticket_estimates[0]

    @property
    def spread(self) -> Estimate:
        """The standard deviation of the advantages, less sampling noise."""
        return self._ticket_estimates[1]

    @cached_property
    def kept(self) -> np.ndarray:
        """The share of opening offers from which each ticket is kept."""
        return self._share_of_offers(self._rows["fate"] != NOT_HELD)

    @cached_property
    def done(self) -> Estimate:
        """The share of opening offers after which each ticket is kept and completed."""
        return wilson_interval(self._share_of_offers(self._rows["fate"] == DONE), np.maximum(self._offers, 1))

    @cached_property
    def net_completion(self) -> np.ndarray:
        """That share, less the share after which the ticket is kept and failed."""
        return self._share_of_offers(self._rows["fate"])

    @cached_property
    def point_value(self) -> float:
        """The win chance that one more point brings."""
        scores = self._rows["score"][:, : self._players]
        leads = (scores * self._players - scores.sum(axis=1, keepdims=True)) / (self._players - 1)
        return win_chance_per_point(float(np.mean(leads**2)), self._players)

    @cached_property
    def _claims(self) -> np.ndarray:
        """[game, seat, route]: whether the seat claimed it."""
        bits = self._rows["claimed"][:, : self._players]
        return np.unpackbits(bits, axis=2, count=len(self._links)).astype(bool)

    def _holders(self, link: Link) -> np.ndarray:
        """Tell whether each seat claimed a track of the link, as [game, seat]."""
        return np.asarray(self._claims[..., self._links == link].any(axis=2))

    def claimed(self, link: Link) -> Estimate:
        """Return the share of games in which a link is claimed."""
        return wilson_interval(self._holders(link).any(axis=1).mean(), self.games)

    def cut_off(self, link: Link, needs_it: np.ndarray) -> tuple[Estimate, float]:
        """Count the players who fail an opening ticket that `needs_it` after a rival has taken the link.

        Returns the share of games that have such a player, and how far their win rate is below an equal share.
        """
        holders = self._holders(link)
        has_failed = (self._rows["fate"] == FAILED) & needs_it[self._rows["offer"]]
        is_cut_off = (
            has_failed.any(axis=2)[:, : self._players] & holders.any(axis=1, keepdims=True) & ~holders
        )
        wins = self._rows["win"][:, : self._players][is_cut_off]
        loss = 1 / self._players - float(wins.mean()) if len(wins) else 0.0
        return wilson_interval(is_cut_off.any(axis=1).mean(), self.games), loss

    @cached_property
    def color_shares(self) -> dict[str, Estimate]:
        """Each colour's share of the coloured spaces that get claimed. It is NaN if none are."""
        routes, colors = route_rows(self.edition), self.edition.rules["colors"]
        painted = pd.get_dummies(routes["color"]).reindex(columns=colors, fill_value=0).to_numpy(np.float32)
        spaces = self._claims.sum(axis=1, dtype=np.float32) @ (
            painted * routes[["length"]].to_numpy(np.float32)
        )
        shares = Ratio(len(colors))
        shares.add(spaces, np.broadcast_to(spaces.sum(axis=1, keepdims=True), spaces.shape))
        return {
            color: Estimate(*ends) for color, ends in zip(colors, np.transpose(shares.share()), strict=True)
        }
