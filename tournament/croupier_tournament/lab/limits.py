"""The defaults and limits of `croupier duel`, `balance`, `learn` and `tune`.

They have a module of their own so that `--help` can show them without importing NumPy.
"""

from croupier.errors import InputError

MARGIN = 0.02
SCORE_MARGIN = 0.01
"""The default margin of a duel by score, as a fraction of the range of scores."""
DUEL_MATCHES = 200_000
BALANCE_MATCHES = 2000
SEARCH_MATCHES = 100
MAX_MATCHES = 2_000_000
LEARN_MATCHES, FEWEST_LEARN_MATCHES, MOST_LEARN_MATCHES = 50_000, 50, 500_000
TUNE_MATCHES, FEWEST_TUNE_MATCHES = 8000, 100


def check_matches(
    option: str, matches: int | None, fewest: int = 1, most: int = MAX_MATCHES
) -> None:
    """Refuse a number of matches that is out of range."""
    if matches is not None and not (isinstance(matches, int) and fewest <= matches <= most):
        raise InputError(f"{option} must be a whole number from {fewest} to {most:,}")
