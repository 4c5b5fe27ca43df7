"""Times leagues of many sandboxed bots, counts their launches, and checks `league plan` on each."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from leagues import croupier
from throughput import ping_pong_rate

BOT = (
    'def choose(turn): return "hold" if turn.view.turn_total >= {} else "roll"\nprint("started")\n'
)


class Field(NamedTuple):
    """A league of one-line Python bots at Pig."""

    bots: int
    seats: int
    meetings: int
    goals: range = range(100, 101)
    """The goal of each ruleset."""


FIELDS = {
    "40 bots": Field(40, 2, 40),
    "60 bots at tables of six": Field(60, 6, 100),
    "100 bots at tables of six": Field(100, 6, 100),
    "400 bots": Field(400, 2, 2),
    "4 bots in 50 rulesets": Field(4, 2, 20, range(51, 101)),
}
HEADINGS = (
    "league",
    "decisions a second",
    "ping-pongs",
    "launches a bot",
    "launching",
    "run",
    "plan says",
    "plan",
)


def write_league(folder: Path, field: Field) -> None:
    """Write league.toml and its bots."""
    (folder / "bots").mkdir()
    for bot in range(field.bots):
        (folder / "bots" / f"bot-{bot}.py").write_text(BOT.format(10 + bot % 30))
    game = f'[[game]]\nid = "pig"\nseats = {field.seats}\noptions = {{{{ goal = {{}} }}}}\n'
    keys = f'seed = "bench"\nmeetings = {field.meetings}\nsandbox = "required"\nbots = "bots/*"\n'
    (folder / "league.toml").write_text(keys + "".join(map(game.format, field.goals)))


def measure(folder: Path, field: Field) -> list[str]:
    """Plan a league and run it, with a ping-pong before and after, and return its figures."""

    def launches() -> int:
        return sum(log.read_text().count("started") for log in folder.glob("league.logs/*.log"))

    write_league(folder, field)
    planned = croupier("league", "plan", "league.toml", "--json", cwd=folder)
    for_plan, before = launches(), ping_pong_rate(scale=1)
    ran = croupier("league", "run", "league.toml", "--json", cwd=folder)
    plan, league = json.loads(planned.output), json.loads(ran.output)
    if any(row["faults"] for game in league["games"] for row in game["standings"]):
        sys.exit("A bot faulted, so the figures would mean nothing.")
    rate = league["decisions"] / league["seconds"]
    each = (launches() - for_plan) / field.bots
    # Outside play, a run spends nearly all of its time on launching each bot once, to check it.
    launching = each * (ran.seconds - league["seconds"]) / ran.seconds
    return [
        f"{round(rate, -2):,.0f}",
        f"{rate / ((before + ping_pong_rate(scale=1)) / 2):.1f}",
        f"{each:.1f} (plan: {plan['launches'] / field.bots:.1f})",
        f"{launching:.0%}",
        f"{ran.seconds:.0f} s",
        f"{plan['seconds']:.0f} s",
        f"{planned.seconds:.0f} s",
    ]


def main() -> None:
    """Print each league's figures as they come."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run only leagues whose names begin with this")
    only = parser.parse_args().only
    print(f"| {' | '.join(HEADINGS)} |\n| --- |{' ---: |' * (len(HEADINGS) - 1)}")
    for name, field in FIELDS.items():
        if name.startswith(only):
            with tempfile.TemporaryDirectory() as folder:
                print(f"| {name} | {' | '.join(measure(Path(folder), field))} |", flush=True)


if __name__ == "__main__":
    main()
