"""The tables of a gauntlet, in which each challenger plays only the staff's bots."""

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.block_design import cycles
from croupier_tournament.schedule.tables import Tables, with_rotations


def gauntlet_rounds(
    met: NDArray[np.int64],
    challengers: list[int],
    staff: list[int],
    wanted: float,
    seats: int,
    plays: int,
) -> list[Tables]:
    """Return the rounds that give each challenger `wanted` meetings with each of the staff.

    `met` counts the meetings so far, and `plays` is how often each deal will be played. Every
    challenger gets the same tables of the staff, so that their results can be compared.
    """
    rounds, gain = [], (seats - 1) * seats // plays
    between = met[np.ix_(challengers, staff)]
    challenger_ids, staff_ids = np.array(challengers), np.array(staff)
    for done, cycle in enumerate(cycles(len(staff), seats - 1)):
        if between.min() >= wanted:
            break
        lacking = between < min((done + 1) * gain, wanted)
        who, where = np.nonzero(lacking[:, cycle].any(axis=2))
        np.add.at(between, (who[:, None], cycle[where]), seats // plays)
        tables = np.column_stack([challenger_ids[who], staff_ids[cycle[where]]])
        order = (done + np.arange(len(tables))[:, None] + np.arange(seats)) % seats
        rounds.append(with_rotations(np.take_along_axis(tables, order, axis=1), plays))
    return [tables for tables in rounds if len(tables)]
