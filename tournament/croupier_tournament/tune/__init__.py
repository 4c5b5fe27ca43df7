"""Searches for the values of a bot's numeric parameters with which it plays best."""
