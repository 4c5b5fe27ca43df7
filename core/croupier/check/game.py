"""Checking a game at each of its seat counts, and reporting the result."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from croupier.check.defect import DefectError
from croupier.check.random_play import check_random_match, shrink
from croupier.check.sampling import why_no_sample
from croupier.console.progress import progress
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.compose import describe_seats
from croupier.rules.ruleset import Ruleset
from croupier.text import counted, printable

# If no number of matches is given, the seat counts share this many steps, within these limits on
# the matches at each count.
_DEFAULT_TOTAL_STEPS, _FEWEST_MATCHES, _MOST_MATCHES = 10_000, 3, 1000
_STEPS_SHOWN = 60
_SAMPLES = 6


@dataclass
class GameReport:
    """What was played, up to the first defect. Any defect is in the last of `rulesets`."""

    rulesets: list[Ruleset] = field(default_factory=list)
    matches: int = 0
    steps: int = 0
    defect: DefectError | None = None
    why_no_sample: str | None = None
    """Why `turn.sample()` failed, if it did. Bots can play all the same."""

    def as_json(self) -> dict[str, Any]:
        """Return the report as the document that `--json` prints."""
        last, defect = self.rulesets[-1], self.defect
        return {
            **last.as_json(),
            "seats": [ruleset.seats for ruleset in self.rulesets],
            "checked": self.matches,
            "failed": int(defect is not None),
            "steps": self.steps,
            "why_no_sample": self.why_no_sample,
            "failure": defect
            and {
                "check": defect.check,
                "reason": defect.reason,
                "seats": last.seats,
                "steps": [step.as_json() for step in defect.steps],
            },
        }

    def as_text(self) -> str:
        """Return the report as text for people."""
        last, defect = self.rulesets[-1], self.defect
        if defect is None:
            seats = describe_seats(ruleset.seats for ruleset in self.rulesets)
            played = f"{counted(self.matches, 'match', 'matches')}, {counted(self.steps, 'step')}"
            name = " + ".join([last.game, *last.rules])
            note = self.why_no_sample and f"\nBots cannot always look ahead: {self.why_no_sample}."
            return f"{name} passed every check: {played}, seats: {seats}.{note or ''}"
        steps = [f"{number:>5}  {step}" for number, step in enumerate(defect.steps, 1)]
        if len(steps) > _STEPS_SHOWN:
            half = _STEPS_SHOWN // 2
            steps[half:-half] = [f"       ... {len(steps) - 2 * half:,} more; --json has them all"]
        lines = [
            f"{last} failed the `{defect.check}` check:",
            f"{defect.reason}.",
            "The fewest steps found that reproduce it:" if steps else "It fails before any step.",
            *steps,
        ]
        return "\n".join(map(printable, lines))


def check_rulesets(rulesets: Sequence[Ruleset], matches: int | None, seed: str) -> GameReport:
    """Check random matches of each ruleset, and stop at the first defect."""
    if matches:
        with progress(matches * len(rulesets)) as show:
            return _check(rulesets, matches, seed, lambda report: show(report.matches))
    with progress(total := _DEFAULT_TOTAL_STEPS, "steps") as show:
        return _check(rulesets, matches, seed, lambda report: show(min(report.steps, total)))


def _check(
    rulesets: Sequence[Ruleset],
    matches: int | None,
    seed: str,
    on_match: Callable[[GameReport], None],
) -> GameReport:
    report = GameReport()
    for ruleset in rulesets:
        report.rulesets.append(ruleset)
        rng = Random(f"{ruleset.seats} {seed!a}")
        enough = report.steps + _DEFAULT_TOTAL_STEPS // len(rulesets)
        try:
            for played in range(matches or _MOST_MATCHES):
                if matches is None and played >= _FEWEST_MATCHES and report.steps >= enough:
                    break
                report.matches += 1
                report.steps += check_random_match(ruleset, rng)
                on_match(report)
            for _ in range(math.ceil(_SAMPLES / len(rulesets))):
                report.why_no_sample = report.why_no_sample or why_no_sample(ruleset, rng)
        except DefectError as defect:
            report.defect = shrink(ruleset, defect, rng)
            break
    return report


def rulesets_by_seat_count(
    host: Host,
    game: str,
    rules: Iterable[str],
    options: Mapping[str, object],
    seats: int | None,
    *,
    skip_broken: bool = False,
) -> list[Ruleset]:
    """Build the ruleset for `seats`, or for every count that the rules and options allow.

    A count at which the game's code fails raises InputError, or with `skip_broken` is left out.
    """
    rules = list(rules)
    usual = host.ruleset(game, rules, options, seats)
    if seats is not None:
        return [usual]
    rulesets = []
    for count in sorted({n for part in usual.parts for n in getattr(part, "seat_counts", ())}):
        try:
            rulesets.append(host.ruleset(game, rules, options, count))
        except InputError as error:
            # An error about nothing means that the code failed, rather than rejecting this count.
            if not (error.about or skip_broken):
                raise InputError(f"with {counted(count, 'seat')}, {error}") from error
    return rulesets
