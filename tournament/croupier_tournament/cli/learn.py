"""The command `croupier learn`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_json, print_lines
from croupier.match.settings import settings_with_clock
from croupier.plugins.host import Host
from croupier.text import counted
from croupier_tournament.cli.lab import Game, RankBy, Seats
from croupier_tournament.cli.lab_text import Report, luck_saving
from croupier_tournament.lab import limits
from croupier_tournament.standings.document import ruleset_title


def learn(
    context: typer.Context,
    game: Game,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write the values to.")],
    bot: Annotated[
        str | None,
        typer.Option(
            "--bot",
            metavar="BOT",
            help="The bot that plays every seat. The default is `baseline`, or `random` if the"
            " game has none.",
        ),
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The number of matches to learn from. The default is"
            f" {limits.LEARN_MATCHES:,}, or fewer if they are long.",
        ),
    ] = None,
    rule: Rules = None,
    setting: SetOptions = None,
    seats: Seats = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    move_seconds: MoveSeconds = None,
    as_json: AsJson = False,
) -> None:
    """Learn each seat's chances in any position of a game.

    A bot plays itself, and a small neural network is fitted to its matches. Give the file to
    --values, to take luck out of a duel or the standings, and to review a bot's decisions.
    """
    from croupier_tournament.learn import learner

    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats, rank_by=rank_by)
    settings = settings_with_clock(move_seconds)
    report = learner.learn(host, ruleset, out, bot, matches, seed, settings)
    if as_json:
        print_json(report)
    else:
        print_lines(*_lines(report))


def trust_note(report: Report, rank_by: str) -> str:
    """Say how far learned values can be trusted to compare actions."""
    if report["reliability"] is None:
        return "Too few decisions were tested to say how well the values compare actions."
    low, high = report["reliability_interval"]
    noise = format(report["noise"], ".1%" if rank_by == "wins" else ".2g")
    return (
        f"In {report['tested_decisions']:,} random decisions, {report['reliability']:.0%} of the"
        f" predicted gain or loss came true (95% interval {low:.0%} to {high:.0%})."
        f" A difference below {noise} between two actions may be noise."
    )


def _lines(report: Report) -> Iterator[str]:
    matches = counted(report["matches"], "match", "matches")
    yield f"Learned values for {ruleset_title(report)} from {matches} of `{report['bot']}`."
    tested = f"Tested on {report['test_matches']:,} new matches"
    if (saving := report["luck_saving"] or 0) > 1:
        extra = report["luck_seconds_a_match"]
        yield f"{tested}: without these values, {luck_saving(report)}."
        yield (
            f"Taking luck out costs {_milliseconds(extra)} a match, so it saves time for bots"
            f" that take over {_milliseconds(extra / (saving - 1))} a match."
        )
    else:
        yield f"{tested}: they saved nothing. If the game has luck, try more --matches."
    yield trust_note(report, report["rank_by"])
    yield f"To use them, add --values {shlex.quote(report['file'])}"


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.001 else 1}f} ms"
