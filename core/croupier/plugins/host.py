"""The host: the registry of everything that plugins provide, looked up by name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error, errors_about, match_name
from croupier.files.reading import read_bytes
from croupier.plugins.hooks import Bot
from croupier.plugins.loader import Plugin, PluginLoader, RegisteredName
from croupier.rules.compose import compose
from croupier.rules.game import Game, HouseRule
from croupier.rules.plugin_module import PluginFile
from croupier.rules.ruleset import Ruleset, RulesetInfo
from croupier.rules.values import Values

if TYPE_CHECKING:
    from croupier.replays.replay import Replay


class Host:
    """The registry of the games, house rules and bots that plugins provide. It builds rulesets.

    `Host()` loads every installed plugin, and `Host(["my_rule.py"])` loads single-file plugins as
    well. A plugin that fails to load provides nothing, and the others still work. A file that
    cannot be read raises InputError.
    """

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self._loader = PluginLoader()
        self.learned_values: dict[str, Values] = {}
        """Values from files, by their ruleset's identity. They take the place of a plugin's."""
        self.plugins = list(self._loader.installed())
        for file in files:
            self.add_file(Path(file))

    def __getstate__(self) -> list[tuple[str, str, bytes | None]]:
        return [(plugin.name, plugin.origin, plugin.source) for plugin in self.plugins]

    def __setstate__(self, plugins: list[tuple[str, str, bytes | None]]) -> None:
        self._loader = PluginLoader()
        self.learned_values = {}
        installed = self._loader.installed()
        self.plugins = [each for each in installed if (each.name, each.origin, None) in plugins]
        for _, origin, source in plugins:
            if source is not None:
                self.plugins.append(self._loader.file(Path(origin), source))

    @property
    def files(self) -> list[Plugin]:
        """The plugins that are single files, with any that did not load."""
        return [plugin for plugin in self.plugins if plugin.source is not None]

    @property
    def rule_files(self) -> tuple[PluginFile, ...]:
        """The single-file plugins that provide a game or a house rule."""
        return tuple(
            PluginFile(plugin.name, plugin.source)
            for plugin in self.plugins
            if plugin.source and any(key.kind in ("game", "house rule") for key in plugin.provides)
        )

    def add_file(self, path: Path) -> Plugin:
        """Load a single-file plugin, unless it is loaded already."""
        source = read_bytes(path)
        for plugin in self.plugins:
            if plugin.origin == os.path.realpath(path):
                return plugin
        self.plugins.append(self._loader.file(path, source))
        return self.plugins[-1]

    def ruleset(
        self,
        game: str,
        rules: Iterable[str] = (),
        options: Mapping[str, object] | None = None,
        seats: int | None = None,
        *,
        rank_by: str | None = None,
        recorded: bool = False,
    ) -> Ruleset:
        """Build a Ruleset from a game's id, the names of house rules, and values for options.

        The order of `rules` does not matter, and any house rules that they need are added. `seats`
        defaults to the fewest that the rules and options allow, but to 1 only if no other will do.
        `rank_by` is `"wins"` or `"score"`, and defaults to the game's own. An unknown name or an
        invalid combination raises InputError.

        Pass `recorded` if `options` come from a replay or from standings. An option that was added
        to the rules later then has the value that they had `formerly`, and not its default.

        >>> print(Host().ruleset("pig", rules=["one-die"], options={"goal": 50}, seats=3))
        pig + one-die (goal=50, seats=3)
        """
        with errors_about("id"):
            cls = self.game(game)
        with errors_about("rules"):
            ordered = self._house_rules(cls.id, rules)
        return compose(cls, ordered, options or {}, seats, rank_by, recorded=recorded)

    def ruleset_of(self, played: Replay | RulesetInfo) -> Ruleset:
        """Rebuild the playable ruleset of a replay or of a stored description."""
        try:
            return self.ruleset(
                played.game, played.rules, played.options, played.seats, recorded=True
            )
        except InputError as error:
            advice = "if it came from a single-file plugin, name that file with --plugin"
            raise InputError(f"{error} ({advice})") from None

    def accepts_defaults(self, game: str) -> bool:
        """Tell whether a game has no objection to its defaults, as for a library that it lacks."""
        try:
            self.ruleset(game)
        except InputError as error:
            return error.about != ("options",)  # Any other error is for the caller to meet.
        return True

    def game(self, name: str) -> type[Game]:
        """Find a game's class by the id that a person typed."""
        game: type[Game] = self.find("game", name)
        return game

    def _house_rules(self, game: str, names: Iterable[str]) -> list[type[HouseRule]]:
        """Find the named house rules and those that they need, in the order that they apply."""
        known = self.names("house rule", game)
        pending: dict[str, type[HouseRule]] = {}
        wanted = [self.find("house rule", name, game) for name in names]
        while wanted:
            rule = wanted.pop()
            if rule.name in pending:
                continue
            pending[rule.name] = rule
            for need in rule.needs:
                if need not in known:
                    raise InputError(
                        f"house rule `{rule.name}` needs `{need}`, which is not installed;"
                        f" add its plugin, or choose from {', '.join(known)}"
                    )
                wanted.append(self.find("house rule", need, game))
        return _in_dependency_order(pending)

    def bots(self, name: str) -> dict[str | None, Bot]:
        """Return the bots of this name, by game id. A bot for every game has the key None."""
        games = {key.game for key in self._owners_by_name() if key[:2] == ("bot", name)}
        return {game: self.registered(RegisteredName("bot", name, game)) for game in games}

    def default_opponent(self, game: str) -> str:
        """Name a game's default opponent: `baseline` if it has one, and otherwise `random`."""
        return "baseline" if "baseline" in self.names("bot", game) else "random"

    def values(self, game: str) -> type[Values] | None:
        """Return the Values subclass that is registered for a game, or None."""
        values: type[Values] | None = self._if_registered(RegisteredName("value table", game))
        return values

    def picture(self, game: str) -> Callable[..., Any] | None:
        """Find the function that draws a game, if there is one."""
        picture: Callable[..., Any] | None = self._if_registered(RegisteredName("picture", game))
        return picture

    def _if_registered(self, key: RegisteredName) -> Any:
        return self.registered(key) if key in self._owners_by_name() else None

    def file_hashes(self, kind: str, name: str) -> list[str]:
        """List the hashes of the single-file plugins that register this kind and name."""
        return [f.version for f in self.files if (kind, name) in {c[:2] for c in f.provides}]

    def names(self, kind: str, game: str | None = None) -> list[str]:
        """List the registered names of a kind, such as `bot`. With a `game`, only those for it."""
        keys = [key for key in self._owners_by_name() if key.kind == kind]
        return sorted({c.name for c in keys if game is None or c.game in (None, game)})

    def find(self, kind: str, typed: str, game: str | None = None) -> Any:
        """Find a game, house rule, format or command by the name that a person typed."""
        return self.registered(
            RegisteredName(kind, match_name(kind, typed, self.names(kind, game)), game)
        )

    def registered(self, key: RegisteredName) -> Any:
        """Return what is registered under a name. Raise InputError if several plugins claim it."""
        if clash := self.clashes().get(key):
            raise InputError(clash)
        return next(plugin.provides[key] for plugin in self.plugins if key in plugin.provides)

    def clashes(self) -> dict[RegisteredName, str]:
        """Return an error message for each name that more than one plugin registers."""
        return {
            key: f"{key} is claimed by both {' and '.join(owners)}; rename or remove one"
            for key, owners in self._owners_by_name().items()
            if len(owners) > 1
        }

    def _owners_by_name(self) -> dict[RegisteredName, list[str]]:
        owners: dict[RegisteredName, list[str]] = {}
        for plugin in self.plugins:
            for key in plugin.provides:
                owners.setdefault(key, []).append(f"`{plugin.name}` ({plugin.origin})")
        return owners

    @property
    def has_listeners(self) -> bool:
        """Whether any plugin implements `match_finished`."""
        return bool(self._loader.manager.hook.match_finished.get_hookimpls())

    def notify_match_finished(self, replay: Replay) -> None:
        """Call each plugin's `match_finished`. If one raises, log it and call the rest."""
        # pluggy lists hooks in reverse calling order, allowing for `tryfirst` and `trylast`.
        for listener in reversed(self._loader.manager.hook.match_finished.get_hookimpls()):
            try:
                listener.function(*[replay for _ in listener.argnames])
            except Exception as error:
                log = get_logger().bind(plugin=listener.plugin_name, match=replay.match)
                log.warning("match_finished failed", error=describe_error(error))


def _in_dependency_order(pending: dict[str, type[HouseRule]]) -> list[type[HouseRule]]:
    """Sort house rules topologically by their `needs`, breaking ties by name. Empties the dict."""
    ordered = []
    while pending:
        ready = [name for name, rule in pending.items() if not pending.keys() & set(rule.needs)]
        if not ready:
            cycle = ", ".join(f"`{name}`" for name in sorted(pending))
            raise InputError(f"house rules {cycle} need each other in a cycle; fix their `needs`")
        ordered.append(pending.pop(min(ready)))
    return ordered
