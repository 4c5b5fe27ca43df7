"""A bot's notes reach its own author, and nobody else."""

import base64
import html
import json
import re
import zlib
from pathlib import Path

import pytest
from season_site import Visitor

from croupier.v1.service_pb2 import Answer
from croupier_tournament import read_replays

NOTER = """
def choose(turn):
    turn.note("<b>{0}-thinks</b>")
    return "hold" if turn.view.turn_total >= {1} else "roll"
"""


@pytest.fixture
def played(croupier, league, write):
    bots = {n: str(write(f"{n}.py", NOTER.format(n, at))) for n, at in [("ada", 2), ("bob", 12)]}
    croupier("league", "run", league(bots, meetings=8))


def unpacked(page):
    """Return a page's text, with the match that it embeds."""
    found = re.findall('data-replay="(.*?)"', page)
    return page + "".join(
        zlib.decompress(base64.b64decode(html.unescape(e))).decode() for e in found
    )


def authors_in(text):
    return set(re.findall(r"(\w+)-thinks", text))


def test_a_note_is_shown_beside_its_step(croupier, played):
    lines = croupier.json("replay", "show", "league.db", 1)["lines"]
    at = next(at for at, line in enumerate(lines) if "ada noted: <b>ada-thinks</b>" in line)
    assert "ada " in lines[at - 1]
    seat = next(read_replays("league.db")).bots.index("bob")
    shown = croupier("replay", "show", "league.db", 1, "--seat", seat).stdout
    assert authors_in(shown) == {"bob"}
    assert croupier.json("replay", "verify", "league.db")["failed"] == 0


def test_a_handback_has_only_its_own_and_what_is_published_has_none(croupier, played):
    export = croupier("replay", "export", "league.db", "--manifest", "manifest.json").stdout
    croupier("report", "league.db", "--out", "site")
    pages = [unpacked(page.read_text("utf-8")) for page in Path("site").glob("*.html")]
    assert any("rolled" in page for page in pages)
    assert authors_in(export + "".join(pages)) == set()
    croupier("league", "handback", "league.db", "--out", "back")
    assert authors_in(Path("back/ada/replays.jsonl").read_text()) == {"ada"}
    assert authors_in(croupier("replay", "show", "back/ada/replays.jsonl").stdout) == {"ada"}
    croupier("replay", "verify", "back/ada/replays.jsonl", "--manifest", "manifest.json")


@pytest.mark.parametrize("authors", [[], ["bob"]])
def test_the_viewer_shows_only_the_notes_that_were_asked_for(start_server, played, authors):
    options = [word for bot in authors for word in ("--notes", bot)]
    server = start_server("web", "league.db", "--port", 0, *options, ready="Ctrl-C.\n")
    visitor = Visitor(int(re.search(r":(\d+)/", server.printed)[1]), {})
    assert authors_in(unpacked(visitor.get("match-1.html").text)) == set(authors)


@pytest.mark.parametrize(
    ("options", "authors"), [([], {"ada"}), (["--allow-host", "a.test"], set())]
)
def test_the_viewer_shows_your_own_duel_with_notes_to_you_alone(
    croupier, start_server, write, options, authors
):
    bot = write("ada.py", NOTER.format("ada", 9))
    croupier("play", "pig", bot, "random", "--db", "own.db", "--seed", 1, "--move-seconds", 20)
    server = start_server("web", "own.db", "--port", 0, *options, ready="Ctrl-C.\n")
    visitor = Visitor(int(re.search(r":(\d+)/", server.printed)[1]), {})
    assert authors_in(unpacked(visitor.get("match-1.html").text)) == authors


def test_a_team_sees_its_own_in_a_season_and_the_final_keeps_none(croupier, course, season_site):
    course.terms(meetings=8)
    course.import_(ants=NOTER.format("ants", 1), bees=NOTER.format("bees", 12))
    course.run()
    match = next(r.match for r in read_replays("league.db") if set(r.bots) == {"ants", "bees"})
    site = season_site(course.open())
    for visitor, own in [(site.public, set()), (site.browser("ants"), {"ants"})]:
        assert authors_in(unpacked(visitor.get(f"match-{match}.html").text)) == own
    page = site.browser("ants").get("team.html").text
    assert authors_in(page) == {"ants"}
    assert "&lt;b&gt;ants-thinks" in page
    croupier("season", "final", "league.toml", "--out", "final", "--workers", 1)
    assert b"-thinks" not in Path("final/final.db").read_bytes()
    assert croupier.json("replay", "verify", "final/final.db")["failed"] == 0


def test_notes_are_cut_to_their_limits_and_stay_text(host, play):
    def chatter(turn):
        turn.note("first")
        turn.note("\x1b[31m\n" + "x" * 500)
        return "hold"

    [replay] = play(host.ruleset("pig", options={"goal": 1000}), [chatter, "random"])
    assert len(replay.notes) == 50
    assert all(len(note) == 200 and note.isprintable() for note in replay.notes.values())


def test_an_interrupted_match_keeps_its_notes(croupier, league, serve, dial):
    file = league({"a": {"remote": True}, "b": "baseline"}, [{"id": "pig"}], meetings=2)
    server = serve(file)
    bot = dial(server, token=(token := server.tokens["a"]))
    [turn] = bot.next_turns()
    bot.send(Answer(id=turn.id, label="hold", note="before"))
    while all(each.match != turn.match for each in bot.next_turns()):
        bot.answer(bot.turns[-1:])
    server.kill()
    server.wait()
    dial(server := serve(file), token=token).play()
    server.wait()
    assert [note for r in read_replays("league.db") for note in r.notes.values()] == ["before"]


@pytest.mark.parametrize("file", ["league.db", "all.jsonl"])
def test_a_bots_losses_can_be_listed(croupier, played, file):
    Path("all.jsonl").write_text(croupier("replay", "export", "league.db").stdout)
    lost = [r.match for r in read_replays("league.db") if r.places[r.bots.index("ada")] == 2]
    listed = json.loads(
        croupier("replay", "list", file, "--bot", "ada", "--losses", "--json").stdout
    )
    assert [each["match"] for each in listed] == lost
    assert 0 < len(lost) < 8
    assert "add --bot" in croupier.refusal("replay", "list", file, "--losses")
