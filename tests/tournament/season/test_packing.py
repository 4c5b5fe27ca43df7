import io
import os
import random
import zipfile
from pathlib import Path

import pytest

from croupier.errors import InputError
from croupier_tournament.season.packing import Package, pack

MB = 10**6


def test_a_file_or_an_archive_is_left_as_it_is(write):
    assert pack(write("a/mine.py", "pass"), 4) == Package("mine.py", b"pass")
    assert pack(write("mine.tar.gz", "junk"), 4) == Package("mine.tar.gz", b"junk")


def test_the_same_files_give_the_same_zip_without_the_by_products_of_tools(write):
    for name in ("bot.py", "data/é.txt"):
        write(f"one/{name}", name)
    for name in ("data/é.txt", "bot.py"):
        os.utime(write(f"two/{name}", name), (10**9, 10**9))
    for name in (".git/HEAD", "__pycache__/a.pyc", "env/pyvenv.cfg", ".ruff_cache/CACHEDIR.TAG"):
        write(f"two/{name}", "")
    package = pack(Path("one"), MB)
    assert package == pack(Path("two"), MB)
    archive = zipfile.ZipFile(io.BytesIO(package.content))
    assert archive.namelist() == ["bot.py", "data/", "data/é.txt"]
    assert archive.read("data/é.txt").decode() == "data/é.txt"
    write("two/bot.py", "changed")
    assert package != pack(Path("two"), MB)


def test_a_leagues_results_are_left_out_but_a_bots_own_database_is_kept(write):
    kept = ["bot.db", "bot.toml", "openings.db", "try.toml"]
    for name in [*kept, "try.db", "try.db-wal", "try.db.lock", "try.bots/a", "try.logs/a"]:
        write(f"bot/{name}", "")
    assert zipfile.ZipFile(io.BytesIO(pack(Path("bot"), MB).content)).namelist() == kept


def test_a_link_stays_a_link_and_may_not_leave_the_folder(write):
    bot = write("bot/bot.py", "pass")
    Path("bot/same.py").symlink_to(bot.absolute())
    assert zipfile.ZipFile(io.BytesIO(pack(Path("bot"), MB).content)).read("same.py") == b"bot.py"
    Path("bot/notes").symlink_to(write("notes.txt", "private").absolute())
    with pytest.raises(InputError, match="bot: `notes` is a link to something outside it"):
        pack(Path("bot"), MB)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("big", "over the limit of 1,000 bytes"),
        ("big/data", "over the limit of 1,000 bytes"),
        ("empty", "the folder has no files"),
        ("missing", "no such file"),
    ],
)
def test_what_cannot_be_packed_is_refused(write, path, message):
    write("big/data", "").write_bytes(random.Random(1).randbytes(1001))
    write("empty/.git/HEAD", "")
    with pytest.raises(InputError, match=f"^{path}: .*{message}"):
        pack(Path(path), 1000)
