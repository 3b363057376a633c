"""Games, views and positions: checked calls to the core, and their results."""

from ttr_sim._game.answers import Choice
from ttr_sim._game.briefing import RuleText, rules_in_words
from ttr_sim._game.game import Game, View, copy_of, game_in, states_of, view_of
from ttr_sim._game.games import Games, games_in, sampled_games
from ttr_sim._game.mix import Mix
from ttr_sim._game.positions.names import names_of
from ttr_sim._game.refusals import refusal_of
from ttr_sim._game.result import Result, Results, borrowed_routes, margins_of, score, ticket_standings
from ttr_sim._game.seeds import checked_seed, deal_seeds, seed_from, to_word
from ttr_sim._game.views import Followers, Views, views_now
