"""The picture of Horses that the browser shows."""

from collections.abc import Iterator

from croupier import Dice, Part, Scene, Tally
from croupier_dice.hands import hand_of, keep_buttons


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the dice in hand, and each seat's horses and finished hand."""
    view = scene.view
    yield Dice(f"Rolling: {scene.names[view.roller]}", view.dice, hidden=5 - len(view.dice))
    yield Tally("Rolls", view.rolls, out_of=view.limit)
    for seat, horses in enumerate(view.horses):
        yield Tally("Horses", horses, out_of=view.goal, seat=seat)
    is_between_rounds = not view.hands and not view.rolls
    for hand in view.last_hands if is_between_rounds else view.hands:
        yield Dice(hand.category, hand_of(tuple(hand.dice)), seat=hand.seat)
    yield from keep_buttons(scene.legal)
