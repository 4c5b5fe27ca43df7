import io
import os
import shutil
import stat
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from croupier import InputError
from croupier.bots.unpack import copy_submission
from croupier.files import quota


class Link(str):
    pass


class HardLink(Link):
    pass


def zipped(entries):
    with zipfile.ZipFile("in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK if isinstance(content, Link) else 0) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return "in.zip"


def tarred(entries, name="in.tar.gz", compression="gz"):
    with tarfile.open(name, f"w:{compression}") as archive:
        for path, content in entries.items():
            entry = tarfile.TarInfo(path)
            if isinstance(content, Link):
                entry.type = tarfile.LNKTYPE if isinstance(content, HardLink) else tarfile.SYMTYPE
                entry.linkname = content
            else:
                entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    return name


def in_folder(entries):
    for name, content in entries.items():
        path = Path("in", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(content) if isinstance(content, Link) else path.write_text(content)
    return "in"


def copied(source):
    copy = Path("work/copy").absolute()
    copy.mkdir(parents=True)
    digests = copy_submission(Path(source).absolute(), copy, lambda _: False)
    return {name: (copy / name).read_text() for name in digests}


@pytest.mark.parametrize("pack", [zipped, tarred, in_folder])
def test_wrapping_folders_and_clutter_are_dropped(pack):
    entries = {
        "My Bot/v2/bot.py": "code",
        "My Bot/v2/données/é.txt": "weights",
        "My Bot/v2/same.txt": Link("données/é.txt"),
        "My Bot/v2/__pycache__/bot.pyc": "",
        "My Bot/v2/env/pyvenv.cfg": "",
        "My Bot/v2/env/python": Link("../../../../elsewhere"),
        "My Bot/.DS_Store": "",
        "__MACOSX/My Bot/._v2": "",
    }
    expected = {"bot.py": "code", "données/é.txt": "weights", "same.txt": "weights"}
    assert copied(pack(entries)) == expected


def test_names_from_windows_and_macos_are_understood():
    source = Path(zipped({"a\\bot.py": "1", "a\\lib\\": "", "a\\lib\\eXX.txt": "2"}))
    source.write_bytes(source.read_bytes().replace(b"eXX", "e\u0301".encode()))
    assert copied(source) == {"bot.py": "1", "lib/é.txt": "2"}


def test_a_file_is_copied_alone():
    assert copied(Path(in_folder({"a.py": "1", "b.py": "2"}), "a.py")) == {"a.py": "1"}


@pytest.mark.parametrize("pack", [zipped, tarred, in_folder])
@pytest.mark.parametrize("target", ["../../outside", "{here}/outside", "sub/up/../outside", ".."])
def test_a_link_that_leaves_is_refused(pack, target, write):
    write("outside", "secret")
    link = Link(target.format(here=Path.cwd()))
    with pytest.raises(InputError, match="`data` is a link to something outside it"):
        copied(pack({"bot.py": "", "sub/up": Link(".."), "data": link}))


@pytest.mark.parametrize("name", ["../../x", "{here}/x", "a/../../../x", "..\\..\\x", "C:\\x"])
@pytest.mark.parametrize("pack", [zipped, tarred])
def test_nothing_is_unpacked_outside(pack, name):
    with pytest.raises(InputError, match="would be unpacked outside it"):
        copied(pack({name.format(here=Path.cwd()): "text"}))
    assert not list(Path().rglob("x"))


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("content", ["text", Link("text")])
def test_nothing_is_unpacked_through_a_link(pack, content):
    with pytest.raises(FileExistsError):
        copied(pack({"door": Link(Path.cwd()), "door/x": content}))
    assert not os.path.lexists("x")


@pytest.mark.parametrize("pack", [zipped, tarred, in_folder])
@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"a": "0" * 600_000, "b": "0" * 600_000}, "limit of 1 MB"),
        ({str(n): "" for n in range(101)}, "limit of 100 files"),
        ({"bot.py": "", "d/" * 60 + "x": ""}, "deep"),
    ],
    ids=["bytes", "files", "depth"],
)
def test_limits(monkeypatch, pack, entries, message):
    monkeypatch.setattr(quota, "MAX_BYTES", 1_000_000)
    monkeypatch.setattr(quota, "MAX_FILES", 100)
    with pytest.raises(InputError, match=message):
        copied(pack(entries))


def test_any_damage_to_a_zip_file_is_a_refusal_or_does_no_harm():
    sound = Path(zipped({"bot.py": "code " * 9})).read_bytes()
    refused = 0
    for at in range(len(sound)):
        Path("in.zip").write_bytes(sound[:at] + bytes([sound[at] ^ 0xC9]) + sound[at + 1 :])
        (copy := Path(f"copy{at}").absolute()).mkdir()
        try:
            copy_submission(Path("in.zip").absolute(), copy, lambda _: False)
        except (InputError, OSError):
            refused += 1
        else:
            assert [path.read_text() for path in copy.iterdir()] == ["code " * 9]
    assert refused > len(sound) / 3


def test_a_pipe_is_never_opened():
    os.mkfifo(Path(in_folder({"bot.py": "code"}), "pipe"))
    assert copied("in") == {"bot.py": "code"}


@pytest.mark.parametrize(
    ("name", "compression"),
    [("a.tar", ""), ("a.TGZ", "gz"), ("a.tar.bz2", "bz2"), ("a.tar.xz", "xz"), ("a.zip", "gz")],
)
def test_a_tar_file_is_known_by_its_content(name, compression):
    entries = {"./bot.py": "code", "./same.py": HardLink("./bot.py")}
    assert copied(tarred(entries, name, compression)) == {"bot.py": "code", "same.py": "code"}


def test_a_hard_link_cannot_leave(write):
    link = HardLink(write("outside", "secret").absolute())
    with pytest.raises(InputError, match="outside it"):
        copied(tarred({"bot.py": link}))


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tar_file_that_is_cut_short_is_refused(compression):
    sound = Path(tarred({"bot.py": "1", "more.py": "2"}, "in.tar", compression)).read_bytes()
    for length in (0, 5, len(sound) - 4) if compression else (600, 1024, 1100):
        Path("in.tar").write_bytes(sound[:length])
        with pytest.raises(InputError, match="not a valid tar file"):
            copied("in.tar")
        shutil.rmtree("work")


def test_a_huge_header_is_not_read_into_memory():
    with pytest.raises(InputError, match="a header is too long"):
        copied(tarred({"x" * 3_000_000: ""}))


def test_a_zip_file_from_dropbox():
    assert copied(zipped({"/": "", "bot.py": "code"})) == {"bot.py": "code"}


def test_an_archive_is_found_in_a_folder_or_in_another_archive():
    Path(zipped({"bot.py": "code"})).rename(Path(in_folder({"note.html": ""}), "in.zip"))
    assert copied("in") == {"bot.py": "code"}
    shutil.rmtree("work")
    assert copied(shutil.make_archive("outer", "gztar", "in")) == {"bot.py": "code"}
    shutil.rmtree("work")
    in_folder({"main.py": "code"})
    copy = Path("copy").absolute()
    copy.mkdir()
    assert "in.zip" in copy_submission(Path("in").absolute(), copy, lambda _: False)


@pytest.mark.parametrize(("name", "start"), [("a.7z", b"7z\xbc\xaf'"), ("a.zip", b"Rar!\x1a\7")])
def test_an_unsupported_archive_is_told_what_to_be(name, start):
    Path(name).write_bytes(start)
    with pytest.raises(InputError, match="are not unpacked; hand in a zip file or a folder"):
        copied(name)


@pytest.mark.parametrize(("module", "method"), [("bz2", "ZIP_BZIP2"), ("lzma", "ZIP_LZMA")])
def test_a_zip_file_that_needs_a_missing_module_says_so(monkeypatch, module, method):
    with zipfile.ZipFile("in.zip", "w", getattr(zipfile, method)) as archive:
        archive.writestr("bot.py", "")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"needs the module `{module}`"):
        copied("in.zip")
