"""Finds the values, which give each seat's chance of winning, for the rulesets in a database."""

from collections.abc import Mapping

from croupier.analysis.chances import find_values
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.values import Values


def values_of(
    host: Host, rulesets: Mapping[int, RulesetInfo]
) -> tuple[dict[int, Values], list[str]]:
    """Return the values of each ruleset that has them, by id, and why the others have none.

    Raises InputError if no ruleset has values.
    """
    found, reasons = {}, []
    for id, info in rulesets.items():
        try:
            found[id] = find_values(host, host.ruleset_of(info))
        except InputError as error:
            reasons.append(str(error))
    if not found:
        raise InputError(reasons[0] if reasons else "the database has no matches yet")
    return found, list(dict.fromkeys(reasons))
