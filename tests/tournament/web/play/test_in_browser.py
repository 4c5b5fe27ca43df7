"""Playing in Chromium."""

import json
import re
from pathlib import Path

import pytest

from croupier.text import spaced

pytestmark = pytest.mark.browser


def test_liars_dice_is_played_without_the_opponents_dice_reaching_the_page(
    web, browse, expect, faces
):
    page = browse(web().url)
    page.get_by_role("link", name="Liar's Dice").click()
    page.wait_for_load_state()
    page.fill("[name=set-dice]", "10")
    page.locator("[name=set-dice]").blur()
    expect(page).to_have_url(re.compile("set-dice=10"))
    received = []
    page.on("response", lambda response: response.status == 200 and received.append(response))
    page.get_by_role("button", name="Sit down").click()
    while not page.wait_for_selector(".action, #ending").get_attribute("id"):
        opponent = page.locator(".seat", has_text="baseline").locator(".cup")
        assert faces(opponent) == ["hidden die"] * 10
        page.locator(".action").last.click()
    sent = [each.text() for each in received if not each.url.endswith(".svg")]
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the transcript").click()
    match = json.loads(Path(download.value.path()).read_text())
    rival = match["bots"].index("baseline")
    theirs, mine = (match["steps"][seat]["roll"] for seat in (rival, 1 - rival))

    def shows(text, dice):
        return spaced(dice) in text or json.dumps(dice, separators=(",", ":")) in text

    # The frame of the challenge lifts the cups. It may be sent before the ending is.
    lifted = next(at for at, text in enumerate(sent) if "challenged the bid" in text)
    *frames, challenge = json.loads(sent[lifted])["frames"]
    earlier = "".join([*sent[:lifted], json.dumps(frames, separators=(",", ":"))])
    assert shows(earlier, mine)
    assert shows(json.dumps(challenge), theirs)
    assert shows(earlier, theirs) == (theirs == mine)
    page.get_by_role("link", name="Watch the replay").click()
    expect(page.locator("#count")).to_have_text(f"0 / {len(match['steps'])}")


@pytest.fixture
def open_match(web, browse, write):
    """Begin a game for one, of two choices with nothing between them. Return the server too."""
    source = """
        from croupier import Action, Choice, Game, Result, hookimpl

        class Steps(Game):
            id, seat_counts = "steps", [1]

            def actions(self): return [Action("left"), Action("right")]
            def start(self): return Choice(0, self.actions(), self.stepped)
            def stepped(self, _): return Choice(0, self.actions(), lambda _: Result([1], [0]))
            def view(self, seat): return {}

        @hookimpl
        def register_games(): return [Steps]
    """
    server = web("--plugin", write("steps.py", source))
    page = browse(f"{server.url}table-{server.sit_down(game='steps')}.html")
    page.wait_for_selector(".action")
    return server, page


def moves_sent(page):
    moves = []
    page.on("request", lambda sent: sent.method == "POST" and moves.append(sent.post_data))
    return moves


def test_a_double_click_plays_one_move(open_match):
    _, page = open_match
    page.clock.install()
    moves = moves_sent(page)
    for turn in (1, 2):
        box = page.wait_for_selector(".action").bounding_box()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        with page.expect_response(lambda response: "since" in response.url):
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        page.wait_for_selector("#skip")
        page.clock.run_for(130)
        assert page.locator(".action, #afterwards a").filter(visible=True).count() == 0
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        page.clock.resume()
        assert len(moves) == turn
    page.wait_for_selector("#ending")
    assert "table-" in page.url


def test_leaving_a_match_asks_first(open_match, expect):
    _, page = open_match
    moves = moves_sent(page)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Leave the match").click()
    assert moves == []
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Leave the match").click()
    expect(page).to_have_url(re.compile("play.html$"))


def test_a_stale_tab_and_a_cut_network_recover_by_themselves(open_match, expect):
    server, page = open_match
    address = page.get_attribute("#open-match", "data-address")
    assert server.request(address, {"turn": 1, "action": "right"}).status == 204
    page.get_by_title("left").click()
    expect(page.locator("#log")).to_contain_text("played right")
    page.wait_for_selector(".action")
    page.context.set_offline(True)
    page.get_by_title("left").click()
    expect(page.get_by_role("alert")).to_contain_text("Trying again")
    page.context.set_offline(False)
    page.wait_for_selector("#ending")
    assert page.inner_text("#log").count("played left") == 1
    assert all("Failed to load resource" in error for error in page.errors)
    page.errors.clear()


def test_an_open_match_is_found_again_only_by_its_own_browser(web, browse, expect):
    server = web()
    page = browse(f"{server.url}play.html?game=liars-dice")
    page.get_by_role("button", name="Sit down").click()
    page.wait_for_selector("#prompt")
    table = page.url
    page.get_by_role("navigation").get_by_role("link", name="Play").click()
    page.locator("section", has_text="Your open matches").get_by_role("link").click()
    expect(page).to_have_url(table)
    assert "open matches" not in server.page("play.html")


def test_the_form_follows_what_is_chosen(web, browse, expect, patient):
    page = browse(f"{web(*patient).url}play.html?game=liars-dice")
    bots = page.locator("#bot-1 option")
    expect(page.locator("#seats")).to_be_hidden()
    expect(bots).to_have_text(["baseline", "random", "reader", "search"])
    page.fill("#set-dice", "1")
    page.locator("#set-dice").blur()
    expect(bots).to_have_text(["baseline", "perfect", "random", "reader", "search"])
    page.check("#rule-perudo")
    expect(page.locator("#rule-lose-a-die")).to_be_checked()
    page.select_option("#seats", "5")
    page.select_option("#bot-4", "random")
    page.get_by_role("button", name="Sit down").click()
    expect(page.locator(".seat")).to_have_count(5)
    expect(page.locator(".seat h3", has_text="random")).to_have_count(1)


def saved_steps(page):
    """List the actions that the person played, from the match's transcript."""
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the transcript").click()
    match = json.loads(Path(download.value.path()).read_text())
    seat = match["bots"].index("you")
    return [step["action"] for step in match["steps"] if step["seat"] == seat and "action" in step]


def test_connect_four_is_played_to_the_end_by_clicking_cells(
    web, browse, examples, seeded, wait_for_turn
):
    server = web(*examples, *seeded)
    page = browse(f"{server.url}table-{server.sit_down(game='connect-four', bot='baseline')}.html")
    clicked = []
    while wait_for_turn(page):
        assert not page.locator(".action").count()
        cell = page.locator(".cell:has(button)").last
        clicked.append(f"drop {re.search('column (.)', cell.get_attribute('aria-label'))[1]}")
        cell.click()
    assert saved_steps(page) == clicked
    assert page.inner_text("#ending") in ("baseline wins.", "You win.")
    assert page.locator(".cell.marked").count() >= 4
    assert page.locator(".winner").count() == 1


def test_hearts_is_played_to_the_end_by_picking_cards(
    web, browse, examples, seeded, expect, wait_for_turn
):
    server = web(*examples, *seeded)
    key = server.sit_down(game="hearts", bot=["baseline"] * 3)
    page = browse(f"{server.url}table-{key}.html", viewport={"width": 390, "height": 720})
    wait_for_turn(page)
    expect(page.locator("#prompt")).to_have_text("Pick three cards to pass to baseline#1")
    cards = page.locator("[data-card] button")
    assert (cards.count(), page.locator(".playing-card.back").count()) == (13, 39)
    for index, offered in ((12, 0), (0, 0), (5, 1), (6, 0), (5, 1)):
        cards.nth(index).click()
        expect(page.locator(".action")).to_have_count(offered)
    clicked = [spaced(["pass", *(cards.nth(n).get_attribute("aria-label") for n in (0, 6, 12))])]
    page.get_by_role("button", name="Pass", exact=True).click()
    while wait_for_turn(page):
        clicked.append(f"play {cards.last.get_attribute('aria-label')}")
        cards.last.click()
    assert saved_steps(page) == clicked
    assert page.inner_text("#log").count("took the trick") == 13
