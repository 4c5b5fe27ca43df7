"""A bot's own copy of the rules, for a process that was sent only their description."""

import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from croupier.errors import InputError
from croupier.protocol.constants import PLUGINS_VARIABLE
from croupier.rules.ruleset import Ruleset, RulesetInfo

if TYPE_CHECKING:
    from croupier.plugins.host import Host


@cache
def own_host() -> "Host":
    """Load the installed plugins, and the files that this bot was given."""
    from croupier.plugins.host import Host  # Only a bot that looks ahead pays for this import.

    return Host(filter(None, os.environ.get(PLUGINS_VARIABLE, "").split(os.pathsep)))


@lru_cache(maxsize=64)
def playable(described: RulesetInfo) -> Ruleset:
    """Return the ruleset that was described. Raise InputError if this process lacks its code."""
    if isinstance(described, Ruleset):
        return described
    host = own_host()
    held = {file.text_hash: file.name for file in host.rule_files}
    for hash, name in described.file_hashes.items():
        if hash not in held and name in held.values():
            raise InputError(f"this copy of {name} differs from the server's; ask for the latest")
        if hash not in held:
            raise InputError(
                f"the rules are in {name}, which the bot was not given; a league must list it in"
                " `public_plugins`, and `croupier connect` needs it as --plugin"
            )
    game, rules, options = described.game, described.rules, described.options
    ruleset = host.ruleset(
        game, rules, options, described.seats, rank_by=described.rank_by, recorded=True
    )
    if (ruleset.identity, ruleset.actions) != (described.identity, described.actions):
        raise InputError(
            f"the `{game}` that is installed here differs from the server's; update it"
        )
    return ruleset
