"""Validating a game's Result, adjusting it for faults, and converting it to and from protobuf."""

import math
from collections.abc import Collection
from functools import lru_cache

from croupier.errors import GameError
from croupier.rules.game import Game
from croupier.rules.views import tidy_number
from croupier.rules.waits import Result, rank
from croupier.v1 import game_pb2


def checked_result(result: object, seats: int) -> Result:
    """Return a game's Result with plain tuples. Raise GameError if it is not valid for `seats`."""
    if not isinstance(result, Result):
        raise GameError(f"the game returned {result!r}, not a Roll, a Choice or a Result")
    places = _checked_places(tuple(result.places), seats)
    if result.scores is None:
        return Result(places)
    if len(result.scores) != seats or not all(map(math.isfinite, result.scores)):
        raise GameError(f"{list(result.scores)} are not scores for {seats} seats")
    scores = tuple(map(tidy_number, result.scores))
    if scores != tuple(map(float, scores)):
        raise GameError(f"the scores {list(scores)} would be rounded; keep them within 2^53")
    return Result(places, scores)


@lru_cache(maxsize=1024)
def _checked_places(given: tuple[int, ...], seats: int) -> tuple[int, ...]:
    places = rank([-place for place in given])
    if len(places) != seats or places != given:
        raise GameError(f"{list(given)} are not places for {seats} seats, like 1, 2, 2, 4")
    return places


def result_so_far(game: Game) -> Result:
    """Return the result of a match that is stopped early: by score, or a tie if there are none."""
    scores = game.scores()
    return Result([1] * game.seats) if scores is None else Result.by_score(scores)


def final_result(result: object, seats: int, faulted: Collection[int]) -> Result:
    """Validate a game's result, and move the seats that faulted to last place.

    If every seat faulted, they all get place 2, so that nobody wins.
    """
    final = checked_result(result, seats)
    if not faulted:
        return final
    if len(faulted) == seats:
        final.places = (2,) * seats
    else:
        merits = [-math.inf if seat in faulted else -final.places[seat] for seat in range(seats)]
        final.places = rank(merits)
    return final


def write_result(message: game_pb2.Result, result: Result) -> None:
    """Fill in a result's protobuf form."""
    message.places.extend(result.places)
    if result.scores is not None:
        message.scores.extend(result.scores)


def read_result(message: game_pb2.Result) -> Result:
    """Read a result's protobuf form."""
    return Result(tuple(message.places), tuple(map(tidy_number, message.scores)) or None)


def win_shares(result: Result) -> list[float]:
    """Return each seat's share of the win, which is split equally among those in first place."""
    return [1 / result.places.count(1) if place == 1 else 0.0 for place in result.places]
