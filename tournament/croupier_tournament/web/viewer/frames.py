"""A match as frames: what the table looked like after each step, and what happened in it."""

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
from croupier_tournament.web.viewer.drawing import Drawn, PositionRenderer, drawn

Frame: TypeAlias = dict[str, Any]
"""`parts`, `words`, `faults`, the `seat` whose step it was, and for a choice what was `legal`."""


class FrameBuilder:
    """Makes frames as one seat saw the match or, if `seat` is None, with nothing hidden."""

    def __init__(self, names: Sequence[str], seat: int | None) -> None:
        self._names = names
        self._seat = seat
        self._narrator = Narrator(names, seat)
        self._told = 0

    def sees(self, seats: Collection[int] | None) -> bool:
        """Tell whether this witness sees what is shown to `seats`."""
        return self._seat is None or is_visible_to(self._seat, seats)

    def frame(self, state: State, parts: list[Drawn], faults: Collection[Fault]) -> Frame:
        """Make a frame of all that has happened since the last."""
        fresh, self._told = state.events[self._told :], len(state.events)
        step = next((event.step for event in fresh if isinstance(event, Taken)), None)
        return {
            "parts": parts,
            "seat": step and step.seat,
            "words": [_unmarked(line) for line in self._narrator.new_lines(state.events, ())],
            "faults": [_told(fault, self._names) for fault in faults],
        }


class ReplayFrames(NamedTuple):
    """A whole match. Frame 0 is the start, and frame N follows step N."""

    everything: list[Frame]
    by_seat: list[list[Frame]]
    """What each seat knew. Empty if nothing was hidden."""
    trouble: str = ""
    """Why there are only the bare steps, if so."""


def replay_frames(host: Host, replay: Replay) -> ReplayFrames:
    """Draw a match. Without the rules that played it, there are only its bare steps."""
    try:
        ruleset = host.ruleset(replay.game, replay.rules, replay.options, replay.seats)
        return _with_rules(host, ruleset, replay)
    except (Exception, SystemExit) as error:
        return ReplayFrames(_bare(replay), [], describe_error(error))


def _with_rules(host: Host, ruleset: Ruleset, replay: Replay) -> ReplayFrames:
    # The last step of a void match may be the one that broke the game.
    steps = replay.steps[:-1] if replay.void else replay.steps
    names = distinct_names(replay.bots)
    seats = range(replay.seats if _has_secrets(ruleset, steps) else 0)
    witnesses = [FrameBuilder(names, seat) for seat in (None, *seats)]
    reels: list[list[Frame]] = [[] for _ in witnesses]
    renderer, state = PositionRenderer(host, replay.game, names), State(ruleset)
    for number, step in enumerate([None, *steps]):
        wait = state.waiting
        if step is not None:
            state.apply(step)
        by_seat = [renderer.draw(state, seat) for seat in seats]
        drawings = [renderer.draw_everything(state, by_seat), *by_seat]
        faults = [fault for fault in replay.faults if fault.step == number]
        for seat, witness, parts, reel in zip(
            (None, *seats), witnesses, drawings, reels, strict=True
        ):
            frame = witness.frame(state, parts, faults)
            if isinstance(step, Chose) and isinstance(wait, Choice) and seat in (None, step.seat):
                frame |= {"legal": list(wait.legal), "played": step.action}
            if isinstance(step, Rolled) and isinstance(wait, Roll) and not renderer.has_picture:
                parts += [_roll(step)] if witness.sees(wait.seen_by) else []
            reel.append(frame)
    return ReplayFrames(reels[0], reels[1:])


def _has_secrets(ruleset: Ruleset, steps: Sequence[Rolled | Chose]) -> bool:
    state = State.after(ruleset, steps)
    return any(isinstance(event, Taken) and event.seen_by is not None for event in state.events)


def _bare(replay: Replay) -> list[Frame]:
    names = distinct_names(replay.bots)
    frames: list[Frame] = [{"parts": [], "seat": None, "words": []}]
    for step in replay.steps:
        if isinstance(step, Rolled):
            parts, deed = [_roll(step)], f"rolled {spaced(step.faces)}"
        else:
            parts, deed = [], f"played {step.action}, one of {step.choices} choices"
        frames.append({"parts": parts, "seat": step.seat, "words": [f"{names[step.seat]} {deed}"]})
    for number, frame in enumerate(frames):
        frame["faults"] = [_told(f, names) for f in replay.faults if f.step == number]
    return frames


def _roll(step: Rolled) -> Drawn:
    return drawn(Dice("Rolled", step.faces, seat=step.seat, sides=max((6, *step.faces))))


def _told(fault: Fault, names: Sequence[str]) -> str:
    """Leave out the detail. It can quote the bot's log, its code or its token."""
    return printable(f"{names[fault.seat]} faulted ({fault.cause}); a stand-in took over")


def _unmarked(line: str) -> str:
    """Drop the margin of one of the Teller's lines. It is two spaces from the words."""
    return line[5:].partition("  ")[2]
