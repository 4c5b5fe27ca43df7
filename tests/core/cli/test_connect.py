"""`croupier connect`, against a real server."""

import signal
import subprocess
from pathlib import Path

import pytest

HOLDER = "GAMES = ['pig']\ndef choose(turn):\n    return 'hold'"


def test_a_bot_practises_its_only_game_and_no_other(serve, croupier, write):
    bot, address = write("ada.py", HOLDER), serve("--move-seconds", 60).address
    done = croupier("connect", bot, "--address", address, "--matches", 6, "--set", "goal=10")
    assert "pig (goal=10, seats=2) against baseline: won" in done.stderr
    refused = croupier("connect", bot, "--address", address, "--game", "horses", code=1)
    assert "plays only pig, not horses" in refused.stderr


def test_a_bot_plays_a_league_over_tls_with_its_token(serve, croupier, league, write, require):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *make.split(), *names.split()], check=True)
    file = league({"ada": {"remote": True}, "staff": "random"})
    server = serve(file, "--tls-cert", "cert", "--tls-key", "key")
    words = ("connect", write("ada.py", HOLDER), "--address", server.address, "--tls-cert", "cert")
    assert "needs a token" in croupier(*words, code=1).stderr
    croupier(*words, "--token", server.tokens["ada"])
    assert server.wait() == 0
    assert ["faults" in line for line in croupier.exported()] == [False] * 4


# It starts a child, writes down both processes, and hangs. If it is started again, it plays.
HANGS_ONCE = """
    import os, subprocess

    GAMES = ["pig"]

    def choose(turn):
        if not os.path.exists("pids"):
            child = subprocess.Popen(["sleep", "600"]) if CHILD else None
            open("pids", "w").write(f"{os.getpid()} {child.pid if child else ''}\\n")
            while True: pass
        return "hold"
"""


@pytest.fixture
def hangs_once(write):
    return lambda child: write("ada.py", HANGS_ONCE.replace("CHILD", str(child)))


@pytest.mark.slow
def test_a_bot_that_hangs_in_a_league_is_restarted_and_plays_on(
    serve, croupier, league, hangs_once, is_running
):
    server = serve(league({"ada": {"remote": True}, "staff": "random"}, move_seconds=3))
    token = server.tokens["ada"]
    done = croupier(
        "connect", hangs_once(child=True), "--address", server.address, "--token", token
    )
    assert "line 10, in choose\n    while True: pass\n" in done.stderr
    assert done.stderr.count("Restarting the bot") == 1
    assert server.wait() == 0
    assert len(croupier.exported()) == 4
    assert not any(map(is_running, Path("pids").read_text().split()))


@pytest.mark.slow
def test_a_bot_that_hangs_in_practice_is_stopped(serve, croupier, hangs_once):
    address = serve("--move-seconds", 2).address
    done = croupier("connect", hangs_once(child=False), "--address", address, code=1)
    assert done.stderr.startswith("The bot is still deciding: no answer within 2 s\n")
    assert done.stderr.endswith("Stopped the bot, because its strategy has hung.\n")


@pytest.mark.parametrize(
    ("number", "code"),
    [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM), (signal.SIGKILL, -signal.SIGKILL)],
)
def test_a_signal_ends_the_bot_too(
    serve, croupier, hangs_once, wait_until, is_running, number, code
):
    words = ("connect", hangs_once(child=False), "--address", serve("--no-clock").address)
    connect, pids = croupier.start(*words, stdin=subprocess.DEVNULL), Path("pids")
    [bot] = wait_until(lambda: pids.exists() and pids.read_text().split())
    connect.send_signal(number)
    assert connect.wait() == code
    wait_until(lambda: not is_running(bot))
