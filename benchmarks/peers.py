"""Times random play in other game runners (the peers), which store nothing.

Run it in the peers' own virtual environment: `python peers.py CASE SECONDS` prints the decisions a
second.
"""

import random
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

Play = Callable[[], int]
"""A function that plays one match and returns the number of decisions in it."""


def open_spiel(name: str, *, short_cut: bool = False) -> Play:
    """Return a function that plays one random match of an OpenSpiel game.

    Each player is shown its information string, or its observation if the game has none. Dice come
    from `chance_outcomes`. With `short_cut` they come from `legal_actions`, like any choice, which
    is valid because the dice are fair.
    """
    import pyspiel

    game = pyspiel.load_game(name)
    has_information = game.get_type().provides_information_state_string
    show = getattr(
        pyspiel.State, f"{'information_state' if has_information else 'observation'}_string"
    )

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(random.choice(state.chance_outcomes())[0])
            else:
                show(state, state.current_player())
                state.apply_action(random.choice(state.legal_actions()))
                decisions += 1
        return decisions

    def play_with_short_cut() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if (player := state.current_player()) >= 0:
                show(state, player)
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        return decisions

    return play_with_short_cut if short_cut else play


def text_arena(name: str, legal: Callable[[dict[str, Any]], list[str]]) -> Play:
    """Return a function that plays one random match of a TextArena game.

    Each match has a new environment, with the default wrappers.
    """
    import textarena

    def play() -> int:
        env, decisions, done = textarena.make(name), 0, False
        env.reset(num_players=2)
        while not done:
            env.get_observation()
            done, _ = env.step(random.choice(legal(env.state.game_state)))
            decisions += 1
        return decisions

    return play


BIDS = {
    (quantity, face): f"[Bid: {quantity}, {face}]"
    for quantity in range(1, 11)
    for face in range(1, 7)
}
RAISES = {
    last: [
        text
        for bid, text in BIDS.items()
        if bid != last and min(bid[0] - last[0], bid[1] - last[1]) >= 0
    ]
    + ["[Call]"] * (last in BIDS)
    for last in [(0, 0), *BIDS]
}


def raises(state: dict[str, Any]) -> list[str]:
    """Look up the legal actions of Liar's Dice, because TextArena does not list them."""
    return RAISES[state["current_bid"]["quantity"], state["current_bid"]["face_value"]]


def kaggle(name: str) -> Play:
    """Return a function that plays one match between Kaggle's in-process random agents."""
    from kaggle_environments import make

    env = make(name)
    return lambda: len(env.run(["random", "random"])) - 1


CASES: dict[str, Callable[[], Play]] = {
    "OpenSpiel, Liar's Dice": lambda: open_spiel("liars_dice(numdice=5)"),
    "OpenSpiel, Pig": lambda: open_spiel("pig"),
    "OpenSpiel's short cut, Liar's Dice": lambda: open_spiel(
        "liars_dice(numdice=5)", short_cut=True
    ),
    "OpenSpiel's short cut, Pig": lambda: open_spiel("pig", short_cut=True),
    "TextArena, Liar's Dice": lambda: text_arena("LiarsDice-v0", raises),
    "TextArena, Pig": lambda: text_arena("PigDice-v0", lambda _: ["[roll]", "[hold]"]),
    "Kaggle, Connect Four": lambda: kaggle("connectx"),
}


def rate(play: Play, seconds: float) -> float:
    """Play for `seconds`, after one match to warm up, and return the decisions a second."""
    play()
    decisions, began = 0, time.perf_counter()
    while (taken := time.perf_counter() - began) < seconds:
        decisions += play()
    return decisions / taken


if __name__ == "__main__":
    random.seed(1)
    with redirect_stdout(sys.stderr):
        found = rate(CASES[sys.argv[1]](), float(sys.argv[2]))
    print(found)
