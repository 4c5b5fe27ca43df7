"""Measures the cost of playing, storing and reading a large league, and start-up times."""

import argparse
import asyncio
import math
import pickle
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from leagues import HERE, LIARS_DICE, croupier, play_league

from croupier import Host
from croupier.bots.lookup import find_bot
from croupier.console import logs
from croupier.match.settings import MatchSettings
from croupier.runner.bot_output import discard_output
from croupier.server.launched_bots import try_starting
from croupier_tournament.league.load import load_league
from croupier_tournament.run.block_queue import BLOCK_MATCHES, BlockQueue
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.recorder import open_league
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.share import Share
from croupier_tournament.run.workers.task import Report, Task, run_task

BOTS = ['use = "random"'] * 40
PAIRS = 40 * 39 // 2

Figures = Iterator[tuple[str, str]]


def large_league(folder: Path, matches: int) -> Figures:
    """Time a tenth of a league, all of it on one worker and on two, and then reading it."""
    for size, workers in [(matches // 10, 1), (matches, 1), (matches, 2)]:
        (home := folder / f"{size}-{workers}").mkdir()
        league, ran = play_league(home, LIARS_DICE, BOTS, round(size / PAIRS), workers=workers)
        each = (home / "league.db").stat().st_size / league["matches"]
        yield (
            f"`league run --workers {workers}`, {league['matches']:,} matches",
            f"{ran.seconds:.1f} s, {ran.megabytes:.0f} MB, {each:.0f} bytes a match",
        )
    for *command, last in [
        ("league", "standings", "--json"),
        ("replay", "show", matches // 2),
        ("report", "--out=site"),
        ("replay", "verify", "--workers=1"),
        ("replay", "verify", "--workers=2"),
    ]:
        ran = croupier(*command, "league.db", last, cwd=home)
        yield f"`{' '.join(command)} DB {last}`", f"{ran.seconds:.2f} s, {ran.megabytes:.0f} MB"
    site = sum(file.stat().st_size for file in (home / "site").rglob("*"))
    yield "the size of the report", f"{site / 1e6:.1f} MB"


def intake(file: Path) -> Figures:
    """Time only the coordinator's work: making blocks, and unpacking and storing their results."""
    host, seconds = Host(), 0.0
    reports: list[bytes] = []

    def send(report: Report) -> Forfeits:
        reports.append(pickle.dumps(report))
        return Forfeits()

    with open_league(load_league(file, host), host, file.with_name("intake.db")) as recorder:
        payload, share = Payload.of(recorder.lineup, host), Share.of_a_cluster(recorder.lineup)
        blocks = BlockQueue(recorder.backlog, (), 0, Deadline())
        while blocks.has_more():
            seconds -= time.perf_counter()
            block = list(filter(None, blocks.block(BLOCK_MATCHES)))
            task = pickle.dumps(Task(block, 0, Forfeits(), share, math.inf))
            seconds += time.perf_counter()
            reports.append(pickle.dumps(run_task(payload, pickle.loads(task), send).report))
            seconds -= time.perf_counter()
            while reports:
                recorder.record(pickle.loads(reports.pop(0)).delivery)
            seconds += time.perf_counter()
    yield (
        "the coordinator's intake",
        f"{round(recorder.played / seconds, -3):,.0f} matches a second",
    )


def start_up_times() -> Figures:
    """Time the start-up of the command and of a Python bot, as the median of nine runs each."""
    seconds = statistics.median(croupier("--help").seconds for _ in range(9))
    yield "`croupier --help`", f"{seconds:.2f} s"
    bot, launches = find_bot(Host(), HERE / "reading_bot.py"), []
    for _ in range(9):
        began = time.perf_counter()
        [probe] = asyncio.run(try_starting([bot], MatchSettings(), discard_output))
        launches.append(time.perf_counter() - began)
        assert not isinstance(probe, Exception), probe
    yield "a Python bot, from launch to hello and exit", f"{statistics.median(launches):.2f} s"


def main() -> None:
    """Print each figure as it comes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    matches = parser.parse_args().matches
    logs.configure(**logs.settings())
    print("| work | cost |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        tenth = Path(folder, f"{matches // 10}-1", "league.toml")
        for figures in (start_up_times(), large_league(Path(folder), matches), intake(tenth)):
            for work, cost in figures:
                print(f"| {work} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
