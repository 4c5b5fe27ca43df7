"""The bracket and the presentation, as they are served. test_browser.py plays them."""

from html import escape

KNOCKOUT = {"format": "knockout", "best_of": 3}


def test_the_bracket_is_drawn_and_the_presentation_holds_no_name_as_text(run, report, markup):
    names = [markup, "second-bot", "third-bot"]
    [game] = run(dict.fromkeys(names, "baseline"), **KNOCKOUT)["games"]
    pages = report()
    words, final = pages["index.html"].words, game["series"][-1]
    assert f"{final['bots'][0]} {final['wins'][0]}" in words
    assert f"{game['byes'][0]['bot']} bye" in words
    assert "<x-x>" not in pages["index.html"] + pages["present-1.html"]
    assert not any(escape(name)[:9] in pages["present-1.html"].words for name in names[1:])
    played = {f"presented-{n}.js" for each in game["series"] for n in each["matches"]}
    assert {name for name in pages if name.startswith("presented-")} == played


def test_an_anonymous_report_has_the_ranks_but_not_who_met_whom(run, report):
    [game] = run(dict.fromkeys(["named-1", "named-2", "named-3"], "random"), **KNOCKOUT)["games"]
    pages = report("--anonymous")
    assert not any(name.startswith("present-") for name in pages)
    assert "named-" not in pages.everything
    assert (
        f"1 {pages.summary['aliases'][game['series'][-1]['winner']]}" in pages["index.html"].words
    )


def test_the_live_site_announces_the_presentation_in_place_of_the_results(run, web, croupier):
    run({"a": "random", "b": "random"}, **KNOCKOUT)
    server = web("league.db", "--present")
    assert server.url.endswith("/present.html")
    assert server.request("present.html").headers["location"] == "present-1.html"
    assert server.page("presented-1.js").startswith("receiveMatch(1, ")
    server.page("presented-9.js", status=404)


def test_a_round_robin_has_nothing_to_present(run, croupier):
    run({"a": "random", "b": "random"})
    assert "has no series to present" in croupier.refusal("web", "league.db", "--present")


def test_the_pages_of_a_game_for_score_show_scores_and_no_ratings(run, report):
    games = [{"id": "pig", "options": {"goal": 30}, "rank_by": "score"}]
    [game] = run({"a": "baseline", "b": "random"}, games, meetings=20)["games"]
    pages = [page.words for name, page in report().items() if name.startswith(("index", "bot-"))]
    assert all("Mean score" in words and "Rating" not in words for words in pages)
    assert sum(f"{game['standings'][0]['mean_score']:.1f}" in words for words in pages) >= 2
