"""Round robins for any table size. Bots are numbered from 0, and every round is fair by itself."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Tables: TypeAlias = NDArray[np.integer]
"""A row for each table, and a column for each seat."""

_CANDIDATES = 200
_MOST_DESIGNED = 2000
_MOST_ROUNDS = 1000


def count_meetings(rounds: Iterable[Tables], bots: int) -> NDArray[np.int64]:
    """Count, for each a and b, the tables at which a sits somewhere before b."""
    before = np.zeros((bots, bots), np.int64)
    for tables in rounds:
        for first, second in itertools.combinations(tables.T, 2):
            np.add.at(before, (first, second), 1)
    return before


def spread(before: NDArray[np.int64]) -> tuple[int, int]:
    """Return the fewest and the most meetings of any pair."""
    met = (before + before.T)[np.triu_indices(len(before), 1)]
    return (int(met.min()), int(met.max())) if len(met) else (0, 0)


def size(bots: int, seats: int, meetings: int) -> int:
    """Estimate the matches in a whole round robin."""
    return bots * (meetings if seats == 1 else _cycles_needed(bots, seats, meetings))


def extend(before: NDArray[np.int64], seats: int, meetings: int) -> list[Tables]:
    """Return the rounds that bring every bot up to `meetings`, given the meetings so far."""
    rounds = _pairs(before, meetings) if seats == 2 else _larger_tables(before, seats, meetings)
    return _merged(rounds)


def solos(played: NDArray[np.int64], meetings: int) -> list[Tables]:
    """At a table for one there is nobody to meet, so each bot plays `meetings` matches."""
    return _merged(_layers(meetings - played))


def _pairs(before: NDArray[np.int64], meetings: int) -> list[Tables]:
    missing = math.ceil(meetings / 2) - before
    np.fill_diagonal(missing, 0)
    return _layers(missing)


def _layers(missing: NDArray[np.int64]) -> list[Tables]:
    """Make rounds that each hold every table that is still missing, once."""
    rounds: list[Tables] = []
    for level in np.unique(missing[missing > 0]):
        rounds += [np.argwhere(missing >= level)] * (level - len(rounds))
    return rounds


def _larger_tables(before: NDArray[np.int64], seats: int, meetings: int) -> list[Tables]:
    bots = len(before)
    seated = [bot for bot in range(bots) if before[bot].any() or before[:, bot].any()]
    late = [bot for bot in range(bots) if bot not in seated] if seated else []
    rounds: list[Tables] = []
    for bot in late:
        rounds += _for_late_bot(bot, np.array(seated), seats, meetings)
        seated.append(bot)
    before = before + count_meetings(rounds, bots)
    least = (before + before.T).sum(axis=1).min() / (bots - 1)
    done = round(least * (bots - 1) / (seats * (seats - 1)))
    wanted = _cycles_needed(bots, seats, meetings - least)
    start = done % _MOST_DESIGNED
    return rounds + list(itertools.islice(_cycles(bots, seats), start, start + max(wanted, 0)))


def _cycles_needed(bots: int, seats: int, meetings: float) -> int:
    return math.ceil(round(meetings * (bots - 1) / (seats * (seats - 1)), 6))


def _for_late_bot(bot: int, others: Tables, seats: int, meetings: int) -> list[Tables]:
    """Seat the bot with every cycle of the others, and turn each table through all its seats."""
    rounds = []
    wanted = math.ceil(meetings / (seats * (seats - 1)))
    for cycle in itertools.islice(_cycles(len(others), seats - 1), wanted):
        tables = np.insert(others[cycle], 0, bot, axis=1)
        rounds.append(np.concatenate([np.roll(tables, turn, axis=1) for turn in range(seats)]))
    return rounds


def _cycles(bots: int, seats: int) -> Iterator[Tables]:
    """Yield all the shifts of one table after another. In each, every bot takes every seat once."""
    shifts = np.arange(bots)[:, None]
    designed = itertools.islice(_base_tables(bots, seats), _MOST_DESIGNED)
    return itertools.cycle(((table + shifts) % bots).astype(np.uint16) for table in designed)


def _base_tables(bots: int, seats: int) -> Iterator[Tables]:
    """Yield tables that even out the differences between bot numbers.

    Over a table's shifts, two bots meet as often as their difference occurs in it. So even
    differences give even pairs, and even differences between neighbours give even neighbours.
    """
    random = np.random.RandomState(0)  # NumPy promises that this generator never changes.
    left, right = np.nonzero(~np.eye(seats, dtype=bool))
    pairs, neighbours = np.zeros(bots, np.int64), np.zeros(bots, np.int64)
    while True:
        candidates = random.random_sample((_CANDIDATES, bots)).argsort(axis=1)[:, :seats]
        new_pairs = pairs + _histograms(candidates[:, left] - candidates[:, right], bots)
        new_neighbours = neighbours + _histograms(np.roll(candidates, -1, 1) - candidates, bots)
        best = ((new_pairs**2).sum(axis=1) + (new_neighbours**2).sum(axis=1)).argmin()
        pairs, neighbours = new_pairs[best], new_neighbours[best]
        yield candidates[best]


def _histograms(differences: Tables, bots: int) -> NDArray[np.int64]:
    cells = differences % bots + bots * np.arange(len(differences))[:, None]
    return np.bincount(cells.ravel(), minlength=len(differences) * bots).reshape(-1, bots)


def _merged(rounds: list[Tables]) -> list[Tables]:
    """Join small rounds, so that a long league between few bots does not store a million."""
    each = math.ceil(len(rounds) / _MOST_ROUNDS) or 1
    return [
        np.concatenate(rounds[at : at + each], dtype=np.uint16, casting="unsafe")
        for at in range(0, len(rounds), each)
    ]


def number_alike(tables: Tables) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give equal rows one number. Return each row's number, and each number's first row."""
    order = np.lexsort(tables.T)
    is_new = np.ones(len(tables), bool)
    is_new[1:] = np.diff(tables[order], axis=0).any(axis=1)
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return numbers, order[is_new]
