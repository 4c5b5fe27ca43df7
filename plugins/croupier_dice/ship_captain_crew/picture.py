"""The picture of Ship, Captain, Mate and Crew that the browser shows."""

from collections.abc import Iterator

from croupier import Button, Dice, Part, Scene, Tally


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the roll, the dice that the roller has set aside, the crew, and each seat's total."""
    view = scene.view
    yield Tally("Round", view.round, out_of=view.rounds)
    yield Dice("Last roll", view.last_roll)
    yield Tally("Rolls left", view.rolls_left)
    for seat, total in enumerate(view.totals):
        yield Tally("Total", total, seat=seat)
    yield Dice("Ship, captain, mate", view.aside, hidden=3 - len(view.aside), seat=view.roller)
    yield Dice("Crew", view.crew, hidden=2 - len(view.crew), seat=view.roller)
    for action in scene.legal:
        if action.kind == "keep":
            yield Button("Keep", action, faces=action.args)
