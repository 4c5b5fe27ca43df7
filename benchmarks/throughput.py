"""Compares Croupier's decisions a second, with every replay stored, against other game runners.

The cases are interleaved, because a machine's speed drifts. Trust the ratios more than the rates.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
from leagues import HERE, LIARS_DICE, PIG, READING_BOT, play_league, run

GAMES = {"Liar's Dice": (LIARS_DICE, 4), "Pig": (PIG, 50)}
"""Each game's section of a league file, and roughly how many decisions a random match has."""

PING_PONG = "bare gRPC ping-pong"


class Setup(NamedTuple):
    """One way to run a league, and the names of the cases to compare it with."""

    bot: str
    decisions: int
    against: list[str]
    settings: str = ""
    workers: int = 1


SETUPS = {
    "in process": Setup(
        'use = "random"', 1_000_000, ["OpenSpiel, {}", "OpenSpiel's short cut, {}"]
    ),
    "reading the view": Setup(
        f"{READING_BOT}\ntrusted = true", 600_000, ["TextArena, {}", "OpenSpiel, {}"]
    ),
    "a long league": Setup('use = "random"', 4_000_000, []),
    "the same on two workers": Setup('use = "random"', 4_000_000, ["{}, a long league"], workers=2),
    "gRPC, batched": Setup(READING_BOT, 300_000, [PING_PONG]),
    "gRPC, one turn at a time": Setup(READING_BOT, 15_000, [PING_PONG], "turns_at_once = 1"),
}


def league_rate(game: tuple[str, int], setup: Setup, scale: float) -> float:
    """Run a league between two copies of a bot, and return its decisions a second."""
    section, per_match = game
    meetings = max(round(scale * setup.decisions / per_match), 2)
    with tempfile.TemporaryDirectory() as folder:
        bots = [setup.bot, setup.bot]
        league, _ = play_league(
            Path(folder), section, bots, meetings, setup.settings, setup.workers
        )
    return league["decisions"] / league["seconds"]


def ping_pong_rate(scale: float) -> float:
    """Return the round trips a second on a bare Python gRPC stream between two processes."""
    return float(run(sys.executable, HERE / "ping_pong.py", max(round(scale * 8000), 10)).output)


def peer_rate(folder: Path, case: str, scale: float) -> float:
    """Return the decisions a second of one case in peers.py."""
    return float(run(install_peers(folder), HERE / "peers.py", case, 2 * scale).output)


def install_peers(folder: Path) -> Path:
    """Create the peers' virtual environment if it is missing, and return its Python."""
    python, finished = folder / "bin" / "python", folder / "finished"
    if not finished.exists():
        print(f"Installing the peers in {folder}.", file=sys.stderr)
        run(sys.executable, "-m", "venv", folder)
        run(python, "-m", "pip", "install", "open_spiel==2.0.2", "textarena==0.7.4", "jsonschema")
        # Skip Kaggle's dependencies: only its other games need those hundred packages.
        run(python, "-m", "pip", "install", "--no-deps", "kaggle-environments==1.33.2")
        finished.touch()
    return python


def ratio(ours: list[float], theirs: list[float]) -> str:
    """Format the median of the paired ratios, with the lowest and the highest in brackets."""
    ratios = sorted(our / their for our, their in zip(ours, theirs, strict=True))
    return f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"


def main() -> None:
    """Time every case several times, and print the medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="how many times to time each case")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="a multiplier for each timing's length"
    )
    parser.add_argument("--only", default="", help="run only cases with this in their name")
    parser.add_argument(
        "--peers", type=Path, default=HERE / ".peers", help="the other runners' virtual environment"
    )
    options = parser.parse_args()

    cases: dict[str, Callable[[float], float]] = {PING_PONG: ping_pong_rate}
    cases |= {case: partial(peer_rate, options.peers, case) for case in peers.CASES}
    order: dict[str, list[str]] = {}
    for game in GAMES:
        for title, setup in SETUPS.items():
            cases[name := f"{game}, {title}"] = partial(league_rate, GAMES[game], setup)
            if options.only in name:
                against = [other.format(game) for other in setup.against]
                order |= {other: [] for other in against if other not in order} | {name: against}
    # TextArena's Liar's Dice is played in rounds, as ours is with this house rule.
    name, section = (
        "Liar's Dice in rounds, reading the view",
        f'{LIARS_DICE}\nrules = ["lose-a-die"]',
    )
    cases[name] = partial(league_rate, (section, 30), SETUPS["reading the view"])
    if options.only in name:
        order |= {"TextArena, Liar's Dice": [], name: ["TextArena, Liar's Dice"]}
    order |= {name: [] for name in cases if options.only in name and name not in order}

    rates: dict[str, list[float]] = {name: [] for name in order}
    for _ in range(options.rounds):
        for name in order:
            rates[name].append(cases[name](options.scale))

    print("| case | decisions a second | ratio |\n| --- | ---: | --- |")
    for name, against in order.items():
        ratios = "; ".join(f"{ratio(rates[name], rates[other])} of {other}" for other in against)
        print(f"| {name} | {round(statistics.median(rates[name]), -2):,.0f} | {ratios} |")


if __name__ == "__main__":
    main()
