"""Everything that the plugins bring, by name."""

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
from croupier.rules.ruleset import Ruleset, RulesetInfo
from croupier.rules.values import Values

if TYPE_CHECKING:
    from croupier.replays.replay import Replay


class Host:
    """The installed plugins, and any single files that are added."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self._loader = PluginLoader()
        self.plugins = list(self._loader.installed())
        for file in files:
            self.add_file(Path(file))

    @property
    def files(self) -> list[Plugin]:
        """The plugins that are single files, with any that did not load."""
        return [plugin for plugin in self.plugins if plugin.source is not None]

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
    ) -> Ruleset:
        """Put a game together with house rules and options.

        `seats` defaults to the fewest that the game allows, and at least 2.
        """
        with errors_about("id"):
            cls = self.game(game)
        with errors_about("rules"):
            ordered = self._house_rules(cls.id, rules)
        return compose(cls, ordered, options or {}, seats)

    def ruleset_of(self, played: Replay | RulesetInfo) -> Ruleset:
        """Put together again a ruleset that was stored."""
        try:
            return self.ruleset(played.game, played.rules, played.options, played.seats)
        except InputError as error:
            advice = "if it came from a single-file plugin, name that file with --plugin"
            raise InputError(f"{error} ({advice})") from None

    def game(self, name: str) -> type[Game]:
        """Find a game."""
        game: type[Game] = self.find("game", name)
        return game

    def _house_rules(self, game: str, names: Iterable[str]) -> list[type[HouseRule]]:
        """Find house rules and those that they need, in order of need and then of name."""
        known = self.names("house rule", game)
        waiting: dict[str, type[HouseRule]] = {}
        wanted = [self.find("house rule", name, game) for name in names]
        while wanted:
            rule = wanted.pop()
            if rule.name in waiting:
                continue
            waiting[rule.name] = rule
            for need in rule.needs:
                if need not in known:
                    raise InputError(
                        f"house rule `{rule.name}` needs `{need}`, which is not installed;"
                        f" add its plugin, or choose from {', '.join(known)}"
                    )
                wanted.append(self.find("house rule", need, game))
        return _in_order_of_need(waiting)

    def bots(self, name: str) -> dict[str | None, Bot]:
        """Find the bots of one name, by their game. The key None is for every game."""
        games = {claim.game for claim in self._claims() if claim[:2] == ("bot", name)}
        return {game: self.registered(RegisteredName("bot", name, game)) for game in games}

    def usual_bot(self, game: str) -> str:
        """Name the opponent for someone who has chosen none."""
        return "baseline" if "baseline" in self.names("bot", game) else "random"

    def values(self, game: str) -> type[Values] | None:
        """Find what gives a game's winning chances, if anything does."""
        values: type[Values] | None = self._if_claimed(RegisteredName("value table", game))
        return values

    def picture(self, game: str) -> Callable[..., Any] | None:
        """Find the function that draws a game, if there is one."""
        picture: Callable[..., Any] | None = self._if_claimed(RegisteredName("picture", game))
        return picture

    def _if_claimed(self, claim: RegisteredName) -> Any:
        return self.registered(claim) if claim in self._claims() else None

    def file_hashes(self, kind: str, name: str) -> list[str]:
        """List the hashes of the single-file plugins that bring something of this name."""
        return [f.version for f in self.files if (kind, name) in {c[:2] for c in f.provides}]

    def names(self, kind: str, game: str | None = None) -> list[str]:
        """List the names of one kind: those for `game`, or for any game if it is None."""
        claims = [claim for claim in self._claims() if claim.kind == kind]
        return sorted({c.name for c in claims if game is None or c.game in (None, game)})

    def find(self, kind: str, typed: str, game: str | None = None) -> Any:
        """Find a game, house rule or command by the name that a person typed."""
        return self.registered(
            RegisteredName(kind, match_name(kind, typed, self.names(kind, game)), game)
        )

    def registered(self, claim: RegisteredName) -> Any:
        """Return the one thing that has this name."""
        if clash := self.clashes().get(claim):
            raise InputError(clash)
        return next(plugin.provides[claim] for plugin in self.plugins if claim in plugin.provides)

    def clashes(self) -> dict[RegisteredName, str]:
        """Describe each name that more than one plugin claims."""
        return {
            claim: f"{claim} is claimed by both {' and '.join(owners)}; rename or remove one"
            for claim, owners in self._claims().items()
            if len(owners) > 1
        }

    def _claims(self) -> dict[RegisteredName, list[str]]:
        owners: dict[RegisteredName, list[str]] = {}
        for plugin in self.plugins:
            for claim in plugin.provides:
                owners.setdefault(claim, []).append(f"`{plugin.name}` ({plugin.origin})")
        return owners

    @property
    def has_listeners(self) -> bool:
        """Whether any plugin wants to hear of finished matches."""
        return bool(self._loader.manager.hook.match_finished.get_hookimpls())

    def announce(self, replay: Replay) -> None:
        """Tell the plugins of a finished match. One that throws is named, and the rest hear."""
        # pluggy lists them last first, with `tryfirst` and `trylast` taken into account.
        for listener in reversed(self._loader.manager.hook.match_finished.get_hookimpls()):
            try:
                listener.function(*[replay for _ in listener.argnames])
            except Exception as error:
                log = get_logger().bind(plugin=listener.plugin_name, match=replay.match)
                log.warning("match_finished failed", error=describe_error(error))


def _in_order_of_need(waiting: dict[str, type[HouseRule]]) -> list[type[HouseRule]]:
    ordered = []
    while waiting:
        free = [name for name, rule in waiting.items() if not waiting.keys() & set(rule.needs)]
        if not free:
            circle = ", ".join(f"`{name}`" for name in sorted(waiting))
            raise InputError(f"house rules {circle} need each other in a circle; fix their `needs`")
        ordered.append(waiting.pop(min(free)))
    return ordered
