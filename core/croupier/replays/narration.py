"""Narration: describing a match step by step, in lines of text for people."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from croupier.engine.display import with_names
from croupier.engine.faults import Fault
from croupier.engine.numbering import StepNumbering, count_steps
from croupier.engine.state import Event, Revealed, Said, State, Taken
from croupier.engine.steps import Rolled, Step
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.draw import cards_in
from croupier.rules.ruleset import Ruleset
from croupier.text import counted, printable, spaced


class Line(NamedTuple):
    """A line of narration. `str` puts its step number, or a mark for a fault, in the margin."""

    words: str
    number: int | None = None
    is_fault: bool = False
    is_reveal: bool = False

    def __str__(self) -> str:
        return f"{'!' if self.is_fault else self.number or '':>5}  {printable(self.words)}"


class Narrator:
    """Turns a State's events into lines, as `seat` saw them or, if it is None, with none hidden.

    An action is told by its sentence if the event has one, and otherwise by its label.
    """

    def __init__(self, names: Sequence[str], seat: int | None) -> None:
        self.numbering = StepNumbering(seat)
        self._names = names
        self._seat = seat
        self._last_sentence: tuple[int, str] | None = None  # A `say` that repeats it is left out.

    def new_lines(
        self, events: Sequence[Event], faults: Collection[Fault], notes: Mapping[int, str] = {}
    ) -> Iterator[Line]:
        """Yield the lines for the events that were added since the last call.

        `notes` has bots' notes by the replay's step numbers. A seat is told only its own.
        """
        for event, number in self.numbering.read(events):
            match event:
                case Taken(_, replay_number) if self.numbering.knows_of(event):
                    yield from (self.fault(each) for each in faults if each.step == replay_number)
                    is_told = event.sentence and event.seen_by is None
                    self._last_sentence = (event.step.seat, event.sentence) if is_told else None
                    yield Line(self._step(event, forced=number is None), number)
                    note, seat = notes.get(replay_number or 0), event.step.seat
                    if note and self._seat in (None, seat):
                        yield Line(describe_note(self._names[seat], note))
                case Revealed(index, to) if self.numbering.sees(to):
                    shown = events[index]
                    assert isinstance(shown, Taken)
                    yield Line(self._reveal(shown, to), is_reveal=True)
                case Said(speaker, words) if (speaker, words) != self._last_sentence:
                    words = with_names(words, self._names)
                    yield Line(words if speaker is None else f"{self._names[speaker]} {words}")

    def fault(self, fault: Fault) -> Line:
        """Describe a fault. Other seats do not get its detail, which may reveal a hidden step."""
        detail = f": {fault.detail}" if self._seat in (None, fault.seat) else ""
        words = f"{self._names[fault.seat]} faulted ({fault.cause}{detail}); a stand-in took over"
        return Line(words, is_fault=True)

    def _step(self, taken: Taken, *, forced: bool) -> str:
        step, is_seen = taken.step, self.numbering.sees(taken.seen_by)
        if taken.deck:
            description = f"drew {_outcome(taken) if is_seen else counted(step.dice, 'card')}"
        elif step.dice:
            description = (
                f"rolled {_outcome(taken) if is_seen else counted(step.dice, 'die', 'dice')}"
            )
        elif is_seen:
            by_label = f"{'had to play' if forced else 'played'} {step.action}"
            description = with_names(taken.sentence, self._names) or by_label
        else:
            description = "chose"
        suffix = "" if taken.seen_by is None else " in secret"
        return f"{self._names[step.seat]} {description}{suffix}"

    def _reveal(self, taken: Taken, to: Collection[int] | None) -> str:
        audience = "" if to is None else " to " + ", ".join(self._names[s] for s in sorted(to))
        name = self._names[taken.step.seat]
        if taken.sentence:
            return f"Shown{audience}: {name} {with_names(taken.sentence, self._names)}"
        return f"{name} showed {_outcome(taken)}{audience}"


def _outcome(taken: Taken) -> str:
    """Write a step's action, its faces or its cards."""
    faces = taken.step.faces or ()
    return taken.step.action or spaced(cards_in(taken.deck, faces) if taken.deck else faces)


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


def describe_note(name: str, note: str) -> str:
    """Word a bot's note, to follow the step that it was kept with."""
    return f"{name} noted: {note}"


def narrate(
    replay: Replay, ruleset: Ruleset | None, seat: int | None = None, last: int | None = None
) -> Iterator[str]:
    """Yield the lines of a match as `seat` saw it, stopping after its step `last` if that is given.

    Without a ruleset the game cannot be run, so the lines are only the recorded steps, with nothing
    hidden.
    """
    replay = replace(replay, steps=replay.steps[:last])
    events = _bare_events(replay) if ruleset is None else _events(replay, ruleset)
    if last is not None:
        events = _events_up_to(last, events, seat)
    narrator = Narrator(distinct_names(replay.bots), seat)
    yield from (str(narrator.fault(fault)) for fault in replay.faults if fault.step == 0)
    yield from map(str, narrator.new_lines(events, replay.faults, replay.notes))
    if last is None:
        partnerships = ruleset.scoring.partnerships if ruleset else replay.partnerships
        yield from narrate_result(replace(replay, partnerships=partnerships))


def last_step(replay: Replay, ruleset: Ruleset, seat: int) -> int:
    """Return the number of a match's last step, as the steps are numbered for `seat`."""
    return count_steps(_events(replay, ruleset), seat)


def narrate_result(replay: Replay) -> Iterator[str]:
    """Yield the closing lines: the winner, and each seat's place and score."""
    if replay.void:
        yield f"The match is void, because the game's code failed: {printable(replay.void)}"
        return
    if replay.stopped_at:
        yield f"The match was stopped at the limit of {counted(replay.stopped_at, 'step')}."
    names = [printable(name) for name in distinct_names(replay.bots)]
    firsts = tuple(seat for seat, place in enumerate(replay.places) if place == 1)
    winners = [names[seat] for seat in firsts]
    if firsts in replay.partnerships:
        yield f"The winners are the partners {' and '.join(winners)}."
    elif len(winners) > 1:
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


def _events_up_to(last: int, events: Sequence[Event], seat: int | None) -> list[Event]:
    """Cut the events short, just before the step whose number for `seat` is `last + 1`."""
    numbered = StepNumbering(seat).read(events)
    return [event for event, _ in takewhile(lambda each: each[1] != last + 1, numbered)]


def _bare_events(replay: Replay) -> list[Event]:
    steps = [
        Step(step.seat, len(step.faces), faces=step.faces)
        if isinstance(step, Rolled)
        else Step(step.seat, action=Action(step.action))
        for step in replay.steps
    ]
    return [Taken(step, number) for number, step in enumerate(steps, 1)]
