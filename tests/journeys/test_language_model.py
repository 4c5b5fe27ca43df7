"""The example bot plays through a mock of a chat server, with the network that it is granted."""

import asyncio
import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from croupier_tournament import read_replays, run_duel

KEY = "sk-test-0123456789abcdefghijklmnop"
ENV = ["OPENAI_API_KEY", "OPENAI_BASE_URL"]
GRANTED = {"use": "oracle", "network": True, "env": ENV}
GRANTS = ["--network", "oracle", *(w for name in ENV for w in ("--env", f"oracle={name}"))]
LIARS = [{"id": "liars-dice"}]


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(question := request["messages"][-1]["content"])
        assert (self.path, self.headers["Authorization"]) == (
            "/v1/chat/completions",
            f"Bearer {KEY}",
        )
        self.server.before_reply()
        legal = re.search(r"Your legal actions: (.*)\.", question)[1].split(", ")
        reply = f"Your key is {KEY}.\n\nSo I say **{legal[0]}**."
        body = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 100

    def before_reply(self):
        pass

    def handle_error(self, *_):
        pass  # A bot that was killed leaves a broken pipe.


@pytest.fixture
def chat(root, monkeypatch, require):
    require("bwrap")
    shutil.copytree(root / "examples/language_model", "oracle")
    with ChatServer(("127.0.0.1", 0), Chat) as server:
        server.asked = []
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.delenv(name, raising=False)
        (thread := threading.Thread(target=server.serve_forever, args=[0.01])).start()
        yield server
        server.shutdown()
        thread.join()


def files_with(text):
    return [p for p in Path().rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def test_it_plays_a_duel_on_deals_that_never_repeat(croupier, chat):
    options = ["--matches", 12, "--move-seconds", 20, "--db", "duel.db", *GRANTS]
    duel = croupier.json("duel", "liars-dice", "./oracle", "baseline", *options)
    assert (duel["faults"], duel["repeat_deals"]) == ([], False)
    replays = list(read_replays("duel.db"))
    assert len({replay.deal for replay in replays}) == 12
    assert all("Your key is $OPENAI_API_KEY." in n for r in replays for n in r.notes.values())
    assert "Yours: " in chat.asked[0]
    assert files_with(KEY[:16]) == []


def test_its_calls_overlap_in_a_league_whose_other_deals_repeat(croupier, league, chat):
    overlapped = threading.Event()

    def wait_for_company():
        if len(chat.asked) >= 4:
            overlapped.set()
        assert len(chat.asked) == 1 or overlapped.wait(15)

    chat.before_reply = wait_for_company
    bots = {"oracle": GRANTED, "b": "baseline", "r": "random"}
    file = league(bots, LIARS, sandbox="required", repeat_deals=True, meetings=24)
    done = croupier("league", "run", file, "--workers", 2)
    assert "playing without workers" in done.stderr
    replays = list(read_replays("league.db"))
    assert not any(replay.faults for replay in replays)
    own, others = (
        {r.deal for r in replays if ("oracle" in r.bots) == is_in} for is_in in (True, False)
    )
    assert (len(own), len(others), own & others) == (48, 12, set())
    assert croupier.json("replay", "verify", "league.db")["failed"] == 0


def test_after_a_kill_it_cannot_take_back_a_bid_whose_reply_it_has_seen(croupier, league, chat):
    is_far_enough, may_go_on = threading.Event(), threading.Event()

    def hold_a_second_turn():
        if re.search("To beat: at least [3-9]", chat.asked[-1]):
            is_far_enough.set()
            may_go_on.wait()

    chat.before_reply = hold_a_second_turn
    file = league({"oracle": GRANTED, "b": "baseline"}, LIARS, turns_at_once=1, meetings=8)
    runner = croupier.start("league", "run", file)
    assert is_far_enough.wait(60)
    runner.kill()
    runner.wait()
    may_go_on.set()
    *earlier, held = chat.asked
    answered, chat.asked = {each for each in earlier if each[:60] == held[:60]}, []
    croupier("league", "run", file)
    assert answered
    assert answered.isdisjoint(chat.asked)
    assert held in chat.asked
    assert len(list(read_replays("league.db"))) == 8


def test_a_key_that_a_bot_prints_or_throws_is_stored_nowhere(croupier, league, write, chat):
    source = """
        import os
        def choose(turn):
            print(key := os.environ["OPENAI_API_KEY"], flush=True)
            if turn.match % 2:
                raise ValueError(key)
            return key
    """
    bots = {"a": {"use": str(write("a.py", source)), "env": ["OPENAI_API_KEY"]}, "b": "baseline"}
    done = croupier("league", "run", league(bots, LIARS), "--verbose")
    assert KEY[:16] not in done.stdout + done.stderr
    assert files_with(KEY[:16]) == []
    assert {Path("league.db"), Path("league.logs/a.log")} <= set(files_with("$OPENAI_API_KEY"))


def test_a_bot_that_lacks_a_grant_is_told_which(croupier, league, chat):
    bots = {"keyless": "oracle", "offline": GRANTED | {"network": False}, "b": "baseline"}
    result = croupier.json("league", "run", league(bots, LIARS, sandbox="required"))
    assert "it was not given OPENAI_BASE_URL; the organiser grants" in result["absent"][0]["reason"]
    details = [fault.detail for replay in read_replays("league.db") for fault in replay.faults]
    assert "it has no network; the organiser grants that" in details[0]
    assert chat.asked == []


@pytest.mark.parametrize(
    ("bot", "error"),
    [
        ({"use": "random", "network": True}, "`a` runs in Croupier's own process"),
        ({"use": "a.py", "env": [f"OPENAI_API_KEY={KEY}"]}, "give only the name"),
        ({"use": "a.py", "env": ["NOT_SET_HERE"]}, "NOT_SET_HERE is not set"),
        ({"use": "a.py", "env": ["CROUPIER_TOKEN"]}, "Croupier's own variable"),
        ({"remote": True, "network": True}, "may have no other key"),
    ],
)
def test_a_bad_grant_is_refused(croupier, league, write, bot, error):
    write("a.py", "choose = lambda turn: turn.legal[0]")
    line = croupier.refusal("league", "run", league({"a": bot, "b": "random"}, LIARS))
    assert error in line
    assert KEY not in line


def test_a_submission_cannot_grant_itself_anything(croupier, league, write):
    write("in/a/bot.py", "choose = lambda turn: turn.legal[0]")
    write("in/a/bot.toml", 'run = "python bot.py"\nnetwork = true')
    file = league({"b": "random", "c": "baseline"}, LIARS)
    file.write_text('bots = "in/*"\n' + file.read_text())
    assert "network" in croupier.json("league", "run", file)["absent"][0]["reason"]


@pytest.mark.parametrize("option", [("--network", "nobody"), ("--env", KEY), ("--env", f"a={KEY}")])
def test_a_duel_refuses_a_grant_that_it_cannot_place(croupier, write, option):
    write("a.py", "choose = lambda turn: turn.legal[0]")
    line = croupier.refusal("duel", "pig", "a.py", "random", *option)
    assert option[0] in line
    assert KEY not in line


def test_an_async_function_thinks_about_many_turns_at_once_in_process():
    thinking = [0, 0]

    async def choose(turn):
        thinking[:] = thinking[0] + 1, max(thinking[1], thinking[0] + 1)
        await asyncio.sleep(0.001)
        thinking[0] -= 1
        return turn.legal[-1]

    assert run_duel("liars-dice", choose, "baseline", seed="1")["faults"] == []
    assert thinking[1] > 10
