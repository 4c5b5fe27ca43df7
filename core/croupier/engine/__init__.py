"""Stepping a game: the dice, positions, the event log and faults."""
