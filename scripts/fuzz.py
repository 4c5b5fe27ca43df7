"""Fuzz Croupier's parsers with Atheris. Bad input must give a clear error, never a crash.

    python scripts/fuzz.py [--seconds N] [TARGET ...]

An input that fails is saved as crash-TARGET-HASH. `--again FILE` runs it once more.
"""

import argparse
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, nullcontext, suppress
from importlib import resources
from pathlib import Path

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(["croupier"]) if __name__ == "__main__" else nullcontext():
    from croupier import Host, InputError, Replay
    from croupier.bots.bot_toml import read_bot_toml
    from croupier.bots.lookup import find_entrant
    from croupier.bots.spec import parse_specs
    from croupier.console import logs
    from croupier.engine.state import IllegalStepError, State
    from croupier.engine.steps import Chose
    from croupier.engine.typed_actions import read_action
    from croupier.replays.narration import narrate
    from croupier.replays.replay import DamagedReplayError
    from croupier.replays.transcript import write_transcript
    from croupier.replays.verify import verify
    from croupier.replays.verify_many import Verifier
    from croupier_tournament.league.file import LeagueFile, LeagueKeys
    from croupier_tournament.league.load import load_league
    from croupier_tournament.run.league_runner import run_league
    from croupier_tournament.standings.summary import standings
    from croupier_tournament.store.queries import Store
    from croupier_tournament.store.replays import ReplayReader

LEAGUE = """\
name = "Fuzz"
seed = "fuzz"
meetings = 2
repeat_deals = true
bot = [{ use = "random" }, { use = "baseline" }]
game = [
    { id = "pig", options = { goal = 30 } },
    { id = "liars-dice", rules = ["perudo", "spot-on"], options = { dice = 2 } },
    { id = "ship-captain-crew", options = { rounds = 3 } },
    { id = "confidence", rules = "lives", options = { lives = 1 } },
    { id = "horses", options = { horses = 1 } },
]
"""
_LEAVES_THE_FOLDER = re.compile(r"^\s*[/\\~]|\.\.")


class Targets:
    """The fuzz targets: each public method takes arbitrary bytes.

    They work in the current folder, which must be empty. Where a target needs a ruleset or a
    database column, the first byte selects it.
    """

    def __init__(self) -> None:
        self._host = Host()
        Path("league.toml").write_text(LEAGUE)
        Path("bot.py").write_text("def choose(turn, limit=1): return turn.legal[0]")
        run_league(load_league(Path("league.toml"), self._host), self._host, Path("league.db"), 1)
        with Store.reading(Path("league.db")) as store:
            reader, self._secret = ReplayReader(store), store.secret()
            rows = list({row.ruleset: row for row in store.matches() if row.decisions}.values())
            self._replays = [reader.replay(row) for row in rows]
        self._rulesets = [
            self._host.ruleset(each.game, each.rules, each.options) for each in self._replays
        ]
        self._cells = _cells(Path("league.db"))
        template = resources.files("croupier_tournament.cli") / "new_league.toml"
        every_key = re.sub(
            r"(?m)^# (?=(?!python|plugins)\w+ = )|\s+# .*$", "", template.read_text()
        )
        sheets = self._host.ruleset("dice-traders").options
        traders = {
            "game": "dice-traders",
            "options": sheets,
            "players": 2,
            "steps": [],
            "places": [],
        }
        self.seeds = {
            "spec": [b"hold-at:limit=15|20", b'./bot.py:limit=[1,{"a":2.5}],b=true', b"search"],
            "move": [
                bytes([n]) + action.encode()
                for n, ruleset in enumerate(self._rulesets)
                for action in (ruleset.actions[0], ruleset.actions[-1], "3 4s", "two pairs 6 5")
            ],
            "league": [
                LEAGUE.encode(),
                every_key.encode(),
                b'bots = "*.py"\n[game]\nid = "dice-traders"\noptions.sheets = {a = ["b"]}\n'
                b'[[bot]]\nname = "a"\nrun = "./a b"\ndir = "."\nbuild = ["make"]',
            ],
            "bot_file": [
                b'build = ["a \'b c\'"]\nrun = "d\\\\e"\nprotocol = "lines"\ngames = "pig"'
            ],
            "transcript": [json.dumps(traders).encode()]
            + [self._transcript(replay).encode() for replay in self._replays],
            "replay": [bytes([n]) + row.replay for n, row in enumerate(rows)],
            "database": [bytes([n]) + cell[2] for n, cell in enumerate(self._cells)],
        }

    def spec(self, data: bytes) -> None:
        """Fuzz a bot spec, as it is typed on the command line."""
        if not _LEAVES_THE_FOLDER.search(text := os.fsdecode(data)):
            with suppress(InputError):
                for spec in parse_specs(text)[:3]:
                    find_entrant(self._host, spec).name.encode()

    def move(self, data: bytes) -> None:
        """Fuzz an action, both as a person types it and as a replay labels it."""
        n, text = _choose(data, self._replays), os.fsdecode(data[1:])
        state = State(self._rulesets[n])
        for step in self._replays[n].steps:
            if isinstance(step, Chose):
                break
            state.apply(step)
        legal = tuple(state.waiting.legal)
        with suppress(InputError):
            assert read_action(text, legal, state.game) in legal
        with suppress(IllegalStepError):
            state.apply(step._replace(action=text))
            assert text in legal

    def league(self, data: bytes) -> None:
        """Fuzz a league file. One that would run code or leave this folder is only parsed."""
        (path := Path("fuzzed.toml")).write_bytes(data)
        with suppress(InputError):
            keys = LeagueFile(path, LeagueKeys).parsed
            paths = [*keys.bots, *keys.toolchains]
            paths += [text or "" for bot in keys.bot for text in (bot.use, bot.dir)]
            if not (keys.python or keys.plugins or any(map(_LEAVES_THE_FOLDER.search, paths))):
                load_league(path, self._host)

    def bot_file(self, data: bytes) -> None:
        """Fuzz a bot.toml."""
        (path := Path("fuzzed.toml")).write_bytes(data)
        with suppress(InputError):
            assert read_bot_toml(path).run

    def transcript(self, data: bytes) -> None:
        """Fuzz a file of exported matches."""
        (path := Path("fuzzed.jsonl")).write_bytes(data)
        with suppress(InputError):
            (verifier := Verifier(self._host)).check_file(path)
            verifier.report.as_text().encode()

    def replay(self, data: bytes) -> None:
        """Fuzz a replay in its stored binary form."""
        ruleset = self._rulesets[_choose(data, self._rulesets)]
        with suppress(DamagedReplayError):
            replay = Replay.decode(data[1:], 1, ruleset, ["a", "b"])
            json.loads(self._transcript(replay))
            list(narrate(replay, None if verify(replay, ruleset, self._secret) else ruleset))

    def database(self, data: bytes) -> None:
        """Fuzz one cell in the first row of a league's SQL table: damage that SQLite misses."""
        table, column, _ = self._cells[_choose(data, self._cells)]
        (path := Path("fuzzed.db")).write_bytes(Path("league.db").read_bytes())
        with closing(sqlite3.connect(path)) as db, suppress(sqlite3.IntegrityError), db:
            db.execute("PRAGMA synchronous = OFF")
            value = (
                "?" if column in ("message", "secret", "tables", "replay") else "cast(? AS TEXT)"
            )
            db.execute(f"UPDATE {table} SET {column} = {value} WHERE rowid = 1", [data[1:]])
        with suppress(InputError), Store.reading(path) as store:
            json.dumps(standings(store))
        with suppress(InputError), Store.reading(path) as store:
            reader = ReplayReader(store)
            for row in reader.rows(None):
                with reader.reporting_damage(row):
                    reader.transcript(reader.replay(row), row)

    def _transcript(self, replay: Replay) -> str:
        return write_transcript(replay, self._secret, "Fuzz", show_secret=True)


def _cells(path: Path) -> list[tuple[str, str, bytes]]:
    """List the SQL table, the column and the value of each cell in the tables' first rows."""
    with closing(sqlite3.connect(path)) as db:
        return [
            (table, column, value or b"")
            for table in ("settings", "rulesets", "bots", "rounds", "matches")
            for _, column, *_ in db.execute(f"PRAGMA table_info({table})")
            for [value] in db.execute(f"SELECT cast({column} AS BLOB) FROM {table} LIMIT 1")
        ]


def _choose(data: bytes, among: list) -> int:
    return int.from_bytes(data[:1]) % len(among)


NAMES = [name for name in vars(Targets) if not name.startswith("_")]


def main() -> None:
    """Run each target in a process of its own, because libFuzzer never returns."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(NAMES))
    parser.add_argument("--seconds", type=int, default=45, help="how long to fuzz each target")
    parser.add_argument("--again", type=Path, metavar="FILE", help="run one saved input")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.targets).difference(NAMES):
        parser.error(f"there is no target {min(unknown)}; choose from {', '.join(NAMES)}")
    if given.inside:
        _fuzz(*given.targets, given.inside, given.seconds, given.again)
    failed = []
    for name in [given.again.name.split("-")[1]] if given.again else given.targets or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, __file__, name, f"--seconds={given.seconds}"]
            command += [f"--inside={folder}", *([f"--again={given.again}"] if given.again else [])]
            if subprocess.run(command, check=False).returncode:
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


def _fuzz(name: str, folder: Path, seconds: int, again: Path | None) -> None:
    inputs = again.resolve() if again else folder / "corpus"
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={Path.cwd()}/crash-{name}-"]
    flags += ["-seed=1", "-timeout=20", "-verbosity=0", "-print_final_stats=1"]
    logs.configure(as_json=False, verbose=False)
    for each in ("corpus", "work"):
        (folder / each).mkdir()
    with chdir(folder / "work"):
        targets = Targets()
        for number, seed in enumerate(targets.seeds[name]):
            (folder / "corpus" / str(number)).write_bytes(seed)
        atheris.Setup([__file__, *flags, str(inputs)], getattr(targets, name))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
