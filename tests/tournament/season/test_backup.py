import itertools
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import filelock
import pytest
from scripted_season import ScriptedSeason

from croupier import InputError
from croupier_tournament.season.backup import back_up, restore
from croupier_tournament.store.season_store import SeasonStore

DB, BACKUP = Path("autumn.db"), Path("backup.db")


@pytest.fixture
def season():
    """A season with two uploads, of which the backup has the first."""
    season = ScriptedSeason()
    season.accept("ants", b"first upload")
    back_up(DB, BACKUP)
    season.accept("ants", b"second upload")
    return season


def uploads_in(path):
    with SeasonStore.reading(Path(path)) as store:
        return [store.content(each.id) for each in store.uploads(store.teams()["ants"].id)]


def files():
    paths = (path for path in Path().iterdir() if path.is_file() and path.suffix != ".lock")
    return {path.name: path.read_bytes() for path in paths}


def leave_a_log(season):
    """Make the files as a killed server leaves them, with a third upload only in the log."""
    with season.season.reading():
        season.accept("ants", b"third upload")
        log, before = Path("autumn.db-wal").read_bytes(), DB.read_bytes()
    DB.write_bytes(before)
    Path("autumn.db-wal").write_bytes(log)


def break_a_page():
    content = DB.read_bytes()
    DB.write_bytes(content[:8192] + bytes(4096) + content[12288:])


def test_a_backup_of_a_running_season_is_one_private_file_with_every_upload(season, croupier):
    season.file.write_text("half an edit")
    with SeasonStore.writing(DB) as runner:
        season.accept("ants", b"only in the log")
        with runner.transaction():
            runner.update_settings({"name": "uncommitted"})
            printed = croupier.json("season", "backup", "autumn.toml", "--out", BACKUP)
    assert printed == {"file": "backup.db", "teams": 4, "versions": 3, "waiting": 0}
    assert list(Path().glob("backup*")) == [BACKUP]
    assert BACKUP.stat().st_mode & 0o777 == 0o600
    assert uploads_in(BACKUP) == [b"first upload", b"second upload", b"only in the log"]


def test_a_backup_overwrites_nothing_but_an_earlier_one(season, croupier):
    ScriptedSeason("spring.toml")
    Path("link.db").symlink_to(DB)
    Path("loop.db").symlink_to("loop.db")
    Path("same.db").hardlink_to(DB)
    with closing(sqlite3.connect("other.db")) as db:
        db.execute("CREATE TABLE marks (mark)")
    before = files()
    own = ["autumn.db", "autumn.db-wal", "autumn.db.serve.lock", "link.db", "same.db"]
    for out in [*own, "roster.csv", "other.db", "spring.db", "loop.db", ".", "no/b.db", "b" * 300]:
        error = croupier("season", "backup", "autumn.toml", "--out", out, code=2).stderr
        assert error.count("\n") == 1, out
    assert files() == before


def test_a_changed_upload_is_neither_backed_up_nor_restored(season):
    sound = BACKUP.read_bytes()
    DB.write_bytes(DB.read_bytes().replace(b"first upload", b"first uploaD"))
    with pytest.raises(InputError, match=r"^autumn\.db: upload 1, of `ants`, has changed"):
        back_up(DB, BACKUP)
    assert [path.read_bytes() for path in Path().glob("backup*")] == [sound]
    for damaged in (sound.replace(b"first upload", b"first uploaD"), sound[:-4096]):
        BACKUP.write_bytes(damaged)
        before = files()
        with pytest.raises(InputError, match=r"^backup\.db: .*damaged"):
            restore(season.season, BACKUP)
        assert files() == before


def test_a_restore_keeps_the_database_that_it_replaces(season, croupier):
    leave_a_log(season)
    first, second = (croupier.json("season", "restore", "autumn.toml", BACKUP) for _ in range(2))
    assert len(uploads_in(first["replaced"])) == 3
    assert uploads_in(second["replaced"]) == uploads_in(DB) == [b"first upload"]
    assert {Path(each).stat().st_mode & 0o777 for each in (DB, first["replaced"])} == {0o600}
    assert season.accept("ants").version == 2


def test_a_damaged_database_is_kept_with_its_log(season):
    leave_a_log(season)
    break_a_page()
    before = files()
    _, kept = restore(season.season, BACKUP)
    assert kept.read_bytes() == before["autumn.db"]
    assert Path(f"{kept}-wal").read_bytes() == before["autumn.db-wal"]
    assert uploads_in(DB) == [b"first upload"]


def test_a_lost_database_is_restored_even_if_an_empty_one_has_taken_its_place(season, croupier):
    DB.unlink()
    assert "kept" not in croupier("season", "restore", "autumn.toml", BACKUP).stdout
    assert uploads_in(DB) == [b"first upload"]
    DB.unlink()
    ScriptedSeason()
    with pytest.raises(InputError, match="not a sound backup of this season"):
        back_up(DB, BACKUP)
    assert "is kept as" in croupier("season", "restore", "autumn.toml", BACKUP).stdout
    assert uploads_in(DB) == [b"first upload"]


def test_only_this_seasons_backup_is_restored(season):
    ScriptedSeason("spring.toml")
    with pytest.raises(InputError, match="different secrets"):
        restore(season.season, Path("spring.db"))
    with pytest.raises(InputError, match="the season's own database"):
        restore(season.season, DB)
    Path("roster.csv").write_text("team,id\nowls,1\n")
    with pytest.raises(InputError, match="none of the teams"):
        restore(season.season, BACKUP)
    with SeasonStore.sharing(BACKUP) as store, store.transaction():
        store.update_settings({"name": "Spring"})
    with pytest.raises(InputError, match="holds the season `Spring`"):
        restore(season.season, BACKUP)
    assert len(uploads_in(DB)) == 2


def test_a_season_that_is_in_use_is_not_restored(season, monkeypatch):
    monkeypatch.setattr("croupier_tournament.store.copies._BUSY_MILLISECONDS", 0)
    for use, refusal in (
        (filelock.FileLock("autumn.db.serve.lock"), "being served"),
        (SeasonStore.writing(DB), "being played"),
        (SeasonStore.sharing(DB), r"^autumn\.db: .*close the other program"),
    ):
        with use, pytest.raises(InputError, match=refusal):
            restore(season.season, BACKUP)
    assert len(uploads_in(DB)) == 2
    assert list(Path().glob("*replaced*")) == []


def restore_until_killed(season, step):
    """Restore in a child process, which dies at that step on a file. Tell whether it did."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -9
    steps = itertools.count()

    def die(event, arguments):
        is_removal = event == "os.remove" and os.path.exists(arguments[0])
        if (is_removal or event in ("os.rename", "os.link")) and next(steps) == step:
            os.kill(os.getpid(), 9)

    try:
        sys.addaudithook(die)
        restore(season.season, BACKUP)
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_restore_that_is_killed_loses_nothing(season, is_damaged, tmp_path, monkeypatch):
    leave_a_log(season)
    if is_damaged:
        break_a_page()
    start = files()
    for step in itertools.count():
        (folder := tmp_path / str(step)).mkdir()
        monkeypatch.chdir(folder)
        for name, content in start.items():
            Path(name).write_bytes(content)
        if not restore_until_killed(season, step):
            break
        restore(season.season, BACKUP)
        assert uploads_in(DB) == [b"first upload"]
        kept = list(Path().glob("*replaced*.db"))
        if is_damaged:
            found = files()
            pairs = [(found[path.name], found.get(f"{path}-wal")) for path in kept]
            assert (start["autumn.db"], start["autumn.db-wal"]) in pairs
        else:
            assert 3 in [len(uploads_in(path)) for path in kept]
    # A damaged file takes two links, a marker, the removal of its log and a renaming.
    assert step == (5 if is_damaged else 1)
    assert uploads_in(DB) == [b"first upload"]
