"""The pages in Chromium."""

import re
from pathlib import Path

import pytest

from croupier import Host

pytestmark = pytest.mark.browser

PHONE = {"width": 360, "height": 740}


def file(name):
    return Path("site", name).resolve().as_uri()


def fits(page):
    page.wait_for_load_state()  # After a click on a link, the stylesheet may still be on its way.
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_report_opens_from_a_file_and_steps_through_every_game(run, report, browse, expect):
    short = {"pig": {"goal": 30}, "ship-captain-crew": {"rounds": 2}}
    with_dice = [game for game in Host().names("game") if game != "openspiel"]
    games = [{"id": game, "options": short.get(game, {})} for game in with_dice]
    run({"ada": "baseline", "grace": "baseline", "linus": "random"}, games, meetings=2)
    pages = report()
    page = browse(file("index.html"), viewport=PHONE)
    assert fits(page)
    page.get_by_role("link", name="linus").first.click()
    assert fits(page)
    page.get_by_role("link", name="Replays").click()
    assert fits(page)
    rows = page.locator("tbody tr").all()
    links = {r.locator("td").first.inner_text(): r.locator("a").get_attribute("href") for r in rows}
    assert len(links) == 9
    for link in links.values():
        replay = pages[link].replay
        page.goto(link)
        expect(page.locator("#caption")).to_have_text("The match is about to begin.")
        for frame in replay["everything"][1:]:
            page.keyboard.press("ArrowRight")
            assert frame["words"][0] in page.inner_text("#caption")
            assert fits(page)
        expect(page.locator("#ending")).to_have_text(replay["ending"])
        assert page.locator("#board .die").count()
        assert page.locator(".badge").all_inner_texts() == replay["places"]


def test_the_viewer_has_an_address_for_each_step_and_seat(
    run, web, browse, expect, croupier, faces
):
    run({"ada": "baseline", "grace": "baseline"}, [{"id": "liars-dice"}])
    steps = croupier.exported()[0]["steps"]
    cups = [list(map(str, step["roll"])) for step in steps[:2]]
    page = browse(f"{web('league.db').url}match-1.html#step=3")
    count, (first, second) = page.locator("#count"), [page.locator(".cup").nth(n) for n in (0, 1)]
    expect(count).to_have_text(f"3 / {len(steps)}")
    assert [faces(first), faces(second)] == cups
    page.get_by_text(f"{steps[2]['choices']} actions were legal").click()
    expect(page.locator("#legal mark")).to_have_text(steps[2]["action"])
    page.focus("#seat")
    page.select_option("#seat", "1")
    for key, step in (("ArrowLeft", 2), ("ArrowRight", 3)):
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"#step={step}&seat=1$"))
    assert page.locator("#log a:not([tabindex='-1']) b").all_inner_texts() == ["3"]
    page.reload()
    expect(count).to_have_text(f"3 / {len(steps)}")
    assert [faces(first), faces(second)] == [["hidden die"] * 5, cups[1]]
    for key, step in (("End", len(steps)), ("ArrowLeft", len(steps) - 1), ("Home", 0)):
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"#step={step}&seat=1$"))
    page.fill("#scrub", str(len(steps) - 2))
    expect(count).to_have_text(f"{len(steps) - 2} / {len(steps)}")
    page.keyboard.press("Space")
    expect(count).to_have_text(f"{len(steps)} / {len(steps)}")


def test_the_viewer_marks_a_fault_and_plots_the_chances(run, report, browse, expect, cheat):
    run({"ada": "baseline", "cheat": cheat})
    replays = {name: page.replay for name, page in report().items()}
    name, replay = next((name, each) for name, each in replays.items() if each and each["faults"])
    step, last = replay["faults"][0]["step"], len(replay["everything"]) - 1
    page = browse(file(name))
    page.get_by_role("link", name=f"cheat: crash at step {step}").click()
    expect(page.locator("#caption .fault")).to_contain_text("cheat faulted (crash)")
    marker = page.locator(".scrubber svg")
    expect(marker).to_be_visible()
    along = float(marker.locator("text").get_attribute("x")[:-1])
    assert along == pytest.approx(100 * step / last, abs=0.05)
    shown = [float(text[:-1]) for text in page.locator("[data-chance]").all_inner_texts()]
    assert shown == pytest.approx([100 * chance for chance in replay["chances"][step]], abs=0.5)
    lines = page.locator("#chart polyline").all()
    assert [len(line.get_attribute("points").split()) for line in lines] == [last + 1] * 2
    width = page.locator("#chart").bounding_box()["width"]
    page.click("#chart", position={"x": width * 2 / last, "y": 20})
    expect(page.locator("#count")).to_have_text(f"2 / {last}")


def test_a_seats_view_does_not_show_a_rivals_forced_choice(
    croupier, write, data, web, browse, expect
):
    plugin = ("--plugin", data / "tells.py")
    write("faulty.py", "def choose(turn): return 'fold'")
    for seed in (2, 1):
        croupier("play", "tell", "faulty.py", "stayer", "--seed", seed, "--db", "two.db", *plugin)
    assert [len(match["steps"]) for match in croupier.exported("two.db")] == [2, 3]
    page, seen = browse(f"{web('two.db', *plugin).url}matches.html"), []
    for match in (2, 1):
        page.goto(f"match-{match}.html#seat=0")
        page.get_by_role("link", name="faulty: illegal at step 3").click()
        expect(page.locator("#count")).to_have_text("3 / 3")
        seen.append(page.inner_html("#viewer"))
    assert seen[0] == seen[1]
    page.select_option("#seat", "")
    expect(page.locator("#count")).to_have_text("2 / 2")
    expect(page.locator("#faults")).to_have_text("faulty: illegal at step 2")
    page.select_option("#seat", "0")
    expect(page.locator("#count")).to_have_text("3 / 3")


def test_live_standings_change_while_a_league_runs(run, league, croupier, web, browse, expect):
    bots = {"ada": "baseline", "linus": "random"}
    run(bots)
    page = browse(f"{web('league.db').url}index.html")
    page.evaluate("window.neverReloaded = true")
    expect(page.locator("#played")).to_have_text("4 matches")
    runner = croupier.start("league", "run", league(bots, meetings=2_000_000), "--workers", 1)
    for _ in range(2):
        expect(page.locator("#played")).not_to_have_text(page.inner_text("#played"))
    assert runner.poll() is None
    assert page.evaluate("window.neverReloaded")


def test_the_site_waits_for_its_league_and_says_when_the_server_is_lost(
    league, croupier, web, browse, expect
):
    server = web("league.db")
    page = browse(f"{server.url}index.html", viewport=PHONE)
    expect(page.locator("h1")).to_have_text("Waiting for the league")
    croupier.start("league", "run", league({"ada": "baseline", "linus": "random"}))
    expect(page.locator("#played")).to_have_text("4 matches")
    page.wait_for_load_state()  # The page has reloaded itself, and needs its script again.
    page.keyboard.press("End")
    server.process.kill()
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert page.get_by_role("alert").bounding_box()["y"] == 0
    assert all("Failed to load resource" in error for error in page.errors)
    page.errors.clear()


def test_names_and_plugin_text_stay_text(run, web, browse, expect, markup, hostile_plugin):
    games = [{"id": "loud", "rules": ["louder"]}]
    run({markup: "random", "W" * 60: "random"}, games, name=markup, plugins=[hostile_plugin])
    page = browse(web("league.db", "--plugin", hostile_plugin).url, viewport=PHONE)

    def check(selector):
        expect(page.locator(selector).first).to_contain_text(markup)
        assert not page.locator("x-x").count()
        assert fits(page)

    check("h1")
    page.get_by_role("link", name=markup).first.click()
    check("h1")
    page.goto("matches.html")
    check(".seated")
    page.goto("match-1.html#step=1")
    check("#board")
    check("#caption")
    page.goto("play.html")
    page.get_by_role("link", name=markup).click()
    check("form")
    page.get_by_role("button", name="Sit down").click()
    check(".tab")
    check("#prompt")
    page.locator(".action").first.click()
    check("#log")
    expect(page.locator("#ending")).to_have_text("You win.")


def test_a_game_with_no_picture_shows_its_text(run, report, browse, expect, data):
    plugin = str(data / "odd_games.py")
    run(dict.fromkeys("ab", "random"), [{"id": "pennies"}], plugins=[plugin])
    name = next(name for name, page in report("--plugin", plugin).items() if page.replay)
    page = browse(f"{file(name)}#step=2")
    expect(page.locator("#board pre").first).to_contain_text("points")
    expect(page.locator("#board pre").first).to_have_css("font-family", re.compile("monospace"))
    expect(page.locator("#legal")).to_contain_text("show heads")


def test_a_team_signs_in_uploads_and_watches_its_rating_appear(course, write, browse, expect):
    server = course.serve()
    bot = write("ada.py", "def choose(turn): return turn.legal[-1]")
    page = browse(f"{server.url}/index.html", viewport=PHONE)
    page.get_by_role("navigation").get_by_role("link", name="Your team").click()
    page.get_by_label("Token").fill(server.tokens["ants"])
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#status")).to_contain_text("You have not handed in a bot yet")
    chooser = page.get_by_label("A source file or an archive")
    chooser.set_input_files(bot)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator("#status")).to_contain_text("Your latest upload")

    # A file that is chosen now would be lost if the page were loaded again or its form replaced.
    chooser.set_input_files(bot)
    expect(page.locator("#status")).to_contain_text("Accepted as version 1")
    expect(page.locator(".results .figures")).to_contain_text(re.compile(r"Rating\W+\d+"))
    expect(page.get_by_role("img", name="The rating went from")).to_be_visible()
    assert chooser.input_value().endswith("ada.py")
    assert fits(page)
    for link in ("Read the report of its check", "History", "Standings", "ants"):
        page.get_by_role("link", name=link).first.click()
        assert fits(page)
    expect(page.get_by_role("img", name="The rating went from")).to_be_visible()

    page.goto("team.html")
    page.context.clear_cookies()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
def test_a_final_is_presented_match_by_match_and_gives_nothing_away(
    run, report, croupier, browse, expect, markup, size
):
    bots = dict.fromkeys(["ada", "grace", "linus", markup], "baseline")
    [game] = run(bots, [{"id": "liars-dice"}], format="knockout", best_of=3)["games"]
    winner_of = {x["match"]: x["bots"][x["places"].index(1)] for x in croupier.exported()}
    report()
    page = browse(file("present-1.html"), viewport=dict(zip(PHONE, size, strict=True)))
    headline, scores = page.locator("#headline"), page.locator("#scoreboard b")
    is_on_one_screen = "(main) => main.scrollHeight <= main.clientHeight"
    expect(headline).to_have_text("Next: Semi-final")
    page.keyboard.press(" ")
    for decided, series in enumerate(game["series"]):
        expect(headline).to_have_text(f"Next: {series['name']}")
        assert page.locator(".series .through").count() == decided
        assert (page.locator("#series-2-1").text_content() == "") == (series["round"] == 1)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#commentary")).to_have_text("Best of 3.")
        wins = dict.fromkeys(series["bots"], 0)
        for match in series["matches"]:
            page.keyboard.press("ArrowRight")
            expect(page.locator("#board")).to_be_visible()
            expect(scores).to_have_text(list(map(str, wins.values())))
            assert "wins" not in page.locator("main").inner_text()
            assert not page.locator(".winner").count()
            page.keyboard.press("ArrowRight")
            wins[winner_of[match]] += 1
            expect(page.locator("#commentary")).to_contain_text(f"{winner_of[match]} wins.")
            expect(scores).to_have_text(list(map(str, wins.values())))
            assert page.locator("main").evaluate(is_on_one_screen)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#commentary")).to_have_text(f"{series['winner']} wins the series.")
        page.keyboard.press("ArrowRight")
    page.reload()
    expect(headline).to_have_text(f"Champion: {game['series'][-1]['winner']}")
    assert page.locator("x-x").count() == 0


def test_a_live_presentation_plays_a_series_by_itself_and_stops_at_its_result(
    run, web, browse, expect
):
    games = [{"id": "pig", "options": {"goal": 10}}]
    [game] = run({"ada": "baseline", "bo": "baseline"}, games, format="knockout", best_of=3)[
        "games"
    ]
    page = browse(web("league.db", "--present").url)
    expect(page.locator("#headline")).to_have_text("Next: Final")
    page.get_by_label("Speed").select_option("10")
    page.get_by_role("button", name="Next").dblclick()
    expect(page.locator("#headline")).to_have_text("Final")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#scoreboard .through span")).to_have_text(game["series"][0]["winner"])
