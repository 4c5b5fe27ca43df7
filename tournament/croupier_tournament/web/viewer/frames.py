"""Turns a match into frames, each of which has the position after a step and its narration."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

from croupier.engine.faults import Fault
from croupier.engine.state import State, Taken
from croupier.engine.steps import Chose, Rolled
from croupier.engine.stepwise import StepwiseState
from croupier.errors import describe_error
from croupier.plugins.host import Host
from croupier.replays.narration import Line, Narrator, describe_note, distinct_names
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.draw import cards_in
from croupier.rules.game import Game
from croupier.rules.picture import Cards, Dice
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Roll
from croupier.text import printable, spaced
from croupier_tournament.web.viewer.drawing import Drawn, PositionRenderer, part_as_json

Frame: TypeAlias = dict[str, Any]
"""One step's `parts`, `words`, `faults` and `seat`.

A choice can add `legal` and `played`, and a roll adds `rolled`. A deciding moment has `spotlight`.
If the step reveals many others, `caption` has its words without those.
"""

_MAX_REVEALS_IN_CAPTION = 2


class FrameBuilder:
    """Makes frames as one seat saw the match or, if `seat` is None, with nothing hidden.

    Frame N follows step N, as the steps are numbered for the seat. A rival's forced choice thus has
    a frame like any other choice, unless the seat can tell that it was forced.
    """

    def __init__(
        self, names: Sequence[str], seat: int | None, notes: Mapping[int, str] = {}
    ) -> None:
        self.frames: list[Frame] = []
        self._names = names
        self._seat = seat
        self._notes = notes
        self._narrator = Narrator(names, seat)
        self.numbering = self._narrator.numbering
        self._lines: list[Line] = []
        self._spotlit: Game | None = None
        self._legal: list[Action] = []
        self._events_framed, self._steps_framed = 0, -1

    def catch_up(self, state: StepwiseState) -> bool:
        """Read the state's new events, and return whether its position is due a frame."""
        self._lines += self._narrator.new_lines(state.events, (), self._notes)
        if len(state.events) > self._events_framed:
            self._spotlit = state.spotlit or self._spotlit
        if (forced := state.forced_choice) and self.numbering.knows_legal_actions(forced.seat):
            return False  # That choice has no number, so it belongs to the same frame.
        if self._seat is not None and not state.game.shows_history:
            # The steps that the seat does not know of belong to the frame of its own last step.
            wait = state.waiting
            if isinstance(wait, Roll | Choice) and not self.numbering.sees(wait.seen_by):
                return False
        return self.numbering.count == len(self.frames)

    def game_to_draw(self, state: State) -> Game:
        """Return the game as the frame that is due shows it, which may be at a spotlight."""
        return self._spotlit or state.game

    def add(
        self, state: State, parts: list[Drawn], faults: Iterable[Fault], *, with_roll: bool = False
    ) -> None:
        """Add the frame that is due. `with_roll` also draws its step's dice, if they were seen."""
        new_events = state.events[self._events_framed :]
        taken = next(
            filter(self.numbering.knows_of, (e for e in new_events if isinstance(e, Taken))), None
        )
        new_steps = range(self._steps_framed + 1, state.steps_taken + 1)
        frame: Frame = {
            "parts": parts,
            "seat": taken and taken.step.seat,
            "words": _words(self._lines),
            "faults": [_fault_text(f, self._names) for f in faults if f.step in new_steps],
        }
        unrevealing = [line for line in self._lines if not line.is_reveal]
        if len(self._lines) - len(unrevealing) > _MAX_REVEALS_IN_CAPTION:
            frame["caption"] = _words(unrevealing)
        if self._spotlit:
            frame["spotlight"] = True
        if taken and taken.step.dice:
            frame["rolled"] = True
        if taken and self._legal:
            frame |= {"legal": self._legal, "played": taken.step.action}
        if taken and with_roll and taken.step.faces and self.numbering.sees(taken.seen_by):
            frame["parts"] = [*parts, _outcome(taken)]
        self.frames.append(frame)

        wait = state.waiting
        self._lines, self._legal, self._spotlit = [], [], None
        if isinstance(wait, Choice) and self._seat in (None, wait.seat):
            self._legal = list(wait.legal)
        self._events_framed, self._steps_framed = len(state.events), state.steps_taken


class ReplayFrames(NamedTuple):
    """The frames of a whole match. Frame 0 is the start, and frame N follows step N."""

    everything: list[Frame]
    """The frames with nothing hidden. `seat_steps` gives the step's index in each of `by_seat`."""
    by_seat: list[list[Frame]]
    """The frames as each seat saw them. Empty if no step was hidden."""
    error: str = ""
    """Why the rules could not be used, if the frames show only the raw steps."""
    has_decisions: bool = True


def replay_frames(host: Host, replay: Replay, authors: Collection[str] = ()) -> ReplayFrames:
    """Make a match's frames. If its rules are missing or fail, they show only the raw steps.

    They have the notes of only those bots that are named in `authors`.
    """
    own_seats = [seat for seat, bot in enumerate(replay.bots) if bot in authors]
    replay = replace(replay, notes=replay.notes_of(own_seats))
    try:
        ruleset = host.ruleset(
            replay.game, replay.rules, replay.options, replay.seats, recorded=True
        )
        return _with_rules(host, ruleset, replay)
    except (Exception, SystemExit) as error:
        return ReplayFrames(_raw_frames(replay), [], describe_error(error))


def _with_rules(host: Host, ruleset: Ruleset, replay: Replay) -> ReplayFrames:
    # The last step of a void match may be the one that broke the game.
    steps = replay.steps[:-1] if replay.void else replay.steps
    names = distinct_names(replay.bots)
    seats = range(replay.seats if _has_hidden_steps(ruleset, steps) else 0)
    whole, *own = builders = [FrameBuilder(names, seat, replay.notes) for seat in (None, *seats)]
    renderer, state = PositionRenderer(host, ruleset, names), StepwiseState(ruleset)
    seat_steps: dict[int, list[int]] = {}
    for _ in state.follow(steps):
        due = [builder.catch_up(state) for builder in builders]
        seat_steps.setdefault(state.steps_taken, [each.numbering.count for each in own])
        drawings: dict[int, list[list[Drawn]]] = {}
        for index, builder in compress(enumerate(builders), due):
            if id(game := builder.game_to_draw(state)) not in drawings:
                by_seat = [renderer.draw(game, seat) for seat in seats]
                drawings[id(game)] = [renderer.draw_everything(game, by_seat), *by_seat]
            parts = drawings[id(game)][index]
            builder.add(state, parts, replay.faults, with_roll=not renderer.has_picture)
    for frame, numbers in zip(whole.frames, seat_steps.values(), strict=True):
        frame["seat_steps"] = numbers
    return ReplayFrames(whole.frames, [each.frames for each in own], "", bool(ruleset.actions))


def _has_hidden_steps(ruleset: Ruleset, steps: Sequence[Rolled | Chose]) -> bool:
    state = State.after(ruleset, steps)
    return any(isinstance(event, Taken) and event.seen_by is not None for event in state.events)


def _raw_frames(replay: Replay) -> list[Frame]:
    names = distinct_names(replay.bots)
    frames: list[Frame] = [{"parts": [], "seat": None, "words": []}]
    for step in replay.steps:
        if isinstance(step, Rolled):
            parts, words = [_roll(step)], f"rolled {spaced(step.faces)}"
        else:
            parts, words = [], f"played {step.action}, one of {step.choices} choices"
        frames.append({"parts": parts, "seat": step.seat, "words": [f"{names[step.seat]} {words}"]})
    for number, frame in enumerate(frames):
        if note := replay.notes.get(number):
            frame["words"].append(printable(describe_note(names[frame["seat"]], note)))
        frame["faults"] = [_fault_text(f, names) for f in replay.faults if f.step == number]
    return frames


def _words(lines: Iterable[Line]) -> list[str]:
    return [printable(re.sub("^you ", "You ", line.words)) for line in lines]


def _outcome(taken: Taken) -> Drawn:
    seat, faces = taken.step.seat, taken.step.faces or ()
    if taken.deck:
        return part_as_json(Cards("Drew", cards_in(taken.deck, faces), seat=seat))
    return _roll(Rolled(seat, faces))


def _roll(step: Rolled) -> Drawn:
    return part_as_json(Dice("Rolled", step.faces, seat=step.seat, sides=max((6, *step.faces))))


def _fault_text(fault: Fault, names: Sequence[str]) -> str:
    """Describe a fault without its detail, which can quote the bot's log, code or token."""
    return printable(f"{names[fault.seat]} faulted ({fault.cause}); a stand-in took over")
