"""The rules in words, and `View.text`."""

import pytest
from playing import decisions, sketch

import ttr_sim as ttr
from ttr_sim._editions import EDITIONS
from ttr_sim._game import rules_in_words


def rule(topic, edition, players=None, **house_rules):
    return dict(rules_in_words(ttr.edition(edition, **house_rules), players)).get(topic)


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_edition_says_what_a_turn_is_and_who_wins(edition):
    text = ttr.Game(edition, seed=1).view(0).text()
    rules = dict(rules_in_words(ttr.edition(edition), 2, pictured=False))
    assert {"Aim", "A turn", "Cards", "Routes", "Tickets", "The end", "The winner"} <= rules.keys()
    assert all(paragraph in text for paragraph in rules.values())


def test_the_rules_follow_the_edition_and_its_house_rules():
    assert rule("Tunnels", "usa") is None and "locomotives alone, only" in rule("Tunnels", "europe")
    assert "locomotives alone on gray" in rule("Tunnels", "europe", tunnel_printed_color=True)
    assert "only on tunnels and ferries" in rule("Routes", "nordic")
    assert "Any 3 cards" in rule("Ferries", "nordic") and "any 4 cards" in rule("Nine spaces", "nordic")
    assert "build a station" in rule("A turn", "europe") and "swap" in rule("A turn", "first_journey")
    assert "2 long and 5 regular, and keep at least 3, with at most 1 long" in rule("Tickets", "europe_mega")
    assert "completed tickets, then the fewest stations" in rule("The winner", "europe")
    assert "only the dearest" in rule("Destinations", "switzerland")
    assert "with 5 trains or fewer" in rule("The end", "usa", final_round_trains=5)
    assert ["closes" in rule("Doubles", "usa", players) for players in (3, 4)] == [True, False]
    assert "With fewer than 4 players" in rule("Doubles", "usa")


def test_all_that_never_changes_comes_first():
    texts = [game.view(game.seat).text() for game in decisions(ttr.Game("london", seed=1))]
    (start,) = {text.partition("You are seat")[0] for text in texts}
    assert all(f"{r.a}-{r.b} {r.color} {r.length}" in start for r in ttr.load_board("london").routes)
    assert len(start) > max(map(len, texts)) / 2


def test_the_text_has_scores_closed_routes_and_what_a_station_earns():
    mine = {"routes": [["Dieppe", "London", "gray"], ["Dieppe", "Paris", "pink"]], "stations": ["London"]}
    mine |= {"tickets": [["Edinburgh", "Paris"]], "trains": 5}
    game = sketch(mine, {"routes": [["Edinburgh", "London", "black"]]}, "europe", turns_left=2)
    text = game.view(0).text()
    assert "seat 0 (you): 3 points for routes\nseat 1: 7 points for routes" in text
    assert (
        "you:\nDieppe-London gray, Edinburgh-London orange, all that are longer than your 5 trains\n" in text
    )
    assert "for 7 (cut off without a station): scores +7 if the game ends now" in text
    assert "final round, with one last turn for seat 0, then seat 1" in text


def test_the_text_tells_a_tunnels_cards_and_the_cards_to_trade_in():
    tunnel = sketch({"cards": {"green": 3}}, edition="europe", deck=["green", "red", "red"])
    tunnel.step("claim Venezia-Zürich green")
    tunnel.step("pay 2 green")
    assert "2 green was laid for the tunnel, and it turned up 2 red, 1 green." in tunnel.view(0).text()
    ferry = sketch({"cards": {"pink": 1, "red": 3}}, edition="nordic")
    ferry.step("claim Bergen-Stavanger pink")
    assert "After `pay 1 pink` you trade in any 3 cards." in ferry.view(0).text()
