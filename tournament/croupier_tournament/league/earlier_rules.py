"""Keeping a league to the rules that it began with, once a game has gained an option."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from croupier.console.logs import get_logger
from croupier.errors import InputError, match_name
from croupier.plugins.host import Host
from croupier.rules.compose import former_values
from croupier.rules.ruleset import Ruleset
from croupier_tournament.store.queries import Store


def as_stored(ruleset: Ruleset, typed: Collection[str], host: Host, database: Path) -> Ruleset:
    """Return the ruleset as the database holds it, if that only lacks options that came later.

    `typed` names the options that the league file sets, which are never left out.
    """
    chosen = {match_name("option", name, ruleset.options) for name in typed}
    if not (later := former_values(ruleset.new_game).keys() - chosen):
        return ruleset
    stored = []
    # A missing database is a new league's, and any other error is reported when it is opened.
    with suppress(InputError), Store.reading(database) as store:
        stored = [info for info, _ in store.rulesets().values()]
    if any(info.identity == ruleset.identity for info in stored):
        return ruleset
    for info in stored:
        if lacking := later - info.options.keys():
            options = {k: v for k, v in ruleset.options.items() if k not in lacking}
            given = ruleset.game, ruleset.rules, options, ruleset.seats
            earlier = host.ruleset(*given, rank_by=ruleset.rank_by, recorded=True)
            if earlier.identity == info.identity:
                get_logger().info(
                    "the league began before an option was added, and keeps the earlier rules",
                    game=ruleset.game,
                    option=", ".join(sorted(lacking)),
                )
                return earlier
    return ruleset
