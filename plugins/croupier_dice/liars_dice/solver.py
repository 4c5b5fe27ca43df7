"""Solves Liar's Dice with one die each, by discounted counterfactual regret minimisation (DCFR).

The seats are updated alternately, with the discount exponents alpha = 1.5, beta = 0 and gamma = 2.
The average policy converges to a Nash equilibrium.

Policies, regrets and values are arrays with a row for each line of the tree and a column for each
face of a seat's own die. A policy holds the probability of a line's last action, for the seat that
takes it.
"""

from itertools import pairwise

import numpy as np

from croupier import InputError
from croupier_dice import solutions
from croupier_dice.liars_dice.tree import FACES, Tree
from croupier_dice.solutions import Floats

TOLERANCE = 5e-5
"""The largest NashConv (see `Solver.nash_conv`) that is accepted as an equilibrium."""
_MAX_ITERATIONS = 5000


class Solver:
    """Runs DCFR on one tree. Each pass is vectorised over all the lines of one depth."""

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
        _, self._first_siblings, self._sibling_group = np.unique(
            self._parents, return_index=True, return_inverse=True
        )
        self._endings = np.array(list(tree.wins))
        wins = np.array(list(tree.wins.values())).reshape(-1, len(FACES), len(FACES))
        self._wins = [wins / wins[0].size, (1 - wins.swapaxes(1, 2)) / wins[0].size]

    def solve(self) -> Floats:
        """Return an equilibrium policy, or raise InputError if DCFR does not converge.

        A policy from the disk cache is used only after checking that it is an equilibrium.
        """
        cached = solutions.load(self._tree, self._shape)
        if cached is not None and self.nash_conv(self._normalised(cached)) < TOLERANCE:
            return self._normalised(cached)
        regrets, policy_sum = np.zeros(self._shape), np.zeros(self._shape)
        policy = self._normalised(regrets)
        for iteration in range(1, _MAX_ITERATIONS + 1):
            for seat, own in enumerate(self._made_by):
                values = self._values(policy, seat)
                gains = regrets + values - values[self._parents]
                gains *= np.where(gains > 0, iteration**1.5 / (iteration**1.5 + 1), 0.5)
                np.copyto(regrets, gains, where=own[:, None])
                policy_sum += iteration**2 * own[:, None] * self._reach(policy, seat)
                policy = self._normalised(regrets.clip(0))
            if iteration % 25 == 0:
                average = self._normalised(policy_sum)
                if self.nash_conv(self._normalised(average)) < TOLERANCE:
                    solutions.save(self._tree, average)
                    return self._normalised(average)
        raise InputError("the solver does not converge under these rules")

    def best_response(self, policy: Floats, seat: int) -> float:
        """Return the winning chance of a seat's best response to its rival's policy."""
        return float(self._values(policy, seat, best=True)[0].sum())

    def nash_conv(self, policy: Floats) -> float:
        """Return the winning chance that best responses gain against a policy, over both seats.

        This measure is known as NashConv. It is 0 at an equilibrium.
        """
        return self.best_response(policy, 0) + self.best_response(policy, 1) - 1

    def _normalised(self, weights: Floats) -> Floats:
        """Turn weights into a policy, in which the actions at each decision sum to 1."""
        weights = weights + 1e-100  # If every weight is 0, the policy is uniform.
        totals = np.add.reduceat(weights, self._first_siblings)
        policy: Floats = weights / totals[self._sibling_group]
        return policy

    def _reach(self, policy: Floats, seat: int) -> Floats:
        """Return a seat's reach probability: the chance of its own actions along each line."""
        reach = np.ones(self._shape)
        for depth, (rows, _, _) in enumerate(self._levels):
            reach[rows] = reach[self._parents[rows]] * (policy[rows] if depth % 2 == seat else 1)
        return reach

    def _values(self, policy: Floats, seat: int, *, best: bool = False) -> Floats:
        """Return a seat's counterfactual value for each line.

        That is its chance of winning from there, weighted by the probability of the deal and of the
        rival's actions. With `best`, the seat plays a best response instead of the policy.
        """
        values = np.zeros(self._shape)
        rival = self._reach(policy, 1 - seat)[self._endings]
        values[self._endings] = np.einsum("lab,lb->la", self._wins[seat], rival)
        for depth, (rows, parents, first_children) in reversed(list(enumerate(self._levels))):
            if depth % 2 != seat:
                values[parents] = np.add.reduceat(values[rows], first_children)
            elif best:
                values[parents] = np.maximum.reduceat(values[rows], first_children)
            else:
                values[parents] = np.add.reduceat(values[rows] * policy[rows], first_children)
        return values
