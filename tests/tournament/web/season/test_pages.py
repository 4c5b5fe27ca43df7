import base64
import json
import re
import threading
import zlib
from datetime import datetime
from html import unescape
from pathlib import Path

from scripted_season import ScriptedSeason

from croupier_tournament.season import clock
from croupier_tournament.season.teams import set_withdrawn
from croupier_tournament.store.history_queries import RatingPoint
from croupier_tournament.store.season_rows import Final
from croupier_tournament.web.rendering import bot_page
from croupier_tournament.web.season import snapshot
from croupier_tournament.web.season.chart import rating_chart

CRASHER = b"""
print("{0}-printed-this")
def choose(turn):
    raise ValueError("{0}-raised-this")
"""


def crawl(visitor):
    """Follow every link from the public pages, and return all that each page holds."""
    pages, queue = {}, ["index.html", "standings.json"]
    while queue:
        if (path := queue.pop()) not in pages and path != "team.html":
            text = visitor.get(path).text
            queue += [unescape(link) for link in re.findall(r'<a [^>]*href="/?([^"#]*)', text)]
            for packed in re.findall('data-replay="([^"]*)"', text):
                text += json.dumps(json.loads(zlib.decompress(base64.b64decode(packed))))
            pages[path] = text
    return pages


def wait_for_matches(site, wait_until, count):
    wait_until(lambda: site.public.get("standings.json").json["matches"] == count)


def test_a_season_without_matches_says_so_and_follows_its_file(
    season_site, season_file, wait_until, markup
):
    site = season_site()
    for page in ("index.html", "history.html"):
        assert "No matches have been played yet" in site.public.get(page).words
    assert "There are no such matches" in site.public.get("matches.html").words
    assert site.public.get("standings.json").json["games"] == []
    assert "not handed in a bot yet" in site.browser("ants").get("team.html").words
    for page in ("play.html", "match-1.html", bot_page("ants"), "team.html/", "league.db"):
        site.public.get(page, 404)

    season_file(deadline="2100-06-15T12:00:00")
    assert site.season.refresh()
    wait_until(lambda: "The deadline is 2100-06-15 12:00" in site.public.get("index.html").words)
    with site.season.writing() as store:
        set_withdrawn(store, "bees", markup, is_withdrawn=True)
    with site.writing() as store:
        store.record_final(Final("a" * 64, 1e9, None))
        store.record_final(Final("b" * 64, 2e9, "c" * 64))
    wait_until(lambda: "Finals" in site.public.get("index.html").words)
    page = site.public.get("index.html")
    assert re.search(r"not finished .* a{64} .* finished .* b{64} .* c{64}", page.words)
    assert re.search(f"bees was withdrawn at .*: {re.escape(markup)}", page.words)
    assert "<x-x>" not in page.text


def test_the_pages_show_earlier_days_and_versions(season_site, wait_until, monkeypatch):
    def on_day(day):
        monkeypatch.setattr(clock, "now", datetime(2030, 3, day, 12).timestamp)

    def leader(day):
        return re.search(r"Faults 1 (\w+)", site.public.get(f"history.html?day={day}").words)[1]

    scripted = ScriptedSeason()
    ants, bees = scripted.enter("ants"), scripted.enter("bees")
    on_day(1)
    site = season_site(scripted.season)
    browser = site.browser("ants")
    assert "No matches have been played yet" in site.public.get("index.html").words
    assert "It has played no matches yet" in browser.get("team.html").words
    scripted.play([ants, bees], [10, 50])
    wait_for_matches(site, wait_until, 60)
    on_day(5)
    scripted.play([scripted.enter("ants"), bees], [60, 10])
    wait_for_matches(site, wait_until, 70)

    assert [leader(f"2030-03-0{day}") for day in (1, 4, 5)] == ["bees", "bees", "ants"]
    assert "by then" in site.public.get("history.html?day=2030-02-28").words
    assert "Standings on 2030-03-05" in site.public.get("history.html").words
    assert "must be a date" in site.public.get("history.html?day=soon", 400).words
    chart = site.public.get(bot_page("ants"))
    assert re.search(r"Version 1: \N{MINUS SIGN}\d+ at 2030-03-01 .* Version 2: \+", chart.words)
    assert chart.text.count('class="version"') == 2
    wait_until(lambda: "2 is clearly better than version 1" in browser.get("team.html").words)
    assert "Hand in a bot" not in site.browser("afar").get("team.html").words


def test_no_page_waits_for_the_ratings(season_site, wait_until, monkeypatch):
    scripted, fit = ScriptedSeason(), snapshot.standings
    bots = [scripted.enter("ants"), scripted.enter("bees")]
    site, is_fitting, may_finish = (
        season_site(scripted.season),
        threading.Event(),
        threading.Event(),
    )

    def slow_fit(store):
        is_fitting.set()
        may_finish.wait()
        return fit(store)

    monkeypatch.setattr(snapshot, "standings", slow_fit)
    scripted.play(bots, [3, 1])
    try:
        wait_until(is_fitting.is_set)
        assert site.public.get("standings.json").json["matches"] == 0
        assert "0 matches" in site.public.get("index.html").words
        assert "<h1>ants</h1>" in site.browser("ants").get("team.html").text
    finally:
        may_finish.set()
    wait_for_matches(site, wait_until, 4)


def test_what_a_bot_prints_or_raises_reaches_only_its_team(
    season_site, croupier, wait_until, write, tmp_path
):
    write("answer_key.py", "raise SystemExit('staff-raised-this')")
    site = season_site(bots={"staff": "random", "broken": "answer_key.py"}, meetings=2)
    for team in ("ants", "bees"):
        site.script(team).upload(CRASHER.replace(b"{0}", team.encode()))
    site.accept_all("the-report-says-this")
    wait_for_matches(site, wait_until, croupier.json("league", "run", "league.toml")["matches"])

    pages = crawl(site.public)
    assert {"history.html", "match-1.html", bot_page("ants")} <= pages.keys()
    public = "\n".join(pages.values())
    assert "ants faulted (crash)" in public
    assert "These could not play: broken" in public
    for private in ("-this", "bot.py", "answer_key", "Lovelace", "70001<", str(tmp_path)):
        assert private not in public
    for team, rival in (("ants", "bees"), ("bees", "ants")):
        page, log = (site.browser(team).get(each).text for each in ("team.html", "log.txt"))
        assert re.search(rf"crash in seat \d, by version 1</p>\s*<pre.*{team}-raised-this", page)
        assert f"{team}-printed-this" in log
        assert not re.search(f"({rival}|staff)-(raised|printed)", page + log)


def test_the_errors_of_a_game_or_the_database_name_no_file(
    season_site, croupier, pig_rule, wait_until
):
    plugin = pig_rule("odd", "def decided(self, action): raise OSError('/home/teacher/rule')")
    games = [{"id": "pig", "rules": ["odd"]}]
    site = season_site(bots={"a": "random", "b": "random"}, games=games, plugins=[plugin])
    croupier("league", "run", "league.toml")
    wait_until(lambda: "Void" in site.public.get("index.html").words)
    pages = crawl(site.public)
    assert "only the organiser can see why" in pages["match-1.html"]
    assert not re.search(r"teacher|odd\.py", "".join(pages.values()))

    Path("league.db").rename("moved.db")
    answer = site.public.get("matches.html", 503)
    Path("moved.db").rename("league.db")
    assert "league.db" not in answer.text


def test_the_chart_keeps_a_wide_interval_and_crowded_versions_readable():
    points = [RatingPoint(100, 1, 1, 0, -5000, 5000), RatingPoint(1000, 1, 3, 100, 80, 120)]
    chart = rating_chart(points, {1: 0, 2: 490, 3: 500})
    assert (chart.low, chart.high) == (-200, 250)
    assert [line[0][:4] for line in chart.lines] == [
        (10, 55.56, 100, 0),
        (100, 33.33, 37.78, 28.89),
    ]
    assert chart.marks == [(0, 1, True), (49, 2, False), (50, 3, True)]
