"""The picture of Confidence that the browser shows."""

from collections.abc import Iterator

from croupier import Action, Button, Cup, Dice, Part, Scene, Tally
from croupier_dice.hands import Category, category_of, hand_in_words, keep_buttons
from croupier_dice.words import plural_of

_SMALL_CATEGORIES = (Category.HIGH_DIE, Category.STRAIGHT, Category.FIVE_OF_A_KIND)
"""The categories with so few hands that their buttons need no further tabs for the faces."""


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the one cup and the dice beside it, and each seat's latest claim."""
    view = scene.view
    yield Cup("Under the cup", view.cup, hidden=5 - len(view.table) - len(view.cup))
    if view.table:
        yield Dice("On the table", view.table)
    if view.cup:
        yield Part(f"The true hand is {hand_in_words((*view.table, *view.cup))}")
    for seat, lives in enumerate(scene.extras.get("lives", ())):
        yield Tally("Lives", lives, out_of=scene.ruleset.options["lives"], seat=seat)
    for claim in {claim.seat: claim for claim in view.claims}.values():
        is_current = claim.rank == view.claims[-1].rank
        label = f"{'Claims' if is_current else 'Claimed'} {claim.category}"
        yield Dice(label, claim.hand, marked=claim.hand if is_current else (), seat=claim.seat)
    for seat in view.out:
        yield Part("Out", seat=seat)
    yield from keep_buttons(scene.legal)
    yield from (_claim_button(action) for action in scene.legal if action.kind == "claim")


def _claim_button(action: Action) -> Button:
    category = category_of(action.args)
    under = [str(category).capitalize()]
    if category not in _SMALL_CATEGORIES:
        under.append(plural_of(action.args[0]))
    if category == Category.TWO_PAIRS:
        under.append(f"and {plural_of(action.args[2])}")
    return Button("", action, faces=action.args, under=under)
