"""Bots for Horses."""

from functools import cache, lru_cache

from croupier import Action, Faces, Turn
from croupier_dice.hands import odds_keeping
from croupier_dice.horses.house_rules import with_aces_wild
from croupier_dice.horses.rules import strength_of


def baseline(turn: Turn) -> str:
    """Looks one roll ahead, for the best chance to beat both earlier and later hands."""
    view, wild = turn.view, "aces-wild" in turn.ruleset.rules
    to_beat = max((hand.strength for hand in view.hands), default=-1)
    to_come = len(view.horses) - len(view.hands) - 1

    def chance(action: Action) -> float:
        stands = action == "stand"
        # A leader who rolls again raises the limit, which gives everyone else another roll too.
        limit = view.limit if view.hands else view.rolls + (not stands)
        return _chance_of_horse(
            tuple(view.dice) if stands else action.args, to_beat, to_come, limit, wild
        )

    return max((a for a in turn.legal if a.kind in ("stand", "shake", "keep")), key=chance)


@lru_cache(maxsize=2**16)
def _chance_of_horse(kept: Faces, to_beat: int, to_come: int, limit: int, wild: bool) -> float:
    """Return the chance of taking the horse with one roll of the dice that are not kept.

    The hand must beat the strength `to_beat`, and then each of `to_come` rivals with `limit` rolls.
    """
    return sum(
        chance * _chance_to_beat_rival(strength, limit, wild) ** to_come
        for dice, chance in odds_keeping(kept).items()
        if (strength := _strength(dice, wild)) > to_beat
    )


@cache
def _chance_to_beat_rival(strength: int, rolls: int, wild: bool) -> float:
    """Return the chance that a hand of this strength beats a rival who has `rolls` rolls."""
    return sum(
        p for dice, p in _rival_hands(rolls, wild).items() if _strength(dice, wild) < strength
    )


@cache
def _rival_hands(rolls: int, wild: bool) -> dict[Faces, float]:
    """Return the distribution of a rival's final hand, if it always keeps its matching dice."""
    if rolls == 1:
        return odds_keeping(())
    chances = dict.fromkeys(odds_keeping(()), 0.0)
    for dice, chance in _rival_hands(rolls - 1, wild).items():
        faces = with_aces_wild(dice) if wild else dice
        kept = tuple(die for die, face in zip(dice, faces, strict=True) if faces.count(face) > 1)
        for after, odds in odds_keeping(kept).items():
            chances[after] += chance * odds
    return chances


@cache
def _strength(dice: Faces, wild: bool) -> int:
    return strength_of(with_aces_wild(dice) if wild else dice)
