"""Leagues, their databases, standings and replays. This is a plugin, and it knows no game."""
