"""The board in Chromium: what fits on the screen, what moves, and for how long it stays."""

import pytest

from croupier import Host

pytestmark = pytest.mark.browser

SCREENS = [{"width": 390, "height": 720}, {"width": 1280, "height": 800}]
INSTALLED = Host()
LARGEST = {
    "confidence": ["lives"],
    "dice-traders": ["spice-of-life"],
    "liars-dice": ["perudo", "spot-on"],
}
"""The house rules that put the most on the screen."""
GAMES = [*filter(INSTALLED.accepts_defaults, INSTALLED.names("game")), "connect-four", "hearts"]

# Lists the elements that are not wholly in the window, or that a scrolling box around them cuts.
OUT_OF_SIGHT = """(selector) => [...document.querySelectorAll(selector)].filter((node) => {
    const box = node.getBoundingClientRect();
    const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
    for (let each = node.parentElement; each; each = each.parentElement) {
        const clips = getComputedStyle(each).overflowY !== "visible";
        if (clips) frames.push(each.getBoundingClientRect());
    }
    return box.height && frames.some((frame) => box.top < frame.top - 1 || box.left < frame.left - 1
        || box.bottom > frame.bottom + 1 || box.right > frame.right + 1);
}).map((node) => node.outerHTML.slice(0, 80))"""
ESSENTIALS = (
    ".controls > *, #caption > *, #prompt, #ending, #afterwards a, .middle .part, .acting,"
    " #choices > .menu > .actions > *, #choices > .menu > * > .menu .action:first-child, .cover"
)
EVERY_STEP = f"""(selector) => {{
    const found = [];
    for (let left = Math.min(document.getElementById("scrub").max, 20); left--; ) {{
        document.getElementById("forward").click();
        found.push(...({OUT_OF_SIGHT})(selector));
    }}
    dispatchEvent(new KeyboardEvent("keydown", {{ key: "End" }}));
    return [...found, ...({OUT_OF_SIGHT})(selector)];
}}"""


def on_both_screens(page, script):
    found = []
    for screen in SCREENS:
        page.set_viewport_size(screen)
        page.evaluate("dispatchEvent(new Event('resize'))")
        page.evaluate("dispatchEvent(new KeyboardEvent('keydown', { key: 'Home' }))")
        found += [(screen["width"], each) for each in page.evaluate(script, ESSENTIALS)]
    return found


@pytest.mark.parametrize("game", GAMES)
def test_controls_caption_and_acting_seat_share_one_screen(
    game, croupier, web, browse, news, examples, seeded, wait_for_turn
):
    host, rules = Host(examples[1::2]), LARGEST.get(game, [])
    counts = [2] if game == "openspiel" else host.ruleset(game, rules).new_game.seat_counts
    flags = [*examples, *(f"--rule={rule}" for rule in rules), "--db=kept.db", "--seed=1"]
    for seats in counts:
        croupier("play", game, *["random"] * seats, *flags)
    server = web("kept.db", *examples, *seeded)
    page = browse(f"{server.url}play.html", reduced_motion="reduce")
    for number, seats in enumerate(counts, 1):
        page.goto(f"match-{number}.html")
        page.wait_for_selector(".seat")
        assert page.locator(".seat").count() == seats
        assert on_both_screens(page, EVERY_STEP) == []
        key = server.sit_down(game=game, rule=rules, bot=["random"] * (seats - 1))
        if (now := news(server, key))["buttons"]:  # After one turn, a reload skips the pauses.
            server.page(
                f"table-{key}.json", {"turn": 1, "action": now["buttons"][0]["action"]}, 204
            )
        page.goto(f"table-{key}.html")
        wait_for_turn(page)
        assert on_both_screens(page, OUT_OF_SIGHT) == []


def test_names_that_differ_only_at_the_end_are_shown_whole(run, web, browse):
    names = [f"the-very-long-name-of-a-course-team-{number}" for number in range(5)]
    run(dict.fromkeys(names, "random"), [{"id": "horses", "seats": 5}], meetings=1)
    page = browse(f"{web('league.db').url}match-1.html", viewport=SCREENS[0])
    page.wait_for_selector(".seat")
    assert sorted(page.locator(".seat h3").all_inner_texts()) == names
    is_cut = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
    assert not page.locator(".seat h3").evaluate_all(is_cut)
    looks = "(all) => all.map((each) => [getComputedStyle(each).fill, each.getAttribute('d')])"
    colours, shapes = zip(*page.locator(".seat .mark path").evaluate_all(looks), strict=True)
    assert len(set(colours)) == len(set(shapes)) == 5


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_dice_roll_and_pieces_move_unless_motion_is_reduced(croupier, web, browse, motion, moves):
    croupier("play", "martinetti", "random", "random", "--seed=1", "--db=kept.db")
    page = browse(f"{web('kept.db').url}match-1.html", reduced_motion=motion)
    page.wait_for_selector(".seat")
    animated = page.evaluate("""() => Array.from({ length: 10 }).flatMap(() => {
        document.getElementById("forward").click();
        const running = document.getAnimations();
        return running.map((each) => each.effect.target.closest(".part").className);
    })""")
    assert set(animated) == ({"part dice", "part track"} if moves else set())


def test_playback_has_speeds_and_lingers_on_a_challenge(croupier, web, browse):
    croupier(
        "play",
        "liars-dice",
        "baseline",
        "baseline",
        "--rule=lose-a-die",
        "--seed=1",
        "--db=kept.db",
    )
    server = web("kept.db")
    frames = server.page("match-1.html").replay["everything"]
    at = next(at for at, frame in enumerate(frames) if frame.get("spotlight"))
    page = browse(f"{server.url}match-1.html#step={at - 1}")
    page.wait_for_selector(".seat")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.select_option("#speed", "2")
    page.click("#play")
    for milliseconds, step in ((390, at - 1), (20, at), (1180, at), (20, at + 1)):
        page.clock.run_for(milliseconds)
        assert page.inner_text("#count").startswith(f"{step} / ")
