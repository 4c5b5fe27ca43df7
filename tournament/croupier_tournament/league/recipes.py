"""Recipes, which record how a league ran each version of a bot, so that a later league can too."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot
from croupier_tournament.store.paths import builds_folder


class Recipe(BaseModel):
    """How to find one version of a bot. It holds no code."""

    kind: Literal["in-process", "launched", "remote"]
    target: str = ""
    """An in-process bot's name or path, or else the path of the built copy.

    A relative path starts from the database's folder of builds, so the two can be moved together.
    """
    params: dict[str, Any] = {}
    command: tuple[str, ...] = ()
    speaks_lines: bool = False
    games: tuple[str, ...] = ()
    python: str | None = None
    toolchains: tuple[str, ...] = ()
    build_network: bool = False

    @classmethod
    def of(cls, bot: Entrant, database: Path) -> Self:
        """Describe a bot that has been admitted to the league in `database`."""
        if isinstance(bot, InProcessBot):
            target, params, _ = bot.spec or ("", {}, "")
            return cls(kind="in-process", target=target, params=params)
        if not isinstance(bot, LaunchedBot):
            return cls(kind="remote")
        assert bot.confinement is not None
        builds = builds_folder(database).resolve()
        return cls(
            kind="launched",
            target=str(
                bot.folder.relative_to(builds) if builds in bot.folder.parents else bot.folder
            ),
            params=dict(bot.params),
            command=bot.command,
            speaks_lines=bot.speaks_lines,
            games=bot.games,
            python=bot.confinement.python,
            toolchains=tuple(map(str, bot.confinement.toolchains)),
            build_network=bot.confinement.build_network,
        )
