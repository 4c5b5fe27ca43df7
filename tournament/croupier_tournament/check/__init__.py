"""Tests a bot before it enters a league, for `croupier check bot` and `croupier replay ask`."""
