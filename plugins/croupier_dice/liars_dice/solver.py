"""An equilibrium for one die each, by discounted counterfactual regret minimisation (CFR).

Every array has a row for each line of the tree and a column for each face of a seat's own die. A
policy holds the chance that whoever made a line's last choice would make it.
"""

from itertools import pairwise

import numpy as np

from croupier import InputError
from croupier_dice import solutions
from croupier_dice.liars_dice.tree import FACES, Tree
from croupier_dice.solutions import Floats

TOLERANCE = 5e-5
"""The most winning chance that best replies may gain against the solution, both seats added."""
_MAX_ITERATIONS = 5000


class Solver:
    """The passes over one tree, a whole depth at a time."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._shape = (len(tree.lines), len(FACES))
        self._parents = np.array(tree.parents)
        depths = np.array([len(line) for line in tree.lines])
        self._made_by = [(depths % 2 != seat) & (depths > 0) for seat in (0, 1)]
        starts = np.searchsorted(depths, range(1, depths[-1] + 2))
        self._levels = [
            (rows, *np.unique(self._parents[rows], return_index=True))
            for rows in (slice(*ends) for ends in pairwise(starts))
        ]
        _, self._eldest, self._family = np.unique(
            self._parents, return_index=True, return_inverse=True
        )
        self._endings = np.array(list(tree.wins))
        wins = np.array(list(tree.wins.values())).reshape(-1, len(FACES), len(FACES))
        self._wins = [wins / wins[0].size, (1 - wins.swapaxes(1, 2)) / wins[0].size]

    def solve(self) -> Floats:
        """Return the policy. One from the disk is used only if it proves to be an equilibrium."""
        kept = solutions.recall(self._tree, self._shape)
        if kept is not None and self.gap(self._normalised(kept)) < TOLERANCE:
            return self._normalised(kept)
        regrets, played = np.zeros(self._shape), np.zeros(self._shape)
        policy = self._normalised(regrets)
        for count in range(1, _MAX_ITERATIONS + 1):
            for seat, own in enumerate(self._made_by):
                values = self._values(policy, seat)
                gains = regrets + values - values[self._parents]
                gains *= np.where(gains > 0, count**1.5 / (count**1.5 + 1), 0.5)
                np.copyto(regrets, gains, where=own[:, None])
                played += count**2 * own[:, None] * self._reach(policy, seat)
                policy = self._normalised(regrets.clip(0))
            if count % 25 == 0:
                mean = self._normalised(played)
                if self.gap(self._normalised(mean)) < TOLERANCE:
                    solutions.keep(self._tree, mean)
                    return self._normalised(mean)
        raise InputError("the solver does not settle under these rules")

    def best_reply(self, policy: Floats, seat: int) -> float:
        """Return the most that a seat can win against the other's half of a policy."""
        return float(self._values(policy, seat, best=True)[0].sum())

    def gap(self, policy: Floats) -> float:
        """Return how far a policy is from an equilibrium."""
        return self.best_reply(policy, 0) + self.best_reply(policy, 1) - 1

    def _normalised(self, weights: Floats) -> Floats:
        weights = weights + 1e-100  # With no weight at all, every choice is as likely.
        policy: Floats = weights / np.add.reduceat(weights, self._eldest)[self._family]
        return policy

    def _reach(self, policy: Floats, seat: int) -> Floats:
        """Return the chance that a seat makes all of its own choices along each line."""
        reach = np.ones(self._shape)
        for depth, (rows, _, _) in enumerate(self._levels):
            reach[rows] = reach[self._parents[rows]] * (policy[rows] if depth % 2 == seat else 1)
        return reach

    def _values(self, policy: Floats, seat: int, *, best: bool = False) -> Floats:
        """Return a seat's wins from each line on, weighted by the chance of the rival's part."""
        values = np.zeros(self._shape)
        rival = self._reach(policy, 1 - seat)[self._endings]
        values[self._endings] = np.einsum("lab,lb->la", self._wins[seat], rival)
        for depth, (rows, parents, eldest) in reversed(list(enumerate(self._levels))):
            if depth % 2 != seat:
                values[parents] = np.add.reduceat(values[rows], eldest)
            elif best:
                values[parents] = np.maximum.reduceat(values[rows], eldest)
            else:
                values[parents] = np.add.reduceat(values[rows] * policy[rows], eldest)
        return values
