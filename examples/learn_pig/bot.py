"""Plays the policy that train.py saved. It needs NumPy, but not PettingZoo."""

from pathlib import Path

import numpy as np

from croupier.bridges import Features

GAMES = ["pig"]
FEATURES = Features.load(Path(__file__).with_name("features.json"))
WEIGHTS = np.loadtxt(Path(__file__).with_name("weights.txt"))


def choose(turn):
    return "hold" if WEIGHTS @ FEATURES.encode(turn) > 0 else "roll"
