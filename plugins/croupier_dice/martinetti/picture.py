"""The picture of Martinetti that the browser shows."""

from collections.abc import Iterator

from croupier import Dice, Part, Scene, Track


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the roll, and each marker on its way out and back."""
    view = scene.view
    yield Dice("Last roll", view.last_roll)
    for seat, steps in enumerate(view.steps):
        label = f"Needs {view.track[steps]}" if steps < len(view.track) else "Home"
        yield Track(label, view.track, steps, seat=seat)
