"""The command `croupier review`."""

from typing import Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json, print_lines
from croupier.errors import errors_at
from croupier.text import counted
from croupier_tournament.cli.options import DatabaseOrExport
from croupier_tournament.standings.document import ruleset_title


def review(
    context: typer.Context,
    file: DatabaseOrExport,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="The bot's name in the file.")],
    top: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=10_000, help="The number of mistakes to list for each ruleset."
        ),
    ] = 10,
    matches: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=10**9,
            help="Review this many of the bot's latest matches in each ruleset.",
        ),
    ] = 1000,
    as_json: AsJson = False,
) -> None:
    """List the decisions that cost a bot the most.

    Each decision is compared with the best legal action. This works only for games that have
    values, which give each seat's chance of winning from any position.
    """
    from croupier_tournament.review.matches import matches_of
    from croupier_tournament.review.mistakes import Review

    with matches_of(file, bot, matches) as played, errors_at(file):
        document = Review(context.obj, played).document(top)
    if as_json:
        print_json(document)
        return
    parts = [_lines(document["bot"], game) for game in document["games"]]
    parts += [[f"Left out: {reason}"] for reason in document["left_out"]]
    print_lines(*[line for lines in parts for line in ["", *lines]][1:])


def _lines(bot: str, game: dict[str, Any]) -> list[str]:
    lines = [
        f"{bot} at {ruleset_title(game)},"
        f" over its latest {counted(game['matches'], 'match', 'matches')}",
        f"{counted(game['mistakes'], 'mistake')} in {counted(game['decisions'], 'decision')},"
        f" which gave away {game['loss_per_match']:.2%} of a win per match.",
    ]
    if game["unjudged"]:
        lines.append(f"Not judged: {game['unjudged']:,} more, made with steps hidden from the bot.")
    if game["faults"]:
        lines.append(f"It also lost {counted(game['faults'], 'match', 'matches')} by a fault.")
    for each in game["costliest"]:
        details = [
            *each["position"].splitlines(),
            f"It played `{each['action']}` ({each['chance']:.1%} to win);"
            f" the best was `{each['best']}` ({each['best_chance']:.1%}).",
            each["command"],
        ]
        lines += ["", f"{each['loss']:6.1%}  match {each['match']}, step {each['step']}"]
        lines += [f"        {line}" for line in details]
    return lines
