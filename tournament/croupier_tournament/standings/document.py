"""The standings as a JSON document, which the text, the CSV and the pages are made from."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from croupier.rules.ruleset import describe_ruleset
from croupier.text import printable
from croupier_tournament.store.suspension import describe_suspension

Document: TypeAlias = Mapping[str, Any]


WITHOUT_LUCK = "win_share_without_luck"
"""The key of a bot's win share with the luck of the dice removed."""


def ruleset_title(game: Document) -> str:
    """Return the printable name of the ruleset of one entry in a document's `games`."""
    return printable(describe_ruleset(game["game"], game["rules"], game["options"], game["seats"]))


def suspension_note(entry: Document) -> str:
    """Return a sentence about one entry in a game's `suspensions`."""
    why = describe_suspension(entry["reason"], entry["faults"], entry["rivals"])
    return f"{entry['bot']} is {why}."
