"""`croupier plugins`."""

import typer

from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.plugins.host import Host
from croupier.plugins.loader import Plugin
from croupier.text import counted


def plugins(context: typer.Context, as_json: AsJson = False) -> None:
    """Show which plugins loaded, from where, and which failed."""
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
    failures = [f"{each.name} did not load: {each.error}" for each in host.plugins if each.error]
    for problem in [*failures, *clashes.values()]:
        print_lines("", problem)


def _describe_provided(plugin: Plugin) -> str:
    if plugin.error:
        return "nothing: it did not load"
    kinds = [claim.kind for claim in plugin.provides]
    return ", ".join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
