"""Plays at random, but has its view built and parsed first, as a real bot would."""


def choose(turn):
    """Look, and then ignore what was seen."""
    _ = turn.view
    return turn.legal[turn.seed % len(turn.legal)]
