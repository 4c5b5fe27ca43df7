"""An anonymous report shows nothing that follows from the schedule."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from croupier_tournament.web.league import anonymous
from croupier_tournament.web.rendering import bot_page

NAMES = [f"team-{letter}" for letter in "abcdefghijkl"]


@pytest.fixture
def plugin(write):
    """A game that the seats alone decide, and a table of all that a plugin is given."""
    source = """
        import json
        from pathlib import Path
        from croupier import Game, Result, Roll, hookimpl

        class Queue(Game):
            "Seat 0 rolls, for show. The seats finish in order."
            id, seat_counts = "queue", range(4, 5)
            def actions(self): return []
            def start(self): return Roll(0, 5, self.rolled)
            def rolled(self, faces): return Result([1, 2, 3, 4])
            def view(self, seat): return {}

        def everything(league):
            rounded = json.loads(json.dumps(league), parse_float=lambda x: round(float(x), 2) + 0)
            Path("given.json").write_text(json.dumps(rounded))
            return [["Nothing"]]

        @hookimpl
        def register_games(): return [Queue]
        @hookimpl
        def register_reports(): return {"Everything": everything}
    """
    return str(write("in_order.py", source))


@pytest.fixture
def run_queue(run, plugin):
    def run_queue(bots):
        games = [{"id": "queue", "seats": 4}]
        return run(dict.fromkeys(NAMES[:bots], "random"), games, meetings=2, plugins=[plugin])

    return run_queue


@pytest.fixture
def anonymous_report(report, plugin, monkeypatch):
    """Make a report whose aliases follow from a seed. `given` is what a plugin was given."""

    def anonymous_report(seed):
        monkeypatch.setattr(anonymous.secrets, "SystemRandom", lambda: Random(seed))
        pages = report("--anonymous", "--plugin", plugin)
        pages.given = json.loads(Path("given.json").read_text())
        return pages

    return anonymous_report


def test_bots_that_did_equally_well_cannot_be_told_apart(run_queue, anonymous_report):
    """Each bot takes each seat equally often, so only their meetings set these bots apart."""
    [game] = run_queue(12)["games"]
    assert len(set(game["head_to_head"]["matches"][0][1:])) > 1
    first, *others = map(anonymous_report, range(3))
    assert len(first.replays) == 10
    for other in others:
        assert other.summary["aliases"] != first.summary["aliases"]
        assert [name for name in first | other if first.get(name) != other.get(name)] == []
        assert other.given == first.given
    assert "Wins 25.0% " in first[bot_page("Bot 01")].words


def test_no_replay_is_tied_to_an_alias(run, report):
    bots = {name: f"hold-at:limit={limit}" for limit, name in enumerate(NAMES, 5)}
    run(bots, [{"id": "pig", "seats": 4, "options": {"goal": 20}}], meetings=2)
    pages = report("--anonymous")
    assert {tuple(each["names"]) for each in pages.replays} == {
        ("Seat 0", "Seat 1", "Seat 2", "Seat 3")
    }
    for name, page in pages.items():
        aliases = set(re.findall(r"Bot \d+", page + json.dumps(page.replay)))
        assert len(aliases) == {"index": 12, "bot": 1}.get(re.split("[-.]", name)[0], 0)
        assert name == "matches.html" or not any("replay-" in link for link in page.links)


def test_uneven_numbers_of_matches_are_not_shown(run_queue, anonymous_report, croupier):
    run_queue(12)
    [game] = run_queue(11)["games"]
    assert len({row["matches"] for row in game["standings"]}) > 1
    pages = anonymous_report(0)
    for name in ("index.html", *(bot_page(pages.summary["aliases"][bot]) for bot in NAMES[:11])):
        assert not re.search("Matches|Faults|Wins(?! by seat)", pages[name].words)
    for row in pages.given["games"][0]["standings"]:
        withheld = {key for key, value in row.items() if value is None}
        assert withheld >= {"matches", "win_share", "win_share_interval", "faults"}
    done = croupier("report", "league.db", "--out", "site", "--anonymous")
    assert "different numbers of matches" in done.stderr


def test_the_command_warns_that_handbacks_can_undo_it(run_queue, croupier):
    run_queue(4)
    command = ("report", "league.db", "--out", "site")
    assert "handbacks" not in croupier(*command).stderr
    warned = croupier(*command, "--anonymous").stderr
    assert "named handbacks can undo the aliases" in warned
    assert "different numbers" not in warned
