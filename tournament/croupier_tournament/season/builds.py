"""The built copies of a season's uploads. Any of them can be made again from the database."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import filelock

from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink, Readiness
from croupier.files.reading import file_error
from croupier.launch.build import Built
from croupier.launch.native import remove_tree
from croupier.runner.prepare import PreparedBot, prepare_bots
from croupier_tournament.league.admission import absent_if_no_game
from croupier_tournament.league.isolation import build_copies
from croupier_tournament.league.load import League
from croupier_tournament.season.season import Season
from croupier_tournament.store.paths import builds_folder
from croupier_tournament.store.season_rows import Upload


class UploadBuilds:
    """Builds each upload in a folder of its own, so that no team waits for another's build."""

    def __init__(self, season: Season, database: Path | None = None) -> None:
        """The builds are kept beside `database`, which is the season's or else its final's."""
        self._season = season
        self._database = database or season.db
        self.folder = builds_folder(self._database).resolve()
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise file_error(self.folder, error) from error

    def probed(self, league: League, name: str, upload: Upload, output: OutputSink) -> PreparedBot:
        """Build an upload and start it once, to find out which of `league`'s games it plays."""
        bots, builder = [self._unread(name, upload)], partial(self._build, upload)
        [(bot, readiness)] = prepare_bots(bots, league.rulesets, league.settings, output, builder)
        return PreparedBot(bot, absent_if_no_game(readiness, league))

    def ready(self, name: str, upload: Upload, output: OutputSink) -> PreparedBot:
        """Return an accepted version, which sits out each ruleset in which it has not passed."""
        [(bot, failure)] = self._build(upload, [self._unread(name, upload)], output)
        identities = [ruleset.identity for ruleset in self._season.league.rulesets]
        sits_out = tuple(each for each in identities if not upload.rulesets.get(each))
        readiness = Readiness(absence=failure, sits_out=sits_out)
        return PreparedBot(replace(bot, fingerprint=upload.fingerprint), readiness)

    def remove(self, upload: Upload) -> None:
        """Delete an upload's build."""
        remove_tree(str(self._folder_of(upload)))

    def prune(self, playing: Iterable[Entrant]) -> None:
        """Delete every build but those of `playing`, of the latest versions and of waiting uploads.

        Only the holder of the runner's lock may call this, as nobody else can be using the rest.
        """
        # The folder is listed first, so that a build which begins meanwhile is not in the list.
        found = [path for path in self.folder.iterdir() if not path.name.endswith("lock")]
        with self._season.reading() as store:
            uploads = [*store.latest_versions().values(), *store.waiting_uploads()]
        folders = [bot.folder for bot in playing if isinstance(bot, LaunchedBot)]
        keep = {*map(self._folder_of, uploads), *folders, *(each.parent for each in folders)}
        for path in found:
            if path.with_suffix("") not in keep and not path.name.startswith("new-"):
                with suppress(OSError):
                    remove_tree(str(path)) if path.is_dir() else path.unlink()

    def _folder_of(self, upload: Upload) -> Path:
        # After a restore, an id can be given to a second upload, so the digest is needed too.
        return self.folder / f"upload-{upload.id}-{upload.digest[:12]}"

    def _unread(self, name: str, upload: Upload) -> LaunchedBot:
        source = self._folder_of(upload) / "source" / upload.file_name
        return LaunchedBot(name, "unread", (), source, source=source)

    def _build(
        self, upload: Upload, bots: Sequence[LaunchedBot], output: OutputSink
    ) -> list[Built]:
        folder, source = self._folder_of(upload), bots[0].folder
        try:
            source.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(source.parent / "lock"):
                if not os.path.exists(source):
                    with self._season.reading() as store:
                        (draft := source.with_name("draft")).write_bytes(store.content(upload.id))
                    draft.replace(source)
                return build_copies(self._season.league, self._database, folder, bots, output)
        except OSError as error:
            raise file_error(folder, error) from error
