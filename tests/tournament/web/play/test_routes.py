"""The table, as a browser's requests reach it."""

import json
import random
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from starlette.datastructures import QueryParams

from croupier_tournament.store.queries import Store
from croupier_tournament.web.play import open_matches
from croupier_tournament.web.play.setup import GameChoices


def test_every_game_is_played_to_a_transcript_that_verifies(web, news, croupier, write, host):
    server, rng, lines = web(), random.Random(1), []
    games = [link.partition("=")[2] for link in server.page("play.html").links if "game=" in link]
    assert len(games) == 10
    for game in games:
        assert "Sit down" in server.page(f"play.html?game={game}").words
        key = server.sit_down(game=game, bot=["random"] * (host.ruleset(game).seats - 1))
        played = []
        while buttons := (now := news(server, key))["buttons"]:
            played.append(rng.choice(buttons)["action"])
            server.page(f"table-{key}.json", {"turn": now["turn"], "action": played[-1]}, 204)
        lines.append(server.page(f"replay-{key}.jsonl"))
        steps = json.loads(lines[-1])["steps"]
        assert [s["action"] for s in steps if "action" in s and s["seat"] == now["seat"]] == played
    verdict = croupier.json("replay", "verify", write("played.jsonl", "".join(lines)))
    assert (verdict["checked"], verdict["failed"]) == (10, 0)


def test_house_rules_and_options_reach_the_match(web, news):
    server = web()
    form = {"game": "liars-dice", "rule": "perudo", "bot": ["random"] * 3, "set-dice": 2}
    key = server.sit_down(**form)
    assert "perudo 4 seats · dice 2" in server.page(f"table-{key}.html").words
    assert len(news(server, key)["names"]) == 4


def test_only_a_legal_answer_to_the_present_turn_is_played(web, news):
    server = web()
    key = server.sit_down(game="liars-dice", rule="lose-a-die", bot="baseline")
    now, address = news(server, key), f"table-{key}.json"
    answer = {"turn": now["turn"], "action": now["buttons"][0]["action"]}
    assert "not legal" in server.page(address, answer | {"action": "bid 99 1"}, 409)
    assert news(server, key) == now
    server.page(address, answer, 204)
    assert "played already" in server.page(address, answer, 409)
    for kind in ("html", "jsonl"):
        assert "finish the match first" in server.page(f"replay-{key}.{kind}", status=409)
    server.page(f"leave-{key}", {}, 303)
    assert "no such match" in server.page(address, status=404)


def test_a_secret_choice_does_not_reach_the_other_seat(web, news, data):
    server = web("--plugin", data / "odd_games.py")
    key = server.sit_down(game="pennies", bot="random")
    now = news(server, key)
    assert [button["label"] for button in now["buttons"]] == ["Show heads", "Show tails"]
    assert not any(side in json.dumps(now["frames"]) for side in ("heads", "tails"))


def test_a_request_cannot_name_a_file_or_a_command(web, news, write):
    trap = "open('ran', 'w').close()\ndef choose(turn): return turn.legal[0]\n"
    for name in ("trap.py", "trap/bot.py", "random/bot.py"):
        write(name, trap)
    server, usual = web(), {"game": "pig", "bot": "random"}
    for typed in ("trap.py", "trap", "./trap", str(Path("trap.py").resolve()), "touch ran"):
        server.page("play.html", usual | {"game": typed}, 404)
        for field in ("bot", "rule", "set-goal", f"set-{typed}"):
            server.page("play.html", usual | {field: typed}, 400)
    server.page("play.html", usual | {"bot": "hold-at:limit=5"}, 400)
    server.page("play.html", {"game": "dice-traders", "set-sheets": "trap.py"}, 400)
    for bot in ("random", "./random"):  # Marks are ignored, so both name the installed bot.
        key = server.sit_down(game="pig", bot=bot, plugin="trap.py")
        assert "random" in news(server, key)["names"]
    assert not Path("ran").exists()


def test_a_request_that_cannot_be_played_says_why(web):
    server, usual = web(), {"game": "liars-dice", "bot": "random"}
    assert 'role="alert"' in server.page("play.html", usual | {"bot": ["random"] * 2}, 400)
    assert "at most 10" in server.page("play.html", usual | {"set-dice": 20}, 400).words
    assert "at most 8,192 bytes" in server.page("play.html", {"game": "x" * 9000}, 413).words
    assert "cannot play" in server.page("play.html", usual | {"bot": "perfect"}, 400).words


def test_a_name_that_two_plugins_claim_hides_no_game(web, write, pig_rule):
    source = """
        from croupier import Bot, hookimpl
        @hookimpl
        def register_bots(): return [Bot("random", lambda turn: turn.legal[0])]
    """
    server = web("--plugin", write("twin.py", source), "--plugin", pig_rule("one-die"))
    assert sum("game=" in link for link in server.page("play.html").links) == 10
    form = server.page("play.html?game=pig")
    assert ('value="big-pig"' in form, 'value="one-die"' in form) == (True, False)
    assert (">baseline<" in form, ">random<" in form) == (True, False)


def test_a_full_server_gives_up_only_idle_matches(host, monkeypatch):
    monkeypatch.setattr(open_matches, "MAX_OPEN_MATCHES", 2)
    request = GameChoices(host, "pennies").parse_form(QueryParams("bot=random"))
    matches = open_matches.OpenMatches()
    first, second, third = (open_matches.OpenMatch(host, request, "") for _ in range(3))
    keys = [matches.open(first), matches.open(second)]
    with pytest.raises(open_matches.TooManyMatchesError):
        matches.open(third)
    second.touched -= open_matches.IDLE_SECONDS
    keys.append(matches.open(third))
    assert list(map(matches.find, keys)) == [first, None, third]
    for key, each in zip(keys, (first, second, third), strict=True):
        matches.close(key)
        each.thread.join()


def offered(page, field):
    """List the values of a form's first menu of this name."""
    menu = re.search(f'(?s)name="{field}".*?</select>', page)[0]
    return [
        value or text for value, text in re.findall(r'<option(?: value="(.*?)")?.*?>(.*?)<', menu)
    ]


def test_whatever_the_form_offers_is_accepted(web, patient):
    server = web(*patient)
    for query, seats, bots, options in [
        ("game=liars-dice", ["2"], "baseline random reader search", "dice opening"),
        (
            "game=liars-dice&rule=perudo&seats=9",
            list("23456"),
            "baseline random reader search",
            "dice opening",
        ),
        (
            "game=liars-dice&rule=lose-a-die&set-dice=1&set-opening=4",
            list("456"),
            "baseline random reader search",
            "dice opening",
        ),
        (
            "game=pig&seats=3&bot=perfect",
            [*"23456789", "10"],
            "baseline hold-at random search",
            "goal",
        ),
        ("game=confidence&set-lives=2", list("2345678"), "baseline random search", ""),
        ("game=dice-traders&rule=spice-of-life", list("3456"), "baseline random search", "eights"),
    ]:
        page, form = server.page(f"play.html?{query}"), dict(parse_qsl(query))
        assert (offered(page, "seats"), offered(page, "bot")) == (seats, bots.split())
        fields = re.findall('name="(set-.*?)"', page)
        assert fields == [f"set-{name}" for name in options.split()]
        form = {name: value for name, value in form.items() if name in ("game", "rule", *fields)}
        for bot in bots.split():
            server.sit_down(**form, bot=[bot] * page.count('name="bot"'))
    assert re.search('value="big-pig" disabled', server.page("play.html?game=pig&rule=one-die"))
    assert (
        "must be at most 2"
        in server.page("play.html?game=liars-dice&set-dice=1&set-opening=4").words
    )


def test_the_rules_explain_each_ability_and_a_game_of_luck_says_so(web):
    server = web()
    key = server.sit_down(game="dice-traders", rule="spice-of-life", bot=["random"] * 2)
    rules = server.page(f"table-{key}.html").words
    abilities = "raider broker artisan patron speculator hoarder"
    assert all(f"The {each}" in rules for each in abilities.split())
    assert all(
        f" {each} " in rules for each in ("raid", "swap", "double", "save", "join", "decline")
    )
    assert '["' not in rules
    assert "no decisions" not in rules
    key = server.sit_down(game="aces", bot=["random"] * 2)
    for page in ("play.html", "play.html?game=aces", f"table-{key}.html"):
        assert "no decisions" in server.page(page).words


def test_finished_matches_are_kept_and_verify(web, news, croupier, run):
    server = web("kept.db", "--keep", "kept.db")
    server.sit_down(game="liars-dice", bot="random")  # This one is never finished.
    keys = [server.sit_down(game="drop-dead", bot="random") for _ in range(3)]
    notes = sorted(news(server, key)["keeping"] for key in keys)
    assert notes == [f"The server has kept this as match {number}." for number in (1, 2, 3)]
    played = [json.loads(server.page(f"replay-{key}.jsonl"))["steps"] for key in keys]
    assert sorted(str(each["steps"]) for each in croupier.exported("kept.db")) == sorted(
        map(str, played)
    )
    assert croupier.json("replay", "verify", "kept.db")["dice_checked"] == 3
    assert "3 matches" in server.page("matches.html").words
    run({"a": "random", "b": "random"})
    assert "holds a league" in croupier.refusal("web", "--keep", "league.db")


def test_a_match_that_cannot_be_kept_can_still_be_saved(web, news):
    server = web("--keep", "kept.db")
    with Store.writing(Path("kept.db")):
        key = server.sit_down(game="drop-dead", bot="random")
        assert "could not keep" in news(server, key)["keeping"]
    assert json.loads(server.page(f"replay-{key}.jsonl"))["game"] == "drop-dead"


def test_the_form_leaves_out_a_seat_count_at_which_the_game_fails(web, write):
    source = """
        from croupier import hookimpl
        from croupier_dice.aces import Aces

        class Flawed(Aces):
            id, seat_counts = "flawed", range(3, 6)

            def start(self):
                assert self.seats != 4
                return super().start()

        @hookimpl
        def register_games(): return [Flawed]
    """
    page = web("--plugin", write("flawed.py", source)).page("play.html?game=flawed")
    assert offered(page, "seats") == ["3", "5"]
