"""`croupier web DB`."""

import re
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path
from urllib.parse import urlencode

from croupier_tournament.web.rendering import bot_page

BOTS = {"ada": "baseline", "linus": "random"}


def link_to(page, words):
    found = re.search(f'href="([^"]*)">{words} matches', page)
    return found and unescape(found[1])


def listed(server, **filters):
    """Follow the list of matches to its end."""
    numbers, link = [], f"matches.html?{urlencode(filters)}"
    while link:
        page = server.page(link)
        numbers += map(int, re.findall(r'href="match-(\d+)', page))
        link = link_to(page, "Older")
    return numbers


def test_the_filters_reach_every_match_that_they_should(run, web, croupier, cheat):
    run(BOTS | {"cheat": cheat}, meetings=40)
    server, matches = web("league.db"), croupier.exported()[::-1]

    def where(holds):
        numbers = [match["match"] for match in matches if holds(match)]
        assert 0 < len(numbers) < 120
        return numbers

    def place(match, bot):
        return dict(zip(match["bots"], match["places"], strict=True)).get(bot)

    assert listed(server) == list(range(120, 0, -1))
    assert listed(server, bot="ada") == where(lambda m: "ada" in m["bots"])
    assert listed(server, bot="ada", result="won") == where(lambda m: place(m, "ada") == 1)
    assert listed(server, bot="ada", result="lost") == where(lambda m: place(m, "ada") == 2)
    assert listed(server, fault="yes") == where(lambda m: m.get("faults"))
    assert listed(server, bot="ada", fault="yes") == []
    assert server.page("match-77.html").replay["names"] == matches[-77]["bots"]


def test_rulesets_that_share_a_title_can_be_told_apart(run, web):
    run(BOTS, [{"id": "pig", "options": {"goal": goal}} for goal in (20, 30)])
    server = web("league.db")
    assert "Pig (2 seats · goal 20) Pig (2 seats · goal 30)" in server.page("matches.html").words
    assert sorted(listed(server, game=1) + listed(server, game=2)) == list(range(1, 9))


def test_the_standings_follow_another_process(run, web, wait_until):
    run(BOTS)
    server = web("league.db")
    assert "2 bots · 4 matches" in server.page("index.html").words
    run(BOTS | {"late": "random"})
    wait_until(lambda: "3 bots · 12 matches" in server.page("index.html").words)
    assert "Matches 8" in server.page(bot_page("late")).words


def test_what_is_missing_or_damaged_gets_a_plain_message(run, web, markup, wait_until):
    run(BOTS)
    server = web("league.db")
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("UPDATE matches SET replay = x'ff' WHERE id = 2")
    for path, status, message in [
        ("match-5.html", 404, "There is no match 5."),
        (f"match-{'9' * 18}.html", 404, "There is no match 999"),
        (f"match-{'9' * 19}.html", 400, "must be a whole number"),
        ("match-2.html", 503, "match 2: the stored replay is damaged"),
        ("bot-nobody.html", 404, "no such game or bot"),
        ("league.db", 404, "no such page"),
        ("..%2Fleague.toml", 404, "no such page"),
        ("matches.html?before=-1", 400, "must be a whole number"),
        ("matches.html?result=drawn", 400, "drawn"),
        ("matches.html?" + urlencode({"bot": markup}), 400, "<x-x>"),
    ]:
        page = server.page(path, status=status)
        assert message in page.words
        assert "<x-x" not in page
    Path("league.db").write_text("no longer a database")
    wait_until(lambda: "not a league database" in server.request("index.html").page.words)


def test_a_void_match_shows_its_steps_up_to_the_failure(croupier, web, pig_rule):
    rule = pig_rule("unlucky", "def decided(self, action): raise ValueError('bad luck')")
    line = ["play", "pig", "random", "random", "--rule", "unlucky", "--plugin", rule]
    croupier(*line, "--seed", "a", "--db", "mine.db", code=1)
    server = web("mine.db", "--plugin", rule)
    assert "void" in server.page("matches.html").words
    page = server.page("match-1.html")
    assert re.match("The match is void.*bad luck", page.replay["ending"])
    assert "rolled" in page.replay["everything"][1]["words"][0]
    assert "raw steps" not in page.words


def test_a_file_of_single_matches_opens_at_its_list(croupier, web):
    croupier("play", "liars-dice", "random", "random", "--seed", "a", "--db", "mine.db")
    server = web("mine.db")
    assert server.request("index.html").headers["location"] == "matches.html"
    assert listed(server) == [1]
    assert server.page("match-1.html").replay["names"] == ["random#0", "random#1"]


def test_single_matches_of_one_ruleset_are_one_choice_of_game(croupier, web):
    for goal in (20, 30, 20):
        croupier("play", "pig", "random", "random", "--set", f"goal={goal}", "--db", "mine.db")
    server = web("mine.db")
    choices = "any Pig (2 seats · goal 20) Pig (2 seats · goal 30) Bot"
    assert choices in server.page("matches.html").words
    assert [listed(server, game=id) for id in (1, 2, 9)] == [[3, 1], [2], []]


def test_a_port_that_is_taken_is_refused(croupier, web):
    host, port = web().address.split(":")
    assert host == "127.0.0.1"
    assert "try another --port" in croupier.refusal("web", "--port", port)


def test_the_list_of_matches_has_a_count_and_pages_both_ways(run, web):
    [game] = run({"ada": "baseline", "linus": "random"}, meetings=300)["games"]
    server = web("league.db")
    assert "300 matches, latest first" in server.page("matches.html").words

    pages = [server.page("matches.html?bot=ada&result=won")]
    while older := link_to(pages[-1], "Older"):
        pages.append(server.page(older))
    wins = sum(page.count('href="match-') for page in pages)
    assert wins == round(300 * game["standings"][0]["win_share"]) > 100
    assert all(f"{wins} matches, latest first" in page.words for page in pages)
    assert link_to(pages[0], "Newer") is None
    assert [server.page(link_to(page, "Newer")) for page in pages[1:]] == pages[:-1]
