"""Times a season's pages while every team uploads at once, and exits with 1 if one is too slow.

The first rush meets an empty season. The second replaces every bot of a full field.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener

from croupier_tournament.season.client import SeasonClient
from croupier_tournament.season.packing import Package

LEAGUE = """
roster = "roster.csv"
meetings = 2
[[game]]
id = "pig"
[[bot]]
use = "baseline"
[[bot]]
use = "random"
"""
STAFF = 2
BOT = 'def choose(turn):\n    return "hold" if turn.view.turn_total >= {} else "roll"\n'
SERVE = "-m croupier season serve league.toml --port 0 --json"
PAGES = ["index.html", "standings.json", "team.html", "matches.html", "history.html"]
LIMIT_SECONDS = 1


def package(limit: int, megabytes: float) -> Package:
    """Zip a bot for Pig with data that cannot be compressed."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.py", BOT.format(limit))
        archive.writestr("weights.bin", os.urandom(int(megabytes * 10**6)))
    return Package("bot.zip", packed.getvalue())


def time_pages(browser: OpenerDirector, url: str, done: threading.Event) -> dict[str, list[float]]:
    """Fetch the pages in turn, a tenth of a second apart, and return each one's times."""
    seconds = defaultdict(list)
    while not done.is_set():
        for page in PAGES:
            began = time.perf_counter()
            with browser.open(f"{url}/{page}") as response:
                response.read()
            seconds[page].append(time.perf_counter() - began)
            time.sleep(0.1)
    return seconds


def rush(browser: OpenerDirector, clients: list[SeasonClient], megabytes: float) -> float:
    """Upload for every team at once, wait until each is rated, and return the slowest page."""
    packages = [package(10 + number % 20, megabytes) for number in range(len(clients))]
    url, together, done = clients[0].url, threading.Barrier(len(clients)), threading.Event()

    def upload(client: SeasonClient, package: Package) -> str:
        together.wait()
        return f"uploads/{client.upload(package)['id']}"

    def is_rated() -> bool:
        with browser.open(f"{url}/standings.json") as response:
            [game] = json.load(response)["games"]
        return sum(row["matches"] > 0 for row in game["standings"]) == len(clients) + STAFF

    with ThreadPoolExecutor(len(clients) + 1) as threads:
        timing, began = threads.submit(time_pages, browser, url, done), time.perf_counter()
        try:
            routes = list(threads.map(upload, clients, packages))
            stored = time.perf_counter() - began
            for client, route in zip(clients, routes, strict=True):
                while (verdict := client.get(route))["waiting"]:
                    time.sleep(0.5)
                if not verdict["accepted"]:
                    sys.exit(f"A bot was rejected, so the figure would mean nothing: {verdict}")
            checked = time.perf_counter() - began
            while not is_rated():
                time.sleep(0.5)
        finally:
            done.set()
    print(f"  All were stored after {stored:.1f} s, and checked after {checked:.0f} s.")
    for page, seconds in timing.result().items():
        median, slowest = statistics.median(seconds), max(seconds)
        print(f"  {page:15} {len(seconds):4} times, median {median:.3f} s, slowest {slowest:.3f} s")
    return max(map(max, timing.result().values()))


def main() -> None:
    """Serve a new season in a temporary folder, and measure two rushes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=50)
    parser.add_argument("--megabytes", type=float, default=5, help="the size of each upload")
    options = parser.parse_args()
    command = [sys.executable, *SERVE.split()]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        Path(folder, "league.toml").write_text(LEAGUE)
        rows = "".join(f"team-{number},{number}\n" for number in range(options.teams))
        Path(folder, "roster.csv").write_text(f"team,id\n{rows}")
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log) as server:
            try:
                printed = b""
                while not printed.endswith(b"\n}\n"):
                    printed += server.stdout.readline() or sys.exit(Path(log.name).read_text())
                served = json.loads(printed)
                url, tokens = served["url"], list(served["tokens"].values())
                browser = build_opener(ProxyHandler({}), HTTPCookieProcessor)
                form = urlencode({"token": tokens[0]}).encode()
                browser.open(f"{url}/sign-in.html", form).close()
                clients, slowest = [SeasonClient(url, token) for token in tokens], 0.0
                for field in ("an empty season", "a full field"):
                    print(f"{len(clients)} uploads of {options.megabytes:g} MB into {field}:")
                    slowest = max(slowest, rush(browser, clients, options.megabytes))
            finally:
                server.terminate()
    print(f"The slowest page took {slowest:.2f} s, and the limit is {LIMIT_SECONDS} s.")
    sys.exit(slowest > LIMIT_SECONDS)


if __name__ == "__main__":
    main()
