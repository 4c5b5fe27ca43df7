"""What docs/protocol.md asks of a client, put to each of ours by a host that follows a script."""

import json
import os
import queue
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from grpc import StatusCode

from croupier.bots.bot_toml import read_bot_toml
from croupier.protocol.constants import METHOD, SERVICE
from croupier.rules import views
from croupier.v1.service_pb2 import PlayRequest, PlayResponse, Practice


class Call:
    """One stream, which the test drives from its own thread."""

    def __init__(self, requests, ruleset):
        self.hello = next(requests).hello
        self.script = queue.SimpleQueue()
        self._requests = requests
        self._ruleset = ruleset

    def ask(self, *worths, move_seconds=1000, catalogue=None):
        response = PlayResponse(move_seconds=move_seconds, rulesets=[self._ruleset.message(1)])
        for id, worth in enumerate(worths, 1):
            game = self._ruleset.new_game()
            game.worth = worth
            turn = response.turns.add(id=id, match=id, ruleset=1, legal=range(7))
            if self.hello.json_views:
                turn.view_json = json.dumps(views.for_json(game.view(0)))
            else:
                turn.view = game.view(0).SerializeToString()
        if catalogue:
            response.rulesets[0].actions.sort(key=catalogue)
        self.script.put(response)

    def hear(self):
        """Return the answers in the next message."""
        answers = next(self._requests).answers
        actions, self.notes = self._ruleset.actions, [answer.note for answer in answers]
        return [(a.id, a.label or a.error or actions[a.action]) for a in answers]

    def end(self, code=StatusCode.OK, words=""):
        self.script.put((code, words))


@pytest.fixture
def server(host):
    calls, ruleset = queue.SimpleQueue(), host.ruleset("auction")

    def play(requests, context):
        calls.put(call := Call(requests, ruleset))
        context.add_callback(call.end)
        while isinstance(line := call.script.get(), PlayResponse):
            yield line
        context.set_code(line[0])
        context.set_details(line[1])

    handler = grpc.stream_stream_rpc_method_handler(
        play, PlayRequest.FromString, PlayResponse.SerializeToString
    )
    with ThreadPoolExecutor(4) as threads:
        handlers = [grpc.method_handlers_generic_handler(SERVICE, {METHOD: handler})]
        server = grpc.server(threads, handlers)
        server.accept = lambda: calls.get(timeout=120)
        yield server
        server.stop(0).wait()


@pytest.fixture
def start(built, client, server, tmp_path, dead_proxy):
    """Run a bot as a sandbox would: with an empty home, little memory and no build."""
    folder, started = built(client, "auction"), []
    said = read_bot_toml(folder / "bot.toml")
    command = [sys.executable if word == "python" else word for word in said.run]
    relay = [sys.executable, "-m", "croupier.sdk.lines"] if said.speaks_lines else []

    def start(address=None, **variables):
        address = address or f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        if not started:
            server.start()
        variables |= {"ADDRESS": address, "TOKEN": "secret"}
        variables |= {"PARAMS": json.dumps({"gate": str(tmp_path / "gate")})}
        environment = {f"CROUPIER_{name}": str(value) for name, value in variables.items()}
        environment |= {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LC_ALL": "C"}
        environment |= dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy"], dead_proxy)
        bot = subprocess.Popen(
            [*relay, *command], cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
        )
        if hasattr(resource, "prlimit"):
            resource.prlimit(bot.pid, resource.RLIMIT_DATA, (2**30, 2**30))
        started.append(bot)
        return bot

    yield start
    (tmp_path / "gate").touch()
    for bot in started:
        with bot:
            bot.kill()


def ending(bot):
    _, log = bot.communicate(timeout=120)
    return bot.returncode, log


def test_a_turn_has_its_time_limit_and_can_keep_a_note(start, server):
    start()
    call = server.accept()
    call.ask(5, 4, move_seconds=999.5)
    assert len(call.hear()) == 2
    assert call.notes == ["999.5 s", ""]


def test_a_whole_stream_on_a_unix_socket(start, server, tmp_path_factory):
    address = f"unix://{tmp_path_factory.mktemp('s')}/socket"
    server.add_insecure_port(address)
    bot = start(address, PRACTICE='{"game": "auction", "opponents": ["random"], "matches": 7}')
    call = server.accept()
    assert (call.hello.token, call.hello.games) == ("secret", ["auction"])
    assert call.hello.practice == Practice(game="auction", opponents=["random"], matches=7)
    assert call.hello.turns_at_once >= 1000

    # With time to spare, a batch is answered in one message.
    call.script.put(PlayResponse(notices=["Welcome."]))
    call.ask(*[4] * 1000)
    ids, labels = zip(*call.hear(), strict=True)
    assert (ids == tuple(range(1, 1001)), set(labels)) == (True, {"bid 4"})

    # What the strategy throws costs one turn. No clock is no reason to wait.
    call.ask(13, move_seconds=0)
    [(_, error)] = call.hear()
    assert "unlucky" in error

    # The second decision cannot end until the first answer has come.
    call.ask(2, 77, move_seconds=0.2)
    assert call.hear() == [(1, "bid 2")]
    Path("gate").touch()
    assert call.hear() == [(2, "pass now")]

    call.script.put(PlayResponse(notices=["You won."]))
    call.end()
    code, log = ending(bot)
    assert code == 0
    assert log.startswith("Welcome.\n")
    assert log.endswith("You won.\n")


def test_a_broken_stream_is_dialled_again_until_the_host_refuses(start, server):
    bot = start()
    call = server.accept()
    assert not call.hello.HasField("practice")
    call.ask(1, catalogue=lambda action: -action.id)
    call.hear()
    call.end(StatusCode.UNAVAILABLE, "back soon")

    server.accept().end(StatusCode.INTERNAL, "not yet")

    call = server.accept()
    assert call.hello.token == "secret"
    call.ask(3)
    assert call.hear() == [(1, "bid 3")]
    call.end(StatusCode.ABORTED, "another copy took over")
    code, log = ending(bot)
    assert code == 1
    assert "back soon" in log
    assert log.endswith("another copy took over\n")


def test_a_stranger_is_never_told_the_token(start, server, certificate):
    (pem, key), (other, _) = certificate("host"), certificate("other")
    credentials = grpc.ssl_server_credentials([(key.read_bytes(), pem.read_bytes())])
    address = f"127.0.0.1:{server.add_secure_port('127.0.0.1:0', credentials)}"
    for trust in (other, "system"):
        bot = start(address, TLS=trust)
        assert any("Reconnecting" in line for line in bot.stderr)
        bot.kill()
    bot = start(address, TLS=pem, PRACTICE='{"game": "third"}')
    call = server.accept()
    assert call.hello.practice.game == "third"
    call.end(StatusCode.UNAUTHENTICATED, "no such token")
    code, log = ending(bot)
    assert (code, log) == (1, f"The stream to {address} ended: no such token\n")


@pytest.mark.slow
def test_a_strategy_that_hangs_is_restarted_until_the_host_refuses(built, client, server, croupier):
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    bot = croupier.start("connect", f"{built(client, 'auction')}:gate=shut", "--address", address)
    for code in (StatusCode.UNAVAILABLE, StatusCode.ABORTED):
        call = server.accept()
        call.ask(1)
        assert call.hear() == [(1, "bid 1")]
        call.ask(2, 77, move_seconds=0.2)
        call.hear()
        call.end(code, "no answer within 0.2 s")
    code, log = ending(bot)  # This also waits for any process that is left holding the pipes.
    assert code == 1
    assert "The bot is still deciding: no answer within 0.2 s\n" in log
    assert log.endswith("Stopped the bot, because its strategy has hung.\n")
