"""The totals and the failures from verifying many replays."""

from dataclasses import dataclass, field
from typing import Any, Self

from croupier.replays.verify import Discrepancy
from croupier.text import counted, printable

MAX_FAILURES_LISTED = 1000

_COUNTS = (
    "checked",
    "failed",
    "dice_checked",
    "dice_unchecked",
    "deals_unproved",
    "void",
    "stopped",
)


@dataclass
class VerificationReport:
    """What has been checked so far, and what failed."""

    checked: int = 0
    failed: int = 0
    dice_checked: int = 0
    dice_unchecked: int = 0
    has_open_league: bool = False
    """Whether some match lacks the secret because its league had not been closed."""
    deals_unproved: int = 0
    """How many matches repeat a deal whose first play is before the start of the file."""
    void: int = 0
    stopped: int = 0
    secret_hashes: set[str] = field(default_factory=set)
    failures: list[dict[str, Any]] = field(default_factory=list)

    def note(
        self, match: int | None, discrepancy: Discrepancy | None, line: int | None = None
    ) -> None:
        """Count one checked match, and its failure if it has a discrepancy."""
        self.checked += 1
        if discrepancy is not None:
            self.fail(match, discrepancy, line)

    def fail(self, match: int | None, discrepancy: Discrepancy, line: int | None = None) -> None:
        """Count a failure. A match that has no number is identified by its line in the file."""
        self.failed += 1
        if len(self.failures) < MAX_FAILURES_LISTED:
            where = {"match": match or line} | ({"line": line} if line else {})
            self.failures.append(where | discrepancy._asdict())

    def __iadd__(self, later: Self) -> Self:
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(later, name))
        self.secret_hashes |= later.secret_hashes
        self.failures += later.failures[: MAX_FAILURES_LISTED - len(self.failures)]
        return self

    def as_json(self) -> dict[str, Any]:
        """Return the report as the document that `--json` prints."""
        lists = {"secret_hashes": sorted(self.secret_hashes), "failures": self.failures}
        return {name: getattr(self, name) for name in _COUNTS} | lists

    def as_text(self) -> str:
        """Return the report as text for people."""
        lines = [describe_failure(**failure) for failure in self.failures]
        lines.append(
            f"{counted(self.checked, 'match', 'matches')} checked, {self.failed:,} failed."
        )
        if self.void:
            lines.append(f"Void matches, which have no result to check: {self.void:,}.")
        if self.stopped:
            lines.append(f"Matches stopped at a step limit: {self.stopped:,}.")
        if self.dice_unchecked:
            unchecked = counted(self.dice_unchecked, "match", "matches")
            lines.append(f"Dice were not checked in {unchecked}, because no secret was given.")
            if self.has_open_league:
                lines.append(
                    "They stay unchecked until the league is closed, and its matches are exported"
                    " or handed back again."
                )
        if self.deals_unproved:
            lines.append(
                "Matches that repeat a deal first played before this file begins:"
                f" {self.deals_unproved:,}. To check that those deals were due, verify an export"
                " that includes the earlier matches."
            )
        lines += [
            f"Dice checked against the secret with hash {h}" for h in sorted(self.secret_hashes)
        ]
        return "\n".join(lines)


def describe_failure(match: int | None, step: int, reason: str, line: int | None = None) -> str:
    """Describe one of a report's `failures` in a line. One without a match is the whole file's."""
    if match is None:
        return printable(reason, 300)
    place = f"match {match}" + (f" (line {line})" if line and line != match else "")
    return f"{place}, step {step}: {printable(reason, 300)}"
