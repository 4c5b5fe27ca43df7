"""`croupier games`."""

import json
from typing import Annotated, Any

import typer

from croupier.cli.options import Rules, SetOptions, parse_options
from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules import views
from croupier.rules.action import list_actions
from croupier.rules.compose import describe_seats, docstring_summary, options_of, overridable_of
from croupier.rules.ruleset import Ruleset, description_of, sample_view
from croupier.text import printable


def games(
    context: typer.Context,
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="GAME", help="The game to describe. Leave it out to list every game."
        ),
    ] = None,
    rule: Rules = None,
    setting: SetOptions = None,
    as_json: AsJson = False,
) -> None:
    """List the games, or show one game's rules, actions and view."""
    host: Host = context.obj
    if game is not None:
        ruleset = host.ruleset(game, rule or (), parse_options(setting))
        page = _page(host, ruleset)
        if as_json:
            print_json(page)
        else:
            _print_page(page, ruleset)
    elif rule or setting:
        raise InputError("--rule and --set need a game, like `croupier games pig --rule one-die`")
    else:
        summaries = _summaries(host)
        if as_json:
            print_json(summaries)
        else:
            _print_summaries(summaries)


def _summaries(host: Host) -> list[dict[str, Any]]:
    summaries = []
    for name in host.names("game"):
        try:
            summaries.append(_summary(host, host.game(name)))
        except InputError as error:
            get_logger().warning("game left out of the list", error=str(error))
    return summaries


def _summary(host: Host, game: Any) -> dict[str, Any]:
    return {
        "id": game.id,
        "title": description_of(game).title,
        "seats": list(game.seat_counts),
        "options": {name: option.default for name, option in options_of(game).items()},
        "rules": host.names("house rule", game.id),
        "bots": host.names("bot", game.id),
    }


def _print_summaries(summaries: list[dict[str, Any]]) -> None:
    print_table(
        ["game", "seats", "options", "house rules", "bots"],
        (
            [
                each["id"],
                describe_seats(each["seats"]),
                ", ".join(
                    f"{name}={_short_json(value)}" for name, value in each["options"].items()
                ),
                ", ".join(each["rules"]),
                ", ".join(each["bots"]),
            ]
            for each in summaries
        ),
    )


def _short_json(value: object) -> str:
    return printable(json.dumps(value), 24)


def _page(host: Host, ruleset: Ruleset) -> dict[str, Any]:
    game = ruleset.game
    summary = _summary(host, ruleset.parts[0])
    declared = {name: each for part in ruleset.parts for name, each in options_of(part).items()}
    sample = ruleset.new_game()
    sample.start()
    return summary | {
        "options": ruleset.options,
        "text": "\n\n".join(description_of(part).text for part in ruleset.parts),
        "help": {
            "options": {name: option.help for name, option in declared.items()},
            "rules": {
                n: docstring_summary(host.find("house rule", n, game)) for n in summary["rules"]
            },
            "bots": {name: _bot_summary(host, name, game) for name in summary["bots"]},
            "overridable": overridable_of(ruleset.parts[0]),
        },
        "actions": [
            {"id": id, "kind": action.kind, "args": action.args, "label": action.label}
            for id, action in enumerate(ruleset.actions)
        ],
        "view": views.field_types(sample_view(ruleset)),
        "extras": list(sample.extras(0)),
        **ruleset.scoring._asdict(),
    }


def _bot_summary(host: Host, name: str, game: str) -> str:
    bots = host.bots(name)
    return docstring_summary((bots.get(game) or bots[None]).strategy)


def _print_page(page: dict[str, Any], ruleset: Ruleset) -> None:
    print_lines(f"{page['title']} ({page['id']}), seats: {describe_seats(page['seats'])}")
    print_lines("", *page["text"].expandtabs().splitlines())
    if page["rank_by"] == "score":
        print_lines("", "Bots are ranked by their mean score.")
    for partners in page["partnerships"]:
        print_lines(f"Seats {' and '.join(map(str, partners))} are partners.")
    help = page["help"]
    options = [[k, json.dumps(v), help["options"][k]] for k, v in page["options"].items()]
    extras = [[f"extras.{name}", ""] for name in page["extras"]]
    for headings, rows in (
        (["option", "value", "meaning"], options),
        (["house rule", "change"], list(help["rules"].items())),
        (["bot", "play"], list(help["bots"].items())),
        (["actions"], [[list_actions(ruleset.actions)]]),
        (["view field", "type"], [*page["view"].items(), *extras]),
        (["a house rule may override", "meaning"], list(help["overridable"].items())),
    ):
        if rows:
            print_lines("")
            print_table(headings, rows)
