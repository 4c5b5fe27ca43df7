"""How a bot moves the fixture `manual_clock`."""

import time
from pathlib import Path

BYTES_A_SECOND = 1000
ELAPSED, ALLOWED, COUNTED_FROM = map(Path(__file__).with_name, ["elapsed", "allowed", "counted"])


def spend(seconds):
    """Let that much time pass for the host. If that passes a limit, this does not return."""
    with ELAPSED.open("ab") as file:
        file.write(bytes(round(seconds * BYTES_A_SECOND)))
    await_mark(ALLOWED)


def hang():
    while True:
        spend(1)


def await_reset():
    """Wait until the host has started the limit afresh, as it does on hearing an answer."""
    await_mark(COUNTED_FROM)


def await_mark(mark):
    deadline = time.monotonic() + 30
    while mark.stat().st_size < ELAPSED.stat().st_size:
        assert time.monotonic() < deadline, f"the host has not {mark.name} the time"
        time.sleep(0.005)
