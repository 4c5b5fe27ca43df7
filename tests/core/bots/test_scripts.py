import sys
from pathlib import Path

import pytest

from croupier.bots.scripts import repair_scripts

SCRIPT = "#!/bin/sh\nexec python -m croupier.sdk main.py\n"
CRLF = SCRIPT.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "content", [CRLF.encode(), CRLF.encode("utf-16"), SCRIPT.encode("utf-8-sig")]
)
def test_a_script_from_windows_is_repaired(content):
    Path("run").write_bytes(content)
    assert repair_scripts(Path(), ["run"], []) == ["run"]
    assert Path("run").read_bytes() == SCRIPT.encode()


def test_other_files_are_left_alone():
    files = {"data.csv": b"a\r\n", "packed.sh": b"#!/bin/sh\nexit\n\r\n", "make": b"true\r\n"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    assert repair_scripts(Path(), files, [("sh", "-e", "make", "data.csv")]) == ["make"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no shell")
def test_outside_a_league_a_script_plays_and_its_original_is_kept(write, play):
    for name, script, mode in [("crlf", CRLF, 0o755), ("bit", SCRIPT, 0o644)]:
        write(f"{name}/main.py", "def choose(turn): return turn.legal[-1]")
        write(f"{name}/bot.toml", "run = './run.sh'")
        Path(name, "run.sh").write_bytes(script.encode())
        Path(name, "run.sh").chmod(mode)
    assert not play("pig", ["crlf", "bit", "baseline"])[0].faults
    assert Path("crlf/run.sh").read_bytes() == CRLF.encode()
