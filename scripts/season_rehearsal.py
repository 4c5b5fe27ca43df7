"""Rehearse a season of three weeks and 40 teams through the real server, from roster to marks.

    python scripts/season_rehearsal.py FOLDER [--meetings N] [--teams N]

It has a broken upload, a late one, a withdrawal, two kills and a restore, and needs bubblewrap. It
exits with status 1 at the first result that is not as it should be.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

BROKEN, WITHDRAWN, LATE, EXTENDED = "Team 01", "Team 02", "Team 03", "Team 04"
LEAGUE = """\
name = "Rehearsal"
roster = "roster.csv"
deadline = {deadline}
meetings = {meetings}
marks = [{{ against = "staff-easy", win_share = 0.6, points = 5 }}]

[[game]]
id = "pig"
options = {{ goal = 30 }}

[[bot]]
name = "staff-easy"
use = "hold-at:limit=2"
"""
HOLD_AT = "def choose(turn):\n    return 'hold' if turn.view.turn_total >= {} else 'roll'\n"
CROUPIER = [sys.executable, str(Path(__file__).resolve().with_name("shifted_clock.py"))]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def expect(is_so: object, what: str) -> None:
    """Print what was checked, or stop the rehearsal if it is not so."""
    if not is_so:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def wait_until(condition: Callable[[], object], what: str) -> float:
    """Wait for something to come true, and return the seconds that it took."""
    began = time.monotonic()
    while not (is_so := condition()) and time.monotonic() < began + 900:
        time.sleep(0.25)
    expect(is_so, what)
    return time.monotonic() - began


def croupier(*words: str, code: int = 0) -> str:
    """Run a command as the organiser would, and return its standard output."""
    done = subprocess.run(
        [*CROUPIER, *words], stdout=subprocess.PIPE, encoding="utf-8", check=False
    )
    expect(done.returncode == code, f"croupier {' '.join(words)} exits with {code}")
    return done.stdout


def rows(path: str) -> list[dict[str, str]]:
    """Read a CSV file that Croupier wrote."""
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def go_to_day(day: int) -> None:
    """Put the season's clock forward."""
    Path("clock.new").write_text(str(timedelta(days=day).total_seconds()))
    Path("clock.new").replace("clock.txt")


class Course:
    """The server, and what the teams know: their tokens and their latest accepted versions."""

    def __init__(self) -> None:
        croupier("season", "token", "league.toml", "--out", "tokens.csv")
        self.tokens = {row["team"]: row["token"] for row in rows("tokens.csv")}
        self.versions: dict[str, int] = {}
        self.url = "http://127.0.0.1:0"
        self.serve()

    def serve(self) -> None:
        """Start the server, on the same port as before."""
        words = ["season", "serve", "league.toml", "--json", "--port", self.url.rpartition(":")[2]]
        with Path("server.log").open("ab") as log:
            self.server = subprocess.Popen([*CROUPIER, *words], stdout=subprocess.PIPE, stderr=log)
        assert self.server.stdout is not None
        printed = b""
        while not printed.endswith(b"\n}\n") and (line := self.server.stdout.readline()):
            printed += line
        expect(printed, "the server starts")
        self.url = json.loads(printed)["url"]

    def kill(self) -> None:
        """End the server with SIGKILL."""
        with self.server:
            self.server.kill()

    def submit(self, team: str, source: str) -> dict[str, Any]:
        """Hand in a bot as a team would, and try again while the server cannot be reached."""
        (file := Path("work", f"{team}.py")).write_text(source)
        command = [sys.executable, "-m", "croupier", "submit", file, "--url", self.url, "--json"]
        environment = os.environ | {"CROUPIER_TOKEN": self.tokens[team]}
        for _ in range(60):
            done = subprocess.run(command, env=environment, capture_output=True, check=False)
            if done.returncode != 2:
                break
            time.sleep(1)
        verdict: dict[str, Any] = json.loads(done.stdout)
        if verdict["accepted"]:
            self.versions[team] = verdict["version"]
        return verdict

    def hand_in(self, teams: Iterable[str], limit: int, *, kill: bool = False) -> None:
        """Have these teams hand in together. With `kill`, the server dies after one verdict."""
        with ThreadPoolExecutor(8) as pool:
            sources = {team: HOLD_AT.format(limit + at % 7) for at, team in enumerate(teams)}
            verdicts = [pool.submit(self.submit, *each) for each in sources.items()]
            if kill:
                wait(verdicts, return_when="FIRST_COMPLETED")
                self.kill()
                self.serve()
        accepted = sum(each.result()["accepted"] for each in verdicts)
        expect(accepted == len(sources), f"{len(sources)} uploads are accepted")

    def page(self, name: str) -> str:
        """Fetch a public page."""
        with DIRECT.open(f"{self.url}/{name}") as response:
            return str(response.read().decode())

    def has_rated(self, teams: Iterable[str]) -> bool:
        """Tell whether these teams' latest versions have ratings."""
        command = [*CROUPIER, "season", "history", "league.db", "--json"]
        history = json.loads(subprocess.check_output(command))["teams"]
        rated = {(each["team"], point["version"]) for each in history for point in each["ratings"]}
        return all((team, self.versions[team]) in rated for team in teams)

    def play_out(self) -> None:
        """Wait until the latest versions have played all of their matches, without a fault."""
        wait_until(lambda: self.has_rated(self.versions), "every latest version has a rating")
        wait_until(lambda: not json.loads(self.page("standings.json"))["unplayed"], "all is played")
        [table] = [game["standings"] for game in json.loads(self.page("standings.json"))["games"]]
        playing = {row["bot"] for row in table if not row["faults"]}
        expect(playing == {*self.versions, "staff-easy"}, f"{len(playing)} bots have no fault")


def set_up(teams: list[str], meetings: int) -> None:
    """Write the league file, and a roster as a European spreadsheet saves it."""
    day = datetime.now(UTC).replace(microsecond=0)
    deadline, extension = ((day + timedelta(days=days)).isoformat() for days in (20, 23))
    Path("league.toml").write_text(LEAGUE.format(deadline=deadline, meetings=meetings))
    members = [
        f"{team};{2 * at + member:03};Élève {at}{'AB'[member]};{extension * (team == EXTENDED)}"
        for at, team in enumerate(teams)
        for member in (0, 1)
    ]
    lines = ["Dice bots;;;", "Team;ID;Name;Deadline", *members, ";;;"]
    Path("roster.csv").write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
    Path("work").mkdir()
    go_to_day(0)


def three_weeks(course: Course) -> None:
    """Play the season up to the day after its deadline."""
    teams = list(course.tokens)
    course.hand_in(teams, 1)
    course.play_out()

    go_to_day(7)
    verdict = course.submit(BROKEN, "def choose(turn)\n")
    expect("SyntaxError" in verdict["reason"], "a broken upload is rejected, with its cause")
    course.hand_in(teams[4:10], 10, kill=True)
    croupier("season", "withdraw", "league.toml", WITHDRAWN, "--why", "They left the course.")
    del course.versions[WITHDRAWN]
    course.play_out()
    expect("They left the course." in course.page("index.html"), "the withdrawal is public")

    go_to_day(14)
    began = time.monotonic()
    course.hand_in(teams[-1:], 18)
    wait_until(lambda: course.has_rated(teams[-1:]), "the new version is rated")
    print(f"From its upload, that took {time.monotonic() - began:.0f} s.")
    course.hand_in(teams[2:-1][:4], 16)
    croupier("season", "backup", "league.toml", "--out", "backup.sqlite")
    course.kill()
    Path("league.db").write_bytes(b"The disk has failed.")
    shutil.rmtree("league.bots", ignore_errors=True)
    croupier("season", "restore", "league.toml", "backup.sqlite")
    course.serve()

    go_to_day(21)
    verdict = course.submit(LATE, HOLD_AT.format(20))
    expect("the deadline passed" in verdict["reason"], "a late upload is refused")
    course.hand_in([EXTENDED], 20)
    course.play_out()


def mark(course: Course) -> None:
    """Play the final, and check its marks and its manifest."""
    final = json.loads(croupier("season", "final", "league.toml", "--out", "final", "--json"))
    marks = rows("final/marks.csv")
    ids = [f"{id:03}" for id in range(2 * len(course.tokens))]
    expect([row["id"] for row in marks] == ids, "each member has a row")
    played = {row["team"]: int(row["version"]) for row in marks if row["version"]}
    expect(played == course.versions, "each team's last accepted version played")
    earned = [5 * (float(row["win_share vs staff-easy"] or 0) >= 0.6) for row in marks]
    expect([int(row["total"]) for row in marks] == earned, "the points follow the threshold")
    wait_until(lambda: final["manifest_hash"] in course.page("index.html"), "the final is public")

    lines = croupier("replay", "export", "final/final.db").splitlines(keepends=True)
    with_manifest = ("matches.jsonl", "--manifest", "final/manifest.json")
    Path("matches.jsonl").write_text("".join(lines), "utf-8")
    croupier("replay", "verify", *with_manifest)
    recomputed = json.loads(croupier("league", "standings", *with_manifest, "--json"))
    tables = [each["games"][0]["standings"] for each in (final, recomputed)]
    expect(tables[0] == tables[1], "the export gives the final's standings")
    Path("matches.jsonl").write_text("".join(lines[1:]), "utf-8")
    croupier("replay", "verify", *with_manifest, code=1)

    history = json.loads(croupier("season", "history", "league.db", "--json"))["teams"]
    days = {point["at"][:10] for team in history for point in team["ratings"]}
    expect(len(days) >= 4, "the ratings of every week are kept")
    log = Path("server.log").read_text("utf-8")
    private = [*course.tokens.values(), "Élève", "Traceback"]
    expect(not any(each in log for each in private), "the log has no token, member or traceback")


def main() -> None:
    """Set up the season in a new folder, play it, and mark it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder to create, which is kept afterwards")
    parser.add_argument("--meetings", type=int, default=100, help="how often each pair meets")
    parser.add_argument("--teams", type=int, default=40, choices=range(6, 100), metavar="N")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} is already there; name a new folder")
    options.folder.mkdir(parents=True)
    os.chdir(options.folder)
    set_up([f"Team {number:02}" for number in range(1, options.teams + 1)], options.meetings)
    course = Course()
    try:
        three_weeks(course)
        mark(course)
    finally:
        course.kill()
    print("The season ended with marks and a manifest that verify.")


if __name__ == "__main__":
    main()
