"""The lab's defaults and limits, apart from its code so that `--help` stays quick."""

from croupier.errors import InputError

MARGIN = 0.02
DUEL_MATCHES = 200_000
BALANCE_MATCHES = 2000
SEARCH_MATCHES = 100
MOST_MATCHES = 2_000_000


def check_matches(option: str, matches: int | None) -> None:
    """Refuse a number of matches that is out of range."""
    if matches is not None and not (isinstance(matches, int) and 1 <= matches <= MOST_MATCHES):
        raise InputError(f"{option} must be a whole number from 1 to {MOST_MATCHES:,}")
