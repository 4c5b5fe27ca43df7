"""The report of `croupier check bot`, as text and as JSON."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from croupier.engine.faults import Cause
from croupier.match.settings import MatchSettings
from croupier.rules.compose import describe_seats
from croupier.text import counted, printable
from croupier_tournament.check.decision import labelled
from croupier_tournament.check.matches import BotProblem, GameCheck
from croupier_tournament.league.load import NotApplied

_REQUIREMENTS_HINT = (
    "Its requirements.txt was not installed, so it used the libraries on this machine. A league"
    " installs that file only if it has `build_network = true`."
)
_NO_GAMES_HINT = (
    "The bot names no games, so it was tested in all of them. Add `--game GAME`, or list its games"
    " in `GAMES` or in its bot.toml."
)


@dataclass
class BotReport:
    """The results of testing one bot in every game that was checked."""

    bot: str
    settings: MatchSettings
    sandbox: bool
    absence: BotProblem | None = None
    """Why the bot could not play at all, such as a failure to build or start."""
    start_seconds: float | None = None
    """How long the bot took to start. None for an in-process bot."""
    game_checks: list[GameCheck] = field(default_factory=list)
    given_every_game: bool = False
    not_applied: Sequence[NotApplied] = ()
    skipped_requirements: bool = False
    """Whether the bot has a `requirements.txt` that the check did not try to install."""

    @property
    def problems(self) -> list[BotProblem]:
        return [each for each in (self.absence, *(f.problem for f in self.game_checks)) if each]

    def as_json(self) -> dict[str, Any]:
        """Return the document that `--json` prints."""
        limit = self.settings.move_seconds
        return {
            "bot": self.bot,
            "checked": sum(check.matches for check in self.game_checks),
            "failed": len(self.problems),
            "sandbox": self.sandbox,
            "not_applied": [each._asdict() for each in self.not_applied],
            "start_seconds": self.start_seconds,
            "slowest_seconds": self._slowest(),
            "move_seconds": limit if math.isfinite(limit) else None,
            "games": [
                {
                    "game": check.rulesets[0].game,
                    "rules": check.rulesets[0].rules,
                    "seats": [ruleset.seats for ruleset in check.rulesets],
                    "matches": check.matches,
                    "decisions": check.decisions,
                }
                for check in self.game_checks
            ],
            "failures": [
                {"cause": each.cause, "detail": each.detail, "log": each.log}
                | (each.decision._asdict() if each.decision else {})
                for each in self.problems
            ],
        }

    def as_text(self) -> str:
        """Return the report as text for the terminal."""
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        if self.absence:
            yield f"`{self.bot}` {self.absence.detail}"
            yield from _log_lines(self.absence)
        else:
            yield from self._timings()
        yield from map(_summary, self.game_checks)
        for check in self.game_checks:
            if problem := check.problem:
                yield ""
                yield from problem.decision.lines() if problem.decision else [_name(check)]
                yield labelled("fault", f"{problem.cause}: {problem.detail}")
                yield from _log_lines(problem)
        if self.problems:
            yield ""
        if self.problems and self.given_every_game:
            yield _NO_GAMES_HINT
        if self.skipped_requirements and not self.problems:
            yield _REQUIREMENTS_HINT
        yield from map(str, self.not_applied)
        yield f"`{self.bot}` {'failed' if self.problems else 'passed'}."

    def _timings(self) -> Iterator[str]:
        if self.start_seconds is None:
            yield "It is an in-process bot, so it has no time limit."
            return
        where = " in the sandbox" if self.sandbox else ""
        of_limit = _of_limit(self.settings.start_seconds)
        yield f"Start-up{where}: {self.start_seconds:.2f} s{of_limit}."
        if any(problem.cause == Cause.TIMEOUT for problem in self.problems):
            yield f"Slowest decision: over the {self.settings.move_seconds:g} s allowed."
        elif (slowest := self._slowest()) is not None:
            yield f"Slowest decision: {slowest:.3f} s{_of_limit(self.settings.move_seconds)}."
            if slowest > self.settings.move_seconds / 2:
                yield "That is over half the limit, so it may lose on time on a slower machine."

    def _slowest(self) -> float | None:
        timed = [check.thinking for check in self.game_checks if check.thinking.decisions]
        return max((each.longest for each in timed), default=None)


def _name(check: GameCheck) -> str:
    first = check.rulesets[0]
    seats = describe_seats(ruleset.seats for ruleset in check.rulesets)
    return f"{' + '.join([first.game, *first.rules])} (seats: {seats})"


def _summary(check: GameCheck) -> str:
    played = counted(check.matches, "match", "matches"), counted(check.decisions, "decision")
    ending = f"stopped at a fault ({check.problem.cause})" if check.problem else "no fault"
    return f"{_name(check)}: {', '.join(played)}, {ending}."


def _log_lines(problem: BotProblem) -> list[str]:
    return [labelled("" if n else "log", line).rstrip() for n, line in enumerate(problem.log)]


def _of_limit(limit: float) -> str:
    return f" of the {limit:g} s allowed" if math.isfinite(limit) else ""
