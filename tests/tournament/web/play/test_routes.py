"""The table, as a browser's requests reach it."""

import json
import random
from pathlib import Path

import pytest
from starlette.datastructures import QueryParams

from croupier_tournament.web.play import open_matches
from croupier_tournament.web.play.setup import GameChoices


@pytest.fixture
def news(wait_until):
    """Wait until the person has to choose, or the match is over."""

    def news(server, key):
        def ready():
            news = json.loads(server.page(f"table-{key}.json"))
            return (news["buttons"] or news["ending"]) and news

        return wait_until(ready)

    return news


def test_every_game_is_played_to_a_transcript_that_verifies(web, news, croupier, write, host):
    server, rng, lines = web(), random.Random(1), []
    games = [link.partition("=")[2] for link in server.page("play.html").links if "game=" in link]
    assert len(games) == 9
    for game in games:
        assert "Sit down" in server.page(f"play.html?game={game}").words
        key = server.sit_down(game=game, bot=GameChoices(host, game).default_opponents)
        played = []
        while buttons := (now := news(server, key))["buttons"]:
            played.append(rng.choice(buttons)["action"])
            server.page(f"table-{key}.json", {"turn": now["turn"], "action": played[-1]}, 204)
        lines.append(server.page(f"replay-{key}.jsonl"))
        steps = json.loads(lines[-1])["steps"]
        assert [s["action"] for s in steps if "action" in s and s["seat"] == now["seat"]] == played
    verdict = croupier.json("replay", "verify", write("played.jsonl", "".join(lines)))
    assert (verdict["checked"], verdict["failed"]) == (9, 0)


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
    assert sum("game=" in link for link in server.page("play.html").links) == 9
    form = server.page("play.html?game=pig")
    assert ('value="big-pig"' in form, 'value="one-die"' in form) == (True, False)
    assert (">baseline<" in form, ">random<" in form) == (True, False)


def test_a_full_server_gives_up_only_idle_matches(host, monkeypatch):
    monkeypatch.setattr(open_matches, "MAX_OPEN_MATCHES", 2)
    request = GameChoices(host, "pennies").parse_form(QueryParams("bot=random"))
    matches = open_matches.OpenMatches()
    first, second, third = (open_matches.OpenMatch(host, request) for _ in range(3))
    keys = [matches.open(first), matches.open(second)]
    with pytest.raises(open_matches.TooManyMatchesError):
        matches.open(third)
    second.touched -= open_matches.IDLE_SECONDS
    keys.append(matches.open(third))
    assert list(map(matches.find, keys)) == [first, None, third]
    for key, each in zip(keys, (first, second, third), strict=True):
        matches.close(key)
        each.thread.join()
