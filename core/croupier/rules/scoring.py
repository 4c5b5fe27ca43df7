"""What a ruleset is played for, and by which sides, as its game declares."""

import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from croupier.errors import GameError, InputError, match_name
from croupier.rules.game import Game
from croupier.v1 import game_pb2

RankBy: TypeAlias = Literal["wins", "score"]
Sides: TypeAlias = tuple[tuple[int, ...], ...]


class Scoring(NamedTuple):
    """A ruleset's `rank_by`, `score_range` and `partnerships`, in their canonical forms."""

    rank_by: RankBy = "wins"
    score_range: tuple[float, float] | None = None
    partnerships: Sides = ()

    @classmethod
    def of(cls, game: Game, rank_by: str | None) -> Self:
        """Read what a game declares. `rank_by` is a user's choice, which overrides the game's."""
        if game.rank_by not in ("wins", "score"):
            raise GameError(f'its `rank_by` must be "wins" or "score", not {game.rank_by!r}')
        scoring = cls.checked(
            parse_rank_by(rank_by or game.rank_by), game.score_range, game.partnerships, game.seats
        )
        if rank_by and scoring.rank_by != parse_rank_by(rank_by):
            raise InputError(f"`{game.id}` has only one side here, so it must be ranked by score")
        return scoring

    @classmethod
    def checked(cls, rank_by: RankBy, score_range: Any, partnerships: Any, seats: int) -> Self:
        """Validate the declarations. A lone side has nobody to beat, so it plays for score."""
        scoring = cls(rank_by, _checked_range(score_range), _checked_partners(partnerships, seats))
        return scoring._replace(rank_by="score") if len(scoring.sides(seats)) == 1 else scoring

    @classmethod
    def from_message(cls, message: game_pb2.Ruleset) -> Self:
        """Read the protobuf form. Raise ValueError if it is not valid."""
        rank_by: RankBy = "score" if message.ranks_by_score else "wins"
        partnerships = [each.seats for each in message.partnerships]
        try:
            return cls.checked(rank_by, message.score_range or None, partnerships, message.seats)
        except GameError as error:
            raise ValueError(error) from None

    def message(self) -> game_pb2.Ruleset:
        """Return a Ruleset message that has only these fields."""
        return game_pb2.Ruleset(
            ranks_by_score=self.rank_by == "score",
            score_range=self.score_range,
            partnerships=[game_pb2.Partnership(seats=each) for each in self.partnerships],
        )

    def sides(self, seats: int) -> Sides:
        """List the partnerships and the seats that play alone, in order of their first seats."""
        alone = set(range(seats)).difference(*self.partnerships)
        return tuple(sorted([*self.partnerships, *((seat,) for seat in alone)]))


def parse_rank_by(typed: str) -> RankBy:
    """Read `wins` or `score`, as a user typed it."""
    return "wins" if match_name("ranking", str(typed), ("wins", "score")) == "wins" else "score"


def _checked_range(given: Any) -> tuple[float, float] | None:
    if given is None:
        return None
    ends = list(given) if isinstance(given, Iterable) else []
    are_finite = all(isinstance(end, int | float) and math.isfinite(end) for end in ends)
    if len(ends) != 2 or not are_finite or ends[0] >= ends[1]:
        raise GameError(f"its `score_range` must be like (0, 100), not {given!r:.100}")
    return float(ends[0]), float(ends[1])


def _checked_partners(given: Any, seats: int) -> Sides:
    try:
        groups = sorted(tuple(sorted(group)) for group in given)
    except TypeError:
        raise GameError(
            f"its `partnerships` must be like [(0, 2), (1, 3)], not {given!r:.100}"
        ) from None
    listed = [seat for group in groups for seat in group]
    if not all(type(seat) is int and 0 <= seat < seats for seat in listed):
        raise GameError(f"its `partnerships` may name only the seats from 0 to {seats - 1}")
    if len(set(listed)) < len(listed):
        raise GameError("its `partnerships` name a seat twice")
    return tuple(group for group in groups if len(group) > 1)
