"""House rules for Ship, Captain, Mate and Crew."""

from collections.abc import Sequence

from croupier import Action, HouseRule, Wait
from croupier_dice.ship_captain_crew.rules import ShipCaptainCrew

KEEPS = {face: Action("keep", face) for face in range(1, 7)}


class SplitCrew(HouseRule, ShipCaptainCrew):
    """You may also `keep F`, which keeps one crew die and rolls the other."""

    name = "split-crew"

    def actions(self) -> Sequence[Action]:
        return (*super().actions(), *KEEPS.values())

    def legal(self) -> Sequence[Action]:
        return (*super().legal(), *(keep for face, keep in KEEPS.items() if face in self.crew))

    def decided(self, action: Action) -> Wait:
        return self.roll(action.args) if action.kind == "keep" else super().decided(action)
