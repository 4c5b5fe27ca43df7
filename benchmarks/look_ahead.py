"""Times `turn.sample()` at the decisions of random matches, beside a random playout."""

import time
from pathlib import Path
from random import Random
from statistics import median

from croupier import Choice, Host, Result, State
from croupier.lookahead.sampler import Sampler
from croupier.lookahead.worlds import Knowledge

HEARTS = Path(__file__).parent.parent / "examples/boards_and_cards/hearts.py"
DECISIONS = 200


def milliseconds(call, *arguments) -> float:
    """Time one call."""
    began = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    """Print a row of a table for each game. A world that cannot be found is an error."""
    host, rng = Host([HEARTS]), Random(0)
    print(
        "| game | a turn's first world | the slowest first world | each later world | a playout |"
    )
    print("| --- | --- | --- | --- | --- |")
    for game in ("pig", "liars-dice", "confidence", "hearts"):
        state, times = State(ruleset := host.ruleset(game)), []
        while len(times) < DECISIONS:
            if isinstance(state.waiting, Result):
                state = State(ruleset)
            if isinstance(state.waiting, Choice):
                sampler = Sampler(Knowledge.of(state, state.waiting.seat))
                calls = (sampler.sample, sampler.sample, State(ruleset).playout)
                times.append([milliseconds(call, rng) for call in calls])
            state.random_step(rng)
        first, later, playout = zip(*times, strict=True)
        figures = (median(first), max(first), median(later), median(playout))
        print(f"| {game} |", *(f"{each:.3g} ms |" for each in figures))


if __name__ == "__main__":
    main()
