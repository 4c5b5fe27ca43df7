import sys
from pathlib import Path

import pytest

from croupier.bots.entrant import LaunchedBot
from croupier.v1.service_pb2 import PlayResponse


@pytest.fixture
def raw_bot(data, tmp_path):
    def raw_bot(manner="plain", **hello):
        command = (sys.executable, str(data / "raw_bot.py"), manner)
        return LaunchedBot("raw", "", command, tmp_path, hello)

    return raw_bot


@pytest.fixture
def received():
    """Take what the raw bot was sent, as bytes and as messages."""

    def received():
        messages = [bytes.fromhex(line) for line in Path("received").read_text().split()]
        Path("received").unlink()
        return messages, [PlayResponse.FromString(message) for message in messages]

    return received
