"""Checking a game at each of its seat counts, and reporting on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from croupier.check.defect import DefectError
from croupier.check.random_play import check_random_match, shrink
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.compose import describe_seats
from croupier.rules.ruleset import Ruleset
from croupier.text import counted, printable

# Unless told how many matches to play, the seat counts share this many steps.
_STEPS, _FEWEST_MATCHES, _MOST_MATCHES = 10_000, 3, 1000
_STEPS_SHOWN = 60


@dataclass
class GameReport:
    """What was played, up to the first defect. That was found in the last of `rulesets`."""

    rulesets: list[Ruleset] = field(default_factory=list)
    matches: int = 0
    steps: int = 0
    defect: DefectError | None = None

    def as_json(self) -> dict[str, Any]:
        """Sum up for a program."""
        last, defect = self.rulesets[-1], self.defect
        return {
            **last.as_json(),
            "seats": [ruleset.seats for ruleset in self.rulesets],
            "checked": self.matches,
            "failed": int(defect is not None),
            "steps": self.steps,
            "failure": defect
            and {
                "check": defect.check,
                "reason": defect.reason,
                "seats": last.seats,
                "steps": [move.as_json() for move in defect.moves],
            },
        }

    def as_text(self) -> str:
        """Sum up for a person."""
        last, defect = self.rulesets[-1], self.defect
        if defect is None:
            seats = describe_seats(ruleset.seats for ruleset in self.rulesets)
            played = f"{counted(self.matches, 'match', 'matches')}, {counted(self.steps, 'step')}"
            name = " + ".join([last.game, *last.rules])
            return f"{name} passed every check: {played}, seats: {seats}."
        steps = [f"{number:>5}  {move}" for number, move in enumerate(defect.moves, 1)]
        if len(steps) > _STEPS_SHOWN:
            half = _STEPS_SHOWN // 2
            steps[half:-half] = [f"       ... {len(steps) - 2 * half:,} more; --json has them all"]
        lines = [
            f"{last} failed the `{defect.check}` check:",
            f"{defect.reason}.",
            "The shortest steps found that show it:" if steps else "It shows before any step.",
            *steps,
        ]
        return "\n".join(map(printable, lines))


def check_rulesets(rulesets: Sequence[Ruleset], matches: int | None, seed: str) -> GameReport:
    """Check random matches of each ruleset, and stop at the first defect."""
    inspection = GameReport()
    for ruleset in rulesets:
        inspection.rulesets.append(ruleset)
        rng = Random(f"{ruleset.seats} {seed!a}")
        enough = inspection.steps + _STEPS // len(rulesets)
        try:
            for played in range(matches or _MOST_MATCHES):
                if matches is None and played >= _FEWEST_MATCHES and inspection.steps >= enough:
                    break
                inspection.matches += 1
                inspection.steps += check_random_match(ruleset, rng)
        except DefectError as defect:
            inspection.defect = shrink(ruleset, defect, rng)
            break
    return inspection


def rulesets_by_seat_count(
    host: Host, game: str, rules: Iterable[str], options: Mapping[str, object], seats: int | None
) -> list[Ruleset]:
    """Build the ruleset for `seats`, or for every count that the rules and options allow."""
    rules = list(rules)
    usual = host.ruleset(game, rules, options, seats)
    if seats is not None:
        return [usual]
    rulesets = []
    for count in sorted({n for part in usual.parts for n in getattr(part, "seat_counts", ())}):
        try:
            rulesets.append(host.ruleset(game, rules, options, count))
        except InputError as error:
            if not error.about:  # It is the game's code that failed.
                raise InputError(f"with {counted(count, 'seat')}, {error}") from error
    return rulesets
