"""A suspension, which makes a bot forfeit its later matches against some or all of its rivals."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

_MATCHES_TO_NAME = 20


class Reason(StrEnum):
    """The rule under which a bot was suspended. `run/fault_record.py` applies these rules."""

    OPENING = "opening"
    STREAK = "streak"
    TIMEOUTS = "timeouts"


class Suspension(NamedTuple):
    """One suspension of a bot in one ruleset, with the faults that caused it."""

    ruleset: int
    bot: int
    rivals: tuple[int, ...]
    """The bot forfeits only where all of these are seated. Empty means every table."""
    reason: Reason
    faults: tuple[int, ...]
    """The numbers of the matches whose faults caused it, in order."""

    @property
    def scope(self) -> tuple[int, int, tuple[int, ...]]:
        """The ruleset, the bot and the rivals. These stay the same as more faults come to light."""
        return self.ruleset, self.bot, self.rivals

    @property
    def after(self) -> int:
        """The number of the last match that it does not apply to."""
        return 0 if self.reason is Reason.OPENING else self.faults[-1]

    def covers(self, match: int, bots: Collection[int]) -> bool:
        """Tell whether it applies to one of the bot's matches that is not an opening match."""
        return match > self.after and all(rival in bots for rival in self.rivals)

    def describe_to_author(self) -> str:
        """Describe it without naming any rival, as the league may be anonymous."""
        return describe_suspension(self.reason, self.faults, ["a rival"] * len(self.rivals))


def describe_suspension(reason: str, faults: Collection[int], rivals: Collection[str]) -> str:
    """Say which matches a bot forfeits, and which faults caused that."""
    scope = f"against {' with '.join(rivals)}" if rivals else "from the ruleset"
    cause = {
        Reason.OPENING: f"faulting in all {len(faults)} of its opening matches",
        Reason.STREAK: f"faulting in {len(faults)} matches in a row",
        Reason.TIMEOUTS: "using up its timeouts in these matches",
    }[Reason(reason)]
    named = ", ".join(map(str, list(faults)[:_MATCHES_TO_NAME]))
    more = ", ..." if len(faults) > _MATCHES_TO_NAME else ""
    return f"suspended {scope} for {cause} ({named}{more})"
