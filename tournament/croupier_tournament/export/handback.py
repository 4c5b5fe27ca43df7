"""`croupier league handback`: a folder for each bot, with its own results, replays and log."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from croupier.console.progress import progress
from croupier.engine.faults import Cause, Fault
from croupier.replays.replay import Replay
from croupier.replays.transcript import HIDDEN_NAME
from croupier_tournament.export.handback_folder import staging
from croupier_tournament.export.spreadsheet import as_csv, standings_csv
from croupier_tournament.standings.document import Document
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.bot_logs import BotLogs, log_file_name
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.suspension import Suspension

_FAULT_COLUMNS = ("match", "ruleset", "seat", "step", "cause", "detail")
_MATCHES_AT_ONCE = 2000
_RESERVED_BY_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def hand_back(store: Store, out: Path) -> dict[str, str]:
    """Write a folder for each bot into `out`, and return the folders' names by bot.

    `out` must be new or empty, or hold an earlier handback. The folders are moved into it only once
    all of them are written.
    """
    league = standings(store)
    names = _folder_names(league["thinking"])
    with staging(out) as draft:
        folders = {bot: draft / os.fsdecode(name.encode()) for bot, name in names.items()}
        for folder in folders.values():
            folder.mkdir()
            (folder / "replays.jsonl").touch()
        faults = _write_replays(store, folders, league["matches"])
        for bot, folder in folders.items():
            incidents = [each for each in league["incidents"] if each["bot"] == bot]
            rows = faults[bot] + [each for each in incidents for _ in range(each["times"])]
            (folder / "faults.csv").write_bytes(as_csv(_FAULT_COLUMNS, rows))
            (folder / "standings.csv").write_bytes(standings_csv(_own_standings(league, bot)))
            with suppress(FileNotFoundError):
                shutil.copyfile(BotLogs(store.path).folder / log_file_name(bot), folder / "log.txt")
    return names


def _write_replays(
    store: Store, folders: dict[str, Path], total: int
) -> defaultdict[str, list[Document]]:
    """Write each bot's matches that count to its folder, and return its faults in them."""
    reader, anonymous = ReplayReader(store), store.settings()["anonymous"]
    titles = {id: str(each.info) for id, each in store.listed_rulesets().items()}
    faults: defaultdict[str, list[Document]] = defaultdict(list)
    lines: defaultdict[Path, list[str]] = defaultdict(list)
    suspensions, done = store.suspensions(), 0
    with progress(total) as show:
        for row in reader.rows(None):
            with reader.reporting_damage(row):
                is_current = all(bot.entered for bot in reader.seated(row))
                if not (row.places and is_current and row.ruleset in titles):
                    continue
                replay = reader.replay(row)
            for bot in dict.fromkeys(replay.bots):
                own = _for_author(replay, bot, anonymous=anonymous)
                lines[folders[bot]].append(reader.transcript(own, row, handback=bot) + "\n")
            for fault in replay.faults:
                where = {"match": row.id, "ruleset": titles[row.ruleset]}
                faults[replay.bots[fault.seat]].append(where | _explained(fault, row, suspensions))
            if not (done := done + 1) % _MATCHES_AT_ONCE:
                _append(lines)
                show(done)
    _append(lines)
    return faults


def _explained(fault: Fault, row: MatchRow, suspensions: Iterable[Suspension]) -> dict[str, object]:
    """Return a fault's fields. The detail of a forfeit names the faults that caused it."""
    bots = json.loads(row.bots)
    for each in suspensions if fault.cause is Cause.SUSPENSION else ():
        is_own = (each.ruleset, each.bot) == (row.ruleset, bots[fault.seat])
        if is_own and each.covers(row.id, bots):
            return fault._replace(detail=each.describe_to_author())._asdict()
    return fault._asdict()


def _append(lines: dict[Path, list[str]]) -> None:
    """Append the buffered lines to each folder's replays, and empty the buffer.

    Files are opened one at a time, because a league may have more bots than the limit on open
    files.
    """
    while lines:
        folder, pending = lines.popitem()
        with (folder / "replays.jsonl").open("a", encoding="utf-8") as file:
            file.writelines(pending)


def _for_author(replay: Replay, own: str, *, anonymous: bool) -> Replay:
    """Return a replay as the author of one of its bots may see it.

    The details of other bots' faults are removed, because they can quote those bots' code. In an
    anonymous league, the other bots' names are replaced too.
    """
    faults = [
        each if replay.bots[each.seat] == own else each._replace(detail="")
        for each in replay.faults
    ]
    bots = [bot if bot == own or not anonymous else HIDDEN_NAME for bot in replay.bots]
    return replace(replay, faults=faults, bots=bots)


def _own_standings(league: Document, bot: str) -> Document:
    """Return the standings with only this bot's rows and thinking time."""

    def own(section: Document) -> Document:
        return {**section, "standings": [row for row in section["standings"] if row["bot"] == bot]}

    return {
        **league,
        "games": list(map(own, league["games"])),
        "overall": league["overall"] and own(league["overall"]),
        "thinking": {bot: league["thinking"][bot]},
    }


def _folder_names(bots: Iterable[str]) -> dict[str, str]:
    """Give each bot a distinct folder name that is valid on every file system.

    Names are changed as little as possible. In a clash, a name that needed no change has priority.
    """

    def safe(bot: str) -> str:
        name = re.sub(r"[^\w ,=()+-]", "_", bot)[:60].strip()
        return f"_{name}" if not name or _RESERVED_BY_WINDOWS.fullmatch(name) else name

    names, taken = {}, set()
    for bot in sorted(bots, key=lambda bot: (safe(bot) != bot, bot)):
        name, count = safe(bot), 1
        while name.casefold() in taken:
            count += 1
            name = f"{safe(bot)} ({count})"
        taken.add(name.casefold())
        names[bot] = name
    return dict(sorted(names.items()))
