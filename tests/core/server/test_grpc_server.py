"""What any public server does, whoever dials in."""

import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from croupier.server.grpc_server import MAX_STREAMS
from croupier.v1.service_pb2 import Answer, PlayRequest

PIG = {"game": "pig", "options": ["goal=20"], "matches": 20}
SERVICE = "croupier.v1.CroupierService"


@pytest.fixture
def server(serve):
    return serve("--move-seconds", 60)


def megabytes(process, figure):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(figure)) / 1000


def plays_well(bot):
    return bot.play().notices[-1].endswith("with no faults.")


def test_health_checks_and_reflection(server, channel):
    connection = channel(server.address)
    for service in ("", SERVICE):
        request = health_pb2.HealthCheckRequest(service=service)
        reply = health_pb2_grpc.HealthStub(connection).Check(request)
        assert reply.status == health_pb2.HealthCheckResponse.SERVING
    described = ProtoReflectionDescriptorDatabase(connection)
    assert SERVICE in described.get_services()
    [play] = DescriptorPool(described).FindServiceByName(SERVICE).methods
    assert play.output_type.fields_by_name["turns"].message_type.name == "Turn"


def test_a_second_server_on_a_port_says_so(server, croupier):
    host, _, port = server.address.rpartition(":")
    assert host == "127.0.0.1"
    for name in (host, "localhost"):
        assert "another server" in croupier.refusal("serve", "--host", name, "--port", port)


def test_beyond_loopback_it_makes_a_token_and_warns_without_tls(serve, server, dial, channel):
    assert (server.tokens, server.log()) == ({}, "")
    public = serve("--host", "0.0.0.0")
    here = channel(public.address.replace("0.0.0.0", "127.0.0.1"))
    assert "without TLS" in public.log()
    assert dial(public, over=here, practice=PIG).refusal()[0] == "UNAUTHENTICATED"
    assert dial(public, over=here, practice=PIG, token=public.tokens["everyone"]).next_turns()


def test_tls(serve, dial, channel, croupier, require):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *make.split(), *names.split()], check=True)
    server = serve("--tls-cert", "cert", "--tls-key", "key", "--move-seconds", 60)
    secure = channel(server.address, trust=Path("cert").read_bytes())
    assert plays_well(dial(server, over=secure, practice=PIG))
    assert dial(server, practice=PIG).refusal()[0] == "UNAVAILABLE"
    assert "needs both" in croupier.refusal("serve", "--tls-cert", "cert")
    assert "must be a PEM" in croupier.refusal("serve", "--tls-cert", "key", "--tls-key", "cert")


@pytest.mark.slow
def test_each_limit_has_a_clear_status(server, dial):
    silent = dial(server, greet=False)
    assert dial(server, name="x" * 101).refusal() == (
        "INVALID_ARGUMENT",
        "a name may have at most 100 characters",
    )
    rude = dial(server, greet=False)
    rude.send(Answer(id=1))
    assert rude.refusal() == ("INVALID_ARGUMENT", "begin with a hello")
    for requests, status, words in [
        ([b"\xff\xff"], "INVALID_ARGUMENT", "not a PlayRequest"),
        ([bytes(2**20 + 1)], "RESOURCE_EXHAUSTED", "larger than max"),
        ([b""] * 50_000, "RESOURCE_EXHAUSTED", "flood"),
        ([PlayRequest(answers=[{}] * 600).SerializeToString()], "RESOURCE_EXHAUSTED", "flood"),
    ]:
        bot = dial(server, practice=PIG)
        bot.next_turns()
        for request in requests:
            bot.requests.put(request)
        ending = bot.refusal()
        assert (ending[0], words in ending[1]) == (status, True), ending
    assert silent.refusal() == ("DEADLINE_EXCEEDED", "send a hello within 10 s")


def test_late_repeated_and_out_of_order_answers_do_no_harm(server, dial):
    bot, earlier = dial(server, practice=PIG | {"matches": 300}, turns_at_once=50), []
    while turns := bot.next_turns():
        bot.send(*(Answer(id=turn.id, label="fold") for turn in earlier))
        bot.answer(earlier := turns[::-1])
    assert plays_well(bot)


@pytest.mark.slow
def test_one_stream_too_many_is_refused(serve, channel, dial):
    server = serve("--no-clock")
    connection = channel(server.address)
    bots = []
    for _ in range(MAX_STREAMS):
        bots.append(dial(server, over=connection, practice=PIG))
        assert bots[-1].next_turns()
    assert dial(server, practice=PIG).refusal()[0] == "RESOURCE_EXHAUSTED"
    bots[0].call.cancel()
    bots[1].answer(bots[1].turns)
    assert plays_well(bots[1])


def test_a_flood_that_is_not_read_and_a_bot_that_never_reads_hurt_nobody(
    serve, dial, league, wait_until
):
    bots = {name: {"remote": True} for name in ("flood", "deaf", "a", "b")}
    games = [{"id": "liars-dice", "options": {"dice": 50}}]
    server = serve(league(bots, games, meetings=100, move_seconds=600), fresh=True)
    before = megabytes(server, "VmRSS")
    flood = dial(server, token=server.tokens["flood"])
    message = PlayRequest(answers=[Answer(error="x" * 1_000_000)]).SerializeToString()
    for _ in range(400):
        flood.requests.put(message)
    time.sleep(1)
    dial(server, token=server.tokens["deaf"], turns_at_once=500, wants_history=True)
    a, b = (dial(server, token=server.tokens[name], wants_outcomes=True) for name in "ab")
    for bot in (a, b):
        threading.Thread(target=_until_cut_off, args=[bot], daemon=True).start()
    wait_until(lambda: sum(set(each.aliases) == {"bot-1", "bot-2"} for each in a.outcomes) == 100)
    assert megabytes(server, "VmHWM") < before + 50


def _until_cut_off(bot):
    with suppress(grpc.RpcError):
        bot.play()


def test_any_messages_end_only_their_own_stream(server, dial):
    answers = st.builds(Answer, id=st.integers(0, 5), action=st.integers(0, 3))
    requests = st.lists(answers).map(lambda some: PlayRequest(answers=some).SerializeToString())

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.booleans(), st.lists(st.binary(max_size=20) | requests, max_size=6))
    def babble(greet, messages):
        bot = dial(server, greet=greet, practice=PIG, turns_at_once=3)
        for message in [*messages, None]:
            bot.requests.put(message)
        with suppress(grpc.RpcError):
            list(bot.call)
        assert bot.call.code().name in ("INVALID_ARGUMENT", "ABORTED", "OK")

    babble()
    assert plays_well(dial(server, practice=PIG))
    assert "Traceback" not in server.log()


@pytest.mark.slow
@pytest.mark.rehearsal
def test_two_hundred_bots_play_at_once_in_under_150_mb(serve, dial, league, threads, croupier):
    bots = {f"bot{number}": {"remote": True} for number in range(200)}
    bots["staff"] = "random"
    server = serve(league(bots, [{"id": "liars-dice"}], meetings=2, move_seconds=200), fresh=True)
    callers = [dial(server, token=token, turns_at_once=64) for token in server.tokens.values()]
    firsts = [caller.next_turns() for caller in callers]
    for caller, turns in zip(callers, firsts, strict=True):
        caller.answer(turns)
    playing, peak = [threads.submit(caller.play) for caller in callers], 0
    while not any(each.done() for each in playing):
        peak = megabytes(server, "VmHWM")
        time.sleep(0.05)
    assert all(len(each.result().turns) >= 200 for each in playing)
    assert 0 < peak < 150
    assert server.wait() == 0
    result = croupier.json("league", "standings", "league.db")
    assert (result["matches"], result["incidents"]) == (201 * 200, [])


@pytest.mark.slow
def test_an_idle_bot_that_pings_stays_and_one_whose_network_vanished_is_noticed(
    serve, dial, channel, league, wait_until
):
    bots = {name: {"remote": True} for name in ("idle", "vanishing", "absent")}
    server = serve(league(bots, [{"id": "pig", "seats": 3}], move_seconds=1))
    pinging = {"keepalive_time_ms": 10_000, "http2.max_pings_without_data": 0}
    dial(server, over=channel(server.address, **pinging), token=server.tokens["idle"])
    cut = threading.Event()

    def carry(source, sink):
        with suppress(OSError):
            while (data := source.recv(2**16)) and not cut.is_set():
                sink.sendall(data)

    with ExitStack() as stack:
        relay = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        through = channel(f"127.0.0.1:{relay.getsockname()[1]}")
        dial(server, over=through, token=server.tokens["vanishing"])
        near = stack.enter_context(relay.accept()[0])
        far = stack.enter_context(socket.create_connection(server.address.split(":")))
        for ends in ((near, far), (far, near)):
            threading.Thread(target=carry, args=ends, daemon=True).start()
        wait_until(lambda: server.log().count("] connected") == 2)
        cut.set()
        wait_until(lambda: "disconnected bot=vanishing" in server.log())
        time.sleep(25)  # gRPC would end the idle one after three pings that it did not want.
    assert "disconnected bot=idle" not in server.log()


def test_a_long_refusal_in_any_script_fits_in_a_header(server, dial):
    practice = {"game": "pig", "options": ["goal=" + "\N{GAME DIE}" * 990]}
    for _ in range(20):  # Past 8 KiB, gRPC refuses a header only at random.
        status, words = dial(server, practice=practice).refusal()
        assert (status, "must be a whole number" in words) == ("INVALID_ARGUMENT", True)
