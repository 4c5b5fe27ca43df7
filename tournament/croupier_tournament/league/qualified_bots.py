"""Finding again the very version of a bot that played in an earlier league or season."""

import json
import os
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, LaunchedBot, RemoteBot, versioned
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.plugins.host import Host
from croupier_tournament.league.load import BotOrigin, League
from croupier_tournament.league.recipes import Recipe
from croupier_tournament.store.paths import builds_folder
from croupier_tournament.store.season_store import SeasonStore


class QualifiedBots:
    """Makes entrants of the versions that a database has run or stored."""

    def __init__(self, store: SeasonStore, league: League, host: Host, database: Path) -> None:
        """`store` is the earlier database. `league` and `database` are the later league's."""
        self._store, self._league, self._host = store, league, host
        self._uploads_folder = builds_folder(database).resolve() / "qualified"

    def find(self, name: str, fingerprint: str) -> tuple[Entrant, BotOrigin]:
        """Return a version, and where its code comes from.

        A bot that the league file lists is used only if the database cannot supply the version. Its
        fingerprint is known once it has been copied, and is checked then.
        """
        recipe = self._recipe(name, fingerprint)
        if upload := self._upload(name, fingerprint, recipe):
            return upload, BotOrigin.UPLOAD
        if fingerprint == RemoteBot.fingerprint:
            return RemoteBot(name), BotOrigin.SOURCE
        listed = next((bot for bot in self._league.bots if bot.name == name), None)
        if (
            recipe
            and recipe.kind == "launched"
            and (built := self._built(name, fingerprint, recipe))
        ):
            # Grants come only from this league's file, and never from the earlier database.
            grants = listed.grants if isinstance(listed, LaunchedBot) else built.grants
            return replace(built, grants=grants), BotOrigin.BUILT_COPY
        if recipe and recipe.kind == "in-process":
            with suppress(InputError) if listed else nullcontext():
                spec = BotSpec(recipe.target, recipe.params)
                rulesets = [info for info, _ in self._store.listed_rulesets().values()]
                found = versioned(find_entrant(self._host, spec, name, trusted=True), rulesets)
                if found.fingerprint == fingerprint or not listed:
                    return found, BotOrigin.SOURCE
        if listed:
            return listed, BotOrigin.SOURCE
        raise InputError(
            f"{builds_folder(self._store.path)} has no copy of it that can be found;"
            " list the bot in this file as the qualifier's file does"
        )

    def token_hash(self, name: str) -> str | None:
        """Return the hash of a remote bot's token, if it has one."""
        if team := self._store.teams().get(name):
            return team.token_hash
        bots = self._store.bots()
        return next((h for h, id in self._store.tokens().items() if bots[id].name == name), None)

    def _recipe(self, name: str, fingerprint: str) -> Recipe | None:
        text = self._store.recipe(name, fingerprint)
        try:
            return Recipe.model_validate(json.loads(text)) if text else None
        except ValueError:
            raise InputError("its record is damaged; restore the database from a copy") from None

    def _upload(self, name: str, fingerprint: str, recipe: Recipe | None) -> LaunchedBot | None:
        """Write out a team's upload, to be built again, as a season deletes its older builds."""
        team = self._store.teams().get(name)
        for upload in self._store.uploads(team.id) if team else ():
            if upload.version and upload.fingerprint == fingerprint:
                source = self._uploads_folder / upload.digest[:20] / upload.file_name
                try:
                    self._uploads_folder.parent.mkdir(mode=0o700, exist_ok=True)
                    source.parent.mkdir(parents=True, exist_ok=True)
                    source.write_bytes(self._store.content(upload.id))
                except OSError as error:
                    raise file_error(source, error) from error
                confinement = self._confinement(recipe) if recipe else None
                return LaunchedBot(
                    name, "unread", (), source, source=source, confinement=confinement
                )
        return None

    def _built(self, name: str, fingerprint: str, recipe: Recipe) -> LaunchedBot | None:
        if not os.path.isdir(folder := builds_folder(self._store.path).resolve() / recipe.target):
            return None
        return LaunchedBot(
            name,
            fingerprint,
            recipe.command,
            folder,
            recipe.params,
            speaks_lines=recipe.speaks_lines,
            games=recipe.games,
            confinement=self._confinement(recipe),
        )

    def _confinement(self, recipe: Recipe) -> Confinement:
        """Return this league's confinement, with the programs that the bot had before."""
        own = self._league.confinement
        return replace(
            own,
            python=own.python or recipe.python,
            toolchains=(*own.toolchains, *map(Path, recipe.toolchains)),
            build_network=own.build_network or recipe.build_network,
        )
