"""Formats a league's standings as text."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from croupier.cli.output import print_lines, print_table
from croupier.text import counted, format_duration, printable
from croupier_tournament.standings.document import (
    SCORE_WITHOUT_LUCK,
    WITHOUT_LUCK,
    Document,
    fault_score_note,
    partners_note,
    ruleset_title,
    score_text,
    suspension_note,
    upset_note,
)

NO_DECISIONS = "This game has no decisions, so any gap between bots is luck."

_OPPONENTS_PER_LINE = 12
_percent = "{:.1%}".format


def print_standings(league: Document, *, every_pair: bool = False) -> None:
    """Print the document that `read_standings` returns."""
    unplayed = f", {league['unplayed']:,} unplayed" if league["unplayed"] else ""
    print_lines(f"{league['name']}: {counted(league['matches'], 'match', 'matches')}{unplayed}")
    if league["against"]:
        print_lines(f"A gauntlet against {', '.join(league['against'])}.")
    present = league["thinking"].keys() - {each["bot"] for each in league["absent"]}
    for game in league["games"]:
        print_lines("", ruleset_title(game))
        _print_rows([_row(game, bot) for bot in game["standings"]])
        for note in _notes(game):
            print_lines(note)
        if others := sorted(present - {row["bot"] for row in game["standings"]}):
            print_lines(f"Not playing this game: {', '.join(others)}.")
        _print_series(game)
        if every_pair or not game["series"]:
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


def _row(game: Document, bot: Document) -> list[tuple[str, object]]:
    cells = [*_rank_cells(bot), (">matches", f"{bot['matches']:,}")]
    if game["format"]:
        cells[1] = ">seed", bot["seed"]
    if game["rank_by"] == "score":
        cells += _estimate_cells(bot, "mean_score", "score", score_text)
        if SCORE_WITHOUT_LUCK in bot:
            cells += _estimate_cells(bot, SCORE_WITHOUT_LUCK, "without luck", score_text)
    else:
        cells += _estimate_cells(bot, "win_share", "wins", _percent)
        if WITHOUT_LUCK in bot:
            cells += _estimate_cells(bot, WITHOUT_LUCK, "without luck", _percent)
        cells += _estimate_cells(bot, "rating", "rating", "{:+z.0f}".format)
        cells.append((">score", "-" if bot["mean_score"] is None else f"{bot['mean_score']:.1f}"))
    return [*cells, (">faults", f"{bot['faults']:,}")]


def _rank_cells(bot: Document) -> list[tuple[str, object]]:
    ranks = "-".join(map(str, dict.fromkeys(bot["rank_range"] or ()))) or "-"
    return [(">#", bot["rank"]), (">ranks", ranks), ("bot", bot["bot"])]


def _estimate_cells(
    bot: Document, key: str, heading: str, to_text: Callable[[float], str]
) -> list[tuple[str, object]]:
    value = "-" if bot[key] is None else to_text(bot[key])
    interval = " to ".join(map(to_text, bot[f"{key}_interval"] or ())) or "-"
    return [(f">{heading}", value), (">95%", interval)]


def _notes(game: Document) -> Iterator[str]:
    rows = game["standings"]
    if not game["has_decisions"]:
        yield NO_DECISIONS
    if game["format"]:
        so_far = "" if game["format"]["over"] else " so far, as it is unfinished"
        yield f"The ranks are those of the {game['format']['name']} format{so_far}."
    if game["fault_score"] is not None:
        yield fault_score_note(game)
    if game["matches"] and len(game["sides"]) > 1:
        yield _by_seat(game)
    if game["unisolated_partners"]:
        yield partners_note(game["unisolated_partners"])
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


def _by_seat(game: Document) -> str:
    scores, unit = game["scores_by_seat"], "seat" if len(game["sides"]) == game["seats"] else "side"
    figures = list(map(score_text, scores) if scores else map(_percent, game["wins_by_seat"]))
    by_side = ", ".join(figures[seats[0]] for seats in game["sides"])
    return f"{'Mean score' if scores else 'Wins'} by {unit}: {by_side}."


def _print_series(game: Document) -> None:
    """Print a format's series and byes, and then what the last series can and cannot show."""
    key = "scores" if game["rank_by"] == "score" else "wins"
    rows = [(bye["round"], bye["slot"], bye["name"], bye["bot"], "bye", "") for bye in game["byes"]]
    for each in game["series"]:
        result, winners = " : ".join(f"{n:,g}" for n in each[key]), ", ".join(each["winners"])
        rows.append(
            (each["round"], each["slot"], each["name"], ", ".join(each["bots"]), result, winners)
        )
    if game["series"]:
        print_lines("")
        print_table(["series", "bots", key, "won by"], [row[2:] for row in sorted(rows)])
        for each in (each for each in game["series"] if each["note"]):
            print_lines(f"{each['name']} ({', '.join(each['bots'])}): {each['note']}")
        if note := upset_note(game["series"][-1]):
            print_lines(f"{game['series'][-1]['name']}: {note}")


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
    pairs = game["head_to_head"]
    bots, cells = pairs["bots"], pairs["mean_score"] or pairs["share"]
    if len(game["sides"]) == 1 or not game["matches"]:
        return
    if len(bots) > _OPPONENTS_PER_LINE and not every_pair:
        print_lines("For each pair's results, add --head-to-head to `croupier league standings`.")
        return
    meaning = "how often the row's bot was placed above the column's"
    to_text: Callable[[float], str] = "{:.0%}".format
    if pairs["mean_score"]:
        meaning, to_text = "the mean score of the row's bot at the column's tables", score_text
    print_lines("", f"Head to head: {meaning}")
    for first in range(0, len(bots), _OPPONENTS_PER_LINE):
        opponents = range(len(bots))[first : first + _OPPONENTS_PER_LINE]
        rows = [
            [at + 1, bot, *("-" if own[n] is None else to_text(own[n]) for n in opponents)]
            for at, (bot, own) in enumerate(zip(bots, cells, strict=True))
        ]
        print_table([">", "bot", *(f">{n + 1}" for n in opponents)], rows)


def _print_overall(overall: Document) -> None:
    print_lines("", "Overall")
    rows = overall["standings"]
    _print_rows(
        [[*_rank_cells(bot), *_estimate_cells(bot, "points", "points", _percent)] for bot in rows]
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
