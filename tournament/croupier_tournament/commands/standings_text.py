"""The standings, for a person."""

from collections.abc import Iterator, Mapping
from typing import Any

from croupier.cli.output import print_table
from croupier.ruleset import RulesetInfo
from croupier.text import counted, printable

_HEADINGS = [">#", "bot", ">matches", ">wins", ">95%", ">rating", ">95%", ">score", ">faults"]


def print_standings(league: Mapping[str, Any]) -> None:
    """Print the document that `standings.standings` returns."""
    to_come = f", {league['unplayed']:,} unplayed" if league["unplayed"] else ""
    print(printable(f"{league['name']}: {counted(league['matches'], 'match', 'matches')}{to_come}"))
    for game in league["games"]:
        ruleset = RulesetInfo(game["game"], game["rules"], game["options"], game["seats"], ())
        print(f"\n{printable(str(ruleset))}")
        print_table(_HEADINGS, map(_row, game["standings"]))
        for note in _notes(game):
            print(printable(note))
    print()
    for absent in league["absent"]:
        print(printable(f"{absent['bot']} was left out: it {absent['reason']}"))
    for each in league["incidents"]:
        failures, how = counted(each["times"], "failure"), f"{each['cause']}: {each['detail']}"
        print(printable(f"{each['bot']} had {failures} that no match was blamed for ({how})."))
    print(f"Hash of the secret: {league['secret_hash']}")


def _row(bot: Mapping[str, Any]) -> list[object]:
    share, rating, score = bot["win_share"], bot["rating"], bot["mean_score"]
    return [
        bot["rank"],
        bot["bot"],
        f"{bot['matches']:,}",
        "-" if share is None else f"{share:.1%}",
        "-" if share is None else "{:.1%} to {:.1%}".format(*bot["win_share_interval"]),
        "-" if rating is None else f"{rating:+z.0f}",
        "-" if rating is None else "{:+z.0f} to {:+z.0f}".format(*bot["rating_interval"]),
        "-" if score is None else f"{score:.1f}",
        f"{bot['faults']:,}",
    ]


def _notes(game: Mapping[str, Any]) -> Iterator[str]:
    rows = game["standings"]
    if game["matches"]:
        yield "Wins by seat: " + ", ".join(f"{share:.1%}" for share in game["wins_by_seat"]) + "."
    close: list[str] = []
    for row in rows:
        close.append(row["bot"])
        if row["clear_of_next"] is not False:
            if len(close) > 1:
                yield f"Too close to tell each from the next: {', '.join(close)}."
            close = []
    for row in rows:
        causes = [f"{count:,} {cause}" for cause, count in row["faults_by_cause"].items()]
        remarks = [row["label"], f"faults: {', '.join(causes)}" if causes else None]
        if any(remarks):
            yield f"{row['bot']}: {'; '.join(filter(None, remarks))}."
    if game["void"]:
        yield f"Void, because the game's code failed: {counted(game['void'], 'match', 'matches')}."
