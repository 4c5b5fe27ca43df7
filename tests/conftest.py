import asyncio
import gc
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import closing, nullcontext
from functools import cache
from importlib import metadata
from pathlib import Path

import pytest
from hypothesis import settings
from seeding import seeded_secrets

from croupier import Host
from croupier.bots.entrant import InProcessBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import parse_specs
from croupier.bots.strategy import Strategy
from croupier.engine.dice import Secret
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner

pytest_plugins = ["commands", "course", "manual_clock", "season_site", "serving"]

DATA = Path(__file__).parent / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Commands run in this process, so it is set up as `croupier` sets up its own.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def with_seeded_secrets(request):
    is_real = request.node.get_closest_marker("real_secrets")
    with nullcontext() if is_real else seeded_secrets(request.node.nodeid):
        yield


@pytest.fixture(autouse=True, scope="session")
def with_a_cache_of_their_own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROUPIER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def with_installed_packages_read_once():
    """Reading them is most of the cost of a Host, and nothing is installed in this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metadata, "entry_points", cache(metadata.entry_points))
        yield


@pytest.fixture
def data():
    return DATA


@pytest.fixture
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def host():
    return Host([DATA / "odd_games.py"])


@pytest.fixture
def write():
    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def pig_rule(write):
    """Write NAME.py, a plugin with one house rule for Pig. Its lines begin at line 7."""

    def pig_rule(name, *lines):
        source = f"""
            from croupier import HouseRule, hookimpl
            from croupier_dice.pig import Pig

            class Rule(HouseRule, Pig):
                name = {name!r}
            {{}}
            @hookimpl
            def register_house_rules(): return [Rule]
        """
        body = "".join(f"    {line}\n" for line in lines)
        return str(write(f"{name}.py", textwrap.dedent(source).replace("{}", body)))

    return pig_rule


@pytest.fixture
def league(write):
    """Write league.toml. Each bot is what follows `use =`, or a dict of its keys."""

    def toml(values):
        return "".join(f"{key} = {literal(value)}\n" for key, value in values.items())

    def literal(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k} = {literal(v)}" for k, v in value.items()) + "}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(literal, value))}]"
        return json.dumps(value, ensure_ascii=False)

    def league(bots, games=({"id": "pig", "options": {"goal": 30}},), **keys):
        text = toml({"seed": "test", "meetings": 4, "move_seconds": 20, "sandbox": "off"} | keys)
        text += "".join(f"[[game]]\n{toml(game)}" for game in games)
        for name, bot in bots.items():
            keys = {"use": bot} if isinstance(bot, str) else bot
            text += f"[[bot]]\n{toml({'name': name} | keys)}"
        return write("league.toml", text)

    return league


class Played(list):
    """Replays, with what else the arena reported."""


@pytest.fixture
def play(host):
    """Play matches in this process. A bot is a spec, a function, a class or an entrant."""

    def entrant(bot):
        if isinstance(bot, str):
            return find_entrant(host, *parse_specs(bot))
        return InProcessBot("test", "", {None: Strategy(bot, {})}) if callable(bot) else bot

    def play(ruleset, bots, matches=1, secret=None, **settings):
        ruleset = host.ruleset(ruleset, seats=len(bots)) if isinstance(ruleset, str) else ruleset
        seats = tuple(range(len(bots)))
        entrants = {seat: entrant(bot or "random") for seat, bot in enumerate(bots)}
        forfeits = tuple(seat for seat in seats if bots[seat] is None)
        tables = [Table(n, n, ruleset, seats, forfeits) for n in range(1, matches + 1)]
        played = Played()
        played.output = bytearray()
        played.secret = secret or Secret.new("test")

        limits = MatchSettings(**{"move_seconds": 20} | settings)
        runner = MatchRunner(entrants, played.secret, limits, lambda _, b: played.output.extend(b))
        names = [f"bot{seat}" for seat in seats]
        runner.play(tables, lambda match: played.append(match.replay(names)))
        played.incidents = runner.arena.incidents
        return played

    return play


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.01)
        return value

    return wait_until


@pytest.fixture
def interruptible():
    """Give SIGINT Python's own handler, because a shell starts a background job with it ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture
def in_a_notebook():
    """Run a cell as IPython does: inside a running loop that leaves Ctrl-C to Python's handler."""

    async def run(cell):
        return cell()

    with closing(asyncio.new_event_loop()) as loop:
        yield lambda cell: loop.run_until_complete(run(cell))


@pytest.fixture
def is_running():
    def is_running(pid):
        try:
            threads = list(Path("/proc", pid, "task").iterdir())
            return len(threads) > 1 or Path("/proc", pid, "stat").read_text().split()[2] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    return is_running


@pytest.fixture
def dead_proxy():
    """The address of a port of our own that refuses everyone."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@cache
def why_bubblewrap_fails():
    """Ask in a new process, because a test may be pretending that this is another system."""
    ask = "from croupier.launch.sandbox import why_no_sandbox; print(why_no_sandbox() or '')"
    return subprocess.check_output([sys.executable, "-I", "-c", ask], text=True).strip()


@pytest.fixture
def require():
    """Skip a test whose program is missing or cannot work, except in CI, where that fails."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip

    def require(program):
        if (path := shutil.which(program)) is None:
            give_up(f"{program} is not installed")
        if program == "bwrap" and (why := why_bubblewrap_fails()):
            give_up(why)
        return path

    return require


@pytest.fixture
def follow_docs(croupier, root, write, monkeypatch):
    """Save a page's blocks that begin with a file's name, run its commands, and return the output.

    A command must succeed with no fault. One that needs a person at the keyboard is left out.
    A plain `croupier` command runs in this process, and any other in a shell.
    """
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "croupier" and not re.search(r"[|&;<>$*`]", "".join(arguments)):
            return croupier(*arguments)
        return subprocess.run(line, shell=True, capture_output=True, text=True)

    def follow_docs(page):
        text, output = (root / page).read_text(), ""
        for source, name in re.findall(r"```(?:python|toml)\n(# (\S+)\n.*?)```", text, re.DOTALL):
            write(name, source)
        for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
            for line in block.splitlines():
                if line.startswith(("croupier ", "python ")) and " you " not in line:
                    done = run(line)
                    output += done.stdout + done.stderr
                    assert done.returncode == 0, output
        assert not re.search("faulted|faults:|void|did not|left out", output)
        return output

    return follow_docs
