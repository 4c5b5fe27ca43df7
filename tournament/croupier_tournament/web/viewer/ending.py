"""The result of a match, in the words that the pages announce it with."""

from collections.abc import Sequence

from croupier.replays.narration import distinct_names, narrate_result
from croupier.replays.replay import Replay
from croupier.runner.play import YOU
from croupier.text import counted, printable
from croupier_tournament.web.rendering import ordinal


def describe_result(replay: Replay) -> dict[str, object]:
    """Return a result's `ending`, the `winners`, and each seat's place and score as `places`."""
    scores = [f" · {round(score, 4)}" for score in replay.scores or ()] or [""] * len(replay.places)
    winners = [seat for seat, place in enumerate(replay.places) if place == 1]
    return {
        "ending": _ending(replay, winners) if winners else _without_winner(replay),
        "winners": winners if len(winners) < replay.seats else [],
        "places": [ordinal(p) + score for p, score in zip(replay.places, scores, strict=True)],
    }


def _without_winner(replay: Replay) -> str:
    return " ".join(line for line in narrate_result(replay) if not line.startswith(" "))


def _ending(replay: Replay, winners: Sequence[int]) -> str:
    names = [printable(name) for name in distinct_names(replay.bots)]
    subject = " and ".join(names[seat] for seat in winners)
    if replay.seats == 1:
        verdict = "The match is over"
    elif len(winners) == replay.seats:
        verdict = "It is a draw"
    elif subject == YOU:
        verdict = "You win"
    elif len(winners) == 1:
        verdict = f"{subject} wins"
    elif tuple(winners) in replay.partnerships:
        verdict = f"The partners {subject} win"
    else:
        verdict = f"First place is shared by {subject}"
    return f"{verdict}{_manner(replay, winners, names)}."


def _manner(replay: Replay, winners: Sequence[int], names: Sequence[str]) -> str:
    """Say how the match was decided, if that was not simply by play."""
    faulted = {fault.seat for fault in replay.faults}
    forfeited = faulted.union(*(pair for pair in replay.partnerships if faulted.intersection(pair)))
    beaten = set(range(replay.seats)).difference(winners, forfeited)
    faults = ", ".join(f"{names[each.seat]} faulted ({each.cause})" for each in replay.faults)
    if faulted and not beaten:
        return f" by forfeit: {faults}"
    manner = ""
    if replay.stopped_at:
        manner = f" at the limit of {counted(replay.stopped_at, 'step')}"
    elif (scores := replay.scores) and any(scores[seat] == scores[winners[0]] for seat in beaten):
        manner = " on a tie-break"
    return f"{manner}; {faults}" if faults else manner
