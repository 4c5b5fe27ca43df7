"""Formats the results of `croupier duel` and `croupier balance` as text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from croupier.text import counted
from croupier_tournament.standings.document import (
    partners_note,
    ruleset_title,
    score_text,
    side_name,
)

Report: TypeAlias = Mapping[str, Any]


def duel_lines(duel: Report, *, has_margin: bool = True) -> Iterator[str]:
    """Yield the verdict as a sentence, and then any notes on luck and faults."""
    matches = counted(duel["matches"], "match", "matches")
    if duel["stopped"]:
        winner = duel.get(duel["verdict"])
        verdict = f"`{winner}` wins by forfeit" if winner else "Undecided"
        yield f"{verdict} after {matches}: {duel['stopped']}."
        return
    figures = _scores(duel) if duel["rank_by"] == "score" else _shares(duel)
    yield f"{_verdict(duel)}: {figures} over {matches}."
    if duel["verdict"] == "undecided" and not duel["faults"]:
        option = "--max-matches" if duel["sequential"] else "--matches"
        yield f"To settle it, raise {option}{' or --margin' if has_margin else ''}."
    if duel["luck_saving"]:
        raw = f"the share is {duel['raw_win_share']:.1%}"
        if duel["rank_by"] == "score":
            raw = f"the score is {score_text(duel['raw_mean_score'])}"
        yield f"Luck is taken out. With luck left in, {raw}, and {luck_saving(duel)}."
    if duel["score_range_declared"] is False:
        low, high = duel["score_range"]
        yield (
            f"The game declares no `score_range`, so the test assumes scores from {low:g} to"
            f" {high:g}, which is twice the range that it saw."
        )
    if duel["unisolated_partners"]:
        yield partners_note(duel["unisolated_partners"])
    yield from _faults(duel)


def luck_saving(report: Report) -> str:
    """Say what leaving the luck in would cost, in matches and, if that is known, in time."""
    words = f"the same precision would take {report['luck_saving']:.1f} times as many matches"
    if time_saving := report["luck_time_saving"]:
        return f"{words} and {time_saving:.{1 if time_saving >= 1 else 2}f} times as long"
    return words


def _verdict(duel: Report) -> str:
    first, second = f"`{duel['first']}`", f"`{duel['second']}`"
    margin = f"{100 * duel['margin']:g} points of win share"
    if duel["rank_by"] == "score":
        margin = f"{duel['margin']:.3g} in mean score"
    return {
        "first": f"{first} is better than {second}",
        "second": f"{second} is better than {first}",
        "even": f"{first} and {second} are even to within {margin}",
        "undecided": f"It is undecided between {first} and {second}",
    }[duel["verdict"]]


def _shares(duel: Report) -> str:
    if None in (duel["win_share"], duel["second_win_share"]):
        return "there is nothing to compare"
    wins = f"`{duel['first']}` wins {duel['win_share']:.1%}"
    if duel["field"] is None:
        low, high = duel["win_share_interval"]
        return f"{wins} (95% interval {low:.1%} to {high:.1%})"
    low, high = (100 * end for end in duel["lead_interval"])
    return (
        f"against `{duel['field']}`, {wins} and `{duel['second']}` {duel['second_win_share']:.1%}"
        f" (95% interval for the lead {low:+.1f} to {high:+.1f} points)"
    )


def _scores(duel: Report) -> str:
    if duel["mean_score"] is None:
        return "there is nothing to compare"
    first, second = score_text(duel["mean_score"]), score_text(duel["second_mean_score"])
    low, high = map(score_text, duel["lead_interval"])
    against = f"against `{duel['field']}`, " if duel["field"] else ""
    return (
        f"{against}`{duel['first']}` scores {first} a match and `{duel['second']}` {second}"
        f" (95% interval for the lead {low} to {high})"
    )


def _faults(report: Report) -> Iterator[str]:
    for fault in report["faults"]:
        matches = counted(fault["matches"], "match", "matches")
        cost = "scored the lowest in" if report["rank_by"] == "score" else "lost"
        them = "it" if fault["matches"] == 1 else "them"
        yield f"`{fault['bot']}` faulted in {matches}, and {cost} {them} ({fault['latest']})."


def balance_table(balance: Report) -> tuple[list[str], list[list[str]]]:
    """Return the headings and rows that compare the game with and without its house rules."""
    reports = _reports(balance)
    columns = [dict(_figures(report, balance["bot"])) for report in reports]
    labels = dict.fromkeys(label for column in sorted(columns, key=len)[::-1] for label in column)
    headings = [" + ".join([report["game"], *report["rules"]]) for report in reports]
    return ["", *headings], [[label, *(c.get(label, "") for c in columns)] for label in labels]


def balance_notes(balance: Report) -> Iterator[str]:
    """Yield the notes under the table: which bot played which rulesets, and any warnings."""
    reports = _reports(balance)
    matches = counted(balance["matches"], "match", "matches")
    played = " and of ".join(map(ruleset_title, reports))
    yield f"`{balance['bot']}` took every seat in {matches} of {played}."
    yield "The figures in brackets are 95% intervals."
    yield from (f"A better bot was not used: {reason}." for reason in balance["passed_over"])
    for report in reports:
        if stopped := report["step_limit_reached"]:
            matches = counted(stopped, "match", "matches")
            yield f"{matches} of {ruleset_title(report)} ran into the step limit."
        yield from _faults(report)


def _reports(balance: Report) -> list[Report]:
    """Return the report on the plain game, if there is one, and then the report on the ruleset."""
    return [report for report in (balance["plain"], balance) if report]


def _figures(report: Report, bot: str) -> Iterator[tuple[str, str]]:
    percent, number = "{:.1%}".format, "{:.2f}".format
    key, to_text = ("scores", score_text) if report["rank_by"] == "score" else ("wins", percent)
    values, intervals = report[f"{key}_by_seat"], report[f"{key}_by_seat_intervals"]
    for seats in report["sides"]:
        verb = key if len(seats) == 1 else key.removesuffix("s")
        yield f"{side_name(seats)} {verb}", _figure(to_text, values[seats[0]], intervals[seats[0]])
    for role in report["roles"]:
        yield f"{role['role']} wins", _figure(percent, role["wins"], role["wins_interval"])
    yield "ties for first", _figure(percent, report["ties"], report["ties_interval"])
    for name in ("steps", "decisions"):
        yield f"{name} per match", _figure(number, report[name], report[f"{name}_interval"])
    if (lead := report["skill_lead"]) is not None:
        figure = _figure(score_text, lead, report["skill_lead_interval"])
        yield f"`{bot}` outscores `random` by", figure
    elif report["skill"] is not None:
        yield f"`{bot}` beats `random`", _figure(percent, report["skill"], report["skill_interval"])
        yield "  where luck alone gives", percent(1 / len(report["sides"]))
    for new in report["new_actions"]:
        figure = _figure(number, new["per_match"], new["per_match_interval"])
        yield f"new `{new['kind']}` per match", figure


def _figure(to_text: Callable[[float], str], value: float, interval: Sequence[float] | None) -> str:
    return to_text(value) + (f" ({' to '.join(map(to_text, interval))})" if interval else "")
