"""`croupier plugins`."""

import typer

from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.match.loop import IS_COMPILED
from croupier.plugins.host import Host
from croupier.plugins.loader import Plugin
from croupier.text import counted

_COMPILED = "The match loop is compiled."
_NOT_COMPILED = (
    "The match loop is plain Python. It plays the same matches faster if you install Croupier"
    " where there is a C compiler."
)


def plugins(context: typer.Context, as_json: AsJson = False) -> None:
    """Show which plugins loaded or failed, and whether the match loop is compiled."""
    host: Host = context.obj
    clashes = host.clashes()
    if as_json:
        print_json(
            [
                {
                    "name": plugin.name,
                    "origin": plugin.origin,
                    "version": plugin.version,
                    "brings": [claim._asdict() for claim in plugin.provides],
                    "compiled": IS_COMPILED and plugin.name == "core",
                    "error": plugin.error,
                    "clashes": [clashes[claim] for claim in plugin.provides if claim in clashes],
                }
                for plugin in host.plugins
            ]
        )
        return
    print_table(
        ["plugin", "from", "version", "provides"],
        (
            [each.name, each.origin, each.version[:12], _describe_provided(each)]
            for each in host.plugins
        ),
    )
    print_lines("", _COMPILED if IS_COMPILED else _NOT_COMPILED)
    failures = [f"{each.name} did not load: {each.error}" for each in host.plugins if each.error]
    for problem in [*failures, *clashes.values()]:
        print_lines("", problem)


def _describe_provided(plugin: Plugin) -> str:
    if plugin.error:
        return "nothing: it did not load"
    kinds = [claim.kind for claim in plugin.provides]
    return ", ".join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
