"""A bot written in Python: a `choose` function, or a class with one instance for each match."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from croupier.errors import InputError, match_name
from croupier.match.turn import Outcome, Turn
from croupier.rules.options import convert_like
from croupier.rules.ruleset import RulesetInfo

CONCURRENT_TURNS = 64
"""How many turns a bot with `async def choose` thinks about at once."""


class Strategy:
    """A bot's code with its parameters bound. The host and the SDK both play through this."""

    def __init__(
        self,
        code: Callable[..., Any],
        params: Mapping[str, object],
        module: ModuleType | None = None,
        prepare: Callable[..., object] | None = None,
        version: int | Callable[[RulesetInfo], int] = 1,
    ) -> None:
        self._version = version
        self.keeps_state = isinstance(code, type)
        bound = _bind(code, params, skip=0 if self.keeps_state else 1)
        self._code = partial(code, **bound) if bound else code
        self.prepare = prepare and partial(prepare, **bound)
        """The hook to call with each ruleset before play, or None."""
        self._finish = getattr(code if self.keeps_state else module, "finish", None)
        self._instances: dict[tuple[int, int], Any] = {}

        def setting(name: str) -> Any:
            return getattr(code, name, getattr(module, name, None))

        games = setting("GAMES") or ()
        self.games = (games,) if isinstance(games, str) else tuple(games)
        if not all(isinstance(game, str) for game in self.games):
            raise InputError('`GAMES` must list the games that the bot plays, like ["pig"]')
        self.wants_history = bool(setting("WANTS_HISTORY"))
        self.has_finish = callable(self._finish)
        self.is_async = inspect.iscoroutinefunction(getattr(code, "choose", code))
        if self.is_async and inspect.iscoroutinefunction(self._finish):
            raise InputError("only `choose` may be async; write `def finish`")

    @classmethod
    def from_module(cls, module: ModuleType, params: Mapping[str, object]) -> Self:
        """Return the strategy that a bot's main file defines."""
        return cls(_find_bot_code(module, Path(str(module.__file__))), params, module)

    def version(self, ruleset: RulesetInfo) -> int:
        """Return the version of a registered bot's play in a ruleset."""
        return self._version(ruleset) if callable(self._version) else self._version

    def chooser(self, match: int, seat: int) -> Callable[[Turn], object]:
        """Return the function that decides for one seat of one match."""
        return partial(self._ask_instance, (match, seat)) if self.keeps_state else self._code

    def finish(self, outcome: Outcome) -> None:
        """Pass the outcome of a match to the bot's `finish`."""
        if self.keeps_state:
            self._instance((outcome.match, outcome.seat)).finish(outcome)
        elif self._finish:
            self._finish(outcome)

    def forget(self, match: int, seat: int) -> None:
        """Drop the instance that played a seat."""
        self._instances.pop((match, seat), None)

    def _ask_instance(self, key: tuple[int, int], turn: Turn) -> object:
        return self._instance(key).choose(turn)

    def _instance(self, key: tuple[int, int]) -> Any:
        if key not in self._instances:
            self._instances[key] = self._code()
        return self._instances[key]


def _find_bot_code(module: ModuleType, path: Path) -> Any:
    """Return the module's `choose`, or else its one most derived class with a `choose` method."""
    if callable(choose := getattr(module, "choose", None)):
        return choose
    classes = {
        each
        for each in vars(module).values()
        if isinstance(each, type) and each.__module__ == module.__name__ and hasattr(each, "choose")
    }
    leaves = classes - {base for each in classes for base in each.__mro__[1:]}
    if not leaves:
        raise InputError(f"{path.name} has no `choose`; write `def choose(turn):` in it")
    if len(leaves) > 1:
        raise InputError(f"{path.name} has several classes with `choose`; add `choose = TheOne`")
    return leaves.pop()


def _bind(code: Callable[..., Any], params: Mapping[str, object], skip: int) -> dict[str, object]:
    """Match parameters to the code's keyword arguments, each with the type of its default."""
    arguments = list(inspect.signature(code).parameters.values())
    if len(arguments) < skip:
        raise InputError("`choose` must take the turn; write `def choose(turn):`")
    named = {a.name: a for a in arguments[skip:] if a.kind not in (a.VAR_POSITIONAL, a.VAR_KEYWORD)}
    takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in arguments)
    bound = {}
    for typed, value in params.items():
        name = typed if takes_any else match_name("parameter", typed, named)
        default = named[name].default if name in named else None
        # A parameter whose default is an int, such as 20, also accepts a float, such as 20.5.
        is_fraction = type(default) is int and type(value) is float
        bound[name] = convert_like(
            f"parameter `{name}`", value, like=0.0 if is_fraction else default
        )
    for name, argument in named.items():
        if argument.default is argument.empty and name not in bound:
            raise InputError(f"parameter `{name}` has no default; add `:{name}=VALUE` to the bot")
    return bound
