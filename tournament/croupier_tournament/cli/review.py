"""The command `croupier review`."""

from typing import Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json, print_lines
from croupier.errors import errors_at
from croupier.text import counted
from croupier_tournament.cli.learn import trust_note
from croupier_tournament.cli.options import DatabaseOrExport, ValuesFiles
from croupier_tournament.standings.document import ruleset_title, score_text

_MATCHES, _MATCHES_IF_LEARNED = 1000, 100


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
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10**9,
            help="Review this many of the bot's latest matches in each ruleset. The default is"
            f" {_MATCHES:,}, or {_MATCHES_IF_LEARNED} with --values.",
        ),
    ] = None,
    values: ValuesFiles = None,
    as_json: AsJson = False,
) -> None:
    """List the decisions that cost a bot the most.

    Each decision is compared with the best legal action. This needs values, which give each seat's
    chance of winning from any position. If the game has none, `croupier learn` fits some.
    """
    from croupier_tournament.learn.file import use_values
    from croupier_tournament.review.matches import matches_of
    from croupier_tournament.review.mistakes import Review

    with matches_of(file, bot, matches or _MATCHES) as played:
        use_values(context.obj, values or (), [ruleset for ruleset, _ in played.by_ruleset])
        with errors_at(file):
            document = Review(context.obj, played, matches or _MATCHES_IF_LEARNED).document(top)
    if as_json:
        print_json(document)
        return
    parts = [_lines(document["bot"], game) for game in document["games"]]
    parts += [[f"Left out: {reason}"] for reason in document["left_out"]]
    print_lines(*[line for lines in parts for line in ["", *lines]][1:])


def _lines(bot: str, game: dict[str, Any]) -> list[str]:
    is_for_wins = game["predicts"] == "wins"
    amount = "{:.1%}".format if is_for_wins else score_text
    unit = "to win" if is_for_wins else "expected"
    loss = game["loss_per_match"]
    given_away = f"{loss:.2%} of a win" if is_for_wins else f"{score_text(loss)} in score"
    lines = [
        f"{bot} at {ruleset_title(game)},"
        f" over its latest {counted(game['matches'], 'match', 'matches')}",
        f"{counted(game['mistakes'], 'mistake')} in {counted(game['decisions'], 'decision')},"
        f" which gave away {given_away} per match.",
    ]
    if learned := game["learned"]:
        lines += [
            f"These values were learned from {learned['matches']:,} matches of `{learned['bot']}`,"
            " and suppose that it plays on in every seat.",
            f"{trust_note(learned, game['predicts'])} Treat each mistake as a hint.",
        ]
    if game["unjudged"]:
        lines.append(f"Not judged: {game['unjudged']:,} more, made with steps hidden from the bot.")
    if game["faults"]:
        lines.append(f"It also lost {counted(game['faults'], 'match', 'matches')} by a fault.")
    for each in game["costliest"]:
        details = [
            *each["position"].splitlines(),
            f"It played `{each['action']}` ({amount(each['chance'])} {unit});"
            f" the best was `{each['best']}` ({amount(each['best_chance'])}).",
            each["command"],
        ]
        lines += ["", f"{amount(each['loss']):>6}  match {each['match']}, step {each['step']}"]
        lines += [f"        {line}" for line in details]
    return lines
