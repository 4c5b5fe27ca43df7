"""A league for bots that dial in."""

import signal
import sqlite3
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

import grpc
import pytest

from croupier.v1.service_pb2 import Answer

REMOTE = {"remote": True}
LIARS = [{"id": "liars-dice"}]


def faults(croupier):
    return [
        (line["bots"][fault["seat"]], fault["cause"])
        for line in croupier.exported()
        for fault in line.get("faults", ())
    ]


@pytest.mark.slow
def test_present_bots_play_while_the_rest_are_awaited(
    serve, dial, league, write, croupier, threads, wait_until
):
    write("last.py", "def choose(turn): return turn.legal[-1]")
    server = serve(league({"ada": REMOTE, "bob": REMOTE, "cy": "last.py", "di": "random"}, LIARS))
    ada = threads.submit(dial(server, token=server.tokens["ada"]).play)
    wait_until(lambda: croupier.json("league", "standings", "league.db")["matches"] == 12)
    assert "connected absent=1 bot=ada" in server.log()
    assert not ada.done()
    dial(server, token=server.tokens["bob"], name="ada").play()
    assert (server.wait(), ada.result().notices) == (0, [])

    alike = {"ada": "last.py", "bob": "last.py", "cy": "last.py", "di": "random"}
    croupier("league", "run", league(alike, LIARS), "--db", "launched.db")
    assert croupier.exported() == croupier.exported("launched.db")
    assert croupier.json("league", "standings", "league.db")["thinking"]["ada"]["decisions"] > 0


def test_tokens_are_shown_once_kept_hashed_and_replaceable(serve, dial, league):
    file = league({"ada": REMOTE, "bob": REMOTE}, LIARS)
    first = serve(file, fresh=True)
    first.send_signal(signal.SIGINT)
    assert first.wait() == 130
    assert not any(
        token.encode() in Path("league.db").read_bytes() for token in first.tokens.values()
    )
    second = serve(file, "--new-token", "bob")
    assert second.tokens.keys() == {"bob"}
    for wrong in (first.tokens["bob"], "", "guess"):
        assert dial(second, token=wrong).refusal()[0] == "UNAUTHENTICATED"
    assert dial(second, token=first.tokens["ada"], games=["pig"]).refusal() == (
        "FAILED_PRECONDITION",
        "a bot in this league must play liars-dice",
    )
    dial(second, token=second.tokens["bob"])
    assert dial(second, token=first.tokens["ada"]).next_turns()


def test_no_bot_can_answer_for_another(serve, dial, league, croupier, threads):
    server = serve(league({"ada": REMOTE, "bob": REMOTE}, LIARS, meetings=2))
    ada, bob = (dial(server, token=server.tokens[name]) for name in ("ada", "bob"))
    [own], hers = bob.next_turns(), ada.next_turns()
    bob.send(Answer(id=own.id, action=own.legal[0]), Answer(id=hers[0].id, label="fold"))
    ada.answer(hers)
    for each in [threads.submit(bot.play) for bot in (ada, bob)]:
        each.result()
    assert (server.wait(), faults(croupier)) == (0, [])


@pytest.mark.parametrize("turns_at_once", [1, 50])
def test_a_bot_that_is_soon_back_loses_nothing_and_is_reminded_of_its_turns(
    serve, dial, league, croupier, turns_at_once
):
    server = serve(league({"ada": REMOTE, "b": "baseline"}, [{"id": "pig"}], meetings=20))
    hello = {"token": server.tokens["ada"], "turns_at_once": turns_at_once, "keeps_state": True}
    before = dial(server, **hello)
    before.answer(answered := before.next_turns())
    before.answer(before.next_turns())
    before.next_turns()
    before.call.cancel()
    after = dial(server, **hello).play()
    assert (server.wait(), faults(croupier)) == (0, [])
    assert (after.turns[0].recalled, after.turns[0].view) == (True, answered[0].view)
    [incident] = croupier.json("league", "standings", "league.db")["incidents"]
    assert (incident["bot"], incident["cause"]) == ("ada", "disconnection")


def test_dropping_twice_in_a_match_costs_that_match(serve, dial, league, croupier):
    server = serve(league({"ada": REMOTE, "b": "baseline"}, LIARS))
    for _ in range(2):
        bot = dial(server, token=server.tokens["ada"])
        assert bot.next_turns()[0].match == 1
        bot.call.cancel()
    notices = dial(server, token=server.tokens["ada"]).play().notices
    assert notices == ["Match 1, step 3: disconnection: closed its stream"]
    assert (server.wait(), faults(croupier)) == (0, [("ada", "disconnection")])


def test_a_long_absence_costs_one_match_and_the_others_wait(
    serve, dial, league, croupier, wait_until
):
    server = serve(
        league({"ada": REMOTE, "b": "baseline"}, LIARS, meetings=60, reconnect_seconds=0.05)
    )
    bot = dial(server, token=server.tokens["ada"], turns_at_once=50)
    bot.next_turns()
    bot.call.cancel()
    wait_until(lambda: "did not reconnect within 0.05 s" in server.log())
    assert croupier.json("league", "standings", "league.db")["matches"] == 1
    dial(server, token=server.tokens["ada"]).play()
    assert (server.wait(), faults(croupier)) == (0, [("ada", "disconnection")])


def test_ten_timeouts_suspend_a_bot_and_its_tables_wait_no_more(serve, dial, league, croupier):
    server = serve(league({"ada": REMOTE, "b": "baseline"}, LIARS, meetings=60, move_seconds=0.05))
    for _ in range(10):
        ending = dial(server, token=server.tokens["ada"]).refusal()
        assert ending == ("UNAVAILABLE", "no answer within 0.05 s")
    assert server.wait() == 0
    assert sorted(faults(croupier)) == [("ada", "suspension")] * 50 + [("ada", "timeout")] * 10
    assert croupier.json("replay", "verify", "league.db")["failed"] == 0


def test_a_newer_connection_takes_over(serve, dial, league, croupier):
    server = serve(league({"ada": REMOTE, "b": "baseline"}, LIARS))
    old = dial(server, token=server.tokens["ada"])
    old.next_turns()
    new = dial(server, token=server.tokens["ada"])
    assert old.refusal() == ("ABORTED", "another connection has taken over with this token")
    new.play()
    assert (server.wait(), faults(croupier)) == (0, [])


def test_bad_input(croupier, league):
    file = league({"ada": REMOTE, "b": "random"})
    assert "use `croupier serve league.toml`" in croupier.refusal("league", "run", file)
    assert "from its file" in croupier.refusal("serve", file, "--move-seconds", 1)
    assert "are for a league" in croupier.refusal("serve", "--new-token", "ada")
    done = croupier("serve", file, "--new-token", "adda", code=2)
    assert "did you mean `ada`?" in done.stderr
    file = league({"a": "random", "b": "random"})
    assert "has no bot with `remote = true`" in croupier.refusal("serve", file)


def test_a_bot_that_hangs_and_so_stays_away_is_blamed_for_its_time(
    serve, dial, league, croupier, wait_until
):
    bots = {"lin": {"remote": True}, "staff": "random"}
    server = serve(league(bots, [{"id": "pig"}], move_seconds=0.3, reconnect_seconds=0.1))
    dial(server, token=server.tokens["lin"], turns_at_once=10)
    wait_until(lambda: "did not reconnect" in server.log())
    assert {fault["cause"] for line in croupier.exported() for fault in line["faults"]} == {
        "timeout"
    }


def restart(server, serve, stop=signal.SIGKILL):
    server.send_signal(stop)
    server.wait()
    again = serve("league.toml", fresh=True)
    again.tokens = server.tokens
    return again


def misplay(bot):
    with suppress(grpc.RpcError):
        while turns := bot.next_turns():
            bot.send(*(Answer(id=turn.id, label="fold") for turn in turns))


def test_a_suspension_outlasts_the_server_and_its_author_is_told_why(
    serve, dial, league, croupier, threads, wait_until
):
    """`zoe` stays away, so the league is unfinished when the server is killed."""
    bots = {"ada": REMOTE, "zoe": REMOTE} | dict.fromkeys("bcdef", "baseline")
    server = serve(league(bots, [{"id": "pig"}], meetings=10), fresh=True)
    threads.submit(misplay, dial(server, token=server.tokens["ada"]))
    wait_until(lambda: croupier.json("league", "standings", "league.db")["matches"] == 150)

    server = restart(server, serve)
    ada, zoe = (dial(server, token=server.tokens[name]) for name in ("ada", "zoe"))
    threads.submit(zoe.play)
    misplay(ada)
    assert server.wait() == 0
    assert Counter(faults(croupier)) == {("ada", "illegal"): 12, ("ada", "suspension"): 48}
    causes = [
        str(line["match"])
        for line in croupier.exported()
        if "zoe" not in line["bots"] and line.get("faults", [{}])[0].get("cause") == "illegal"
    ]
    assert ada.notices[0].endswith(f"in all 10 of its opening matches ({', '.join(causes)}).")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_match_carries_on_from_where_the_server_was_stopped(
    serve, dial, league, write, croupier, stop
):
    source = """
        class Counting:
            turns = 0

            def choose(self, turn):
                self.turns += 1
                return turn.legal[0 if self.turns % 3 else -1]
    """
    write("counting.py", source)
    bots = {"ada": REMOTE, "launched": "counting.py"}
    bots["trusted"] = {"use": "counting.py", "trusted": True}
    file = league(bots, [{"id": "liars-dice", "rules": ["lose-a-die"]}], meetings=6)
    unbroken = serve(file, "--db", "unbroken.db")
    dial(unbroken, token=unbroken.tokens["ada"]).play()
    assert unbroken.wait() == 0

    server, seen = serve(file, fresh=True), defaultdict(list)
    for batches in (3, 5, 4, 1000):
        ada = dial(server, token=server.tokens["ada"], turns_at_once=4)
        for _ in range(batches):
            for turn in (turns := ada.next_turns()):
                seen[turn.match].append(turn.seed)
            if not turns:
                break
            ada.answer(turns)
        else:
            server = restart(server, serve, stop)
    assert server.wait() == 0
    # A turn may be asked again only if nothing that followed it has been shown.
    for seeds in seen.values():
        assert [seed for seed, _ in groupby(seeds)] == list(dict.fromkeys(seeds))
    assert croupier.exported() == croupier.exported("unbroken.db")
    assert croupier.json("replay", "verify", "league.db")["failed"] == 0
    with closing(sqlite3.connect("league.db")) as db:
        assert db.execute("SELECT * FROM unfinished").fetchall() == []


def test_a_bot_that_keeps_state_is_reminded_of_its_turns_by_a_new_server(serve, dial, league):
    server = serve(league({"ada": REMOTE, "b": "baseline"}, [{"id": "pig"}]), fresh=True)
    before = dial(server, token=server.tokens["ada"], keeps_state=True)
    while len(first := [turn for turn in before.turns if turn.match == 1]) < 2:
        turns = before.next_turns()
        if sum(turn.match == 1 for turn in before.turns) < 2:
            before.answer(turns)
    server = restart(server, serve)
    after = dial(server, token=server.tokens["ada"], keeps_state=True).play()
    assert [(turn.recalled, turn.view) for turn in after.turns[:2]] == [
        (True, first[0].view),
        (False, first[1].view),
    ]


def test_a_fault_is_not_undone_by_a_restart(serve, dial, league, croupier):
    server = serve(league({"ada": REMOTE, "bob": REMOTE}, [{"id": "pig"}], meetings=2), fresh=True)
    ada, bob = (dial(server, token=server.tokens[name]) for name in ("ada", "bob"))
    ada.send(Answer(id=ada.next_turns()[0].id, label="fold"))
    while (turns := bob.next_turns())[0].match != 1:
        bob.answer(turns)
    server = restart(server, serve)
    with ThreadPoolExecutor(2) as pool:
        for token in server.tokens.values():
            pool.submit(dial(server, token=token).play)
    assert (server.wait(), faults(croupier)) == (0, [("ada", "illegal")])


def test_the_matches_of_a_bot_that_has_gone_keep_no_other_bot_busy(
    serve, dial, league, write, croupier, threads, wait_until
):
    """After its first answer, `slow` has room for no more matches than `ada` has left it in."""
    source = """
        import time
        delays = [3]
        def choose(turn):
            time.sleep(delays.pop() if delays else 0)
            return "hold"
    """
    write("slow.py", source)
    bots = {"ada": REMOTE, "bob": REMOTE, "slow": "slow.py"}
    server = serve(league(bots, meetings=20, reconnect_seconds=600))
    ada = dial(server, token=server.tokens["ada"], turns_at_once=50)
    ada.next_turns()
    ada.call.cancel()
    threads.submit(dial(server, token=server.tokens["bob"]).play)
    wait_until(lambda: sum("bob" in line["bots"] for line in croupier.exported()) == 20)
