"""The draw of one stage of a knockout: who has a bye, who shares a table, and how many go through.

The bots that are left hold slots, which count from 0 and begin as their seeds. Those that go
through from a table take over its best slots. With two sides, that gives the usual fixed bracket.
"""

import math
from typing import NamedTuple


class Group(NamedTuple):
    """The slots that meet in one series, best first. A group of one has a bye."""

    slots: list[int]
    through: int
    """How many of its bots go through to the next stage."""


def draw_stage(bots: int, sides: int) -> list[Group]:
    """Divide the slots into groups, in the order in which a bracket shows them.

    At most half of a table goes through. A stage removes just enough bots to leave a number that
    fills the later stages' tables, and the best slots have the byes.

    >>> [group.slots for group in draw_stage(6, sides=2)]
    [[0], [3, 4], [1], [2, 5]]
    >>> draw_stage(8, sides=4)
    [Group(slots=[0, 3, 4, 7], through=2), Group(slots=[1, 2, 5, 6], through=2)]
    """
    if bots == sides:
        return [Group(list(range(bots)), 1)]
    through, target = sides // 2, sides
    while (larger := sides * (target // through)) < bots:
        target = larger
    tables = min(math.ceil((bots - target) / (sides - through)), bots // sides)
    survivors = max(target, bots - tables * (sides - through))
    byes = bots - tables * sides
    groups = [[slot] for slot in range(byes)] + _snake(range(byes, bots), tables)
    if sides == 2:
        groups = [groups[slot] for slot in _bracket_order(survivors)]
    return [Group(slots, sum(slot < survivors for slot in slots)) for slots in groups]


def _snake(slots: range, tables: int) -> list[list[int]]:
    """Deal slots to tables back and forth, so that the tables are about equally strong."""
    groups: list[list[int]] = [[] for _ in range(tables)]
    for index, slot in enumerate(slots):
        row, column = divmod(index, tables)
        groups[~column if row % 2 else column].append(slot)
    return groups


def _bracket_order(size: int) -> list[int]:
    """Order a power of two of slots so that the best meet last: 0, 3, 1, 2."""
    if size == 1:
        return [0]
    return [each for slot in _bracket_order(size // 2) for each in (slot, size - 1 - slot)]
