"""The picture of Drop Dead that the browser shows."""

from collections.abc import Iterator

from croupier import Dice, Part, Scene, Tally


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the roll with its dead dice marked, and each seat's total."""
    view = scene.view
    if view.rounds > 1:
        yield Tally("Round", view.round, out_of=view.rounds)
    yield Dice("Last roll", view.last_roll, marked=view.dead_faces)
    for seat, total in enumerate(view.totals):
        yield Tally("Total", total, seat=seat)
    if view.dice_left:
        yield Dice("Still alive", (), hidden=view.dice_left, seat=view.roller)
