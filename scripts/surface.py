"""Write docs/surface.md: all that programs may rely on. With --check, show how it has changed."""

import dataclasses
import difflib
import importlib
import inspect
import io
import json
import re
import sys
import tempfile
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from surface_season import season_documents

from croupier import Host, Ruleset, sdk
from croupier.bots.bot_toml import BotKeys
from croupier.cli.main import application, run
from croupier.engine.faults import Fault
from croupier.engine.steps import Chose, Rolled, Step
from croupier.plugins import hooks
from croupier.protocol import constants
from croupier.rules.compose import options_of, overridable_of
from croupier_tournament.league.file import BotSection, GameSection, LeagueKeys, QualifySection
from croupier_tournament.league.load import load_league
from croupier_tournament.season.season import Season
from croupier_tournament.store.migrations import current_columns
from croupier_tournament.web.league.routes import LeagueRoutes
from croupier_tournament.web.play.routes import PlayRoutes
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.season.site import season_routes
from croupier_tournament.web.season.snapshot import LatestSnapshot

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/surface.md"

INTRODUCTION = """\
# The public surface

A program that uses only what is listed here keeps working in later releases, and so does one that
speaks [the protocol](protocol.md), over gRPC or in lines, with any game's view. So does one that
uses what a [game's page](games/README.md) offers house rules, or the `features` and `ruleset` of a
bridge. Releases may add names, keys, fields and optional arguments. Everything else is private,
such as other modules and members, and the wording of messages and tables.

Every command also takes `--plugin FILE`, `--log-json` and `--verbose`. Exit code 0 is success, 1 a
failed check, 2 bad input, and 130 an interruption.

`scripts/surface.py` writes this page from the code, and a test fails if the two differ.
"""

MODULES = ["croupier", "croupier.testing", "croupier.bridges", "croupier_tournament"]

ONLY = {
    "Action": "kind args label",
    "Features": "of load save encode names",
    "Host": "ruleset",
    "Replay": "game rules options seats steps places scores match deal bots faults stopped_at void"
    " notes",
    "Ruleset": "game rules options seats rank_by sides actions ids new_game",
    "Format": "name field sides rank_by next_round rank series objection",
    "State": "ruleset game waiting roll draw choose apply after random_step playout copy view text"
    " history",
    "Turn": "seat legal seed view extras history rng ruleset match aliases seconds sample note"
    " rule_sheet text parse",
}
"""The public members of those classes that have others."""

GIVEN = {"Features", "Outcome", "Replay", "Ruleset", "Scene", "Turn"}
"""The classes that only the host makes, whose constructors are private."""

PRIVATE_STORAGE = {"unfinished", "format_states", "days", "bots.recipe"}

RECORDS = {
    "a step of a history": Step,
    "a roll of a replay": Rolled,
    "a choice of a replay": Chose,
    "a fault": Fault,
}

LEAGUE = """
seed = "surface"
meetings = 12
sandbox = "off"
move_seconds = 20
game = [{id = "pig", options = {goal = 20}}, {id = "liars-dice"}]
bot = [
    {use = "random"}, {use = "baseline"}, {use = "odd.py"}, {use = "broken.py"},
    {use = "suspended.py", trusted = true},
]
"""

FINAL = """
seed = "surface"
format = "knockout"
qualify = {from = "league.db", top = 3, without = ["odd"]}
game = {id = "pig", options = {goal = 20}}
"""

LEARNED_REVIEW = "review league.db random --values values.json --matches 2"
KNOCKOUT = "league run final.toml"
STANDINGS = "league standings league.db --without-luck"

JSON_COMMANDS = [
    "games",
    "games pig",
    "plugins",
    "play pig random random --seed 1",
    "league plan league.toml",
    "league run league.toml",
    KNOCKOUT,
    STANDINGS,
    "league close league.db",
    "league handback league.db --out back",
    "replay list league.db",
    "replay show league.db 1",
    "replay verify league.db",
    "replay ask league.db 1 3 random",
    "report league.db --out site --anonymous",
    "review league.db random",
    "duel pig odd.py random --matches 4 --seed 1 --set goal=20 --no-sandbox --move-seconds 20",
    "tune pig hold-at --range limit=5:15 --matches 100 --seed 1 --set goal=20 --workers 1",
    "learn liars-dice --out values.json --matches 50 --seed 1",
    LEARNED_REVIEW,
    "balance liars-dice --rule spot-on --matches 4 --seed 1",
    "check bot odd.py --game pig --seed 1",
    "check game pig --matches 1 --seats 2",
    f"check transcripts {ROOT / 'tests/data/transcripts.jsonl'}",
]

WITH_MANIFEST = [
    "replay export league.db --manifest manifest.json",
    "replay verify league.db --manifest manifest.json",
]

_ROW_NAMES = r"(?m)^\| (.*?) \|"

KEYED_BY_DATA = (
    ".options",
    ".view",
    ".extras",
    ".faults_by_cause",
    ".thinking",
    ".folders",
    ".aliases",
    ".tokens",
    ".parameters",
)


def signature(function: Any) -> str:
    """Write a signature without its annotations, or `self`."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters))


def members(cls: type) -> Iterator[str]:
    """List a class's own public members."""
    own = [*vars(cls).get("__annotations__", ()), *vars(cls)]
    if (
        dataclasses.is_dataclass(cls) and cls.__name__ not in GIVEN
    ):  # Its constructor lists its fields.
        own = [n for n, value in vars(cls).items() if isinstance(value, classmethod | property)]
    for name in dict.fromkeys(ONLY.get(cls.__name__, " ".join(own)).split()):
        if not name.startswith("_"):
            member = getattr(cls, name, None)
            yield name + (
                signature(member) if callable(member) and inspect.isroutine(member) else ""
            )


def python() -> Iterator[str]:
    """List each module's names."""
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing, full = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isroutine(thing):
                yield full + signature(thing)
            elif inspect.isclass(thing) and thing.__module__.startswith("croupier"):
                maker = thing.__new__ if issubclass(thing, str) else thing.__init__
                maker = thing if hasattr(thing, "__signature__") else maker  # It may be compiled.
                is_made = (inspect.isfunction(maker) or maker is thing) and name not in GIVEN
                is_made = is_made and not issubclass(thing, Exception)
                yield full + (signature(maker).replace("cls, ", "") if is_made else "")
                if not issubclass(thing, Exception):
                    yield from (f"    .{member}" for member in members(thing))
            else:
                yield full
    for title, record in RECORDS.items():
        yield from wrapped(f"{title}: {' '.join(record._fields)}")


def hook_list() -> Iterator[str]:
    """List the hooks."""
    for name, hook in vars(hooks).items():
        if hasattr(hook, "croupier_spec"):
            yield name + signature(hook)


def games(host: Host) -> Iterator[str]:
    """List each game's class, and what a user or a house rule may name in it."""
    for id in host.names("game"):
        game = host.game(id)
        rules = [host.find("house rule", name, id) for name in host.names("house rule", id)]
        yield f"{id}: {game.__module__.removesuffix('.rules')}.{game.__name__}"
        yield from listed("options", options_of(game))
        offered = (ROOT / f"docs/games/{id}.md").read_text().partition("| it may use |")[2]
        yield from listed("use", re.findall(r"`(\w+)", "".join(re.findall(_ROW_NAMES, offered))))
        yield from listed("actions", kinds(host.ruleset(id)))
        yield from listed("override", (each.split(" = ")[0] for each in overridable_of(game)))
        yield from listed("bots", (bot_with_parameters(host, n, id) for n in host.names("bot", id)))
        for rule in rules:
            ruleset = host.ruleset(id, [rule.name])
            (started := ruleset.new_game()).start()
            added = [
                *(options_of(rule).keys() - options_of(game)),
                *(f"actions.{kind}" for kind in kinds(ruleset) - kinds(host.ruleset(id))),
                *(f"extras.{key}" for key in started.extras(0)),
            ]
            yield from listed(f"rule {rule.name}", added)


def kinds(ruleset: Ruleset) -> set[str]:
    """List the kinds of action in a catalogue."""
    return {action.kind for action in ruleset.actions}


def bot_with_parameters(host: Host, name: str, game: str) -> str:
    """Write a registered bot like `hold-at:limit`."""
    bots = host.bots(name)
    parameters = inspect.signature((bots.get(game) or bots[None]).strategy).parameters.values()
    keys = ",".join(each.name for each in parameters if each.default is not each.empty)
    return f"{name}:{keys}" if keys else name


def bot_interface() -> Iterator[str]:
    """List what a bot's own code meets, besides the protocol."""
    variables = [value for name, value in vars(constants).items() if name.endswith("_VARIABLE")]
    yield from wrapped(f"environment: {' '.join(variables)}")
    yield "a Python bot's file: choose(turn) finish(outcome) GAMES WANTS_HISTORY"
    yield f"to run such a file: python -m {sdk.__name__} FILE"


def commands(group: Any, words: str = "") -> Iterator[str]:
    """List each command with its arguments and flags."""
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from commands(command, f"{words}{name} ")
        else:
            parts = [
                each.opts[0] if each.opts[0].startswith("-") else each.metavar or each.name
                for each in command.params
            ]
            yield from wrapped(" ".join([words + name, *parts]))


def file_keys() -> Iterator[str]:
    """List the keys of the files that users write."""
    models = {"league": LeagueKeys, "[[game]]": GameSection, "[[bot]]": BotSection}
    for title, model in (models | {"qualify": QualifySection, "bot.toml": BotKeys}).items():
        keys = [field.alias or name for name, field in model.model_fields.items()]
        yield from wrapped(f"{title}: {' '.join(keys)}")


def croupier(line: str, folder: Path) -> str:
    """Run a command, and return what it prints."""
    printed, errors = io.BytesIO(), io.StringIO()
    stdout = io.TextIOWrapper(printed, "utf-8", write_through=True)
    with chdir(folder), redirect_stdout(stdout), redirect_stderr(errors):
        code = run(line.split())
    if code > 1:
        sys.exit(f"{line}: {errors.getvalue()}")
    return printed.getvalue().decode("utf-8-sig")


def json_keys(folder: Path) -> Iterator[str]:
    """Run each command that has `--json` on a small league with faults, and list the keys."""
    (folder / "league.toml").write_text(LEAGUE)
    (folder / "final.toml").write_text(FINAL)
    (folder / "broken.py").write_text("")
    (folder / "suspended.py").write_text("choose = lambda turn: None")
    (folder / "odd.py").write_text("choose = lambda turn: turn.match % 2 or turn.legal[0]")
    for line in [*JSON_COMMANDS, *WITH_MANIFEST]:
        if "export" in line:
            printed = f"[{','.join(croupier(line, folder).splitlines())}]"
        else:
            printed = croupier(f"{line} --json", folder)
        found: dict[str, set[str]] = {}
        gather(json.loads(printed), "", found)
        words = line.split()
        is_group = words[0] in ("league", "replay", "check")
        suffix = {"games pig": " GAME", WITH_MANIFEST[-1]: " --manifest"}.get(line, "")
        if line == KNOCKOUT:
            suffix = ", what a knockout adds"
            found = {
                path: found[path] for path in (".games.format", ".games.series", ".games.byes")
            }
        if line == LEARNED_REVIEW:
            suffix, found = ", what --values adds", {".games.learned": found[".games.learned"]}
        if words[0] == "tune":
            suffix, found = ", whose duel is as above", {"": found[""]}
        yield " ".join(words[: 1 + is_group]) + suffix
        for path, keys in sorted(found.items()):
            yield from listed(path or ".", keys)


def season_keys(folder: Path) -> Iterator[str]:
    """List the keys of a season's commands and routes."""
    folder.mkdir()
    for title, document in season_documents(folder, partial(croupier, folder=folder)):
        found: dict[str, set[str]] = {}
        gather(document, "", found)
        yield title
        for path, keys in sorted(found.items()):
            yield from listed(path or ".", keys)


def written(folder: Path) -> Iterator[str]:
    """List the columns of each CSV, and the files that `json_keys` had handed back."""
    tables = {
        "league standings --csv": croupier(f"{STANDINGS} --csv", folder),
        "faults.csv": (folder / "back/odd/faults.csv").read_text("utf-8-sig"),
    }
    for title, table in tables.items():
        yield from wrapped(f"{title}: {table.splitlines()[0].replace(',', ' ')}")
    names = {file.name for file in folder.glob("back/*/*")}
    yield from wrapped(f"handed back: {' '.join(sorted(names))}")


def pages(host: Host, folder: Path) -> list[str]:
    """List the addresses that people may link to. A report has some of the same."""
    layout = Layout({}, live=True)
    routes = [
        *LeagueRoutes(host, layout, folder / "league.db").routes,
        PlayRoutes(host, layout, None).routes[0],
    ]
    (file := folder / "served.toml").write_text('roster = "roster.csv"\n[[game]]\nid = "pig"\n')
    season = Season(load_league(file, host), host)
    served = {
        route.path
        for route in season_routes(season, LatestSnapshot(season))
        if route.path.startswith("/api/") or route.path.endswith((".html", ".json"))
    }
    return [
        *wrapped(" ".join(sorted(each.path for each in routes if each.path.endswith(".html")))),
        *wrapped(f"season serve: {' '.join(sorted(served))}"),
    ]


def gather(value: object, path: str, found: dict[str, set[str]]) -> None:
    """Note the keys of every object inside a value, by its path."""
    if isinstance(value, list):
        for item in value:
            gather(item, path, found)
    elif isinstance(value, dict) and (path.endswith(KEYED_BY_DATA) or ".help." in path):
        if path == ".thinking":
            gather(list(value.values()), f"{path}.NAME", found)
    elif isinstance(value, dict):
        found.setdefault(path, set()).update(value)
        for key, item in value.items():
            gather(item, f"{path}.{key}", found)


def tables() -> Iterator[str]:
    """List the database's columns, but for those that only Croupier needs."""
    for name, columns in current_columns().items():
        if name not in PRIVATE_STORAGE:
            public = [each for each in columns if f"{name}.{each}" not in PRIVATE_STORAGE]
            yield from wrapped(f"{name}: {' '.join(public)}")


def listed(title: str, names: Iterable[str]) -> Iterator[str]:
    """Write names in order under a line that has gone before."""
    if (names := sorted(names)) or title.startswith("rule "):
        yield from wrapped(f"    {title}: {' '.join(names)}".rstrip(": "))


def wrapped(line: str) -> list[str]:
    """Fold a long line."""
    return textwrap.wrap(line, 100, subsequent_indent=" " * 8, break_on_hyphens=False)


def page() -> str:
    """Write the whole page."""
    host = Host()
    with tempfile.TemporaryDirectory() as folder:
        sections = {
            "Python": python(),
            "Hooks": hook_list(),
            "Games": games(host),
            "Bots": bot_interface(),
            "Commands": commands(application(host, host.names("command"))),
            "Keys of files": file_keys(),
            "Keys of JSON": [*json_keys(Path(folder)), *season_keys(Path(folder, "season"))],
            "Other files": written(Path(folder)),
            "Pages": pages(host, Path(folder)),
            "Database": tables(),
        }
        blocks = [
            "\n".join([f"## {title}\n\n```text", *lines, "```\n"])
            for title, lines in sections.items()
        ]
    return "\n".join([INTRODUCTION, *blocks])


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(page())
    elif changes := list(difflib.unified_diff(PAGE.read_text().splitlines(), page().splitlines())):
        advice = "If nothing was removed or renamed, record it: `python scripts/surface.py`."
        sys.exit("\n".join([*changes, advice]))
