"""Validating a game's Result, adjusting it for faults, and converting it to and from protobuf."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache

from croupier.errors import GameError
from croupier.rules.game import Game
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.scoring import Sides
from croupier.rules.views import tidy_number
from croupier.rules.waits import Result, rank
from croupier.v1 import game_pb2


def checked_result(result: object, ruleset: RulesetInfo) -> Result:
    """Return a game's Result with plain tuples. Raise GameError if it is not valid here."""
    if not isinstance(result, Result):
        raise GameError(f"the game returned {result!r}, not a Roll, a Choice or a Result")
    _, score_range, partnerships = ruleset.scoring
    places = _checked_places(tuple(result.places), ruleset.seats, partnerships)
    if result.scores is None:
        return Result(places)
    if len(result.scores) != ruleset.seats or not all(map(math.isfinite, result.scores)):
        raise GameError(f"{list(result.scores)} are not scores for {ruleset.seats} seats")
    scores = tuple(map(tidy_number, result.scores))
    if scores != tuple(map(float, scores)):
        raise GameError(f"the scores {list(scores)} would be rounded; keep them within 2^53")
    if score_range and not score_range[0] <= min(scores) <= max(scores) <= score_range[1]:
        raise GameError(f"the scores {list(scores)} are not all within the game's `score_range`")
    return Result(places, scores)


@lru_cache(maxsize=1024)
def _checked_places(given: tuple[int, ...], seats: int, partnerships: Sides) -> tuple[int, ...]:
    places = rank([-place for place in given])
    if len(places) != seats or places != given:
        raise GameError(f"{list(given)} are not places for {seats} seats, like 1, 2, 2, 4")
    if any(len({places[seat] for seat in partners}) > 1 for partners in partnerships):
        raise GameError(f"the places {list(given)} separate partners, who must share a place")
    return places


def result_so_far(game: Game) -> Result:
    """Return the result of a match that is stopped early: by score, or a tie if there are none."""
    if (scores := game.scores()) is None:
        return Result([1] * game.seats)
    if (ruleset := game._played_as).scoring.partnerships and len(scores) == game.seats:
        return Result(rank(ruleset.by_seat(ruleset.mean_by_side(scores))), tuple(scores))
    return Result.by_score(scores)


def final_result(result: object, ruleset: RulesetInfo, faulted: Collection[int]) -> Result:
    """Validate a game's result, and move the seats that faulted to last place, with their partners.

    If that is every seat, they all get place 2, so that nobody wins.
    """
    final = checked_result(result, ruleset)
    if not faulted:
        return final
    last = {seat for each in faulted for seat in ruleset.sides[ruleset.side_of[each]]}
    if len(last) == ruleset.seats:
        final.places = (2,) * ruleset.seats
    else:
        merits = [-math.inf if seat in last else -place for seat, place in enumerate(final.places)]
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


def side_win_shares(ruleset: RulesetInfo, places: Sequence[int]) -> list[float]:
    """Return each side's share of the win, given each seat's place."""
    return win_shares(Result(ruleset.by_side(places)))
