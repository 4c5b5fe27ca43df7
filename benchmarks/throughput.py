"""Decisions a second in whole leagues, with every replay stored.

The cases take turns, because a machine's speed drifts. Trust the ratios more than the rates.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent

GAMES = {
    "Pig, one die": ('id = "pig"\nrules = ["one-die"]', 110),
    "Liar's Dice": ('id = "liars-dice"', 4.5),
}
"""Each game's section of a league file, and roughly how many decisions a random match has."""

FILE_BOT = json.dumps(str(HERE / "reading_bot.py"))

WAYS = {
    "in process": ("", 'use = "random"', 600_000),
    "in process, reading the view": ("", f"use = {FILE_BOT}\ntrusted = true", 300_000),
    "gRPC, batched": ("", f"use = {FILE_BOT}", 200_000),
    "gRPC, one turn at a time": ("turns_at_once = 1", f"use = {FILE_BOT}", 10_000),
}
"""Each way's league settings, its bots, and how many decisions to time."""

BASELINE = "bare gRPC ping-pong"


def league_rate(game: str, way: str, scale: float) -> float:
    """Run a league between two copies of a bot, and return its decisions a second."""
    (section, per_match), (settings, bot, decisions) = GAMES[game], WAYS[way]
    bots = "".join(f'[[bot]]\nname = "{name}"\n{bot}\n' for name in "ab")
    meetings = max(round(scale * decisions / per_match), 2)
    with tempfile.TemporaryDirectory() as folder:
        text = f'seed = "bench"\nmeetings = {meetings}\n{settings}\n[[game]]\n{section}\n{bots}'
        Path(folder, "league.toml").write_text(text)
        league = json.loads(
            _run("-m", "croupier", "league", "run", "league.toml", "--json", cwd=folder)
        )
    if any(row["faults"] for row in league["games"][0]["standings"]):
        sys.exit(f"A bot faulted in {game}, {way}, so the rate would mean nothing.")
    return league["decisions"] / league["seconds"]


def ping_pong_rate(scale: float) -> float:
    """Return the round trips a second on a bare Python gRPC stream between two processes."""
    return float(_run(str(HERE / "ping_pong.py"), str(max(round(scale * 8000), 10))))


def _run(*arguments: str, cwd: str | None = None) -> str:
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def main() -> None:
    """Time every case several times, and print the medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="how often to time each case")
    parser.add_argument("--scale", type=float, default=1.0, help="how long to make each timing")
    options = parser.parse_args()

    cases: dict[str, Callable[[float], float]] = {BASELINE: ping_pong_rate}
    cases |= {f"{game}: {way}": partial(league_rate, game, way) for game in GAMES for way in WAYS}
    rates: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(options.rounds):
        for name, measure in cases.items():
            rates[name].append(measure(options.scale))

    print("| case | decisions a second | times ping-pong |\n| --- | ---: | ---: |")
    for name, own in rates.items():
        ratio = statistics.median(a / b for a, b in zip(own, rates[BASELINE], strict=True))
        print(f"| {name} | {round(statistics.median(own), -2):,.0f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
