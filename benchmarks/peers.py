"""Random play in other game runners, which store nothing. This runs in their own environment.

`python peers.py CASE SECONDS` prints decisions a second.
"""

import random
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

Play = Callable[[], int]
"""Plays one match, and returns its decisions."""


def open_spiel(name: str, *, short_cut: bool = False) -> Play:
    """Each player is shown its information string, or its observation if the game has none.

    Dice come from `chance_outcomes`. The short cut takes a roll for a choice, as fair dice allow.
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

    def hurry() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if (player := state.current_player()) >= 0:
                show(state, player)
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        return decisions

    return hurry if short_cut else play


def text_arena(name: str, legal: Callable[[dict[str, Any]], list[str]]) -> Play:
    """Each match has an environment of its own, with the default wrappers."""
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
    """TextArena lists no legal actions, so look them up."""
    return RAISES[state["current_bid"]["quantity"], state["current_bid"]["face_value"]]


def kaggle(name: str) -> Play:
    """Its agents run in process."""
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
    """Play for a while, after one match to warm up."""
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
