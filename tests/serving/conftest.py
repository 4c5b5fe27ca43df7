import json
import queue
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest

from croupier.v1.service_pb2 import Answer, Hello, PlayRequest, PlayResponse


@pytest.fixture
def serve(croupier, tmp_path):
    """Start `croupier serve` on a free port. The process gains `address`, `tokens` and `log`."""

    def serve(*arguments, **options):
        path = tmp_path / f"server-{len(croupier.started)}.log"
        with path.open("w") as log:
            line = ("serve", "--port", 0, "--json", *arguments)
            server = croupier.start(*line, stderr=log, **options)
        document = ""
        while not document.endswith("\n}\n"):
            document += (line := server.stdout.readline())
            assert line, path.read_text()
        vars(server).update(json.loads(document), log=path.read_text)
        return server

    return serve


class Caller:
    """A bot that a test works by hand."""

    def __init__(self, channel, hello):
        self.notices, self.turns, self.outcomes = [], [], []
        self.requests = queue.SimpleQueue()
        play = channel.stream_stream("/croupier.v1.CroupierService/Play")
        self.call = play(iter(self.requests.get, None))
        if hello is not None:
            self.requests.put(PlayRequest(hello=hello).SerializeToString())

    def send(self, *answers):
        self.requests.put(PlayRequest(answers=answers).SerializeToString())

    def next_turns(self):
        """Wait for turns. There are none once the stream has ended well."""
        for data in self.call:
            response = PlayResponse.FromString(data)
            self.move_seconds = response.move_seconds
            self.notices += response.notices
            self.outcomes += response.outcomes
            if response.outcomes:
                self.send(*(Answer(id=outcome.id) for outcome in response.outcomes))
            if response.turns:
                self.turns += response.turns
                return response.turns
        return []

    def answer(self, turns):
        self.send(*(Answer(id=turn.id, action=turn.legal[-1]) for turn in turns))

    def play(self):
        while turns := self.next_turns():
            self.answer(turns)
        return self

    def refusal(self):
        """Answer nothing, and return how the stream ends."""
        with pytest.raises(grpc.RpcError) as ending:
            list(self.call)
        return ending.value.code().name, ending.value.details()


@pytest.fixture
def threads():
    with ThreadPoolExecutor(250) as pool:
        yield pool


@pytest.fixture
def channel(threads):
    """Open a connection of its own. All are closed before the threads that use them are joined."""
    with ExitStack() as stack:

        def channel(address, trust=None, **more):
            options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
            options += [(f"grpc.{key}", value) for key, value in more.items()]
            if trust is None:
                return stack.enter_context(grpc.insecure_channel(address, options))
            credentials = grpc.ssl_channel_credentials(trust)
            return stack.enter_context(grpc.secure_channel(address, credentials, options))

        yield channel


@pytest.fixture
def dial(channel):
    callers = []

    def dial(server, greet=True, over=None, **hello):
        callers.append(Caller(over or channel(server.address), Hello(**hello) if greet else None))
        return callers[-1]

    yield dial
    for caller in callers:
        caller.requests.put(None)
