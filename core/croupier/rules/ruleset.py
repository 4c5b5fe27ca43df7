"""Rulesets: a game together with its house rules, option values and seat count."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

from google.protobuf.message import Message

from croupier.errors import GameError, InputError, describe_error
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.game import Game, HouseRule
from croupier.rules.plugin_module import files_defining
from croupier.rules.scoring import RankBy, Scoring, Sides
from croupier.text import printable
from croupier.v1 import game_pb2

T = TypeVar("T")


class RulesetInfo:
    """The description of a ruleset that a bot or a database has. It needs no game code."""

    # These are also the values for a pickle that lacks them.
    scoring = Scoring()
    rule_sheet = ""
    """The rules of the game and of each house rule, and the options, for a person to read."""
    file_hashes: Mapping[str, str] = {}
    """The name of each single-file plugin that defines these rules, by the hash of its text."""

    def __init__(
        self,
        game: str,
        rules: Iterable[str],
        options: Mapping[str, Any],
        seats: int,
        actions: Iterable[Action],
        scoring: Scoring = scoring,
    ) -> None:
        self.game = game
        """The game's id."""
        self.rules = tuple(rules)
        """The names of the house rules in the order that they apply, including those needed."""
        self.options = options
        """The value of every option, defaults included. An old record lacks any added since."""
        self.seats = seats
        self.actions = tuple(dict.fromkeys(actions))
        """The catalogue: every action that can ever be legal."""
        self.ids: Mapping[str, int] = {action: id for id, action in enumerate(self.actions)}
        """Each action's index in the catalogue, by action or by label."""
        self.scoring = scoring

    def __str__(self) -> str:
        return describe_ruleset(self.game, self.rules, self.options, self.seats)

    @property
    def rank_by(self) -> RankBy:
        """What bots are ranked by in this league or duel: `"wins"` or `"score"`."""
        return self.scoring.rank_by

    @cached_property
    def sides(self) -> Sides:
        """The seats of each side, such as `((0, 2), (1, 3))`. A seat with no partner is a side."""
        return self.scoring.sides(self.seats)

    @cached_property
    def side_of(self) -> tuple[int, ...]:
        """Each seat's index in `sides`."""
        by_seat = {seat: side for side, seats in enumerate(self.sides) for seat in seats}
        return tuple(by_seat[seat] for seat in range(self.seats))

    def by_seat(self, by_side: Sequence[T]) -> tuple[T, ...]:
        """Give each seat the value of its side, such as the bot that fills it."""
        return tuple([by_side[side] for side in self.side_of])

    def by_side(self, by_seat: Sequence[T]) -> tuple[T, ...]:
        """Pick each side's value from values that partners share, such as places."""
        return tuple([by_seat[seats[0]] for seats in self.sides])

    def mean_by_side(self, by_seat: Sequence[float]) -> list[float]:
        """Average the values of each side's seats. A side's score is the mean of its seats'."""
        return [sum(by_seat[seat] for seat in seats) / len(seats) for seats in self.sides]

    def as_json(self) -> dict[str, Any]:
        """Return the keys that name a ruleset in every JSON document."""
        rules, options = list(self.rules), dict(self.options)
        return {"game": self.game, "rules": rules, "options": options, "seats": self.seats}

    @property
    def identity(self) -> str:
        """A canonical string that identifies the ruleset, whether it was built or read back."""
        options = views.normalised(self.options)
        return json.dumps([self.game, self.rules, options, self.seats])

    @staticmethod
    def from_message(message: game_pb2.Ruleset) -> RulesetInfo:
        """Read the protobuf form."""
        actions = [
            Action(action.kind, *(a.word if a.HasField("word") else a.number for a in action.args))
            for action in message.actions
        ]
        options, scoring = views.from_struct(message.options), Scoring.from_message(message)
        info = RulesetInfo(message.game, message.rules, options, message.seats, actions, scoring)
        info.rule_sheet = _rule_sheet(message.descriptions, info)
        info.file_hashes = dict(message.plugin_files)
        return info


class Ruleset(RulesetInfo):
    """A game together with its house rules, option values and seat count, ready to play.

    Make one with `Host.ruleset`, and pass it to `play` or `State`.

    >>> from croupier import Host
    >>> ruleset = Host().ruleset("pig", ["one-die"], {"goal": 50})
    >>> print(ruleset)
    pig + one-die (goal=50, seats=2)
    >>> ruleset.actions, ruleset.ids["hold"]
    (('roll', 'hold'), 1)
    """

    def __init__(
        self,
        cls: type[Game],
        parts: Sequence[type],
        options: Mapping[str, Any],
        rank_by: str | None = None,
    ) -> None:
        self.new_game = cls
        """The Game class with the house rules and options applied. Call it for a new match."""
        self.parts = tuple(parts)
        """The game's class, and then those of its house rules."""
        rules = [part.name for part in parts if issubclass(part, HouseRule)]
        super().__init__(
            cls.id, rules, options, cls.seats, cls().actions(), Scoring.of(cls(), rank_by)
        )
        for action in self.actions:
            if not isinstance(action, Action):
                raise GameError(f"its `actions` lists {action!r}, which is not an Action")
        sample = cls()
        sample.start()
        view = views.as_message(sample.view(None))
        self.typed_view = type(view) if views.for_python(view) is view else None
        """The protobuf class of the game's views, or None if they are dicts."""
        self._message = self._describe(view.DESCRIPTOR)
        self.rule_sheet = _rule_sheet(self._message.descriptions, self)
        self.file_hashes = {each.text_hash: each.name for each in files_defining(parts).values()}
        cls._played_as = self

    def __reduce__(self) -> tuple[Any, ...]:
        # These are imported late, because a bot needs neither and `compose` imports this module.
        from croupier.rules.compose import unpickle_ruleset
        from croupier.rules.pickling import pack

        options = json.dumps(self.options)
        return unpickle_ruleset, (pack(self.parts), options, self.seats, self.rank_by)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def message(self, id: int = 0) -> game_pb2.Ruleset:
        """Return the protobuf form."""
        message = game_pb2.Ruleset(id=id)
        message.MergeFrom(self._message)
        message.MergeFrom(self.scoring.message())
        return message

    @cached_property
    def message_bytes(self) -> int:
        """The size of the protobuf form."""
        return self.message().ByteSize()

    @property
    def view_type(self) -> str:
        """The full name of the protobuf message that holds a view."""
        return self._message.view_type

    def _describe(self, view_type: Any) -> game_pb2.Ruleset:
        return game_pb2.Ruleset(
            game=self.game,
            rules=self.rules,
            options=views.to_struct(self.options),
            seats=self.seats,
            actions=[_action_message(id, action) for id, action in enumerate(self.actions)],
            view_type=view_type.full_name,
            view_files=views.defining_files(view_type),
            descriptions=map(description_of, self.parts),
        )


def sample_view(ruleset: Ruleset) -> Message:
    """Return seat 0's view at the start of a match, from which to describe the view's fields."""
    try:
        game = ruleset.new_game()
        game.start()
        return views.as_message(game.view(0))
    except Exception as error:
        raise InputError(
            f"{ruleset} has no view: {describe_error(error)}; fix its plugin"
        ) from error


def describe_ruleset(
    game: str, rules: Iterable[str], options: Mapping[str, Any], seats: int
) -> str:
    """Name a ruleset for people, like `pig + one-die (goal=50, seats=2)`."""
    settings = [f"{key}={printable(json.dumps(value), 40)}" for key, value in options.items()]
    return f"{' + '.join([game, *rules])} ({', '.join([*settings, f'seats={seats}'])})"


def description_of(part: Any) -> game_pb2.Description:
    """Return the name, title and docstring of a game or house rule class."""
    name = part.name if issubclass(part, HouseRule) else part.id
    text = inspect.cleandoc(part.__doc__ or "")
    return game_pb2.Description(name=name, title=vars(part).get("title", name), text=text)


def _rule_sheet(descriptions: Iterable[game_pb2.Description], ruleset: RulesetInfo) -> str:
    sections = [f"{each.title}\n{each.text}".strip() for each in descriptions]
    settings = views.normalised(ruleset.options) | {"seats": ruleset.seats}
    return "\n\n".join([*sections, f"Settings: {json.dumps(settings, ensure_ascii=False)}"])


def _action_message(id: int, action: Action) -> game_pb2.Action:
    args = [
        game_pb2.Argument(word=arg) if isinstance(arg, str) else game_pb2.Argument(number=arg)
        for arg in action.args
    ]
    return game_pb2.Action(id=id, kind=action.kind, args=args, label=action.label)
