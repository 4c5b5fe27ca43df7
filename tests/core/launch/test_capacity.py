from dataclasses import replace
from pathlib import Path

import pytest

from croupier.bots.entrant import LaunchedBot
from croupier.bots.lookup import find_bot
from croupier.launch import capacity
from croupier.match.settings import MatchSettings
from croupier.runner.prepare import prepare_bots

MB = 2**20


@pytest.mark.parametrize(
    ("processes", "bot_mb", "container", "files", "limit"),
    [
        (0, 5, f"{1000 * MB}\n", 10_000, 100),
        (0, 500, f"{1000 * MB}\n", 10_000, 48),
        (0, 1, "max\n", 1024, 192),
        (7, 5, "max\n", 1024, 7),
    ],
)
def test_the_limit_follows_memory_and_open_files_unless_it_is_set(
    monkeypatch, write, processes, bot_mb, container, files, limit
):
    monkeypatch.setattr(capacity, "_CONTAINER_LIMIT", write("memory.max", container))
    monkeypatch.setattr(capacity, "most_open_files", lambda: files)
    bot = replace(LaunchedBot("a", "", (), Path()), resident_bytes=bot_mb * MB)
    assert capacity.process_limit(MatchSettings(processes=processes), [bot]) == limit


def test_a_probe_measures_a_bots_memory(host, write):
    lean = find_bot(host, write("lean.py", "def choose(turn): pass"))
    fat = find_bot(host, write("fat.py", "table = b'x' * 200 * 2**20\ndef choose(turn): pass"))
    lean, fat = (bot.resident_bytes for bot, _ in prepare_bots([lean, fat], [], MatchSettings()))
    assert fat - lean == pytest.approx(200 * MB, rel=0.1)
