import re
import subprocess
import sys
from pathlib import Path

import pytest

from croupier.bots.lookup import command_entrant, find_entrant
from croupier.bots.spec import BotSpec

HOLD = "def choose(turn): return 'hold'\n"
MODEL = """
from __future__ import annotations
import dataclasses, typing

@dataclasses.dataclass
class Part:
    count: typing.ClassVar[int] = 1

@dataclasses.dataclass
class Strategy:
    part: Part

assert typing.get_type_hints(Strategy) == {"part": Part} and not dataclasses.fields(Part)
"""
POOLS = """
import concurrent.futures, multiprocessing

def choose(turn):
    for method in multiprocessing.get_all_start_methods():
        context = multiprocessing.get_context(method)
        with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
            assert pool.submit(work, 2).result() == 4 and pool.submit(mean, 2).result() == 3
    raise ValueError("pools work")
"""


@pytest.fixture
def bot(write, host):
    """Write some files in `ada`, and return the bot that the first is the main file of."""

    def bot(files, *, trusted=False):
        for name, text in files.items():
            write(f"ada/{name}", text)
        main = next(iter(files))
        if trusted:
            return find_entrant(host, BotSpec(f"ada/{main}", {}), trusted=True)
        return command_entrant("ada", ("python", "-P", "-m", "croupier.sdk", main), Path("ada"))

    return bot


@pytest.fixture
def faults(play):
    def faults(bot):
        played = play("pennies", [bot, "random"], move_seconds=60)
        print(played.output.decode())
        return [fault.detail for fault in played[0].faults]

    return faults


def checking(*lines):
    """Return a `choose` that runs some lines, and then plays."""
    return "def choose(turn):\n" + "".join(f"    {x}\n" for x in (*lines, "return turn.legal[0]"))


either_way = pytest.mark.parametrize("trusted", [False, True], ids=["launched", "trusted"])


@either_way
def test_a_model_loads_under_every_name_that_its_file_has_had(bot, faults, trusted):
    names = ["bot", "__main__", "croupier_file_0123456789ab"]
    source = MODEL + (
        "import pickle, tune\n"
        f"for name in {names}:\n"
        "    assert pickle.loads(f'c{name}\\nStrategy\\n.'.encode()) is Strategy\n"
        "assert pickle.loads(b'ctune\\nPart\\n.') is tune.Part\n"
    )
    source += checking("assert pickle.loads(pickle.dumps(Strategy(Part()))) == Strategy(Part())")
    assert faults(bot({"bot.py": source, "tune.py": MODEL}, trusted=trusted)) == []


@either_way
def test_the_bot_gets_its_neighbours_and_libraries_do_not(bot, faults, trusted):
    names = ["statistics", "random", "queue", "types", "grpc", "google", "psutil", "croupier"]
    own = "MINE = Queue = Random = 1\n"
    files = {f"{name}.py": own for name in names if name != "google"}
    files |= {"google/__init__.py": own, "google/protobuf.py": own, "statistics.py": MODEL + own}
    source = f"import {', '.join(names)}\n" + checking(
        f"assert all(each.MINE for each in [{', '.join(names)}])",
        "from google.protobuf import MINE",
        "from queue import Queue; assert Queue == 1",
        "import multiprocessing.pool, pickle, secrets, tempfile",
        "with multiprocessing.pool.ThreadPool(1) as pool: assert pool.map(abs, [-1]) == [1]",
        "assert tempfile.mktemp() and turn.view and turn.rng.random() < 1",
        "assert pickle.loads(pickle.dumps(statistics.Part)) is statistics.Part",
    )
    assert faults(bot({"bot.py": source} | files, trusted=trusted)) == []


@either_way
def test_a_bot_that_means_the_standard_module_still_gets_it(bot, faults, trusted):
    files = {
        "bot.py": "import json.decoder, random, queue, statistics, time\n"
        + checking("random.random(), queue.Queue(), statistics.mean([1]), time.time(), json.loads"),
        "random.py": "import random\n" + HOLD,
        "queue.py": "raise SystemExit('usage: queue.py FILE')",
        "statistics.py": "",
        "json.py": "",
        "time.py": "1 / 0",
        "__init__.py": "1 / 0",
    }
    assert faults(bot(files, trusted=trusted)) == []


def test_c_code_can_import_from_a_package_that_the_bot_shadows(bot, faults):
    source = "import pickle, sys, google, concurrent\n" + checking(
        "assert 'google.protobuf.message' in sys.modules",
        "assert pickle.loads(b'cconcurrent.futures\\nFuture\\n.') and concurrent.MINE",
    )
    files = {"bot.py": source, "google/__init__.py": "", "concurrent.py": "MINE = 1"}
    assert faults(bot(files)) == []


def test_an_error_in_a_neighbour_with_a_standard_name_is_reported(bot, faults):
    [detail] = faults(bot({"bot.py": "from statistics import LIMIT", "statistics.py": "1 / 0"}))
    assert "ZeroDivisionError: division by zero (statistics.py, line 1)" in detail


@either_way
@pytest.mark.parametrize("name", ["random", "grpc", "time", "my bot.v2", "__main__"])
def test_the_main_file_may_have_any_name(bot, faults, name, trusted):
    source = MODEL + "import pickle, random, time\n"
    source += checking("random.random(), time.time()", "pickle.loads(pickle.dumps(Part()))")
    assert faults(bot({f"{name}.py": source}, trusted=trusted)) == []


@pytest.mark.parametrize(
    ("main", "imports", "more"),
    [
        ("my.bot.py", "from statistics import mean", {"queue.py": "", "ast.py": "1 / 0"}),
        ("random.py", "import random\nfrom statistics import mean", {}),
        ("bot.py", "from .statistics import mean", {"__init__.py": "from .bot import work"}),
    ],
)
def test_pools_work_with_every_start_method(bot, faults, main, imports, more):
    source = f"{imports}\ndef work(x): return x * x\n{POOLS}"
    [detail] = faults(bot({main: source, "statistics.py": "def mean(x): return x + 1"} | more))
    assert "ValueError: pools work" in detail


def test_a_forked_pool_works_while_the_file_loads(bot, faults):
    source = (
        "import multiprocessing\ndef work(x): return -x\n"
        "assert multiprocessing.get_context('fork').Pool(1).map(work, [1]) == [-1]\n"
    )
    assert faults(bot({"bot.py": source + checking()})) == []


def test_the_bot_sees_what_a_script_sees(bot, faults):
    source = "import __main__, argparse, importlib, os, sys\n" + checking(
        "argparse.ArgumentParser().parse_args()",
        "for file in __file__, __main__.__file__, sys.argv[0], sys.path[0] + '/':",
        "    open(os.path.join(os.path.dirname(file), 'data.txt')).close()",
        "assert importlib.import_module('random').MINE and __name__ == 'bot'",
    )
    assert faults(bot({"src/bot.py": source, "src/data.txt": "", "src/random.py": "MINE=1"})) == []


@pytest.mark.parametrize("inits", [[], ["src/mybot", "src/mybot/play"]], ids=["bare", "regular"])
def test_a_nested_file_imports_its_package_in_every_way(bot, faults, inits):
    source = (
        "from ..tune import Part\nfrom . import types as own\nimport mybot.tune, src.mybot.tune\n"
        "assert Part is mybot.tune.Part is src.mybot.tune.Part is own.Part\n"
        "import types; assert types.SimpleNamespace != 1\n"
    )
    files = {
        "src/mybot/play/bot.py": source + checking("from ..late import X"),
        "src/mybot/play/types.py": "from ..tune import Part\nSimpleNamespace = 1",
        "src/mybot/tune.py": MODEL,
        "src/mybot/late.py": "X = 1",
    }
    assert faults(bot(files | {f"{folder}/__init__.py": "" for folder in inits})) == []


def test_neighbours_do_not_break_the_sdk_without_safe_path(write, faults):
    write("ada/bot.py", "from json import MINE\n" + checking())
    for name in ("json", "random", "queue", "grpc"):
        write(f"ada/{name}.py", "MINE = 1")
    command = ("python", "-m", "croupier.sdk", "bot.py")
    assert faults(command_entrant("ada", command, Path("ada"))) == []


def test_trusted_bots_that_add_to_the_path_keep_their_own_files(host, write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("ada", "bob"):
        write(f"{name}/plan.py", f"NAME = {name!r}")
        write(f"{name}/parts/more.py", f"NAME = {name!r}")
        source = "import os, sys\nsys.path.append(os.path.dirname(__file__))\n"
        source += "import plan, parts.more\ndef choose(turn): return plan.NAME, parts.more.NAME"
        write(f"{name}/bot.py", source)
        bot = find_entrant(host, BotSpec(name, {}), trusted=True).strategy("pig")
        assert bot.chooser(1, 0)(None) == (name, name)


def test_a_package_may_have_the_name_of_the_main_file(bot, faults):
    files = {"bot.py": "from bot.brain import choose", "bot/brain.py": checking()}
    assert faults(bot(files | {"bot/__init__.py": ""})) == []


def test_trusted_bots_import_late_and_relatively_without_clashing(host, write):
    bots = []
    for name in ("ada", "bob"):
        write(f"{name}/__init__.py", "from .bot import choose")
        write(f"{name}/plan.py", f"NAME = {name!r}")
        write(f"{name}/late.py", f"from {name}.plan import NAME")
        source = "from . import plan\ndef choose(turn):\n import late\n return plan.NAME, late.NAME"
        write(f"{name}/bot.py", source)
        bots.append(find_entrant(host, BotSpec(name, {}), trusted=True).strategy("pig"))
    assert [bot.chooser(1, 0)(None) for bot in bots] == [("ada", "ada"), ("bob", "bob")]
    assert not {"ada", "bob", "bot", "plan", "late"} & sys.modules.keys()


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["off", "required"])
def test_what_works_at_home_works_in_a_league(croupier, league, write, require, sandbox):
    if sandbox == "required":
        require("bwrap")
    learner = """
        import os, pickle
        {}
        class Table: pass
        if os.path.exists("table.pkl"):
            assert type(pickle.load(open("table.pkl", "rb"))) is Table
        def choose(turn): return "hold"
        def finish(outcome):
            if not os.path.exists("table.pkl"):
                pickle.dump(Table(), open("table.pkl", "wb"))
    """
    write("flat/bot.py", learner.format("from statistics import LIMIT"))
    write("package/bot.py", learner.format("from .statistics import LIMIT"))
    write("named/bot.py", learner.format("from named.statistics import LIMIT"))
    bots = {name: f"./{name}" for name in ("flat", "package", "named")}
    for name, path in bots.items():
        write(f"{name}/statistics.py", "LIMIT = 20")
        if name != "flat":
            write(f"{name}/__init__.py", "")
        croupier("play", "pig", path, "random", "--seed", 1, "--move-seconds", 60)
        assert Path(name, "table.pkl").exists()
    load = "import pickle; pickle.load(open('table.pkl', 'rb'))"
    subprocess.run([sys.executable, "-B", "-c", load], cwd="flat", check=True)
    done = croupier("league", "run", league(bots, sandbox=sandbox, meetings=2))
    assert "league: 6 matches" in done.stdout
    assert not re.search("faulted|faults:|Error|did not|left out", done.stdout + done.stderr)
