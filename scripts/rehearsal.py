"""Rehearse a class's league from start to finish: 40 launched bots, six of them bad.

    python scripts/rehearsal.py FOLDER [--meetings N]

It needs bubblewrap, Java and Maven. It exits with status 1 unless each bad bot gets the expected
fault and the healthy bots get none.
"""

import argparse
import csv
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

BOTS = 40
LEAGUE = """\
name = "Rehearsal"
meetings = {meetings}
bots = "submissions/*"
sandbox = "required"
build_network = true

[[game]]
id = "pig"
options = {{ goal = 50 }}
"""
HOLD_AT = "def choose(turn):\n    return 'hold' if turn.view.turn_total >= {} else 'roll'\n"
NUMPY_BOT = """\
import numpy as np

WEIGHTS = np.load("weights.npy")

def choose(turn):
    return "hold" if WEIGHTS @ [turn.view.turn_total, 1] > 0 else "roll"
"""


class Bad(NamedTuple):
    """The code that a bad bot runs instead of choosing, and the fault that it must get."""

    code: str
    cause: str
    detail: str


BAD = {
    "crasher": Bad("os._exit(3)", "crash", "exited with code 3"),
    "sleeper": Bad("time.sleep(3600)", "timeout", "within 1 s"),
    "hog": Bad("return bytearray(8 * 2**30)", "crash", "MemoryError"),
    "chatterbox": Bad("while True: print('blah ' * 1000)", "timeout", "within 1 s"),
    # If it could read the database, it would play on without a fault.
    "snoop": Bad("open(DATABASE, 'rb').read(); return 'hold'", "crash", "FileNotFoundError"),
}


def croupier(folder: Path, *words: str) -> str:
    """Run a command as the organiser would, and return its standard output."""
    print("$ croupier", *words, file=sys.stderr)
    command = [sys.executable, "-m", "croupier", *words]
    return subprocess.check_output(command, cwd=folder, encoding="utf-8-sig")


def hand_in(folder: Path) -> None:
    """Write the submissions, in each of the forms that students send."""

    def write(name: str, text: str) -> None:
        (inbox / name).parent.mkdir(exist_ok=True)
        (inbox / name).write_text(text, encoding="utf-8")

    inbox = folder / "submissions"
    croupier(folder, "new", "bot", "submissions/java", "--lang", "java", "--game", "pig")
    write("numpy/bot.py", NUMPY_BOT)
    np.save(inbox / "numpy/weights.npy", [1.0, -19.5])
    write("unbuilt/bot.py", "def choose(turn)\n")
    write("unbuilt/bot.toml", 'build = "python -m py_compile bot.py"\nrun = "python bot.py"\n')
    for name, bad in BAD.items():
        preamble = f"import os, time\nDATABASE = {str(folder / 'league.db')!r}\n"
        write(f"{name}.py", f"{preamble}def choose(turn):\n    {bad.code}\n")
    for limit in range(1, 1 + BOTS - len(list(inbox.iterdir()))):
        if limit % 3 == 0:
            with zipfile.ZipFile(inbox / f"Zoë {limit}.zip", "w") as archive:
                archive.writestr("my bot/bot.py", HOLD_AT.format(limit))
                archive.writestr("__MACOSX/my bot/._bot.py", "")
        else:
            write(
                f"ada{limit}.py" if limit % 3 == 1 else f"bo{limit}/bot.py", HOLD_AT.format(limit)
            )


def complaints(folder: Path, league: dict[str, Any], sheet: str, meetings: int) -> Iterator[str]:
    """Yield a message for each result that differs from what is expected."""
    rows = {row["bot"]: row for row in csv.DictReader(sheet.splitlines())}
    if len(rows) != BOTS or league["unplayed"]:
        yield f"{len(rows)} bots have a row, and {league['unplayed']} matches are unplayed"
    if not (note := rows.pop("unbuilt")["note"]).startswith("did not build"):
        yield f"unbuilt should have failed to build, and its note is `{note}`"
    for name, row in rows.items():
        own = folder / "handback" / name
        with (own / "faults.csv").open(encoding="utf-8-sig", newline="") as file:
            faults = [each for each in csv.DictReader(file) if each["cause"] != "suspension"]
        if int(row["matches"]) != meetings * (len(rows) - 1):
            yield f"{name} played {row['matches']} matches"
        if (own / "log.txt").exists() and (own / "log.txt").stat().st_size > 1_000_000:
            yield f"{name}'s log was not capped"
        if bad := BAD.get(name):
            is_expected = all(f["cause"] == bad.cause and bad.detail in f["detail"] for f in faults)
            if not (faults and is_expected and int(row["suspension"])):
                yield f"{name} should be suspended for `{bad.detail}`, and has {faults}"
        elif faults or int(row["faults"]):
            yield f"{name} is healthy, and has {row['faults']} faults: {faults}"


def main() -> None:
    """Write the submissions, and then plan, run, close, hand back and verify the league."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder to create, which is kept afterwards")
    parser.add_argument(
        "--meetings",
        type=int,
        default=20,
        help="how many times each pair of bots meets (an even number)",
    )
    options = parser.parse_args()
    folder = options.folder.resolve()
    if folder.exists():
        parser.error(f"{folder} is already there; name a new folder")
    folder.mkdir(parents=True)
    hand_in(folder)
    (folder / "league.toml").write_text(LEAGUE.format(meetings=options.meetings))

    print(croupier(folder, "league", "plan", "league.toml"))
    print(croupier(folder, "league", "run", "league.toml"))
    print(croupier(folder, "league", "close", "league.db"))
    print(croupier(folder, "league", "handback", "league.db", "--out", "handback"))
    print(croupier(folder, "replay", "verify", "handback/java/replays.jsonl"))
    league = json.loads(croupier(folder, "league", "standings", "league.db", "--json"))
    sheet = croupier(folder, "league", "standings", "league.db", "--csv")
    if wrong := list(complaints(folder, league, sheet, options.meetings)):
        sys.exit("\n".join(wrong))
    print("The healthy bots had no faults, and each bad one was blamed correctly.")


if __name__ == "__main__":
    main()
