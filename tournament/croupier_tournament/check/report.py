"""Saying how a bot did in its check."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from croupier.engine.faults import Cause
from croupier.match.settings import MatchSettings
from croupier.rules.compose import describe_seats
from croupier.text import counted, printable
from croupier_tournament.check.decision import labelled
from croupier_tournament.check.matches import GameCheck, Problem

_SAY_WHICH = (
    "It names no games, so it was given them all. Add `--game GAME`, or list its games in `GAMES`"
    " or in its bot.toml."
)


@dataclass
class BotReport:
    """What came of checking a bot."""

    bot: str
    settings: MatchSettings
    sandbox: bool
    absence: Problem | None = None
    """Why it could not be seated."""
    start_seconds: float | None = None
    """None for a bot that runs in the host's process."""
    findings: list[GameCheck] = field(default_factory=list)
    given_every_game: bool = False

    @property
    def problems(self) -> list[Problem]:
        return [each for each in (self.absence, *(f.problem for f in self.findings)) if each]

    def as_json(self) -> dict[str, Any]:
        """Sum up for a program."""
        limit = self.settings.move_seconds
        return {
            "bot": self.bot,
            "checked": sum(finding.matches for finding in self.findings),
            "failed": len(self.problems),
            "sandbox": self.sandbox,
            "start_seconds": self.start_seconds,
            "slowest_seconds": self._slowest(),
            "move_seconds": limit if math.isfinite(limit) else None,
            "games": [
                {
                    "game": finding.rulesets[0].game,
                    "rules": finding.rulesets[0].rules,
                    "seats": [ruleset.seats for ruleset in finding.rulesets],
                    "matches": finding.matches,
                    "decisions": finding.decisions,
                }
                for finding in self.findings
            ],
            "failures": [
                {"cause": each.cause, "detail": each.detail, "log": each.log}
                | (each.decision._asdict() if each.decision else {})
                for each in self.problems
            ],
        }

    def as_text(self) -> str:
        """Sum up for a person."""
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        if self.absence:
            yield f"`{self.bot}` {self.absence.detail}"
            yield from _log(self.absence)
        else:
            yield from self._timings()
        yield from map(_summary, self.findings)
        for finding in self.findings:
            if problem := finding.problem:
                yield ""
                yield from problem.decision.lines() if problem.decision else [_name(finding)]
                yield labelled("fault", f"{problem.cause}: {problem.detail}")
                yield from _log(problem)
        if self.problems:
            yield ""
        if self.problems and self.given_every_game:
            yield _SAY_WHICH
        yield f"`{self.bot}` {'failed' if self.problems else 'passed'}."

    def _timings(self) -> Iterator[str]:
        if self.start_seconds is None:
            yield "It runs in the host's process, off the clock."
            return
        where = " in the sandbox" if self.sandbox else ""
        yield f"Start-up{where}: {self.start_seconds:.2f} s{_of(self.settings.start_seconds)}."
        if any(problem.cause == Cause.TIMEOUT for problem in self.problems):
            yield f"Slowest decision: over the {self.settings.move_seconds:g} s allowed."
        elif (slowest := self._slowest()) is not None:
            yield f"Slowest decision: {slowest:.3f} s{_of(self.settings.move_seconds)}."
            if slowest > self.settings.move_seconds / 2:
                yield "That is over half the limit, so it may lose on time on a slower machine."

    def _slowest(self) -> float | None:
        timed = [finding.thinking for finding in self.findings if finding.thinking.decisions]
        return max((each.longest for each in timed), default=None)


def _name(finding: GameCheck) -> str:
    first = finding.rulesets[0]
    seats = describe_seats(ruleset.seats for ruleset in finding.rulesets)
    return f"{' + '.join([first.game, *first.rules])} (seats: {seats})"


def _summary(finding: GameCheck) -> str:
    played = counted(finding.matches, "match", "matches"), counted(finding.decisions, "decision")
    ending = f"stopped at a fault ({finding.problem.cause})" if finding.problem else "no fault"
    return f"{_name(finding)}: {', '.join(played)}, {ending}."


def _log(problem: Problem) -> list[str]:
    return [labelled("" if n else "log", line).rstrip() for n, line in enumerate(problem.log)]


def _of(limit: float) -> str:
    return f" of the {limit:g} s allowed" if math.isfinite(limit) else ""
