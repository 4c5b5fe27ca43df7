"""A multilayer perceptron as plain arrays, so that using one needs only NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from croupier_tournament.learn.features import Matrix


class Layer(NamedTuple):
    """An affine map, with a row of weights for each input."""

    weights: Matrix
    biases: Matrix


def predict(layers: Sequence[Layer], rows: Matrix) -> Matrix:
    """Pass rows of features through the layers, with a rectifier (ReLU) between each two."""
    for weights, biases in layers[:-1]:
        rows = np.maximum(rows @ weights + biases, 0)
    return rows @ layers[-1].weights + layers[-1].biases
