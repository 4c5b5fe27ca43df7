"""The trees of multiple-observer information set Monte Carlo tree search (MO-ISMCTS).

Each seat has a tree of the steps as it sees them, so no choice in a tree can depend on a step that
is hidden from the seat that makes it.
"""

import math
from collections.abc import Sequence
from random import Random

from croupier.engine.position import random_by_kind
from croupier.rules.action import Action
from croupier.rules.waits import Choice, Faces, Roll

_EXPLORATION = 0.7
"""The exploration constant of UCB1."""


class SearchNode:
    """The playouts that have passed through one point of a seat's tree."""

    __slots__ = ("available", "children", "playouts", "reward")

    def __init__(self) -> None:
        self.playouts = 0
        self.reward = 0.0
        """The seat's total reward from those playouts."""
        self.available = 1
        """How often the action that leads here was legal, which differs from world to world."""
        self.children: dict[Faces | str | None, SearchNode] = {}

    def best_action(self, legal: Sequence[Action], rng: Random) -> Action:
        """Pick an untried action, or else the best by UCB1."""
        tried = {action: self.children[action] for action in legal if action in self.children}
        for child in tried.values():
            child.available += 1
        if len(tried) < len(legal):
            return random_by_kind([action for action in legal if action not in tried], rng)
        return max(tried, key=lambda action: tried[action].upper_bound())

    def upper_bound(self) -> float:
        """Return the node's UCB1 score."""
        uncertainty = math.sqrt(math.log(self.available) / self.playouts)
        return self.reward / self.playouts + _EXPLORATION * uncertainty


class Descent:
    """The way that one playout takes through every seat's tree."""

    def __init__(self, roots: Sequence[SearchNode]) -> None:
        self._paths = [[root] for root in roots]

    def node_of(self, seat: int) -> SearchNode | None:
        """Return where a seat is in its tree, or None if the playout has left that tree."""
        return node if (node := self._paths[seat][-1]).playouts else None

    def follow(self, wait: Roll | Choice, step: Faces | Action) -> None:
        """Move on by a step. Each tree gains at most one node in a playout."""
        for seat, path in enumerate(self._paths):
            if path[-1].playouts:
                is_seen = wait.seen_by is None or seat in wait.seen_by
                is_own_choice = isinstance(wait, Choice) and seat == wait.seat
                key = step if is_seen or is_own_choice else None
                path.append(path[-1].children.setdefault(key, SearchNode()))

    def back_up(self, rewards: Sequence[float]) -> None:
        """Add each seat's reward to the nodes that the playout has passed."""
        for path, reward in zip(self._paths, rewards, strict=True):
            for node in path:
                node.playouts += 1
                node.reward += reward
