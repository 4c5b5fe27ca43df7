"""What came of verifying many replays."""

from dataclasses import dataclass, field
from typing import Any, Self

from croupier.replays.verify import Discrepancy
from croupier.text import counted, printable

MAX_FAILURES_LISTED = 1000

_COUNTS = ("checked", "failed", "dice_checked", "deals_unproved", "void", "stopped")


@dataclass
class VerificationReport:
    """What has been checked so far, and what failed."""

    checked: int = 0
    failed: int = 0
    dice_checked: int = 0
    dice_unchecked: int = 0
    deals_unproved: int = 0
    void: int = 0
    stopped: int = 0
    secret_hashes: set[str] = field(default_factory=set)
    failures: list[dict[str, Any]] = field(default_factory=list)

    def note(self, match: int | None, flaw: Discrepancy | None, line: int | None = None) -> None:
        """Count one match."""
        self.checked += 1
        if flaw is not None:
            self.fail(match, flaw, line)

    def fail(self, match: int | None, flaw: Discrepancy, line: int | None = None) -> None:
        """Count a failure. A match that has no number goes by that of its line."""
        self.failed += 1
        if len(self.failures) < MAX_FAILURES_LISTED:
            where = {"match": match or line} | ({"line": line} if line else {})
            self.failures.append(where | flaw._asdict())

    def __iadd__(self, later: Self) -> Self:
        for name in (*_COUNTS, "dice_unchecked"):
            setattr(self, name, getattr(self, name) + getattr(later, name))
        self.secret_hashes |= later.secret_hashes
        self.failures += later.failures[: MAX_FAILURES_LISTED - len(self.failures)]
        return self

    def as_json(self) -> dict[str, Any]:
        """Sum up for a program."""
        lists = {"secret_hashes": sorted(self.secret_hashes), "failures": self.failures}
        return {name: getattr(self, name) for name in _COUNTS} | lists

    def as_text(self) -> str:
        """Sum up for a person."""
        lines = [_failure_line(**failure) for failure in self.failures]
        lines.append(
            f"{counted(self.checked, 'match', 'matches')} checked, {self.failed:,} failed."
        )
        if self.void:
            lines.append(f"Void, and so without a result to check: {self.void:,}.")
        if self.stopped:
            lines.append(f"Stopped at a step limit: {self.stopped:,}.")
        if self.dice_unchecked:
            unchecked = counted(self.dice_unchecked, "match", "matches")
            lines.append(f"Dice were not checked in {unchecked}, for want of a secret.")
        if self.deals_unproved:
            lines.append(
                f"Repeat a deal from before the file begins: {self.deals_unproved:,}."
                " Only a fuller export can show that those deals were due."
            )
        lines += [
            f"Dice checked against the secret with hash {h}" for h in sorted(self.secret_hashes)
        ]
        return "\n".join(lines)


def _failure_line(match: int, step: int, reason: str, line: int | None = None) -> str:
    place = f"match {match}" + (f" (line {line})" if line and line != match else "")
    return f"{place}, step {step}: {printable(reason, 300)}"
