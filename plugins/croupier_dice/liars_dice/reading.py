"""Action values for the `reader` bot, by Bayesian inference over a model of how rivals bid.

The model is a softmax policy: a rival prefers the actions that look safest from its own hand, and
sometimes bluffs. Bayes' rule turns a rival's bids into a probability for each hand that it may
hold, and a shallow expectimax search over those beliefs values each action.

Bids are numbered from 0, from low to high. Unless it says otherwise, a two-dimensional array has a
row for each hand and a column for each bid.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from croupier import Action, Faces, odds
from croupier_dice.solutions import Floats

_INVERSE_TEMPERATURE = 10.0
"""The softmax's inverse temperature: how strongly a rival prefers the safer of two actions."""
_BLUFF_RATE = 0.2
"""How often a rival bids without regard to its hand."""
_RAISES_CONSIDERED = 18
"""How many of the next higher bids the model considers as raises."""
_EVEN_CHANCE = 0.5
"""The chance of losing a two-seat round whose bidding goes on beyond the end of the search."""


class _Rival:
    """The opponent model: every hand that a seat may hold, and how it would play each."""

    def __init__(self, dice: int, in_play: int, wild: Faces) -> None:
        hands = odds(dice)
        self.prior = np.array(list(hands.values()))
        self.counts = np.array([_counts(hand, wild) for hand in hands])
        quantities, faces = np.divmod(np.arange(6 * in_play), 6)
        self.shortfall = quantities + 1 - self.counts[:, faces]
        """For each hand and bid, how many more dice the bid needs from the other hands."""
        unseen = [_binomial(in_play - dice, len({face, *wild}) / 6) for face in range(1, 7)]
        safety = _at_least(np.array(unseen), self.shortfall)
        self._bid_weights = np.exp(_INVERSE_TEMPERATURE * safety)
        doubting = np.exp(_INVERSE_TEMPERATURE * (1 - safety))
        best = [self._raise_weights(bid).max(axis=1, initial=0) for bid in range(6 * in_play)]
        self.challenges = doubting / (doubting + np.array(best).T)
        """Each hand's chance of challenging each bid."""
        self._raises: dict[int, Floats] = {}

    def raises(self, bid: int) -> Floats:
        """Return each hand's chance of answering `bid` with each of the next higher bids."""
        if bid not in self._raises:
            raising = 1 - self.challenges[:, [bid]]
            self._raises[bid] = raising * self._with_bluffs(self._raise_weights(bid))
        return self._raises[bid]

    def likelihood(self, before: int | None, bid: int) -> Floats:
        """Return each hand's likelihood of making `bid` after `before`, up to a common factor.

        `before` is None for the opening bid.
        """
        lowest = bid - bid % 6 if before is None else min(before + 1, bid)
        end = max(lowest + _RAISES_CONSIDERED, bid + 1)
        chances = self._with_bluffs(self._bid_weights[:, lowest:end])
        raising = 1 if before is None else 1.02 - self.challenges[:, before]
        return raising * chances[:, bid - lowest]

    def _raise_weights(self, bid: int) -> Floats:
        return self._bid_weights[:, bid + 1 : bid + 1 + _RAISES_CONSIDERED]

    def _with_bluffs(self, weights: Floats) -> Floats:
        """Normalise softmax weights, and mix in bluffs, which ignore the hand."""
        honest: Floats = weights / weights.sum(axis=1, keepdims=True)
        blind: Floats = self.prior @ honest
        return (1 - _BLUFF_RATE) * honest + _BLUFF_RATE * blind


_rival = lru_cache(maxsize=64)(_Rival)


def action_values(view: Any, seat: int, legal: Sequence[Action]) -> dict[str, float]:
    """Estimate the chance of not losing the round after each action.

    With a single rival, only the lowest `_RAISES_CONSIDERED` legal bids get a value.
    """
    dice, wild = list(view.dice_counts), tuple(view.wild_faces)
    others = [s for s in (*range(seat + 1, len(dice)), *range(seat)) if dice[s]]
    rivals = {other: _rival(dice[other], sum(dice), wild) for other in others}
    beliefs = {other: rival.prior for other, rival in rivals.items()}
    last = None
    for bid in view.bids:
        number = _bid_number(bid.quantity, bid.face)
        if bid.seat != seat:
            belief = beliefs[bid.seat] * rivals[bid.seat].likelihood(last, number)
            beliefs[bid.seat] = belief / belief.sum()
        last = number

    # The next seat must answer, so each hand that it may hold is treated separately. For all the
    # other seats, only the distribution of each face's total count matters.
    rival, belief = rivals[others[0]], beliefs[others[0]]
    rest = np.eye(sum(dice) + 1)[_counts(view.dice, wild)]
    for other in others[1:]:
        for face, counts in enumerate(rivals[other].counts.T):
            rest[face] = np.convolve(rest[face], np.bincount(counts, beliefs[other]))[: len(rest.T)]
    holds = _at_least(rest, rival.shortfall)

    values = {}
    if last is not None:
        values["challenge"] = 1 - belief @ holds[:, last]
        values["exact"] = belief @ (holds - _at_least(rest, rival.shortfall + 1))[:, last]
    bids = [action for action in legal if action.kind == "bid"]
    for action in bids if len(others) > 1 else bids[:_RAISES_CONSIDERED]:
        values[action] = _bid_value(_bid_number(*action.args), rival, belief, holds, len(others))
    return values


def _bid_value(bid: int, rival: _Rival, belief: Floats, holds: Floats, rivals: int) -> float:
    """Return the value of making a bid, by searching over the next rival's replies.

    With a single rival, the search goes one move deeper, to our best answer to each reply. `holds`
    is the chance that each bid is true, for each hand that the next rival may hold.
    """
    challenges = rival.challenges[:, bid]
    if rivals > 1 or bid + 1 == holds.shape[1]:
        passed = 1 - _EVEN_CHANCE / rivals
        return float(belief @ (challenges * holds[:, bid] + (1 - challenges) * passed))
    replies = slice(bid + 1, bid + 1 + _RAISES_CONSIDERED)
    chances = belief[:, None] * rival.raises(bid)
    doubting = (chances * (1 - holds[:, replies])).sum(axis=0)
    doubted = rival.challenges[:, replies]
    going_on = chances.T @ (doubted * holds[:, replies] + (1 - doubted) * _EVEN_CHANCE)
    answers = np.maximum(doubting, np.triu(going_on, 1).max(axis=1))
    return float(belief @ (challenges * holds[:, bid]) + answers.sum())


def _bid_number(quantity: int, face: int) -> int:
    return 6 * (quantity - 1) + face - 1


def _counts(hand: Sequence[int], wild: Faces) -> list[int]:
    """Count the dice in a hand that stand for each face from 1 to 6, wild dice included."""
    return [sum(die == face or die in wild for die in hand) for face in range(1, 7)]


def _binomial(dice: int, each: float) -> list[float]:
    return [comb(dice, hits) * each**hits * (1 - each) ** (dice - hits) for hits in range(dice + 1)]


def _at_least(counts: Floats, needed: Any) -> Floats:
    """Return the chance that the bid's face shows at least `needed[hand, bid]` times.

    `counts[face - 1, n]` is the probability that the face shows exactly n times.
    """
    tails = np.pad(counts, ((0, 0), (0, 1)))[:, ::-1].cumsum(axis=1)[:, ::-1]
    chances: Floats = tails[np.arange(needed.shape[1]) % 6, needed.clip(0, counts.shape[1])]
    return chances
