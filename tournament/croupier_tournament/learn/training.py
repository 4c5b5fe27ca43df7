"""Fitting a network to matches, by temporal-difference learning (TD(lambda)).

A match's result is a noisy target for its early positions. Each position's target is therefore a
blend of the result and of the network's own values for the positions that follow.
"""

import warnings
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from croupier.analysis.chances import final_values
from croupier.console.progress import progress
from croupier.replays.replay import Replay
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Result
from croupier_tournament.learn.features import Encoder, Matrix
from croupier_tournament.learn.network import Layer, predict
from croupier_tournament.learn.self_play import positions_of

_HIDDEN_LAYERS = (128, 64)
_EPOCHS, _AVERAGED_EPOCHS = 10, 3
_LAMBDA = 0.5
_L2_PENALTY, _LEARNING_RATE, _BATCH = 1e-3, 2e-3, 256
_ROWS_AT_ONCE = 20_000
_INTERRUPTED = "Training interrupted"


class Scale(NamedTuple):
    """What to subtract from each column, and what to divide it by."""

    centre: Matrix
    spread: Matrix

    @classmethod
    def of(cls, rows: Matrix, least_spread: float) -> Self:
        """Return the scale that standardises these rows."""
        return cls(rows.mean(axis=0), np.maximum(rows.std(axis=0), least_spread))

    def apply(self, rows: Matrix) -> Matrix:
        """Standardise rows."""
        return (rows - self.centre) / self.spread


class Examples:
    """The positions of some matches as rows of features, in order, and each match's result."""

    def __init__(self, ruleset: Ruleset, sample: Sequence[Replay], rng: Random) -> None:
        """The features and their scales are chosen from the matches in `sample`."""
        positions = [p.copy() for replay in sample for p, _ in positions_of(ruleset, replay)]
        self.ruleset, self.encoder = ruleset, Encoder.of(positions)
        # The least spread keeps a rare flag from becoming a huge input.
        self.scale = Scale.of(self.encoder.encode(positions), least_spread=0.5)
        self.rows: list[NDArray[np.float16]] = []
        self.explored: list[bool] = []
        """For each row, whether an explorer's random action came between it and the next."""
        self.results: list[list[float]] = []
        self._rng = rng

    def add(self, replay: Replay, share: float) -> None:
        """Add a match, with a random `share` of its positions."""
        rows: list[Matrix] = []
        for position, explored in positions_of(self.ruleset, replay):
            if not rows or self._rng.random() < share:
                rows.append(self.encoder.row(position))
                self.explored.append(False)
            self.explored[-1] |= explored is not None
        if rows:
            scaled = self.scale.apply(np.array(rows))
            self.rows.append(np.clip(scaled, -1000, 1000).astype(np.float16))
            # Scores are learned beside wins, as they say more about each match.
            result = Result(replay.places, replay.scores)
            self.results.append([*final_values("wins", result), *final_values("score", result)])


def fit(examples: Examples, seed: int) -> list[Layer]:
    """Return a network from raw features to each seat's value."""
    from sklearn.neural_network import MLPRegressor  # It comes with an extra.

    rows, lengths = np.concatenate(examples.rows), np.array([*map(len, examples.rows)])
    examples.rows.clear()
    results = np.array(examples.results, np.float32)
    scale, seats = Scale.of(results, least_spread=1e-6), examples.ruleset.seats
    results, explored = scale.apply(results), np.array(examples.explored)
    model = MLPRegressor(
        hidden_layer_sizes=_HIDDEN_LAYERS,
        alpha=_L2_PENALTY,
        learning_rate_init=_LEARNING_RATE,
        batch_size=min(_BATCH, len(rows) // 2 + 1),
        random_state=seed,
    )
    rng, parts = np.random.default_rng(seed), len(rows) // _ROWS_AT_ONCE + 1
    targets, snapshots = np.repeat(results, lengths, axis=0), list[list[Layer]]()
    with progress(_EPOCHS, "epochs") as show:
        for epoch in range(1, _EPOCHS + 1):
            for chosen in np.array_split(rng.permutation(len(rows)), parts):
                _train(model, rows[chosen].astype(np.float32), targets[chosen])
                pairs = zip(model.coefs_, model.intercepts_, strict=True)
                snapshots.append(
                    [Layer(weights.copy(), biases.copy()) for weights, biases in pairs]
                )
            layers = _average(snapshots[-parts * (_AVERAGED_EPOCHS if epoch == _EPOCHS else 1) :])
            del snapshots[: -parts * _AVERAGED_EPOCHS]
            chunks = np.array_split(rows, parts)
            values = np.concatenate([predict(layers, each.astype(np.float32)) for each in chunks])
            targets = _lambda_returns(values, results, lengths, explored)
            show(epoch)
    outputs = slice(seats) if examples.ruleset.rank_by == "wins" else slice(seats, None)
    return _unscaled(layers, examples.scale, scale, outputs)


def _train(model: Any, rows: Matrix, targets: Matrix) -> None:
    """Make one pass over some rows. scikit-learn turns Ctrl-C into a warning, so turn it back."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", _INTERRUPTED)
        try:
            model.partial_fit(rows, targets)
        except UserWarning as warning:
            if _INTERRUPTED in str(warning):
                raise KeyboardInterrupt from None
            raise


def _average(snapshots: Iterable[Sequence[Layer]]) -> list[Layer]:
    """Average the weights of successive networks (Polyak averaging), which removes their jitter."""
    return [
        Layer(*(np.mean(arrays, axis=0) for arrays in zip(*layers, strict=True)))
        for layers in zip(*snapshots, strict=True)
    ]


def _lambda_returns(
    values: Matrix, results: Matrix, lengths: NDArray[np.int_], explored: NDArray[np.bool_]
) -> Matrix:
    """Return each row's target. What follows a random action says nothing of the row before it."""
    targets, ends = values.copy(), lengths.cumsum() - 1
    following = results.copy()
    for back in range(lengths.max()):
        matches = np.flatnonzero(lengths > back)
        at = ends[matches] - back
        targets[at] = np.where(explored[at, None], values[at], following[matches])
        following[matches] = _LAMBDA * targets[at] + (1 - _LAMBDA) * values[at]
    return targets


def _unscaled(layers: list[Layer], inputs: Scale, targets: Scale, outputs: slice) -> list[Layer]:
    """Fold the two scales into the first and last layers, and keep only some outputs."""
    first, *middle, last = layers
    weights = first.weights / inputs.spread[:, None]
    first = Layer(weights, first.biases - inputs.centre @ weights)
    last = Layer(last.weights * targets.spread, last.biases * targets.spread + targets.centre)
    return [first, *middle, Layer(last.weights[:, outputs], last.biases[outputs])]
