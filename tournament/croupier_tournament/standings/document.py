"""The standings as a JSON document, and the wording that its text and its pages share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from croupier.rules.ruleset import describe_ruleset
from croupier.text import counted, printable
from croupier_tournament.store.suspension import describe_suspension

Document: TypeAlias = Mapping[str, Any]


WITHOUT_LUCK = "win_share_without_luck"
"""The key of a bot's win share with the luck of the dice removed."""
SCORE_WITHOUT_LUCK = "mean_score_without_luck"

_ROUNDING_ERROR = 1e-12


def ruleset_title(game: Document) -> str:
    """Return the printable name of the ruleset of one entry in a document's `games`."""
    return printable(describe_ruleset(game["game"], game["rules"], game["options"], game["seats"]))


def suspension_note(entry: Document) -> str:
    """Return a sentence about one entry in a game's `suspensions`."""
    why = describe_suspension(entry["reason"], entry["faults"], entry["rivals"])
    return f"{entry['bot']} is {why}."


def score_text(score: float) -> str:
    """Write a score to at least three significant figures, or two if it is below 0.1.

    >>> [score_text(each) for each in (128.84, 5, -0.0556, 12345.6, 0.000123, 0)]
    ['128.8', '5.00', '-0.056', '12,345.6', '0.00012', '0.000']
    """
    if _ROUNDING_ERROR < abs(score) < 0.01:
        return f"{score:#.2g}"
    return f"{score:z,.{1 if abs(score) >= 10 else 2 if abs(score) >= 1 else 3}f}"


def side_name(seats: Sequence[int]) -> str:
    """Name a side by its seats: `seat 0`, or `seats 0 and 2`."""
    return f"{'seats' if len(seats) > 1 else 'seat'} {' and '.join(map(str, seats))}"


def fault_score_note(game: Document) -> str:
    """Return the sentence that says how a ruleset that is played for score counts a fault."""
    rule = f"fault counts as the lowest score, {game['fault_score']:g}."
    if game["seats"] == 1:
        return f"The score is the mean of the matches without a fault. For the rank, a {rule}"
    return f"The game is played for score. A {rule}"


def partners_note(bots: Sequence[str]) -> str:
    """Return the warning about bots whose partners did not each have a sandbox."""
    return (
        f"The partners of {', '.join(bots)} did not run in separate sandboxes, so they could have"
        " shared what each saw."
    )


def upset_note(series: Document) -> str:
    """Say how often a series of this length picks a weaker bot, or nothing if that is unknown."""
    if (chance := series["upset_chance"]) is None:
        return ""
    if chance < 0.005:
        often = "less than once in 100 times"
    else:
        often = f"about {counted(round(100 * chance), 'time')} in 100"
    weaker = "the weaker bot" if len(series["bots"]) == 2 else "one of the weaker bots"
    return (
        f"Going by the qualifier, {series['favourite']} is the strongest here, and a series of"
        f" {counted(series['best_of'], 'match', 'matches')} picks {weaker} {often}."
    )
