"""The picture of Pig that the browser shows."""

from collections.abc import Iterator

from croupier import Dice, Part, Scene, Tally


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the dice and what is at stake, and each bank on its way to the goal."""
    view = scene.view
    yield Dice("Last roll", view.last_roll, marked=[1])
    yield Tally("This turn", view.turn_total)
    for seat, bank in enumerate(view.banks):
        yield Tally("Bank", bank, out_of=view.goal, seat=seat)
