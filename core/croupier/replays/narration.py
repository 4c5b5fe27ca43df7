"""Narration: describing a match step by step, in lines of text for people."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from croupier.engine.faults import Fault
from croupier.engine.state import Event, Revealed, Said, State, Taken, is_visible_to
from croupier.engine.steps import Rolled, Step
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.ruleset import Ruleset
from croupier.text import counted, printable, spaced


class Narrator:
    """Turns a State's events into lines, as `seat` saw them or, if it is None, with none hidden."""

    def __init__(self, names: Sequence[str], seat: int | None) -> None:
        self._names = names
        self._seat = seat
        self._narrated = 0
        self._numbered = True

    def new_lines(self, events: Sequence[Event], faults: Collection[Fault]) -> Iterator[str]:
        """Yield the lines for the events that were added since the last call."""
        new_events, self._narrated = events[self._narrated :], len(events)
        for event in new_events:
            match event:
                case Taken(step, number, seen_by):
                    # Forced choices have no number, so the numbering would reveal whether a hidden
                    # choice was forced. It stops at the first one hidden from this seat.
                    self._numbered &= bool(step.dice) or self._sees(seen_by)
                    yield from (self.fault(fault) for fault in faults if fault.step == number)
                    words = self._step(step, seen_by, forced=number is None)
                    yield _line(number if self._numbered else None, words)
                case Revealed(index, to) if self._sees(to):
                    shown = events[index]
                    assert isinstance(shown, Taken)
                    yield _line(None, self._reveal(shown.step, to))
                case Said(seat, words):
                    yield _line(None, words if seat is None else f"{self._names[seat]} {words}")

    def fault(self, fault: Fault) -> str:
        """Describe a fault. Other seats do not get its detail, which may reveal a hidden step."""
        detail = f": {fault.detail}" if self._seat in (None, fault.seat) else ""
        words = f"{self._names[fault.seat]} faulted ({fault.cause}{detail}); a stand-in took over"
        return _line("!", words)

    def _sees(self, seats: Collection[int] | None) -> bool:
        return self._seat is None or is_visible_to(self._seat, seats)

    def _step(self, step: Step, seen_by: Collection[int] | None, *, forced: bool) -> str:
        name = self._names[step.seat]
        suffix = "" if seen_by is None else " in secret"
        if not self._sees(seen_by):
            description = f"rolled {counted(step.dice, 'die', 'dice')}" if step.dice else "chose"
        elif step.faces:
            description = f"rolled {spaced(step.faces)}"
        else:
            description = f"{'had to play' if forced else 'played'} {step.action}"
        return f"{name} {description}{suffix}"

    def _reveal(self, step: Step, to: Collection[int] | None) -> str:
        audience = "" if to is None else " to " + ", ".join(self._names[s] for s in sorted(to))
        return (
            f"{self._names[step.seat]} showed {step.action or spaced(step.faces or ())}{audience}"
        )


def narrate_opening(
    title: object, names: Sequence[str], heats: Iterable[Sequence[Rolled]] = ()
) -> Iterator[str]:
    """Yield the opening lines: the title, the rolls of any roll-off, and the seating."""
    yield printable(str(title))
    players = distinct_names(names)
    for number, heat in enumerate(heats):
        rolls = ", ".join(f"{players[seat]} rolled {spaced(faces)}" for seat, faces in heat)
        yield printable(f"{'to break a tie' if number else 'roll-off'}: {rolls}")
    yield printable(", ".join(f"seat {seat}: {name}" for seat, name in enumerate(names)))


def narrate(
    replay: Replay, ruleset: Ruleset | None, seat: int | None = None, last: int | None = None
) -> Iterator[str]:
    """Yield the lines of a match as `seat` saw it, stopping after step `last` if that is given.

    Without a ruleset the game cannot be run, so the lines are only the recorded steps, with nothing
    hidden.
    """
    replay = replace(replay, steps=replay.steps[:last])
    events = _bare_events(replay) if ruleset is None else _events(replay, ruleset)
    narrator = Narrator(distinct_names(replay.bots), seat)
    yield from (narrator.fault(fault) for fault in replay.faults if fault.step == 0)
    yield from narrator.new_lines(events, replay.faults)
    if last is None:
        yield from narrate_result(replay)


def narrate_result(replay: Replay) -> Iterator[str]:
    """Yield the closing lines: the winner, and each seat's place and score."""
    if replay.void:
        yield f"The match is void, because the game's code failed: {printable(replay.void)}"
        return
    if replay.stopped_at:
        yield f"The match was stopped at the limit of {counted(replay.stopped_at, 'step')}."
    names = [printable(name) for name in distinct_names(replay.bots)]
    winners = [name for name, place in zip(names, replay.places, strict=True) if place == 1]
    if len(winners) > 1:
        yield f"First place is shared by {' and '.join(winners)}."
    else:
        yield f"The winner is {winners[0]}." if winners else "Every bot faulted, so nobody wins."
    causes = {fault.seat: f" ({fault.cause})" for fault in replay.faults}
    for seat in sorted(range(replay.seats), key=replay.places.__getitem__):
        score = f", score {replay.scores[seat]}" if replay.scores else ""
        yield f"  place {replay.places[seat]}: {names[seat]}{score}{causes.get(seat, '')}"


def distinct_names(names: Sequence[str]) -> list[str]:
    """Append `#` and the seat number to any name that is in more than one seat."""
    return [f"{name}#{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _events(replay: Replay, ruleset: Ruleset) -> list[Event]:
    """Play a replay through the rules to get its events. A void match may fail at its end."""
    events: list[Event] = []
    reached = 0
    try:
        state = State(ruleset)
        events = state.events
        for step in replay.steps:
            reached += 1
            state.apply(step)
    except Exception:
        if not (replay.void and reached == len(replay.steps)):
            raise
    return events


def _bare_events(replay: Replay) -> list[Event]:
    steps = [
        Step(step.seat, len(step.faces), faces=step.faces)
        if isinstance(step, Rolled)
        else Step(step.seat, action=Action(step.action))
        for step in replay.steps
    ]
    return [Taken(step, number) for number, step in enumerate(steps, 1)]


def _line(mark: object, words: str) -> str:
    return f"{mark or '':>5}  {printable(words)}"
