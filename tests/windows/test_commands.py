"""Each command, with launched bots that are named by absolute paths."""

import http.client
import importlib
import json
import os
import pkgutil
import sys
from pathlib import Path

LINES_BOT = """
    import json, sys
    print("{}", flush=True)
    for line in sys.stdin:
        turn = json.loads(line)
        print(json.dumps({"id": turn["id"], "label": turn.get("legal", [""])[0]}), flush=True)
"""


def test_every_module_imports():
    for top in map(__import__, ["croupier", "croupier_dice", "croupier_tournament"]):
        for _, name, _ in pkgutil.walk_packages(top.__path__, f"{top.__name__}."):
            if "__main__" not in name and ".bridges." not in name:
                importlib.import_module(name)
    assert "croupier.launch.windows.supervisor" in sys.modules


def test_play_with_a_file_and_a_starter(croupier, ada):
    croupier("new", "bot", starter := Path("bob").absolute(), "--lang", "python", "--game", "pig")
    options = ("--set", "goal=20", "--move-seconds", "60")
    match = croupier.json("play", "pig", f"{ada}:pick=1", starter, *options)
    assert match["steps"]
    assert not match.get("faults")
    assert not os.listdir(os.environ["TEMP"])  # noqa: PTH208


def test_check_bot(croupier, ada):
    options = ("--game", "pig", "--seats", "2", "--matches", "1", "--move-seconds", "60")
    report = croupier.json("check", "bot", ada, *options)
    assert report["checked"] > report["failed"] == 0


def test_a_duel_gives_each_launch_a_new_home(croupier, write):
    source = """
        import os, pathlib
        for folder in (pathlib.Path.home(), os.environ["APPDATA"], os.environ["LOCALAPPDATA"]):
            pathlib.Path(folder, "notes").touch(exist_ok=False)
        def choose(turn): return turn.legal[0]
    """
    options = ("--matches", "4", "--move-seconds", "60")
    report = croupier.json("duel", "pig", write("diarist.py", source), "random", *options)
    assert (report["matches"], report["faults"]) == (4, [])


def test_connect(croupier, ada):
    address = croupier.serve("serve")
    assert "2 matches" in croupier(
        "connect", ada, "--address", address, "--game", "pig", "--matches", "2"
    )


def test_web(croupier):
    site = http.client.HTTPConnection(croupier.serve("web"))
    site.request("GET", "/play.html")
    assert "Pig" in site.getresponse().read().decode()


def test_a_league_on_two_workers(croupier, league, write, ada, monkeypatch):
    monkeypatch.setenv("PASSWORD", "secret")
    scrubbed = """
        import getpass, os, tempfile
        assert "PASSWORD" not in os.environ and os.environ["SYSTEMROOT"] and getpass.getuser()
        assert os.environ["TEMP"] == os.environ["TMP"] == os.path.expanduser("~")
        os.chmod(tempfile.mkstemp()[1], 0o444)
        def choose(turn): return turn.legal[-1]
    """
    write("handed in/张伟/bot.py", scrubbed)
    write("tools/generate.cmd", "@copy source.txt main.py")
    monkeypatch.setenv("PATH", str(Path("tools").absolute()), prepend=os.pathsep)
    write("handed in/batch/source.txt", LINES_BOT)
    write("handed in/batch/start.cmd", "@python main.py")
    write("handed in/batch/bot.toml", "build = 'generate'\nrun = '.\\start'\nprotocol = 'lines'")
    script = write("own/.hidden/main.py", "from croupier.sdk.__main__ import main; main()")
    write("own/bot.py", ada.read_text())
    bots = {
        "ada": {"use": ada},
        "command": {"run": f'{sys.executable} "{script}" bot.py', "dir": script.parent.parent},
    }
    file = league(bots, bots=Path("handed in/*").absolute(), python=sys.prefix)

    played = croupier.json("league", "run", file, "--workers", "2")
    assert (played["matches"], played["absent"]) == (12, [])
    matches = map(json.loads, croupier("replay", "export", "league.db").splitlines())
    assert [match.get("faults") for match in matches] == [None] * 12
    assert not os.listdir(os.environ["TEMP"])  # noqa: PTH208
    croupier("report", "league.db", "--out", "site")
    assert "张伟" in Path("site/index.html").read_text("utf-8")
