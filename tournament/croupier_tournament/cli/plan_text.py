"""Formats the estimate of `croupier league plan` as text."""

from collections.abc import Mapping
from typing import Any

from croupier.cli.output import print_lines, print_table
from croupier.text import counted, format_duration
from croupier_tournament.cli.standings_text import NO_DECISIONS, print_absent
from croupier_tournament.standings.document import ruleset_title

_SLOWEST_SHOWN = 5


def print_plan(plan: Mapping[str, Any]) -> None:
    """Print the document that `plan_league` returns."""
    print_lines(f"{plan['name']}: {_matches(plan)}")
    for game in plan["games"]:
        _print_game(game)
    print_absent(plan["absent"])
    print_lines("")
    if plan["slowest"] is not None:
        print_lines(f"Slowest bot: {plan['slowest']}.")
        print_lines(f"Time: roughly {format_duration(plan['seconds'])}{_on_all_cores(plan)}.")
    if plan["launches"]:
        print_lines(f"That includes {counted(plan['launches'], 'launch', 'launches')} of bots.")
    if plan["remote"]:
        print_lines(f"Not timed: {counted(len(plan['remote']), 'remote bot')}.")
    print_lines(f"Disk: about {_size(plan['bytes'])}, and up to 1 MB of log for each launched bot.")


def _print_game(game: Mapping[str, Any]) -> None:
    print_lines("", f"{ruleset_title(game)}: {_matches(game)}")
    rows = [
        [
            row["bot"],
            f"{row['matches']:,}",
            *map(format_duration, (row["seconds_a_match"], row["seconds"])),
        ]
        for row in game["bots"][:_SLOWEST_SHOWN]
    ]
    if rows:
        print_table(["slowest", ">matches", ">a match", ">in all"], rows)
    for row in game["bots"]:
        if row["faults"]:
            often = f"{row['faults']:,} of {counted(row['trials'], 'trial')}"
            print_lines(f"{row['bot']} had a fault in {often} ({row['first_fault']}).")
    if not game["has_decisions"]:
        print_lines(NO_DECISIONS)
    elif game["gap"] == 1:
        print_lines("That is too few matches to tell bots apart; raise `meetings`.")
    elif game["gap"] is not None:
        print_lines(
            f"The league can resolve a gap of {100 * game['gap']:.1f} points of win share."
            " To halve that, multiply `meetings` by 4."
        )


def _matches(part: Mapping[str, Any]) -> str:
    remaining = counted(part["matches"], "match", "matches")
    return f"{remaining} to go, after {part['played']:,} played" if part["played"] else remaining


def _on_all_cores(plan: Mapping[str, Any]) -> str:
    if plan["cores"] == 1:
        return ""
    return (
        f", or at best {format_duration(plan['seconds'] / plan['cores'])} on {plan['cores']} cores"
    )


def _size(bytes: int) -> str:
    return f"{bytes / 1e9:.1f} GB" if bytes >= 1e9 else f"{max(bytes / 1e6, 0.1):.1f} MB"
