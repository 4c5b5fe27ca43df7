"""Runs a small season, so that `surface.py` can list the keys of its JSON."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

SEASON = """
roster = "roster.csv"
seed = "surface"
sandbox = "off"
meetings = 2
move_seconds = 20
game = {id = "pig", options = {goal = 10}}
bot = {use = "random"}
"""
BOT = "choose = lambda turn: 'hold'"

COMMANDS = [
    "season history season.db",
    "season token season.toml ants",
    "season withdraw season.toml bees --why left",
    "season backup season.toml --out backup.db",
    "season restore season.toml backup.db",
    "season final season.toml --out final --workers 1",
]


def season_documents(folder: Path, croupier: Callable[[str], str]) -> Iterator[tuple[str, object]]:
    """Yield the name and the JSON of each command and route. `croupier` runs one in `folder`."""
    (folder / "season.toml").write_text(SEASON)
    (folder / "roster.csv").write_text("team,id\nants,1\nbees,2\n")
    (folder / "download").mkdir()
    (folder / "download/ants.py").write_text(BOT)
    (folder / "second.py").write_text(f"{BOT}  # A second version.")
    yield "season import", json.loads(croupier("season import season.toml download --json"))
    croupier("league run season.toml --workers 1")
    yield from _served(folder, croupier)
    croupier("league run season.toml --workers 1")
    for line in COMMANDS:
        document = json.loads(croupier(f"{line} --json"))
        if line.startswith("season final"):
            league = json.loads(croupier("league standings final/final.db --json"))
            added = {key: document[key] for key in document.keys() - league.keys()}
            yield "season final, what it adds to league run", added
        else:
            yield " ".join(line.split()[:2]), document


def _served(folder: Path, croupier: Callable[[str], str]) -> Iterator[tuple[str, object]]:
    words = "-m croupier season serve season.toml --port 0 --workers 1 --json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *words.split()], cwd=folder, **pipes) as server:
        try:
            lines = takewhile(lambda line: line.rstrip() != b"}", server.stdout)
            yield "season serve", (served := json.loads(b"".join(lines) + b"}"))
            url, token = served["url"], served["tokens"]["ants"]
            submit = f"submit second.py --url {url} --token {token} --json"
            yield "submit", json.loads(croupier(submit))
            for route in ("/api/team", "/api/uploads/{id}"):
                request = Request(
                    url + route.format(id=1), None, {"Authorization": f"Bearer {token}"}
                )
                with build_opener(ProxyHandler({})).open(request) as answer:
                    yield f"GET {route}", json.load(answer)
        finally:
            server.terminate()
