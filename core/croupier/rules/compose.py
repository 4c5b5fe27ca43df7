"""Combining a game, house rules, options and a seat count into a ruleset."""

import copy
import inspect
import json
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from croupier.errors import InputError, describe_error, errors_about, match_name
from croupier.rules.game import Game, HouseRule, mixins_of
from croupier.rules.options import Option
from croupier.rules.pickling import Packed, unpack
from croupier.rules.ruleset import Ruleset
from croupier.rules.views import why_not_carried


def compose(
    game: type[Game],
    rules: Iterable[type[HouseRule]],
    options: Mapping[str, object],
    seats: int | None,
    rank_by: str | None = None,
    *,
    recorded: bool = False,
) -> Ruleset:
    """Build a ruleset. Each of `rules` applies on top of those before it.

    The ruleset's game class inherits from the house rules, last first, and then from the game, so
    `super()` in a house rule reaches the one before it. The options and the seat count become
    attributes of that class.

    If `options` are `recorded`, an option with a former value that they lack stays out of the
    ruleset's options, so that the ruleset has the same identity as when it was stored.
    """
    rules = list(rules)
    with errors_about("rules"):
        _check_conflicts(rules)
    combined = _combine(game, rules)
    with errors_about("options"):
        declared = options_of(combined)
        if recorded:
            later = former_values(combined).keys() - options.keys()
            declared = {name: option for name, option in declared.items() if name not in later}
        settings = resolve_options(declared, options)
    with errors_about("seats"):
        counts = _seat_counts_to_try(game, rules, seats)
    configured = (_configured_class(combined, settings, count) for count in counts)
    return _first_playable(configured, [game, *rules], settings, rank_by)


@lru_cache(maxsize=64)
def unpickle_ruleset(
    packed_parts: Packed, options: str, seats: int, rank_by: str | None = None
) -> Ruleset:
    """Rebuild a ruleset, once for all the states that share it. Users' pickles name this."""
    game, *rules = parts = unpack(packed_parts)
    settings = json.loads(options)
    configured = _configured_class(_combine(game, rules), settings, seats)
    return _first_playable([configured], parts, settings, rank_by)


def _combine(game: type[Game], rules: list[type[HouseRule]]) -> type:
    """Make the class that inherits from the rules and the game, with each mixin behind its rule."""
    bases = (*reversed(rules), game)
    combined = type(game.__name__, bases, {})
    if not any(map(mixins_of, rules)):
        return combined
    # Python would put a mixin behind HouseRule, and so behind all the rules that apply earlier.
    behind = {HouseRule, *game.__mro__}
    ahead = [
        each
        for rule in rules
        for each in reversed(rule.__mro__[: rule.__mro__.index(Game)])
        if each not in behind
    ]
    order = dict.fromkeys([*reversed(dict.fromkeys(ahead)), *combined.__mro__[1:]])

    class Ordered(type(combined)):  # type: ignore[misc]
        def mro(cls) -> list[type]:
            return [cls, *order] if cls.__bases__ == bases else super().mro()

    return Ordered(game.__name__, bases, {})


def _configured_class(combined: type, settings: dict[str, Any], seats: int) -> type:
    values = former_values(combined) | settings
    attributes = {name: _copied_per_match(value) for name, value in values.items()}
    return type(combined.__name__, (combined,), {**attributes, "seats": seats})


def _first_playable(
    classes: Iterable[type], parts: Sequence[Any], settings: dict[str, Any], rank_by: str | None
) -> Ruleset:
    """Return the ruleset of the first class that has no objection, or raise the first objection."""
    game, objections = parts[0], []
    try:
        for configured in classes:
            if not (objection := configured().objection()):
                with errors_about("rank_by"):
                    return Ruleset(configured, parts, settings, rank_by)
            objections.append(objection)
        with errors_about("options"):
            raise InputError(objections[0])
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"`{game.id}` cannot start: {describe_error(error)}; fix its plugin"
        ) from error


def options_of(cls: type) -> dict[str, Option]:
    """Return the options of a game or house rule, including those that it inherits.

    A subclass that assigns a plain value to an inherited option changes that option's default.
    """
    options: dict[str, Option] = {}
    for part in reversed(cls.__mro__):
        for name, value in vars(part).items():
            if isinstance(value, Option):
                options[name] = value
            elif name in options:
                options[name] = replace(options[name], default=value)
    return dict(sorted(options.items()))


def former_values(cls: type) -> dict[str, Any]:
    """Return what a record without the option means, for each option that says so."""
    options = options_of(cls).items()
    return {name: option.formerly for name, option in options if option.formerly is not None}


def overridable_of(game: type[Game]) -> dict[str, str]:
    """Describe the members of a game that house rules may override.

    A key is a heading such as `points(faces)` or `dice = 2`. Its value is the summary of the
    method's docstring, or empty for an attribute.
    """
    members = {}
    for name in game.overridable:
        if not hasattr(game, name):
            raise InputError(f"`overridable` of `{game.id}` names `{name}`, which it does not have")
        if inspect.isfunction(member := getattr(game, name)):
            _, *parameters = inspect.signature(member).parameters
            members[f"{name}({', '.join(parameters)})"] = docstring_summary(member)
        else:
            members[f"{name} = {reprlib.repr(member)}"] = ""
    return members


def docstring_summary(code: object) -> str:
    """Return the first paragraph of a docstring as one line."""
    return " ".join(inspect.cleandoc(code.__doc__ or "").partition("\n\n")[0].split())


def describe_seats(counts: Iterable[int]) -> str:
    """Write seat counts as `2`, `2 to 10` or `2, 4, 6`."""
    first, *rest = counts
    if len(rest) > 1 and rest[-1] - first == len(rest):
        return f"{first} to {rest[-1]}"
    return ", ".join(map(str, [first, *rest]))


def _check_conflicts(rules: list[type[HouseRule]]) -> None:
    names = {rule.name for rule in rules}
    for rule in rules:
        if clash := sorted(names.intersection(rule.conflicts)):
            raise InputError(f"house rules `{rule.name}` and `{clash[0]}` conflict; drop one")


def resolve_options(declared: Mapping[str, Option], given: Mapping[str, object]) -> dict[str, Any]:
    """Return the value of every declared option, from what a user gave or else its default."""
    values = {name: option.default for name, option in declared.items()}
    for typed, value in given.items():
        name = match_name("option", typed, declared)
        values[name] = declared[name].parse(name, value)
    try:
        plain: dict[str, Any] = json.loads(json.dumps(values, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"options may hold only numbers, text, lists and tables: {error}"
        ) from None
    for name, value in plain.items():
        if why := why_not_carried(value):
            raise InputError(f"option `{name}` {why}")
    return plain


def _seat_counts_to_try(
    game: type[Game], rules: list[type[HouseRule]], seats: int | None
) -> list[int]:
    ranges = [
        rule.seat_counts  # type: ignore[attr-defined]
        for rule in rules
        if any("seat_counts" in vars(each) for each in (rule, *mixins_of(rule)))
    ]
    allowed: list[int] = sorted(set.intersection(*map(set, ranges or [game.seat_counts])))
    if not allowed:
        raise InputError("no seat count suits all of these house rules; drop one")
    if seats is None:
        return sorted(allowed, key=lambda count: count == 1)
    if seats not in allowed:
        raise InputError(f"`{game.id}` seats {describe_seats(allowed)}, not {seats}")
    return [seats]


def _copied_per_match(value: object) -> object:
    """Wrap a list or dict option so that each match gets its own copy, which it may change."""
    if isinstance(value, list | dict):
        return cached_property(lambda _: copy.deepcopy(value))
    return value
