import json
import re
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

PROGRAM = Path(sys.executable).with_name("croupier.exe")
PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def in_an_awkward_folder(tmp_path, monkeypatch):
    """The working and temporary folders have names like those of a real user's."""
    for name in ("Zoë's bots", "Zoë's %20 temp"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "Zoë's bots")
    for name in ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(tmp_path / "Zoë's %20 temp"))
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path / "cache"))


class Croupier:
    """Runs croupier.exe."""

    def __init__(self):
        self.started = []

    def __call__(self, *arguments, code=0):
        process = self.start(*arguments)
        stdout, stderr = process.communicate()
        assert process.returncode == code, stdout + stderr
        return stdout + stderr

    def json(self, *arguments):
        stdout, stderr = (process := self.start(*arguments, "--json")).communicate()
        assert process.returncode == 0, stdout + stderr
        return json.loads(stdout)

    def start(self, *arguments):
        command = [PROGRAM, *map(str, arguments)]
        self.started.append(subprocess.Popen(command, **PIPES, text=True, errors="replace"))
        return self.started[-1]

    def serve(self, *command):
        """Start `serve` or `web`, and return its address."""
        line = self.start(*command, "--port", "0").stdout.readline()
        return re.search(r"127\.0\.0\.1:\d+", line)[0]


@pytest.fixture
def croupier():
    yield (croupier := Croupier())
    for process in croupier.started:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()


@pytest.fixture
def write():
    """Write a file, with Windows line ends, and return its absolute path."""

    def write(name, text):
        path = Path(name).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def ada(write):
    return write("ada.py", "def choose(turn, pick=0): return turn.legal[pick]")


@pytest.fixture
def league(write):
    """Write league.toml. Each bot is a dict of its keys."""

    def toml(values):
        return "".join(
            f"{key} = {json.dumps(value, default=str)}\n" for key, value in values.items()
        )

    def league(entrants, **keys):
        text = toml({"seed": "test", "meetings": 2, "move_seconds": 60} | keys)
        text += '[[game]]\nid = "pig"\noptions = { goal = 20 }\n'
        text += "".join(f"[[bot]]\n{toml({'name': name} | bot)}" for name, bot in entrants.items())
        return write("league.toml", text)

    return league


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.05)
        return value

    return wait_until
