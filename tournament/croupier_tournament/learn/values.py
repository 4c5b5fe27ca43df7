"""Values that come from a fitted network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from croupier.analysis.chances import LearnedValues, final_values
from croupier.engine.position import Position
from croupier.match.player import Chooser
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Result
from croupier_tournament.learn.features import Encoder
from croupier_tournament.learn.network import Layer, predict
from croupier_tournament.learn.settling import settled


@dataclass(eq=False)
class NetworkValues(LearnedValues):
    """Each seat's chance of winning, or its expected score, by a network over a game's features."""

    ruleset: Ruleset
    encoder: Encoder
    layers: Sequence[Layer]
    settler: Chooser | None = None
    """The bot that plays on to the next roll before a position is valued, if one does."""
    noise: float = 0.0
    report: Mapping[str, Any] = field(default_factory=dict)

    def estimates(self, positions: Sequence[Position]) -> Sequence[Sequence[float]]:
        if self.settler:
            positions = [settled(each, self.settler) for each in positions]
        unfinished = [each for each in positions if not isinstance(each.waiting, Result)]
        rows = predict(self.layers, self.encoder.encode(unfinished)).astype(float)
        if self.ruleset.rank_by == "wins":
            rows = np.clip(rows, 1e-6, 1)
            rows /= rows.sum(axis=1, keepdims=True)
        predicted = iter(rows.tolist())
        return [
            final_values(self.ruleset.rank_by, wait)
            if isinstance(wait, Result)
            else next(predicted)
            for _, _, wait in positions
        ]
