"""`croupier report`."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from croupier import Host
from croupier_tournament.web.league import report as module
from croupier_tournament.web.league import report as report_module
from croupier_tournament.web.rendering import bot_page, ordinal

BOTS = {"ada": "baseline", "grace": "hold-at:limit=2", "linus": "random"}


def test_it_has_the_standings_the_rules_and_a_page_for_each_bot(run, report, cheat):
    [game] = run(BOTS | {"cheat": cheat}, meetings=8)["games"]
    pages = report()
    front = pages["index.html"]
    assert front.count('class="interval"') == 4
    heat = re.findall(r'<td class="heat-\d"[^>]*>(\d+)', front)
    shares = [share for row in game["head_to_head"]["share"] for share in row if share is not None]
    assert list(map(int, heat)) == [round(100 * share) for share in shares]
    assert f"Seat 1 {game['wins_by_seat'][1]:.1%}" in front.words
    assert "Roll two dice for as long as you dare." in front.words
    for row in game["standings"]:
        page = pages[bot_page(row["bot"])].words
        assert f"Wins {row['win_share']:.1%}" in page
        assert f"Matches {row['matches']} Faults {row['faults']}" in page
    assert "Latest fault , crash" in pages[bot_page("cheat")].words
    assert f"A sample: {len(pages.replays)} of 48 matches" in pages["matches.html"].words
    assert pages.summary["replays"] == len(pages.replays) > 0


def test_every_link_leads_to_a_file_beside_it(run, report):
    run(BOTS, [{"id": "pig", "options": {"goal": goal}} for goal in (20, 30)])
    pages = report()
    links = {link.partition("#")[0] for page in pages.values() for link in page.links}
    unused = {".croupier-report", "present.js", "present.css"}
    unused |= {"choices.js", "form.js", "live.js", "table.js"}
    assert links - {""} == pages.keys() - unused
    assert not re.search(r"url\(|@import", pages["style.css"] + pages["board.css"])


def test_it_holds_no_token_and_no_log_and_the_secret_only_once_closed(run, report, croupier, write):
    blab = """
        import os
        def choose(turn):
            print("PRIVATE log", flush=True)
            raise ValueError("PRIVATE " + os.environ["CROUPIER_TOKEN"])
    """
    write("blab.py", blab)
    write("broken.py", "raise SystemExit('PRIVATE last words')")
    standings = run({"ada": "baseline", "blab": "blab.py", "broken": "broken.py"}, meetings=2)
    assert "PRIVATE" in standings["absent"][0]["reason"]
    assert "PRIVATE" in json.dumps(croupier.exported())
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("INSERT INTO tokens VALUES (1, 'PRIVATE token')")
        db.execute("INSERT INTO incidents VALUES (1, 'timeout', 'PRIVATE incident')")
    before = report()
    secret = croupier.json("league", "close", "league.db")["secret"]
    after = report()
    assert "blab faulted (crash)" in before.everything
    assert "These could not play: broken." in before["index.html"].words
    assert "timeout, 1 time" in before[bot_page("ada")].words
    assert "PRIVATE" not in before.everything + after.everything
    assert standings["secret_hash"] in before["index.html"]
    assert secret not in before.everything
    assert secret in after["index.html"]


def test_a_launched_bots_thinking_time_is_shown(run, report, write):
    write("plain.py", "def choose(turn): return turn.legal[0]")
    thinking = run({"ada": "baseline", "plain": "plain.py"})["thinking"]["plain"]
    assert f"Decisions {thinking['decisions']}" in report()[bot_page("plain")].words


def test_a_bots_page_says_why_it_is_suspended(run, report, write):
    write("dead.py", "def choose(turn): return 'fold'")
    run({"ada": "baseline", "dead": {"use": "dead.py", "trusted": True}}, meetings=40)
    pages = report()
    assert "dead is suspended against ada for faulting in" in pages[bot_page("dead")].words
    assert "suspended" not in pages[bot_page("ada")].words


def test_an_anonymous_report_replaces_one_that_had_names(run, report, croupier, write, cheat):
    dump = """
        from croupier import hookimpl
        @hookimpl
        def register_reports():
            return {"All": lambda league: [[word] for word in repr(league).split() if "zz" in word]}
    """
    bots = {"zz-ada": "baseline", "zz-linus": "random", "zz-cheat": cheat}
    run(bots, against=["zz-ada"], plugins=[str(write("zz_plugin.py", dump))])
    assert "zz_plugin" in str(run(bots, against=["zz-ada"])["changes"])
    secret = croupier.json("league", "close", "league.db")["secret"]
    assert "zz-linus" in report().everything
    pages = report("--anonymous", "--plugin", "zz_plugin.py")
    assert not re.search(rf"zz[-_]|cheat\.py|match-\d|{secret}", pages.everything)
    aliases = pages.summary["aliases"]
    assert (set(aliases), sorted(aliases.values())) == (set(bots), ["Bot 1", "Bot 2", "Bot 3"])
    assert re.search(r"Faults [1-9]\d* crash", pages[bot_page(aliases["zz-cheat"])].words)
    assert "faulted" not in json.dumps(pages.replays)
    assert "everyone plays only the staff's bots" in pages["index.html"].words


def test_names_and_plugin_text_stay_text(run, report, markup, hostile_plugin):
    names = [markup, "../../up", "Ada", "ada", "骰子 🎲"]
    games = [{"id": "loud", "rules": ["louder"]}]
    run(dict.fromkeys(names, "random"), games, name=markup, plugins=[hostile_plugin])
    pages = report("--plugin", hostile_plugin)
    assert [name for name, page in pages.items() if "<x-x" in page] == []
    assert all(name in pages[bot_page(name)].words for name in names)
    assert len({bot_page(name).lower() for name in names}) == len(names)
    assert all(re.fullmatch(r"[a-z0-9.-]+", name) for name in pages)


def test_a_stored_plugin_is_never_run_and_its_replays_show_bare_steps(run, report, write, data):
    source = (data / "odd_games.py").read_text() + "\nopen('ran', 'w').close()\n"
    run(dict.fromkeys("ab", "random"), [{"id": "pennies"}], plugins=[str(write("odd.py", source))])
    Path("ran").unlink()
    pages = report()
    assert not Path("ran").exists()
    assert "Both show a coin at once." in pages["index.html"].words
    assert "Only the raw steps" in pages.everything
    assert re.fullmatch(". played show .*", pages.replays[0]["everything"][1]["words"][0])


def test_a_plugins_table_that_fails_is_named_and_left_out(run, croupier, read_site, write):
    source = """
        from croupier import hookimpl
        from itertools import count
        @hookimpl
        def register_reports():
            return {"Broken": lambda _: 1 / 0, "Endless": lambda _: ([f"row{n}"] for n in count())}
    """
    run(BOTS)
    done = croupier("report", "league.db", "--out", "site", "--plugin", write("more.py", source))
    assert "Broken" in done.stderr
    words = read_site()["index.html"].words
    assert ("Broken" in words, "row200" in words, "row201" in words) == (False, True, False)


def test_a_plugins_table_changes_nothing_else(run, report, write):
    source = """
        from croupier import hookimpl
        def upside_down(league):
            print("debugging")
            rows = league["games"][0]["standings"]
            rows.reverse()
            return [[row["bot"], type(row["rating_interval"]).__name__] for row in rows]
        @hookimpl
        def register_reports(): return {"Upside down": upside_down}
    """
    run(BOTS)
    plain, added = report(), report("--plugin", write("more.py", source))
    assert [name for name in plain if plain[name] != added[name]] == ["index.html"]
    assert "ada list" in added["index.html"].words


def test_a_game_for_one_shows_the_scores_that_rank_it(run, report):
    [game] = run(dict.fromkeys("ab", "random"), [{"id": "drop-dead", "seats": 1}])["games"]
    pages, best = report(), game["standings"][0]
    words = pages["index.html"].words
    headings = "# Bot Mean score 95% interval Could rank Matches Faults"
    assert f"{headings} 1 {best['bot']} {best['mean_score']:.2f} " in words
    assert not re.search("Wins|Rating", words + pages[bot_page("a")].words)


@pytest.mark.parametrize(
    "game", [{"id": "drop-dead", "seats": 1}, {"id": "aces"}, {"id": "pig", "seats": 3}], ids=str
)
def test_a_league_of_any_shape_has_replays(run, report, croupier, game):
    run(dict.fromkeys("abc", "random"), [game], meetings=1)
    pages, matches = report(), {f"match-{m['match']}.html": m for m in croupier.exported()}
    shown = {name: replay for name, page in pages.items() if (replay := page.replay)}
    assert len(shown) == pages.summary["replays"] > 0
    assert shown.keys() <= set(pages["matches.html"].links)
    for name, replay in shown.items():
        match = matches[name]
        assert replay["names"] == match["bots"]
        assert len(replay["everything"]) == len(match["steps"]) + 1
        assert [int(place[0]) for place in replay["places"]] == match["places"]


def test_a_league_with_no_matches_has_a_report(run, report):
    run(BOTS)
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("DELETE FROM matches")
    assert "0 matches 12 to play" in report()["index.html"].words


def test_a_report_keeps_within_its_limits_and_says_what_it_left_out(run, monkeypatch):
    run({f"bot{limit}": f"hold-at:limit={limit}" for limit in range(5, 25)}, meetings=2)

    def make(**limits):
        for name, limit in limits.items():
            monkeypatch.setattr(module, name, limit)
        made = module.make_report(Host(), Path("league.db"))
        return made, sum(map(len, made.files.values()))

    whole, _ = make()
    assert 0 < make(MAX_DRAWINGS=600)[0].replays < whole.replays
    few, size = make(MAX_DRAWINGS=10**6, MAX_REPLAYS=3)
    assert few.replays == 3
    small, smaller = make(MAX_BYTES=size - 1)
    assert smaller < size
    assert b"only the first 10 bots have pages" in small.files["index.html"]


def test_it_overwrites_only_its_own_files(run, report, croupier, write):
    run(BOTS)
    write("mine/index.html", "mine")
    assert "holds other files" in croupier.refusal("report", "league.db", "--out", "mine")
    assert Path("mine/index.html").read_text() == "mine"
    report()
    write("site/CNAME", "kept")
    write("site/.croupier-report", Path("site/.croupier-report").read_text() + "../league.toml\n")
    assert report()["CNAME"] == "kept"
    assert Path("league.toml").exists()


@pytest.mark.parametrize("command", [["report", "--out", "site"], ["web", "--port", 0]], ids=str)
def test_a_bad_database_gets_one_line(croupier, write, command):
    missing = "missing.db" if "report" in command else "nowhere/missing.db"  # `web` can wait.
    assert "missing.db" in croupier.refusal(*command, missing)
    assert "not a league database" in croupier.refusal(*command, write("notes.db", "notes"))
    assert not Path("site").exists()


def test_each_bots_page_links_a_loss_and_gives_its_overall_rank(run, host, monkeypatch):
    bots = dict.fromkeys("abcdef", "random")
    games = [{"id": "pig", "options": {"goal": 10}, "seats": 3}, {"id": "liars-dice"}]
    overall = run(bots, games, meetings=6)["overall"]["standings"]
    monkeypatch.setattr(report_module, "MAX_REPLAYS", 12)
    files = report_module.make_report(host, Path("league.db"), anonymous=False).files
    for row in overall:
        page = files[bot_page(row["bot"])].decode()
        assert f"{ordinal(row['rank'])} of 6 overall" in page
        assert re.search('href="(.*?)">Worst loss', page)[1] in files
