"""The output of `croupier replay list`, streamed because it may have millions of lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from croupier.cli.output import print_lines
from croupier.console.stdout import real_stdout
from croupier.errors import match_name
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow


def entries(
    reader: ReplayReader, match: int | None, bot: str | None, *, only_faults: bool
) -> Iterator[dict[str, Any]]:
    """Lazily describe each match that passes the filters. An unknown `bot` raises at once."""
    wanted = bot and match_name("bot", bot, {each.name for each in reader.bots.values()})
    rows = (row for row in reader.rows(match) if row.faults or not only_faults)
    described = (_entry(reader, row) for row in rows)
    return (entry for entry in described if not wanted or wanted in entry["bots"])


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
