"""Catching a house rule that changes nothing, which usually means a misspelt method."""

import difflib
import inspect
from collections.abc import Iterable
from typing import Any

from croupier.errors import InputError, unknown_name
from croupier.rules.bytecode import names_in
from croupier.rules.game import Game, mixins_of


def check_overrides(rule: Any) -> None:
    """Raise InputError if a house rule and its mixins define members, and override none."""
    mixins = mixins_of(rule)
    inherited = {name for base in rule.__mro__[1:] if base not in mixins for name in vars(base)}
    known = rule.overridable or ["start", "extras"]
    own, mixed_in = _members([rule]), _members(mixins)
    if rule.needs or not own.isdisjoint(inherited):
        return
    late = [each for each in mixins if each in rule.__mro__[rule.__mro__.index(Game) :]]
    if _members(each for each in mixins if each not in late).isdisjoint(inherited):
        if not _members(late).isdisjoint(inherited):
            raise InputError(f"{rule.__name__} must list {late[0].__name__} before its game")
        if members := own | mixed_in:
            name = min(_near_misses(members, known) or members)
            error = unknown_name("method", name, known)
            raise InputError(f"{rule.__name__} overrides nothing: {error}")
    elif misspelt := _near_misses(own - mixed_in - _names_used(mixins), known):
        raise InputError(f"{rule.__name__} has an {unknown_name('method', min(misspelt), known)}")


def _members(classes: Iterable[type]) -> set[str]:
    names = {name for each in classes for name in vars(each) if name[0] != "_"}
    return names - {"name", "needs", "conflicts"}


def _near_misses(names: Iterable[str], known: Iterable[str]) -> list[str]:
    return [name for name in names if difflib.get_close_matches(name, known, cutoff=0.85)]


def _names_used(classes: Iterable[type]) -> set[str]:
    members = [member for each in classes for member in vars(each).values()]
    methods = filter(inspect.isfunction, members)
    return {name for method in methods for name in names_in(method.__code__)}
