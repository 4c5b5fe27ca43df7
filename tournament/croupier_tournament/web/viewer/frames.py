"""Turns a match into frames, each of which has the position after a step and its narration."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

from croupier.engine.faults import Fault
from croupier.engine.state import State, Taken, is_visible_to
from croupier.engine.steps import Chose, Rolled
from croupier.errors import describe_error
from croupier.plugins.host import Host
from croupier.replays.narration import Narrator, distinct_names
from croupier.replays.replay import Replay
from croupier.rules.picture import Dice
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Roll
from croupier.text import printable, spaced
from croupier_tournament.web.viewer.drawing import Drawn, PositionRenderer, part_as_json

Frame: TypeAlias = dict[str, Any]
"""One step's `parts`, `words`, `faults` and `seat`. A choice can add `legal` and `played`."""


class FrameBuilder:
    """Makes frames as one seat saw the match or, if `seat` is None, with nothing hidden."""

    def __init__(self, names: Sequence[str], seat: int | None) -> None:
        self._names = names
        self._seat = seat
        self._narrator = Narrator(names, seat)
        self._events_read = 0

    def sees(self, seats: Collection[int] | None) -> bool:
        """Return whether this builder's point of view includes what is shown to `seats`."""
        return self._seat is None or is_visible_to(self._seat, seats)

    def frame(self, state: State, parts: list[Drawn], faults: Collection[Fault]) -> Frame:
        """Make a frame that narrates everything since the previous frame."""
        new_events, self._events_read = state.events[self._events_read :], len(state.events)
        step = next((event.step for event in new_events if isinstance(event, Taken)), None)
        return {
            "parts": parts,
            "seat": step and step.seat,
            "words": [_without_margin(line) for line in self._narrator.new_lines(state.events, ())],
            "faults": [_fault_text(fault, self._names) for fault in faults],
        }


class ReplayFrames(NamedTuple):
    """The frames of a whole match. Frame 0 is the start, and frame N follows step N."""

    everything: list[Frame]
    by_seat: list[list[Frame]]
    """The frames as each seat saw them. Empty if no step was hidden."""
    error: str = ""
    """Why the rules could not be used, if the frames show only the raw steps."""


def replay_frames(host: Host, replay: Replay) -> ReplayFrames:
    """Make a match's frames. If its rules are missing or fail, they show only the raw steps."""
    try:
        ruleset = host.ruleset(replay.game, replay.rules, replay.options, replay.seats)
        return _with_rules(host, ruleset, replay)
    except (Exception, SystemExit) as error:
        return ReplayFrames(_raw_frames(replay), [], describe_error(error))


def _with_rules(host: Host, ruleset: Ruleset, replay: Replay) -> ReplayFrames:
    # The last step of a void match may be the one that broke the game.
    steps = replay.steps[:-1] if replay.void else replay.steps
    names = distinct_names(replay.bots)
    seats = range(replay.seats if _has_hidden_steps(ruleset, steps) else 0)
    builders = [FrameBuilder(names, seat) for seat in (None, *seats)]
    frames_by_viewer: list[list[Frame]] = [[] for _ in builders]
    renderer, state = PositionRenderer(host, replay.game, names), State(ruleset)
    for number, step in enumerate([None, *steps]):
        wait = state.waiting
        if step is not None:
            state.apply(step)
        by_seat = [renderer.draw(state, seat) for seat in seats]
        drawings = [renderer.draw_everything(state, by_seat), *by_seat]
        faults = [fault for fault in replay.faults if fault.step == number]
        for seat, builder, parts, frames in zip(
            (None, *seats), builders, drawings, frames_by_viewer, strict=True
        ):
            frame = builder.frame(state, parts, faults)
            if isinstance(step, Chose) and isinstance(wait, Choice) and seat in (None, step.seat):
                frame |= {"legal": list(wait.legal), "played": step.action}
            if isinstance(step, Rolled) and isinstance(wait, Roll) and not renderer.has_picture:
                parts += [_roll(step)] if builder.sees(wait.seen_by) else []
            frames.append(frame)
    return ReplayFrames(frames_by_viewer[0], frames_by_viewer[1:])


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
        frame["faults"] = [_fault_text(f, names) for f in replay.faults if f.step == number]
    return frames


def _roll(step: Rolled) -> Drawn:
    return part_as_json(Dice("Rolled", step.faces, seat=step.seat, sides=max((6, *step.faces))))


def _fault_text(fault: Fault, names: Sequence[str]) -> str:
    """Describe a fault without its detail, which can quote the bot's log, code or token."""
    return printable(f"{names[fault.seat]} faulted ({fault.cause}); a stand-in took over")


def _without_margin(line: str) -> str:
    """Remove the step number from a Narrator's line. Two spaces separate it from the words."""
    return line[5:].partition("  ")[2]
