"""The lab's findings, for people."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from croupier.text import counted
from croupier_tournament.standings.document import ruleset_title

Report: TypeAlias = Mapping[str, Any]


def duel_lines(duel: Report) -> Iterator[str]:
    """Give the verdict in a sentence, and then what is behind it."""
    matches = counted(duel["matches"], "match", "matches")
    if duel["stopped"]:
        winner = duel.get(duel["verdict"])
        verdict = f"`{winner}` wins by forfeit" if winner else "Undecided"
        yield f"{verdict} after {matches}: {duel['stopped']}."
        return
    yield f"{_verdict(duel)}: {_shares(duel)} over {matches}."
    if duel["verdict"] == "undecided":
        option = "--max-matches" if duel["sequential"] else "--matches"
        yield f"To settle it, raise {option} or --margin."
    if saving := duel["luck_saving"]:
        yield (
            f"Luck is taken out. With it, the share is {duel['raw_win_share']:.1%}, and the same"
            f" precision would take {saving:.1f} times as many matches."
        )
    yield from _faults(duel)


def _verdict(duel: Report) -> str:
    first, second = f"`{duel['first']}`", f"`{duel['second']}`"
    margin = f"{100 * duel['margin']:g}"
    return {
        "first": f"{first} is better than {second}",
        "second": f"{second} is better than {first}",
        "even": f"{first} and {second} are even to within {margin} points of win share",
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


def _faults(report: Report) -> Iterator[str]:
    for fault in report["faults"]:
        matches = counted(fault["matches"], "match", "matches")
        yield f"`{fault['bot']}` faulted in {matches}, and lost them ({fault['latest']})."


def balance_table(balance: Report) -> tuple[list[str], list[list[str]]]:
    """Set the plain game beside its house-ruled form: the headings, and then the rows."""
    forms = _forms(balance)
    columns = [dict(_figures(form, balance["bot"])) for form in forms]
    labels = dict.fromkeys(label for column in sorted(columns, key=len)[::-1] for label in column)
    headings = [" + ".join([form["game"], *form["rules"]]) for form in forms]
    return ["", *headings], [[label, *(c.get(label, "") for c in columns)] for label in labels]


def balance_notes(balance: Report) -> Iterator[str]:
    """Say what was played, by whom, and what to beware of."""
    forms = _forms(balance)
    matches = counted(balance["matches"], "match", "matches")
    played = " and of ".join(map(ruleset_title, forms))
    yield f"`{balance['bot']}` took every seat in {matches} of {played}."
    yield "In brackets are 95% intervals."
    yield from (f"Passed over: {reason}." for reason in balance["passed_over"])
    for form in forms:
        if stopped := form["step_limit_reached"]:
            matches = counted(stopped, "match", "matches")
            yield f"{matches} of {ruleset_title(form)} ran into the step limit."
        yield from _faults(form)


def _forms(balance: Report) -> list[Report]:
    return [form for form in (balance["plain"], balance) if form]


def _figures(form: Report, bot: str) -> Iterator[tuple[str, str]]:
    percent, number = "{:.1%}".format, "{:.2f}".format
    by_seat = zip(form["wins_by_seat"], form["wins_by_seat_intervals"], strict=True)
    for seat, (wins, interval) in enumerate(by_seat):
        yield f"seat {seat} wins", _figure(percent, wins, interval)
    yield "ties for first", _figure(percent, form["ties"], form["ties_interval"])
    for name in ("steps", "decisions"):
        yield f"{name} per match", _figure(number, form[name], form[f"{name}_interval"])
    if form["skill"] is not None:
        yield f"`{bot}` beats `random`", _figure(percent, form["skill"], form["skill_interval"])
        yield "  where luck alone gives", percent(1 / form["seats"])
    for new in form["new_actions"]:
        figure = _figure(number, new["per_match"], new["per_match_interval"])
        yield f"new `{new['kind']}` per match", figure


def _figure(write: Callable[[float], str], value: float, interval: Sequence[float] | None) -> str:
    return write(value) + (f" ({' to '.join(map(write, interval))})" if interval else "")
