"""A program that loads the OpenSpiel game on its standard input, and plays a little of it.

Bad parameters can make OpenSpiel exit, crash or use all of the memory, so they are tried here
first. If the game raises an error, that is printed, and the exit code is 1.
"""

import sys
from contextlib import suppress
from random import Random

import pyspiel

_MEMORY_BYTES, _PROCESSOR_SECONDS, _STEPS = 2**31, 10, 50


def limit_resources() -> None:
    """Limit this process's memory and processor time, as far as the system allows."""
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (_PROCESSOR_SECONDS, _PROCESSOR_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))


def play(name: str) -> None:
    """Take some random steps from the start of a game."""
    state, rng = pyspiel.load_game(name).new_initial_state(), Random(0)
    for _ in range(_STEPS):
        if state.is_terminal() or state.is_mean_field_node():
            return
        str(state)
        if state.is_simultaneous_node():
            legal = map(state.legal_actions, range(state.num_players()))
            state.apply_actions([rng.choice(each or [pyspiel.INVALID_ACTION]) for each in legal])
        else:
            state.apply_action(rng.choice(state.legal_actions()))


if __name__ == "__main__":
    limit_resources()
    try:
        play(sys.stdin.buffer.read().decode())
    except Exception as error:
        sys.stdout.buffer.write((str(error) or type(error).__name__).encode())
        sys.exit(1)
