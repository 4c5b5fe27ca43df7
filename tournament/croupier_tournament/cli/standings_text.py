"""Formats a league's standings as text."""

import textwrap
from collections.abc import Iterator, Sequence

from croupier.cli.output import print_lines, print_table
from croupier.text import counted, format_duration, printable
from croupier_tournament.standings.document import (
    WITHOUT_LUCK,
    Document,
    ruleset_title,
    suspension_note,
)

NO_DECISIONS = "This game has no decisions, so any gap between bots is luck."

_OPPONENTS_PER_LINE = 12
_ONE_SEAT_COLUMNS = (">#", "bot", ">matches", ">score", ">faults")


def print_standings(league: Document, *, every_pair: bool = False) -> None:
    """Print the document that `read_standings` returns."""
    unplayed = f", {league['unplayed']:,} unplayed" if league["unplayed"] else ""
    print_lines(f"{league['name']}: {counted(league['matches'], 'match', 'matches')}{unplayed}")
    if league["against"]:
        print_lines(f"A gauntlet against {', '.join(league['against'])}.")
    present = league["thinking"].keys() - {each["bot"] for each in league["absent"]}
    for game in league["games"]:
        print_lines("", ruleset_title(game))
        rows = [_row(bot) for bot in game["standings"]]
        if game["seats"] == 1:
            rows = [[cell for cell in row if cell[0] in _ONE_SEAT_COLUMNS] for row in rows]
        _print_rows(rows)
        for note in _notes(game):
            print_lines(note)
        if others := sorted(present - {row["bot"] for row in game["standings"]}):
            print_lines(f"Not playing this game: {', '.join(others)}.")
        _print_head_to_head(game, every_pair)
    if league["overall"]:
        _print_overall(league["overall"])
    _print_thinking(league["thinking"])
    print_absent(league["absent"])
    print_lines("")
    for remark in _remarks(league):
        print_lines(remark)


def print_absent(absent: Sequence[Document]) -> None:
    """Print the table of bots that failed to build or start, if there are any."""
    if absent:
        print_lines("", f"Left out: {counted(len(absent), 'bot')}")
        print_table(["bot", "reason"], [[each["bot"], each["reason"]] for each in absent])


def _print_rows(rows: Sequence[Sequence[tuple[str, object]]]) -> None:
    """Print a table from rows of (heading, value) pairs. A heading with `>` is right-aligned."""
    if rows:
        print_table([heading for heading, _ in rows[0]], [[c for _, c in row] for row in rows])


def _row(bot: Document) -> list[tuple[str, object]]:
    return [
        *_rank_cells(bot),
        (">matches", f"{bot['matches']:,}"),
        *_estimate_cells(bot, "win_share", "wins", ".1%"),
        *(_estimate_cells(bot, WITHOUT_LUCK, "without luck", ".1%") if WITHOUT_LUCK in bot else ()),
        *_estimate_cells(bot, "rating", "rating", "+z.0f"),
        (">score", "-" if bot["mean_score"] is None else f"{bot['mean_score']:.1f}"),
        (">faults", f"{bot['faults']:,}"),
    ]


def _rank_cells(bot: Document) -> list[tuple[str, object]]:
    ranks = "-".join(map(str, dict.fromkeys(bot["rank_range"] or ()))) or "-"
    return [(">#", bot["rank"]), (">ranks", ranks), ("bot", bot["bot"])]


def _estimate_cells(bot: Document, key: str, heading: str, spec: str) -> list[tuple[str, object]]:
    if bot[key] is None:
        return [(f">{heading}", "-"), (">95%", "-")]
    low, high = bot[f"{key}_interval"]
    return [
        (f">{heading}", f"{bot[key]:{spec}}"),
        (">95%", f"{low:{spec}} to {high:{spec}}"),
    ]


def _notes(game: Document) -> Iterator[str]:
    rows = game["standings"]
    if not game["has_decisions"]:
        yield NO_DECISIONS
    if game["matches"] and game["seats"] > 1:
        yield "Wins by seat: " + ", ".join(f"{share:.1%}" for share in game["wins_by_seat"]) + "."
    yield from _too_close(rows)
    for row in rows:
        causes = [f"{count:,} {cause}" for cause, count in row["faults_by_cause"].items()]
        remarks = [row["label"], f"faults: {', '.join(causes)}" if causes else None]
        if any(remarks):
            yield f"{row['bot']}: {'; '.join(filter(None, remarks))}."
    yield from map(suspension_note, game["suspensions"])
    if game["stopped"]:
        yield f"Stopped at the step limit: {counted(game['stopped'], 'match', 'matches')}."
    if game["void"]:
        yield f"Void, because the game's code failed: {counted(game['void'], 'match', 'matches')}."


def _too_close(rows: Sequence[Document]) -> Iterator[str]:
    """Yield a note for each run of bots in which none is clearly better than the next."""
    close: list[str] = []
    for row in rows:
        close.append(row["bot"])
        if row["clear_of_next"] is not False:
            if len(close) > 1:
                yield f"Too close to tell each from the next: {', '.join(close)}."
            close = []


def _print_head_to_head(game: Document, every_pair: bool) -> None:
    bots, shares = game["head_to_head"]["bots"], game["head_to_head"]["share"]
    if game["seats"] == 1 or not game["matches"]:
        return
    if len(bots) > _OPPONENTS_PER_LINE and not every_pair:
        print_lines("For each pair's results, add --head-to-head to `croupier league standings`.")
        return
    print_lines("", "Head to head: how often the row's bot was placed above the column's")
    for first in range(0, len(bots), _OPPONENTS_PER_LINE):
        opponents = range(len(bots))[first : first + _OPPONENTS_PER_LINE]
        rows = [
            [at + 1, bot, *("-" if own[n] is None else f"{own[n]:.0%}" for n in opponents)]
            for at, (bot, own) in enumerate(zip(bots, shares, strict=True))
        ]
        print_table([">", "bot", *(f">{n + 1}" for n in opponents)], rows)


def _print_overall(overall: Document) -> None:
    print_lines("", "Overall")
    rows = overall["standings"]
    _print_rows(
        [[*_rank_cells(bot), *_estimate_cells(bot, "points", "points", ".1%")] for bot in rows]
    )
    for note in _too_close(rows):
        print_lines(note)
    print_lines(*textwrap.wrap(overall["method"], 100))


def _print_thinking(thinking: Document) -> None:
    timed = {bot: each for bot, each in thinking.items() if each}
    rows = [
        [
            bot,
            f"{each['decisions']:,}",
            format_duration(each["seconds"] / each["decisions"]) if each["decisions"] else "-",
            format_duration(each["longest"]) if each["decisions"] else "-",
            format_duration(each["seconds"]),
            format_duration(each["lost_seconds"]) if each["lost_seconds"] else "-",
        ]
        for bot, each in sorted(timed.items(), key=lambda item: -item[1]["seconds"])
    ]
    if rows:
        print_lines("", "Thinking time")
        headings = ["bot", ">decisions", ">mean", ">longest wait", ">in all", ">lost to failures"]
        print_table(headings, rows)


def _remarks(league: Document) -> Iterator[str]:
    for each in league["incidents"]:
        failures, how = counted(each["times"], "failure"), f"{each['cause']}: {each['detail']}"
        yield f"{each['bot']} had {failures} that no match was blamed for ({how})."
    for each in league["changes"]:
        was, now = (printable(str(each[key]), 15) for key in ("was", "now"))
        yield f"After match {each['after_match']:,}, {each['what']} changed from {was} to {now}."
    yield f"Hash of the secret: {league['secret_hash']}"
