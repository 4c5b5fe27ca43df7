"""Backing up a season's database while it is in use, and restoring it from a backup."""

import hashlib
import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import filelock

from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.system import network_disk
from croupier_tournament.season import clock
from croupier_tournament.season.roster import read_roster
from croupier_tournament.season.season import Season
from croupier_tournament.store.connections import has_wal
from croupier_tournament.store.copies import replace_database, staged_copy
from croupier_tournament.store.paths import all_paths, side_file
from croupier_tournament.store.season_store import SeasonStore

_SERVING, _PLAYING, _COPYING = ".serve.lock", ".lock", "-backup.lock"
_REFUSALS = {
    _SERVING: "is being served; stop `croupier season serve` first",
    _PLAYING: "is being played; wait for that run, or stop it",
    _COPYING: "is being backed up or restored; wait for that to end",
}


class Contents(NamedTuple):
    """What a backup holds."""

    teams: int
    versions: int
    waiting: int
    """How many uploads have yet to be checked."""


class _Identity(NamedTuple):
    """What tells one season from another. Until its first match, it has no name and no secret."""

    name: str | None
    secret_hash: str | None
    teams: set[str]

    @classmethod
    def of(cls, store: SeasonStore) -> "_Identity":
        secret_hash = store.secret().hash if store.rulesets() else None
        return cls(store.settings().get("name"), secret_hash, set(store.teams()))

    def could_become(self, later: "_Identity") -> bool:
        return (
            self.name in (None, later.name)
            and self.secret_hash in (None, later.secret_hash)
            and bool(self.teams & later.teams)
        )


def back_up(db: Path, out: Path) -> Contents:
    """Write a checked copy of a season's database, in place of any earlier backup of it at `out`.

    The league file is not read, so a mistake in it does not stop the backups.
    """
    if not os.path.exists(db):
        raise InputError(f"there is no {db} to back up; name the file of a season that has begun")
    with _reporting_file_errors(out), _holding(db, _COPYING), SeasonStore.reading(db) as store:
        _check_is_season(store)
        _check_destination(out, store)
        with staged_copy(store, out.resolve()) as partial:
            with SeasonStore.reading(partial, checked=True) as copy:
                damage = _damaged_upload(copy)
                contents = _contents(copy)
            if damage:
                raise sqlite3.DatabaseError(damage)
    return contents


def restore(season: Season, backup: Path) -> tuple[Contents, Path | None]:
    """Put a backup in the place of a season's database.

    Return what it holds, and the new name of the database that it replaces, if there was one.
    """
    db = season.db
    with _reporting_file_errors(db):
        if _belongs_to(db, backup):
            raise InputError(f"{backup} is part of the season's own database; name a backup")
        if os.path.isdir(db):
            raise InputError(f"{db} is a folder; move it away")
        if kind := network_disk(db):
            raise InputError(f"{db} is on a network disk ({kind}); move the season to a local one")
        with (
            _holding(db, _SERVING),
            _holding(db, _PLAYING),
            _holding(db, _COPYING),
            SeasonStore.reading(backup) as store,
        ):
            _check_is_season(store)
            _check_same_season(season, store)
            if damage := _damaged_upload(store):
                raise sqlite3.DatabaseError(damage)
            kept = _unused_name(db.resolve() if db.is_symlink() else db)
            replace_database(db, store, kept)
            return _contents(store), kept if kept.exists() else None


def _check_is_season(store: SeasonStore) -> None:
    if not store.teams():
        raise InputError(f"{store.path} holds no season, as it has no teams; check the path")


def _check_destination(out: Path, store: SeasonStore) -> None:
    """Refuse to write over anything but an earlier backup of the same season."""
    remedy = "give --out another name"
    if _belongs_to(store.path, out):
        raise InputError(f"{out} is part of the season's own database; {remedy}")
    if not os.path.isdir(out.parent):
        raise InputError(f"{out}: there is no folder {out.parent}; make it first")
    if has_wal(out):
        raise InputError(f"{out} has a -wal file, so it may be a database in use; {remedy}")
    if not os.path.lexists(out):
        return
    with suppress(InputError), SeasonStore.reading(out) as earlier:
        if _Identity.of(earlier).could_become(_Identity.of(store)):
            return
    raise InputError(f"{out} exists, and is not a sound backup of this season; {remedy}")


def _check_same_season(season: Season, backup: SeasonStore) -> None:
    found, league = _Identity.of(backup), season.league
    if found.name not in (None, league.name):
        raise InputError(
            f"{backup.path} holds the season `{found.name}`, and {league.path} is `{league.name}`;"
            " name a backup of this season"
        )
    if not found.teams & {team.name for team in read_roster(season.terms.roster)}:
        raise InputError(
            f"{backup.path} has none of the teams in {season.terms.roster};"
            " name a backup of this season"
        )
    # A server that is started after the database is lost makes an empty one, with a new secret.
    secrets = {found.secret_hash}
    with suppress(InputError), SeasonStore.reading(season.db) as current:
        if current.version_count():
            secrets.add(_Identity.of(current).secret_hash)
    if len(secrets - {None}) > 1:
        raise InputError(
            f"{backup.path} and {season.db} have different secrets, so they are different seasons;"
            f" if you do mean to replace {season.db}, move it and its -wal file away first"
        )


def _damaged_upload(store: SeasonStore) -> str | None:
    """Describe the first stored upload that no longer has its hash, if there is one."""
    for team in store.teams().values():
        for upload in store.uploads(team.id):
            is_stored = upload.reason is None
            if is_stored and hashlib.sha256(store.content(upload.id)).hexdigest() != upload.digest:
                return f"upload {upload.id}, of `{team.name}`, has changed"
    return None


def _contents(store: SeasonStore) -> Contents:
    waiting, teams = len(store.waiting_uploads()), store.teams().values()
    return Contents(sum(team.is_listed for team in teams), store.version_count() - waiting, waiting)


def _belongs_to(db: Path, path: Path) -> bool:
    """Tell whether a path is the database, one of the files beside it, or in one of its folders."""
    own = [*all_paths(db), *(side_file(db, suffix) for suffix in (*_REFUSALS, "-partial"))]
    with suppress(OSError):
        if path.samefile(db):
            return True
    return any(path.resolve().is_relative_to(each.resolve()) for each in own)


def _unused_name(db: Path) -> Path:
    stem = f"{db.stem}.replaced-{datetime.fromtimestamp(clock.now()):%Y%m%d-%H%M%S}"
    names = (db.with_name(f"{stem}{f'-{n}' if n else ''}.db") for n in itertools.count())
    return next(name for name in names if not os.path.lexists(name) and not has_wal(name))


@contextmanager
def _holding(db: Path, suffix: str) -> Iterator[None]:
    try:
        held = filelock.FileLock(side_file(db, suffix)).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{db} {_REFUSALS[suffix]}") from None
    except OSError as error:
        raise file_error(db, error) from error
    with held:
        yield


@contextmanager
def _reporting_file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:  # Before Python 3.13, a loop of links is the latter.
        raise file_error(path, error) from error
