"""Solve Liar's Dice with one die each by OpenSpiel's CFR+. The opener's value tends to -1/9.

The tree has about 300,000 nodes. OpenSpiel's `cached_tree` walks it through the bridge once, and
keeps it in memory for the other iterations.
"""

import argparse

import pyspiel

from croupier import Host
from croupier.bridges import openspiel_game


class OneDie:
    """A factory for the game. It is a class because OpenSpiel otherwise aborts at exit."""

    def __new__(cls, params: object = None) -> pyspiel.Game:
        return openspiel_game(Host().ruleset("liars-dice", options={"dice": 1, "opening": 1}))


def main() -> None:
    """Print the value and the exploitability each time that the iterations have doubled."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=256)
    iterations = parser.parse_args().iterations
    kind = OneDie().get_type()
    pyspiel.register_game(kind, OneDie)
    game = pyspiel.load_game(f"cached_tree(game={kind.short_name}())")
    solver = pyspiel.CFRPlusSolver(game)
    print("| iterations | opener's value | exploitability |\n| --- | --- | --- |")
    for done in range(1, iterations + 1):
        solver.evaluate_and_update_policy()
        if done == iterations or (done >= 16 and done.bit_count() == 1):
            policy = solver.average_policy()
            value, _ = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)
            print(
                f"| {done} | {value:.5f} | {pyspiel.exploitability(game, policy):.5f} |", flush=True
            )


if __name__ == "__main__":
    main()
