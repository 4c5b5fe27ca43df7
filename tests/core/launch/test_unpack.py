import os
import stat
import zipfile
from pathlib import Path

import pytest

from croupier import InputError
from croupier.launch import unpack
from croupier.launch.unpack import copy_submission


class Link(str):
    pass


def zipped(entries):
    with zipfile.ZipFile("in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK if isinstance(content, Link) else 0) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return "in.zip"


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


@pytest.mark.parametrize("pack", [zipped, in_folder])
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


@pytest.mark.parametrize("pack", [zipped, in_folder])
@pytest.mark.parametrize("target", ["../../outside", "{here}/outside", "sub/up/../outside", ".."])
def test_a_link_that_leaves_is_refused(pack, target, write):
    write("outside", "secret")
    link = Link(target.format(here=Path.cwd()))
    with pytest.raises(InputError, match="`data` is a link to something outside it"):
        copied(pack({"bot.py": "", "sub/up": Link(".."), "data": link}))


@pytest.mark.parametrize("name", ["../../x", "{here}/x", "a/../../../x", "..\\..\\x", "C:\\x"])
def test_nothing_is_unpacked_outside(name):
    with pytest.raises(InputError, match="would be unpacked outside it"):
        copied(zipped({name.format(here=Path.cwd()): "text"}))
    assert not list(Path().rglob("x"))


def test_nothing_is_unpacked_through_a_link():
    with pytest.raises(FileExistsError):
        copied(zipped({"door": Link(Path.cwd()), "door/x": "text"}))
    assert not Path("x").exists()


@pytest.mark.parametrize("pack", [zipped, in_folder])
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
    monkeypatch.setattr(unpack, "MAX_BYTES", 1_000_000)
    monkeypatch.setattr(unpack, "MAX_FILES", 100)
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
