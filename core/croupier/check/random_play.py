"""Checking random matches for defects, and shrinking a failing match to fewer steps."""

from collections.abc import Iterator, Sequence
from random import Random

from croupier.check.checked_state import CheckedState
from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.check.determinism import check_randomness, check_repeat
from croupier.check.leaks import alternative_hidden_step, check_leaks
from croupier.match.settings import MatchSettings
from croupier.rules.ruleset import Ruleset
from croupier.text import counted

_LEAK_TESTS_PER_MATCH = 4
_FRESH_TRIES = 50
# The budget of steps for each of the two phases of shrinking.
_SHRINKING_STEPS = 20_000


def check_random_match(ruleset: Ruleset, rng: Random, cut_at: int | None = None) -> int:
    """Run every check on one random match, or on its first `cut_at` steps. Return its length."""
    checked = CheckedState(ruleset)
    alternatives = {}
    while not checked.is_over and len(checked.steps) != cut_at:
        if len(checked.steps) == MatchSettings.step_limit:
            limit = counted(MatchSettings.step_limit, "step")
            reason = f"the match has not ended after {limit}, a league's limit"
            raise DefectError(Check.END, reason, checked.steps)
        value = checked.random_value(rng)
        if (other := alternative_hidden_step(checked, value, rng)) is not None:
            alternatives[len(checked.steps)] = other
        checked.take(value)
    check_randomness(ruleset, checked.steps)
    check_repeat(ruleset, checked.steps)
    for at in rng.sample(list(alternatives), min(len(alternatives), _LEAK_TESTS_PER_MATCH)):
        steps = checked.steps.copy()
        steps[at] = steps[at]._replace(instead=alternatives[at])
        check_leaks(ruleset, steps)
    return len(checked.steps)


def shrink(ruleset: Ruleset, defect: DefectError, rng: Random) -> DefectError:
    """Return the shortest failure of the same check that a limited search finds.

    The search first tries new, shorter random matches. It then removes runs of steps from the best
    failure so far, as in delta debugging.
    """
    if defect.check in (Check.END, Check.SAMPLE):
        return defect
    for _ in range(min(_FRESH_TRIES, _SHRINKING_STEPS // (len(defect.steps) + 1))):
        if not defect.steps:
            break
        try:
            check_random_match(ruleset, rng, cut_at=len(defect.steps) - 1)
        except DefectError as other:
            defect = _shorter(defect, other)

    budget, candidates = _SHRINKING_STEPS, _with_runs_removed(defect.steps)
    while budget > 0 and (steps := next(candidates, None)) is not None:
        budget -= len(steps) + 1
        try:
            _CHECKS_TO_RERUN.get(defect.check, check_repeat)(ruleset, steps)
        except DefectError as other:
            if _shorter(defect, other) is other:
                defect, candidates = other, _with_runs_removed(other.steps)
    return defect


_CHECKS_TO_RERUN = {Check.RANDOMNESS: check_randomness, Check.LEAK: check_leaks}


def _shorter(best: DefectError, other: DefectError) -> DefectError:
    return other if other.check is best.check and len(other.steps) < len(best.steps) else best


def _with_runs_removed(steps: Sequence[ScriptedStep]) -> Iterator[list[ScriptedStep]]:
    """Yield copies of the steps, each with one run of consecutive steps removed, longest first."""
    halves = {len(steps) >> shift for shift in range(1, len(steps).bit_length())}
    for length in sorted(halves | {1, 2, 3, 4}, reverse=True):
        for start in range(0, len(steps) - length + 1, max(1, length // 4)):
            yield [*steps[:start], *steps[start + length :]]
