"""Launching bots beside gRPC with a real fork, as on macOS. On Linux, Python prefers vfork."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

VARIABLE = "GRPC_ENABLE_FORK_SUPPORT"

PLAY = """
    import os, subprocess
    {first}
    import croupier

    def before_exec():
        {before_exec}

    class ForkingPopen(subprocess.Popen):
        def __init__(self, *args, **keywords):
            super().__init__(*args, **keywords, preexec_fn=before_exec)  # This rules out vfork.

    subprocess.Popen = ForkingPopen
    replay = croupier.play("pig", ["bot.py", "random"], seed=1)
    print([fault.detail for fault in replay.faults], os.environ["GRPC_ENABLE_FORK_SUPPORT"])
"""
EXITS = "import os\ndef choose(turn): os._exit(3)"


@pytest.fixture
def play_forking(write):
    def play_forking(bot, first="", before_exec="pass", **variables):
        write("bot.py", bot)
        script = write("script.py", PLAY.format(first=first, before_exec=before_exec))
        env = {name: value for name, value in os.environ.items() if not name.startswith("GRPC_")}
        done = subprocess.run(
            [sys.executable, script], env=env | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()[-1]

    return play_forking


@pytest.mark.parametrize("first", ["", "import grpc"])
def test_grpc_starts_no_thread_in_the_child(play_forking, first):
    count_threads = "open('threads', 'a').write(str(len(os.listdir('/proc/self/task'))))"
    printed = play_forking(EXITS, first, count_threads)
    assert "exited with code 3" in printed
    assert printed.endswith(" 0")
    assert set(Path("threads").read_text()) == {"1"}


def test_a_user_who_wants_the_fork_handlers_still_learns_why_a_bot_exited(play_forking):
    log = r"os.write(2, b'E0101 epoll_wait error: Bad file descriptor\n')"
    printed = play_forking(EXITS, before_exec=log, **{VARIABLE: "1"})
    assert "exited with code 3" in printed
    assert printed.endswith(" 1")


def test_a_bot_can_fork_a_pool_while_its_stream_is_open(play_forking):
    bot = """
        import multiprocessing

        def choose(turn):
            if turn.view.banks[0]:
                return "hold"
            with multiprocessing.get_context("fork").Pool(1) as pool:
                return pool.apply(str.lower, ["HOLD"])
    """
    assert play_forking(bot) == "[] 0"
