"""Runs `croupier` in a subprocess, as a user would, and measures its time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
READING_BOT = f"use = {json.dumps(str(HERE / 'reading_bot.py'))}"
LIARS_DICE, PIG = 'id = "liars-dice"', 'id = "pig"\nrules = ["one-die"]'


class Measurement(NamedTuple):
    """A finished process's standard output, elapsed time and memory use."""

    output: str
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""


def run(*command: object, cwd: Path | None = None) -> Measurement:
    """Run and measure a command. If it fails, exit with its standard error."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        if process.returncode:
            sys.exit(errors.read())
        return Measurement(output.read(), seconds, usage.ru_maxrss / 1024)


def croupier(*arguments: object, cwd: Path | None = None) -> Measurement:
    """Run and measure a `croupier` command."""
    return run(sys.executable, "-m", "croupier", *arguments, cwd=cwd)


def write_league(
    folder: Path, game: str, bots: list[str], meetings: int, settings: str = ""
) -> str:
    """Write league.toml in `folder`, and return its text."""
    entries = "".join(f'[[bot]]\nname = "{name}"\n{bot}\n' for name, bot in enumerate(bots))
    text = f'seed = "bench"\nmeetings = {meetings}\n{settings}\n[[game]]\n{game}\n{entries}'
    (folder / "league.toml").write_text(text)
    return text


def play_league(
    folder: Path, game: str, bots: list[str], meetings: int, settings: str = "", workers: int = 1
) -> tuple[dict[str, Any], Measurement]:
    """Run a league in `folder`, and return its JSON output and the measurements.

    The database stays there as league.db. Exits if any bot faults.
    """
    text = write_league(folder, game, bots, meetings, settings)
    ran = croupier("league", "run", "league.toml", "--json", "--workers", workers, cwd=folder)
    league = json.loads(ran.output)
    if any(row["faults"] for row in league["games"][0]["standings"]):
        sys.exit(f"A bot faulted, so the figure would mean nothing:\n{text}")
    return league, ran
