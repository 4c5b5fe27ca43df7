"""What each action is worth, given a model of how rivals bid and Bayes' rule.

A rival is taken to prefer actions that look safe from its own hand, and sometimes to bluff. Bids
are numbered from 0 in their usual order, and a hand is a row of arrays that have a column for each.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from croupier import Action, Faces, odds
from croupier_dice.solutions import Floats

_CARE = 10.0
"""How strongly a rival prefers the safer of two actions."""
_BLUFFS = 0.2
"""How often a rival bids without regard to its hand."""
_REACH = 18
"""How many of the next bids are thought about."""
_EVEN = 0.5


class _Rival:
    """The hands that a seat may hold, and how it would play each."""

    def __init__(self, dice: int, in_play: int, wild: Faces) -> None:
        hands = odds(dice)
        self.prior = np.array(list(hands.values()))
        self.counts = np.array([_counts(hand, wild) for hand in hands])
        quantities, faces = np.divmod(np.arange(6 * in_play), 6)
        self.lacks = quantities + 1 - self.counts[:, faces]
        """How many dice each bid needs from the other hands."""
        unseen = [_binomial(in_play - dice, len({face, *wild}) / 6) for face in range(1, 7)]
        safety = _at_least(np.array(unseen), self.lacks)
        self._bidding = np.exp(_CARE * safety)
        doubting = np.exp(_CARE * (1 - safety))
        best = [self._within_reach(bid).max(axis=1, initial=0) for bid in range(6 * in_play)]
        self.challenges = doubting / (doubting + np.array(best).T)
        """Each hand's chance of challenging each bid."""
        self._raises: dict[int, Floats] = {}

    def raises(self, bid: int) -> Floats:
        """Return each hand's chance of answering a bid with each of those within reach."""
        if bid not in self._raises:
            raising = 1 - self.challenges[:, [bid]]
            self._raises[bid] = raising * self._mixed(self._within_reach(bid))
        return self._raises[bid]

    def likelihood(self, before: int | None, bid: int) -> Floats:
        """Return each hand's chance of making a bid, up to a common factor."""
        lowest = bid - bid % 6 if before is None else min(before + 1, bid)
        chances = self._mixed(self._bidding[:, lowest : max(lowest + _REACH, bid + 1)])
        raising = 1 if before is None else 1.02 - self.challenges[:, before]
        return raising * chances[:, bid - lowest]

    def _within_reach(self, bid: int) -> Floats:
        return self._bidding[:, bid + 1 : bid + 1 + _REACH]

    def _mixed(self, weights: Floats) -> Floats:
        honest: Floats = weights / weights.sum(axis=1, keepdims=True)
        blind: Floats = self.prior @ honest
        return (1 - _BLUFFS) * honest + _BLUFFS * blind


_rival = lru_cache(maxsize=64)(_Rival)


def worths(view: Any, seat: int, legal: Sequence[Action]) -> dict[str, float]:
    """Estimate the chance of not losing the round after each action that is worth a thought."""
    dice, wild = list(view.dice_counts), tuple(view.wild_faces)
    others = [s for s in (*range(seat + 1, len(dice)), *range(seat)) if dice[s]]
    rivals = {other: _rival(dice[other], sum(dice), wild) for other in others}
    beliefs = {other: rival.prior for other, rival in rivals.items()}
    last = None
    for bid in view.bids:
        number = _number(bid.quantity, bid.face)
        if bid.seat != seat:
            belief = beliefs[bid.seat] * rivals[bid.seat].likelihood(last, number)
            beliefs[bid.seat] = belief / belief.sum()
        last = number

    # The seat that must answer is followed hand by hand, and the rest by their counts alone.
    rival, belief = rivals[others[0]], beliefs[others[0]]
    rest = np.eye(sum(dice) + 1)[_counts(view.dice, wild)]
    for other in others[1:]:
        for face, counts in enumerate(rivals[other].counts.T):
            rest[face] = np.convolve(rest[face], np.bincount(counts, beliefs[other]))[: len(rest.T)]
    holds = _at_least(rest, rival.lacks)

    worth = {}
    if last is not None:
        worth["challenge"] = 1 - belief @ holds[:, last]
        worth["exact"] = belief @ (holds - _at_least(rest, rival.lacks + 1))[:, last]
    bids = [action for action in legal if action.kind == "bid"]
    for action in bids if len(others) > 1 else bids[:_REACH]:
        worth[action] = _raising(_number(*action.args), rival, belief, holds, len(others))
    return worth


def _raising(bid: int, rival: _Rival, belief: Floats, holds: Floats, rivals: int) -> float:
    """Follow a bid through the rival's reply, and with one rival, through the answer to that."""
    challenges = rival.challenges[:, bid]
    if rivals > 1 or bid + 1 == holds.shape[1]:
        passed = 1 - _EVEN / rivals
        return float(belief @ (challenges * holds[:, bid] + (1 - challenges) * passed))
    replies = slice(bid + 1, bid + 1 + _REACH)
    chances = belief[:, None] * rival.raises(bid)
    doubting = (chances * (1 - holds[:, replies])).sum(axis=0)
    doubted = rival.challenges[:, replies]
    going_on = chances.T @ (doubted * holds[:, replies] + (1 - doubted) * _EVEN)
    answers = np.maximum(doubting, np.triu(going_on, 1).max(axis=1))
    return float(belief @ (challenges * holds[:, bid]) + answers.sum())


def _number(quantity: int, face: int) -> int:
    return 6 * (quantity - 1) + face - 1


def _counts(hand: Sequence[int], wild: Faces) -> list[int]:
    return [sum(die == face or die in wild for die in hand) for face in range(1, 7)]


def _binomial(dice: int, each: float) -> list[float]:
    return [comb(dice, hits) * each**hits * (1 - each) ** (dice - hits) for hits in range(dice + 1)]


def _at_least(counts: Floats, needed: Any) -> Floats:
    """From each face's chance of each count, find the chance of what each hand and bid needs."""
    tails = np.pad(counts, ((0, 0), (0, 1)))[:, ::-1].cumsum(axis=1)[:, ::-1]
    chances: Floats = tails[np.arange(needed.shape[1]) % 6, needed.clip(0, counts.shape[1])]
    return chances
