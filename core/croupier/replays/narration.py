"""Telling a match so that a person can follow it."""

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
    """Puts events into lines, as one seat saw them or, if `seat` is None, with nothing hidden."""

    def __init__(self, names: Sequence[str], seat: int | None) -> None:
        self._names = names
        self._seat = seat
        self._told = 0
        self._numbered = True

    def new_lines(self, events: Sequence[Event], faults: Collection[Fault]) -> Iterator[str]:
        """Tell the events that have not been told yet."""
        fresh, self._told = events[self._told :], len(events)
        for event in fresh:
            match event:
                case Taken(step, number, seen_by):
                    # Forced choices have no number, so numbers would show if a secret one was.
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
        """Tell of a fault. Its detail can give away a secret, so other seats do not get it."""
        detail = f": {fault.detail}" if self._seat in (None, fault.seat) else ""
        words = f"{self._names[fault.seat]} faulted ({fault.cause}{detail}); a stand-in took over"
        return _line("!", words)

    def _sees(self, seats: Collection[int] | None) -> bool:
        return self._seat is None or is_visible_to(self._seat, seats)

    def _step(self, step: Step, seen_by: Collection[int] | None, *, forced: bool) -> str:
        name = self._names[step.seat]
        secretly = "" if seen_by is None else " in secret"
        if not self._sees(seen_by):
            deed = f"rolled {counted(step.dice, 'die', 'dice')}" if step.dice else "chose"
        elif step.faces:
            deed = f"rolled {spaced(step.faces)}"
        else:
            deed = f"{'had to play' if forced else 'played'} {step.action}"
        return f"{name} {deed}{secretly}"

    def _reveal(self, step: Step, to: Collection[int] | None) -> str:
        audience = "" if to is None else " to " + ", ".join(self._names[s] for s in sorted(to))
        return (
            f"{self._names[step.seat]} showed {step.action or spaced(step.faces or ())}{audience}"
        )


def narrate_opening(
    title: object, names: Sequence[str], heats: Iterable[Sequence[Rolled]] = ()
) -> Iterator[str]:
    """Say what is being played, how any roll-off went, and who sits where."""
    yield printable(str(title))
    players = distinct_names(names)
    for number, heat in enumerate(heats):
        rolls = ", ".join(f"{players[seat]} rolled {spaced(faces)}" for seat, faces in heat)
        yield printable(f"{'to break a tie' if number else 'roll-off'}: {rolls}")
    yield printable(", ".join(f"seat {seat}: {name}" for seat, name in enumerate(names)))


def narrate(
    replay: Replay, ruleset: Ruleset | None, seat: int | None = None, last: int | None = None
) -> Iterator[str]:
    """Tell a match, up to any `last` step. Without its ruleset, it is bare steps, none hidden."""
    replay = replace(replay, steps=replay.steps[:last])
    events = _bare_events(replay) if ruleset is None else _events(replay, ruleset)
    narrator = Narrator(distinct_names(replay.bots), seat)
    yield from (narrator.fault(fault) for fault in replay.faults if fault.step == 0)
    yield from narrator.new_lines(events, replay.faults)
    if last is None:
        yield from narrate_result(replay)


def narrate_result(replay: Replay) -> Iterator[str]:
    """Tell the result."""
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
    """Add the seat to any name that sits at the table twice."""
    return [f"{name}#{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _events(replay: Replay, ruleset: Ruleset) -> list[Event]:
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
