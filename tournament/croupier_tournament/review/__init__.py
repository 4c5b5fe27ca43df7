"""Analyses stored matches with a game's values: a bot's mistakes, and results without luck."""
