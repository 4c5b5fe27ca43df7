"""Describing a match of Dice Traders in words."""

from collections.abc import Sequence

from croupier_dice.dice_traders.v1.view_pb2 import DiceTradersView

PROMPTS = {
    "acquire": "Take a die. Your sheet says which good each face gives you",
    "convert": "Choose a good to get for your wild marks",
    "trade": "Call a good to sell. Each unit scores 1 for every merchant who has none",
}
"""What a merchant has to decide, by phase."""


def describe(view: DiceTradersView, seat: int | None, names: Sequence[str]) -> str:
    """Describe a view for a person to read, with a table of everyone's sheets."""
    rows = [["", *view.goods, "wild", "score"]]
    for name, merchant in zip(names, view.merchants, strict=True):
        boxes = zip(merchant.stock, merchant.free_boxes, strict=True)
        cells = [f"{held} ({free})" for held, free in boxes]
        rows.append([name, *cells, str(merchant.wilds), str(merchant.score)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"Round {view.round}, {_stage(view)}. Goods held (and boxes free):"]
    lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if view.pool:
        faces = () if seat is None else view.merchants[seat].faces
        meanings = {**dict(enumerate(faces, 1)), view.wild_face: "wild"}
        dice = [
            f"{face} ({meanings[face]})" if face in meanings else f"{face}" for face in view.pool
        ]
        lines.append(f"Dice left: {', '.join(dice)}.")
    if view.called:
        lines.append(f"{view.called.capitalize()} was called, by {names[view.caller]}.")
        lines[-1] += f" Each one scores {view.multiplier}."
    return "\n".join(lines)


def _stage(view: DiceTradersView) -> str:
    return f"draft {view.draft} of {view.drafts}" if view.phase == "acquire" else view.phase
