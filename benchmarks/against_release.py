"""Times a large league, played and then verified on two workers, against another release."""

import argparse
import sys
import tempfile
from pathlib import Path

from leagues import LIARS_DICE, run, write_league
from scale import BOTS, PAIRS


def play_and_verify(python: Path | str, matches: int) -> list[float]:
    """Return the seconds of each of the two commands, with the Croupier that `python` has."""
    with tempfile.TemporaryDirectory() as name:
        write_league(folder := Path(name), LIARS_DICE, BOTS, round(matches / PAIRS))
        return [
            run(python, "-m", "croupier", *command, "--workers=2", cwd=folder).seconds
            for command in (("league", "run", "league.toml"), ("replay", "verify", "league.db"))
        ]


def main() -> None:
    """Time the two releases in turn, and print each round's figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python that has the other release installed")
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| its run | its verify | our run | our verify | ratio |\n|" + " ---: |" * 5)
    for _ in range(options.rounds):
        theirs = play_and_verify(options.python.absolute(), options.matches)
        ours = play_and_verify(sys.executable, options.matches)
        times = " | ".join(f"{seconds:.1f} s" for seconds in theirs + ours)
        print(f"| {times} | {sum(theirs) / sum(ours):.2f} |", flush=True)


if __name__ == "__main__":
    main()
