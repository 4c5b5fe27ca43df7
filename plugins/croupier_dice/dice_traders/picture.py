"""The picture of Dice Traders that the browser shows."""

from collections.abc import Iterator

from croupier import Button, Dice, Part, Scene, Tally
from croupier_dice.dice_traders.rules import BOXES, DiceTraders


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the dice of the draft or the good that is called, and every merchant's sheet."""
    view = scene.view
    sides = 8 if "abilities" in scene.extras else DiceTraders.sides
    yield Tally("Round", view.round)
    if view.phase == "acquire":
        yield Dice(f"Draft {view.draft} of {view.drafts}", view.pool, sides=sides)
    elif view.called:
        yield Tally(f"Each {view.called} scores", view.multiplier)
    elif view.phase != "over":
        yield Part(f"Time to {view.phase}")
    for seat in range(len(view.merchants)):
        yield from _sheet(scene, seat)
    for action in scene.legal:
        if action.kind == "take" and scene.seat is not None:
            goods = dict(enumerate(view.merchants[scene.seat].faces, 1)) | {view.wild_face: "wild"}
            label = f"Take {goods.get(action.args[0], '')}".strip()
            yield Button(label, action, faces=action.args, sides=sides)


def _sheet(scene: Scene, seat: int) -> Iterator[Part]:
    view, merchant = scene.view, scene.view.merchants[seat]
    yield Tally("Score", merchant.score, seat=seat)
    yield Tally("Wild", merchant.wilds, seat=seat)
    if "abilities" in scene.extras:
        yield from _ability(scene, seat)
    faces = {good: face for face, good in enumerate(merchant.faces, 1)}
    for good, held, free in zip(view.goods, merchant.stock, merchant.free_boxes, strict=True):
        if good in faces:
            spent = BOXES - held - free
            yield Tally(good, held, out_of=BOXES, spent=spent, face=faces[good], seat=seat)


def _ability(scene: Scene, seat: int) -> Iterator[Part]:
    """Draw what Spice of Life adds to a sheet."""
    ability, kept, marked = (scene.extras[key][seat] for key in ("abilities", "eights", "marked"))
    declined, boxes = scene.extras["declined"], scene.ruleset.options.get("eights")
    if ability:
        yield Tally(ability, kept, out_of=boxes, spent=marked - kept, face=8, seat=seat)
    if ability == "hoarder" and declined:
        yield Part(f"Declined {', '.join(declined)}", seat=seat)
