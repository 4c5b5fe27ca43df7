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
    """Return the rounds that give each challenger `wanted` meetings with each staff bot.

    `met` counts each pair's meetings so far, and `plays` is how often each deal will be played. The
    staff's seats are filled from a cyclic block design. Every challenger faces the same groups of
    staff bots, so that the challengers' results can be compared.
    """
    rounds, meetings_per_cycle = [], (seats - 1) * seats // plays
    staff_meetings = met[np.ix_(challengers, staff)]
    challenger_ids, staff_ids = np.array(challengers), np.array(staff)
    for done, cycle in enumerate(cycles(len(staff), seats - 1)):
        if staff_meetings.min() >= wanted:
            break
        lacking = staff_meetings < min((done + 1) * meetings_per_cycle, wanted)
        challenger_rows, cycle_rows = np.nonzero(lacking[:, cycle].any(axis=2))
        np.add.at(staff_meetings, (challenger_rows[:, None], cycle[cycle_rows]), seats // plays)
        tables = np.column_stack([challenger_ids[challenger_rows], staff_ids[cycle[cycle_rows]]])
        order = (done + np.arange(len(tables))[:, None] + np.arange(seats)) % seats
        rounds.append(with_rotations(np.take_along_axis(tables, order, axis=1), plays))
    return [tables for tables in rounds if len(tables)]
