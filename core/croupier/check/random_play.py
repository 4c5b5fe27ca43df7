"""Playing random matches until one shows a defect, and then making it short."""

from collections.abc import Iterator, Sequence
from random import Random

from croupier.check.checked_state import CheckedState
from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.check.determinism import check_randomness, check_repeat
from croupier.check.leaks import another_secret, check_leaks
from croupier.match.settings import MatchSettings
from croupier.rules.ruleset import Ruleset
from croupier.text import counted

_SECRETS_A_MATCH = 4
_FRESH_TRIES = 50
# The most steps that are played in each of the two searches for a shorter failure.
_SHRINKING_STEPS = 20_000


def check_random_match(ruleset: Ruleset, rng: Random, cut_at: int | None = None) -> int:
    """Put one random match, or its start, through every check. Return how many steps it took."""
    checked = CheckedState(ruleset)
    secrets = {}
    while not checked.over and len(checked.moves) != cut_at:
        if len(checked.moves) == MatchSettings.step_limit:
            limit = counted(MatchSettings.step_limit, "step")
            reason = f"the match has not ended after {limit}, a league's limit"
            raise DefectError(Check.END, reason, checked.moves)
        value = checked.at_random(rng)
        if (other := another_secret(checked, value, rng)) is not None:
            secrets[len(checked.moves)] = other
        checked.take(value)
    check_randomness(ruleset, checked.moves)
    check_repeat(ruleset, checked.moves)
    for at in rng.sample(list(secrets), min(len(secrets), _SECRETS_A_MATCH)):
        moves = checked.moves.copy()
        moves[at] = moves[at]._replace(instead=secrets[at])
        check_leaks(ruleset, moves)
    return len(checked.moves)


def shrink(ruleset: Ruleset, defect: DefectError, rng: Random) -> DefectError:
    """Look for fewer steps that fail the same check: in fresh matches, and by leaving steps out."""
    if defect.check is Check.END:
        return defect
    for _ in range(min(_FRESH_TRIES, _SHRINKING_STEPS // (len(defect.moves) + 1))):
        if not defect.moves:
            break
        try:
            check_random_match(ruleset, rng, cut_at=len(defect.moves) - 1)
        except DefectError as other:
            defect = _shorter(defect, other)

    budget, cuts = _SHRINKING_STEPS, _cuts(defect.moves)
    while budget > 0 and (moves := next(cuts, None)) is not None:
        budget -= len(moves) + 1
        try:
            _RETRY.get(defect.check, check_repeat)(ruleset, moves)
        except DefectError as other:
            if _shorter(defect, other) is other:
                defect, cuts = other, _cuts(other.moves)
    return defect


_RETRY = {Check.RANDOMNESS: check_randomness, Check.LEAK: check_leaks}


def _shorter(best: DefectError, other: DefectError) -> DefectError:
    return other if other.check is best.check and len(other.moves) < len(best.moves) else best


def _cuts(moves: Sequence[ScriptedStep]) -> Iterator[list[ScriptedStep]]:
    """Yield the moves with a run left out, long runs first."""
    halves = {len(moves) >> shift for shift in range(1, len(moves).bit_length())}
    for length in sorted(halves | {1, 2, 3, 4}, reverse=True):
        for start in range(0, len(moves) - length + 1, max(1, length // 4)):
            yield [*moves[:start], *moves[start + length :]]
