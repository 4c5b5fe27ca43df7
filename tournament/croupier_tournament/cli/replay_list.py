"""The output of `croupier replay list`, streamed because it may have millions of lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from croupier.cli.output import print_lines
from croupier.console.stdout import real_stdout
from croupier.engine.faults import Fault
from croupier.errors import match_name
from croupier.replays.replay import Replay
from croupier_tournament.store.match_record import exported_matches, is_export, read_match
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow


@contextmanager
def entries(
    file: Path, match: int | None, bot: str | None, *, only_faults: bool, only_losses: bool
) -> Iterator[Iterator[dict[str, Any]]]:
    """Lazily describe each match that passes the filters. An unknown `bot` raises at once."""
    if is_export(file):
        # The file is read twice, so that a bad line is reported before anything is printed.
        names = {name for each in exported_matches(file) for name in each.replay.bots}
        records = exported_matches(file) if match is None else [read_match(file, match)]
        replays = (each.replay for each in records if _faults_of(each.replay) or not only_faults)
        yield _with_bot(map(_exported_entry, replays), bot, names, only_losses)
        return
    with Store.reading(file) as store:
        reader = ReplayReader(store)
        rows = (row for row in reader.rows(match) if row.faults or not only_faults)
        names = {each.name for each in reader.bots.values()}
        yield _with_bot((_entry(reader, row) for row in rows), bot, names, only_losses)


def _with_bot(
    entries: Iterable[dict[str, Any]], typed: str | None, names: set[str], only_losses: bool
) -> Iterator[dict[str, Any]]:
    wanted = typed and match_name("bot", typed, names)
    if only_losses:
        return (entry for entry in entries if _is_lost(entry, wanted))
    return (entry for entry in entries if not wanted or wanted in entry["bots"])


def _is_lost(entry: dict[str, Any], bot: str | None) -> bool:
    """Tell whether a bot has played in a match with a result, and none of its seats came first."""
    seated = zip(entry["bots"], entry["places"] or (), strict=False)
    return min((place for name, place in seated if name == bot), default=1) > 1


def _exported_entry(replay: Replay) -> dict[str, Any]:
    return {
        "match": replay.match,
        "game": replay.game,
        "rules": replay.rules,
        "bots": replay.bots,
        "places": None if replay.void else replay.places,
        "scores": replay.scores,
        "faults": [{"seat": each.seat, "cause": each.cause.value} for each in _faults_of(replay)],
        "superseded": None,  # An export does not say which version of a bot played.
    }


def _faults_of(replay: Replay) -> Sequence[Fault]:
    """Return the faults that decided a match, of which a void match has none."""
    return () if replay.void else replay.faults


def _entry(reader: ReplayReader, row: MatchRow) -> dict[str, Any]:
    with reader.reporting_damage(row):
        bots = reader.seated(row)
    ruleset = reader.rulesets[row.ruleset].info
    causes = json.loads(row.faults or "[]")
    return {
        "match": row.id,
        "game": ruleset.game,
        "rules": ruleset.rules,
        "bots": [bot.name for bot in bots],
        "places": json.loads(row.places or "null"),
        "scores": json.loads(row.scores or "null"),
        "faults": [{"seat": seat, "cause": cause} for seat, cause in enumerate(causes) if cause],
        "superseded": not all(bot.entered for bot in bots),
    }


def print_as_json(entries: Iterable[dict[str, Any]]) -> None:
    """Print one JSON array."""
    out = real_stdout()
    print("[", end="", file=out)
    for index, entry in enumerate(entries):
        print(",\n" if index else "\n", json.dumps(entry), end="", file=out)
    print("\n]", file=out)


def print_as_text(entries: Iterable[dict[str, Any]]) -> None:
    """Print a line for each match, with its bots in seat order."""
    for entry in entries:
        game = " + ".join([entry["game"], *entry["rules"]])
        seats = ", ".join(_seat(entry, seat) for seat in range(len(entry["bots"])))
        void = "" if entry["places"] else "  [void]"
        superseded = "  [superseded]" if entry["superseded"] else ""
        print_lines(f"{entry['match']:>6}  {game}  {seats}{void}{superseded}")


def _seat(entry: dict[str, Any], seat: int) -> str:
    facts = [f"place {entry['places'][seat]}"] if entry["places"] else []
    facts += [f"score {entry['scores'][seat]}"] if entry["scores"] else []
    facts += [fault["cause"] for fault in entry["faults"] if fault["seat"] == seat]
    return f"{entry['bots'][seat]}" + (f" ({', '.join(facts)})" if facts else "")
