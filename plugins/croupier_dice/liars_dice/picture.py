"""The picture of Liar's Dice that the browser shows."""

from collections.abc import Iterator

from croupier import Button, Cup, Dice, Part, Scene, Tally


def picture(scene: Scene) -> Iterator[Part]:
    """Draw the bid to beat and each seat's cup. The dice that count toward the bid stand out."""
    view = scene.view
    counting = list(view.wild_faces)
    for bid in view.bids[-1:]:
        yield Tally(f"Bid by {scene.names[bid.seat]}", bid.quantity, face=bid.face)
        counting.append(bid.face)
    if _are_cups_lifted(scene):
        yield Tally("Counted", sum(face in counting for cup in view.shown for face in cup.dice))
    else:
        yield Tally("Dice in play", sum(view.dice_counts))
    if view.wild_faces:
        yield Dice("Wild", view.wild_faces)
    if scene.extras.get("palifico"):
        yield Part("Palifico: the face never changes")
    yield from _cups(scene, counting)
    for action in scene.legal:
        if action.kind == "bid":
            quantity, face = action.args
            label = f"Bid {quantity} \N{MULTIPLICATION SIGN}"
            yield Button(label, action, faces=[face], under=[str(quantity)])


def _cups(scene: Scene, counting: list[int]) -> Iterator[Part]:
    """Draw each seat's cup and last bid. `counting` lists the faces to highlight."""
    view = scene.view
    shown = [cup.dice for cup in view.shown]
    are_lifted = _are_cups_lifted(scene)
    for seat, count in enumerate(view.dice_counts):
        if are_lifted and shown[seat]:
            yield Cup("", shown[seat], marked=counting, seat=seat)
        elif count:
            known = view.dice if seat == scene.seat else ()
            yield Cup("", known, hidden=count - len(known), marked=counting, seat=seat)
        else:
            yield Part("Out", seat=seat)
        for bid in [bid for bid in view.bids if bid.seat == seat][-1:]:
            yield Tally("Last bid", bid.quantity, face=bid.face, seat=seat)


def _are_cups_lifted(scene: Scene) -> bool:
    """Return whether `view.shown` is the current round's dice.

    The view has no flag for this, and under `lose-a-die` it also shows the previous round's dice.
    """
    view = scene.view
    if not (view.shown and view.bids):
        return False
    if scene.seat is not None and view.shown[scene.seat].dice != view.dice:
        return False
    none_lost = [len(cup.dice) for cup in view.shown] == view.dice_counts
    return none_lost or sum(count > 0 for count in view.dice_counts) == 1
