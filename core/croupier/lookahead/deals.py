"""Finding the steps of a history that take cards from one pile.

A card may be drawn with a Draw, or rolled as a die whose sides are the pile. Either way, a step
carries on a deal if it has as many sides as the deal's last step left cards.
"""

from collections import Counter
from collections.abc import Sequence
from random import Random

from croupier.engine.position import random_faces
from croupier.engine.steps import Step
from croupier.rules.draw import Draw
from croupier.rules.waits import Faces, Roll, faces_of


class Deal:
    """The steps that take cards from one pile, with no card put back in between."""

    def __init__(self) -> None:
        self.steps: list[int] = []
        self.seen: Counter[int] = Counter()
        """The cards of those steps that the seat has seen."""
        self.pile: Faces = ()
        """The cards before the first step. Empty until a replay gets there, and for plain dice."""


class Deals:
    """The deals of one history."""

    def __init__(self, history: Sequence[Step]) -> None:
        self._deal_of: dict[int, Deal] = {}
        by_cards_left: dict[int, Deal] = {}
        for at, step in enumerate(history):
            if step.dice:
                deal = self._deal_of[at] = by_cards_left.pop(step.sides, Deal())
                by_cards_left[step.sides - step.dice] = deal
                deal.steps.append(at)
                deal.seen.update(step.faces or ())

    def of_cards(self) -> list[Deal]:
        """List the deals that are known to be of cards, earliest first."""
        return [deal for deal in dict.fromkeys(self._deal_of.values()) if deal.pile]

    def note_pile(self, at: int, roll: Roll) -> None:
        """Record the pile that a replay has found at a step, if that begins a deal of cards."""
        deal = self._deal_of[at]
        is_card_as_die = roll.dice == 1 and len(deal.steps) > 1 and not isinstance(roll.sides, int)
        if at == deal.steps[0] and (isinstance(roll, Draw) or is_card_as_die):
            deal.pile = faces_of(roll.sides)

    def random_faces(self, at: int, roll: Roll, rng: Random) -> Faces:
        """Draw a hidden step at random, but leave the cards that the seat sees later."""
        if not (deal := self._deal_of[at]).pile:
            return random_faces(roll, rng)
        left = Counter(faces_of(roll.sides))
        unseen = left - (deal.seen - (Counter(deal.pile) - left))
        return tuple(sorted(rng.sample([*unseen.elements()], roll.dice), reverse=True))
