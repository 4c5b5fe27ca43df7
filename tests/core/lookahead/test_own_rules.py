"""A bot in another process looks ahead with its own copy of the rules."""

from pathlib import Path

import pytest

from croupier_tournament import read_replays

LOOKER = """
    def choose(turn):
        world = turn.sample()
        assert world.view(turn.seat) == turn.view
        turn.note([world.history(1 - turn.seat)[:2], world.playout(turn.rng).places])
        return turn.legal[-1]
"""
SNOOP = """
    import glob, os

    def choose(turn):
        files = glob.glob("/run/plugins/*/*") + glob.glob("/bot/*.py")
        turn.note([*sorted(map(os.path.basename, files)), os.path.exists({!r})])
        return "hold"
"""
RULED = [{"id": "pig", "rules": ["mine"], "options": {"goal": 10}}]


def notes(db="league.db"):
    return [replay.notes for replay in read_replays(db)]


def first_fault(db="league.db"):
    return next(fault.detail for replay in read_replays(db) for fault in replay.faults)


def test_every_kind_of_bot_gets_the_same_worlds(croupier, league, write, serve, require):
    require("bwrap")
    write("looker.py", LOOKER)
    games, found = [{"id": "liars-dice"}], []
    for name, bot, sandbox in [
        ("trusted", {"use": "looker.py", "trusted": True}, "off"),
        ("launched", "looker.py", "off"),
        ("sandboxed", "looker.py", "required"),
    ]:
        file = league({"a": bot, "b": "baseline"}, games, sandbox=sandbox)
        croupier("league", "run", file, "--db", f"{name}.db")
        found.append(notes(f"{name}.db"))
    server = serve(league({"a": {"remote": True}, "b": "baseline"}, games))
    croupier("connect", "looker.py", "--address", server.address, "--token", server.tokens["a"])
    server.wait()
    assert found == [notes()] * 3
    assert all(found[0])


def test_a_league_gives_its_bots_only_the_public_plugins(
    croupier, league, write, pig_rule, require
):
    require("bwrap")
    staff = Path(pig_rule("staff")).resolve()
    bots = {
        "a": str(write("looker.py", LOOKER)),
        "b": str(write("snoop.py", SNOOP.format(str(staff)))),
    }
    keys = {"public_plugins": [pig_rule("mine")], "plugins": ["staff.py"], "sandbox": "required"}
    croupier("league", "run", league(bots, RULED, **keys))
    replays = list(read_replays("league.db"))
    assert not any(replay.faults for replay in replays)
    snooped = {n for r in replays for n in r.notes_of([r.bots.index("b")]).values()}
    assert snooped == {"['mine.py', 'snoop.py', False]"}


def test_a_bot_is_told_when_the_rules_are_private(croupier, league, write, pig_rule):
    bots = {"a": str(write("looker.py", LOOKER)), "b": "random"}
    croupier("league", "run", league(bots, RULED, plugins=[pig_rule("mine")]))
    assert "mine.py, which the bot was not given; a league must list it" in first_fault()


@pytest.mark.parametrize(
    ("change", "error"),
    [(lambda text: text.replace("\n", "\r\n"), None), (lambda text: text + "x = 1", "differs")],
)
def test_a_remote_bot_checks_its_own_copy(croupier, league, write, serve, pig_rule, change, error):
    server = serve(
        league({"a": {"remote": True}, "b": "random"}, RULED, plugins=[pig_rule("mine")])
    )
    write("home/mine.py", "").write_bytes(change(Path("mine.py").read_text()).encode())
    where = ["--address", server.address, "--token", server.tokens["a"]]
    process = croupier.start(
        "connect", write("looker.py", LOOKER), *where, "--plugin", "home/mine.py"
    )
    process.communicate()
    server.wait()
    if error:
        assert "this copy of mine.py differs from the server's" in first_fault()
    else:
        assert any(notes())
        assert not any(replay.faults for replay in read_replays("league.db"))
