"""Plays at random, but has its view built and parsed first, as a real bot would."""


def choose(turn):
    """Read the view, which forces it to be built, and then pick a random action."""
    _ = turn.view
    return turn.legal[turn.seed % len(turn.legal)]
