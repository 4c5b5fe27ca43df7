"""The picture of an OpenSpiel game that the browser shows."""

from collections.abc import Iterator

from croupier import Button, Part, Scene, Text


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the position as OpenSpiel writes it, and offer each action by OpenSpiel's words."""
    view = scene.view
    yield Text((view.observation or view.information_state).rstrip())
    for action in scene.legal:
        yield Button(view.words[str(action.args[0])], action)
