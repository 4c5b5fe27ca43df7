"""The merchants' score sheets, and validation of the option `sheets`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from croupier_dice.dice_traders.v1 import view_pb2

MOST_SHEETS = 20


@dataclass
class Merchant:
    """One seat's sheet: the good that each face stands for, the stock and the score."""

    stock: dict[str, int]
    free_boxes: dict[str, int]
    sheet: int | None = None
    faces: Sequence[str] = ()
    wilds: int = 0
    score: int = 0

    def gain(self, good: str) -> None:
        """Add one unit of a good to the stock. The unit is lost if no box is free."""
        if self.free_boxes[good]:
            self.free_boxes[good] -= 1
            self.stock[good] += 1

    def view(self) -> view_pb2.Merchant:
        return view_pb2.Merchant(
            sheet=self.sheet,
            faces=self.faces,
            stock=self.stock.values(),
            free_boxes=self.free_boxes.values(),
            wilds=self.wilds,
            score=self.score,
        )


def problem_with_sheets(sheets: Sequence[object], goods: Sequence[str], seats: int) -> str | None:
    """Return an error message if the option `sheets` is invalid, and otherwise None."""
    remedy = f"list each good once, in the order of the faces, like {json.dumps(goods)}"
    for number, sheet in enumerate(sheets[:MOST_SHEETS]):
        if problem := _problem_with_sheet(sheet, goods):
            return f"option `sheets`: sheet {number} (counting from 0) {problem}; {remedy}"
    if not seats <= len(sheets) <= MOST_SHEETS:
        return (
            f"option `sheets` must list {seats} to {MOST_SHEETS} sheets for {seats} seats,"
            f" not {len(sheets)}"
        )
    return None


def _problem_with_sheet(sheet: object, goods: Sequence[str]) -> str | None:
    if not isinstance(sheet, list):
        return "is not a list"
    for good in sheet:
        if good not in goods:
            return f"has {json.dumps(good):.40}, which is not a good"
        if sheet.count(good) > 1:
            return f'has "{good}" more than once'
    return next((f'lacks "{good}"' for good in goods if good not in sheet), None)
