"""Finding and loading plugins, and validating what their `register_*` hooks return.

A plugin that fails is recorded with its error, and does not affect the others.
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from croupier.console.stdout import divert_stdout
from croupier.errors import InputError, describe_error, unknown_name
from croupier.plugins import hooks
from croupier.plugins.formats import Format
from croupier.plugins.overrides import check_overrides
from croupier.rules.game import Game, HouseRule
from croupier.rules.plugin_module import load_plugin_module
from croupier.rules.values import Values

ENTRY_POINT_GROUP = "croupier"


class RegisteredName(NamedTuple):
    """The key under which a plugin registers something, such as `("bot", "hold-at", "pig")`.

    `game` is set for house rules and for bots of one game, whose names need be unique only there.
    """

    kind: str
    name: str
    game: str | None = None

    def __str__(self) -> str:
        return f"{self.kind} `{self.name}`" + (f" of `{self.game}`" if self.game else "")


@dataclass
class Plugin:
    """A plugin and what it provides. If it failed to load, `error` says why."""

    name: str
    origin: str
    """The name of its package, or the path of its file."""
    version: str
    """Its package's version, or its file's SHA-256."""
    source: bytes | None = None
    """The file's content, if it is a single file."""
    error: str | None = None
    provides: dict[RegisteredName, Any] = field(default_factory=dict)


class PluginLoader:
    """Loads plugins into a pluggy manager of its own."""

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager("croupier")
        self.manager.add_hookspecs(hooks)

    def installed(self) -> Iterator[Plugin]:
        """Load the plugins that installed packages declare as entry points, in order of name."""
        # A package's metadata is parsed again at each read, and it may have many plugins.
        metadata_of = cache(attrgetter("metadata"))
        for point in sorted(metadata.entry_points(group=ENTRY_POINT_GROUP), key=lambda p: p.name):
            package = metadata_of(point.dist)
            yield self._load(Plugin(point.name, package["Name"], package["Version"]), point.load)

    def file(self, path: Path, source: bytes) -> Plugin:
        """Load a single file."""
        plugin = Plugin(
            path.name, os.path.realpath(path), hashlib.sha256(source).hexdigest(), source
        )
        return self._load(plugin, lambda: load_plugin_module(plugin.origin, source))

    def _load(self, plugin: Plugin, load: Callable[[], object]) -> Plugin:
        key = f"{plugin.name} from {plugin.origin}"
        try:
            with divert_stdout():
                module = load()
                self.manager.register(module, key)
                self._check_hooks(module)
                plugin.provides = self._collect(module)
        except (Exception, SystemExit) as error:
            plugin.error = describe_error(error)
            if self.manager.has_plugin(key):
                self.manager.unregister(name=key)
        return plugin

    def _check_hooks(self, module: object) -> None:
        known = [name for name, caller in vars(self.manager.hook).items() if caller.has_spec()]
        callers = self.manager.get_hookcallers(module)
        if not callers:
            raise InputError("it has no hooks; mark each one with `@croupier.hookimpl`")
        for caller in callers:
            optional = any(each.optionalhook for each in caller.get_hookimpls())
            if not caller.has_spec() and not optional:
                raise unknown_name("hook", caller.name, known)
            # Each plugin is called by itself, so a wrapper would have nothing to wrap.
            if any(each.wrapper or each.hookwrapper for each in caller.get_hookimpls()):
                raise InputError(f"`{caller.name}` cannot be a wrapper; make it a plain function")

    def _collect(self, module: object) -> dict[RegisteredName, Any]:
        """Call one plugin's `register_*` hooks, and return what they provide, by name."""
        others = [other for other in self.manager.get_plugins() if other is not module]
        provides: dict[RegisteredName, Any] = {}
        for hook, validate in _VALIDATORS.items():
            caller = self.manager.subset_hook_caller(hook, others)
            # pluggy drops a result of None. Restore it, so that a forgotten `return` is reported.
            for answer in caller() or [None for _ in caller.get_hookimpls()]:
                shape, word = (Mapping, "dict") if hook in _DICT_HOOKS else (Iterable, "list")
                if not isinstance(answer, shape):
                    raise InputError(f"`{hook}` must return a {word}, not {answer!r}")
                for item in answer.items() if isinstance(answer, Mapping) else answer:
                    key, thing = validate(item)
                    if provides.setdefault(key, thing) is not thing:
                        raise InputError(f"it registers {key} twice; rename one")
        return provides


def _validate_game(game: object) -> tuple[RegisteredName, object]:
    if not (isinstance(game, type) and issubclass(game, Game)) or issubclass(game, HouseRule):
        raise InputError(f"`register_games` must return subclasses of Game, not {game!r}")
    _check_seat_counts(game)
    return RegisteredName("game", _checked_name(game, "id")), game


def _validate_house_rule(rule: Any) -> tuple[RegisteredName, object]:
    if not (isinstance(rule, type) and issubclass(rule, HouseRule) and issubclass(rule, Game)):
        raise InputError(f"{rule!r} must be written like `class MyRule(HouseRule, Pig)`")
    if isinstance(rule.needs, str) or isinstance(rule.conflicts, str):
        raise InputError(f"the `needs` and `conflicts` of {rule.__name__} must be lists of names")
    _check_seat_counts(rule)
    check_overrides(rule)
    return RegisteredName("house rule", _checked_name(rule, "name"), rule.id), rule


def _check_seat_counts(game: type[Game]) -> None:
    counts = game.seat_counts if isinstance(game.seat_counts, Collection) else ()
    if not counts or not all(isinstance(count, int) and count > 0 for count in counts):
        raise InputError(f"{game.__name__} needs `seat_counts` like `range(2, 7)`")


def _validate_bot(bot: object) -> tuple[RegisteredName, object]:
    if not isinstance(bot, hooks.Bot):
        raise InputError(f"`register_bots` must return Bot objects, not {bot!r}")
    if not (isinstance(bot.version, int) or callable(bot.version)):
        raise InputError(f"bot `{bot.name}` needs a whole number as its `version`")
    return RegisteredName("bot", _checked_name(bot, "name"), bot.game), bot


def _validate_format(format: object) -> tuple[RegisteredName, object]:
    if not (isinstance(format, type) and issubclass(format, Format)):
        raise InputError(f"`register_formats` must return subclasses of Format, not {format!r}")
    if missing := sorted(format.__abstractmethods__):
        raise InputError(f"{format.__name__} needs a `{missing[0]}` method")
    return RegisteredName("format", _checked_name(format, "name")), format


def _validate_values(item: tuple[object, object]) -> tuple[RegisteredName, object]:
    game, values = item
    if not (isinstance(game, str) and isinstance(values, type) and issubclass(values, Values)):
        raise InputError(f"`register_values` must map game ids to subclasses of Values: {item!r}")
    return RegisteredName("value table", game), values


def _validate_picture(item: tuple[object, object]) -> tuple[RegisteredName, object]:
    game, function = item
    if not (isinstance(game, str) and callable(function)):
        raise InputError(f"`register_pictures` must map game ids to functions: {item!r}")
    return RegisteredName("picture", game), function


def _validate_report(item: tuple[object, object]) -> tuple[RegisteredName, object]:
    title, function = item
    if not isinstance(title, str) or not callable(function):
        raise InputError(f"`register_reports` must map titles to functions: {item!r}")
    return RegisteredName("report", title), function


def _validate_command(item: tuple[str, object]) -> tuple[RegisteredName, object]:
    words, function = item
    if not re.fullmatch(r"[a-z][a-z-]*( [a-z][a-z-]*)?", words) or not callable(function):
        raise InputError(
            f"`register_commands` must map one or two lower-case words to a function: `{words}`"
        )
    return RegisteredName("command", words), function


def _checked_name(thing: object, attribute: str) -> str:
    name = getattr(thing, attribute, None)
    if not isinstance(name, str) or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        owner = getattr(thing, "__name__", "a bot")
        raise InputError(f"the `{attribute}` of {owner} must be like `my-name`, not {name!r}")
    return name


_VALIDATORS: dict[str, Callable[[Any], tuple[RegisteredName, object]]] = {
    "register_games": _validate_game,
    "register_house_rules": _validate_house_rule,
    "register_bots": _validate_bot,
    "register_formats": _validate_format,
    "register_values": _validate_values,
    "register_pictures": _validate_picture,
    "register_reports": _validate_report,
    "register_commands": _validate_command,
}
_DICT_HOOKS = {"register_values", "register_pictures", "register_reports", "register_commands"}
