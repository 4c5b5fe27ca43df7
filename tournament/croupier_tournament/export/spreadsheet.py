"""Writing CSV that spreadsheets open correctly and safely."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from croupier.engine.faults import Cause
from croupier.text import printable
from croupier_tournament.standings.document import (
    SCORE_WITHOUT_LUCK,
    WITHOUT_LUCK,
    Document,
    ruleset_title,
)

# To prevent CSV injection, a `'` goes in front of anything that could start a formula. That
# includes text after a semicolon, where spreadsheets in some locales begin a new cell.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@])')

_COLUMNS = (
    *("ruleset", "rank", "bot", "matches", "win_share", "win_share_low", "win_share_high"),
    *("rating", "rating_low", "rating_high", "best_rank", "worst_rank", "mean_score", "faults"),
    *Cause,
    *("seconds_a_decision", "points", "points_low", "points_high", "note"),
)


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    """Return CSV in UTF-8, with the byte-order mark that Excel needs, and formulas escaped."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _BEFORE_A_FORMULA.sub("'", printable(value))
    return f"{value:z.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else value


def standings_csv(league: Document) -> bytes:
    """Return the standings as CSV, with a row for every bot in each ruleset and overall.

    A bot that did not play still gets its row, with the reason in `note`.
    """
    rows = list(_rows(league))
    shares, scores = (
        [key, f"{key}_low", f"{key}_high"] if any(key in row for row in rows) else []
        for key in (WITHOUT_LUCK, SCORE_WITHOUT_LUCK)
    )
    return as_csv([*_COLUMNS, *shares, "mean_score_low", "mean_score_high", *scores], rows)


def _rows(league: Document) -> Iterator[dict[str, Any]]:
    sections = [(ruleset_title(game), _flagged(game)) for game in league["games"]]
    if league["overall"]:
        sections.append(("overall", league["overall"]["standings"]))
    reasons = {each["bot"]: each["reason"] for each in league["absent"]}
    for ruleset, standings in sections:
        for bot in standings:
            yield {"ruleset": ruleset} | _flattened(bot, league["thinking"][bot["bot"]])
        for name in sorted(league["thinking"].keys() - {bot["bot"] for bot in standings}):
            if ruleset == "overall" and name in league["against"] and name not in reasons:
                yield {"ruleset": ruleset, "bot": name, "note": "the staff get no points"}
            else:
                note = reasons.get(name, "does not play this game")
                yield {"ruleset": ruleset, "bot": name, "matches": 0, "note": note}


def _flagged(game: Document) -> list[Document]:
    """Return a ruleset's rows, with a label on each bot whose partners were not kept apart."""
    label = {"label": "its partners did not run in separate sandboxes"}
    flagged = game["unisolated_partners"]
    return [row | label if row["bot"] in flagged else row for row in game["standings"]]


def _flattened(bot: Document, thinking: Document | None) -> dict[str, Any]:
    row = {**bot, "note": bot.get("label")}
    for key in ("win_share", WITHOUT_LUCK, "rating", "points", "mean_score", SCORE_WITHOUT_LUCK):
        row[f"{key}_low"], row[f"{key}_high"] = bot.get(f"{key}_interval") or (None, None)
    row["best_rank"], row["worst_rank"] = bot["rank_range"] or (None, None)
    if "faults_by_cause" in bot:
        row |= {cause.value: bot["faults_by_cause"].get(cause, 0) for cause in Cause}
    if thinking and thinking["decisions"]:
        row["seconds_a_decision"] = thinking["seconds"] / thinking["decisions"]
    return row
