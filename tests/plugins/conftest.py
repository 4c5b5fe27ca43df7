import pytest

from croupier import State


@pytest.fixture
def after(host):
    """Take steps from the start of a match. Each is a label, or the faces of a roll."""

    def after(ruleset, *steps):
        state = State(host.ruleset(ruleset) if isinstance(ruleset, str) else ruleset)
        for step in steps:
            state.choose(step) if isinstance(step, str) else state.roll(step)
        return state

    return after
