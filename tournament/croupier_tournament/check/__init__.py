"""`croupier check bot` and `croupier replay ask`, which test a bot before a league does."""
