"""The picture of Aces that the browser shows."""

from collections.abc import Iterator

from croupier import Dice, Part, Scene


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the ones in the middle, and the dice that each seat holds."""
    view = scene.view
    yield Dice("Last roll", view.last_roll, marked=[1])
    yield Dice(f"In the middle: {view.middle}", [1] * view.middle)
    for seat, count in enumerate(view.dice_counts):
        yield Dice(f"Holds {count}", (), hidden=count, seat=seat)
