"""What a game's values tell: who is winning, how much of it was luck, and what a mistake cost."""

from croupier.analysis.chances import winning_chances
from croupier.analysis.luck import luck_meter

__all__ = ["luck_meter", "winning_chances"]
