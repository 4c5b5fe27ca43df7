"""Transcripts: replays as lines of JSON, for other programs to read and write."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from croupier.engine.dice import SECRET_BYTES, Secret
from croupier.engine.faults import Cause, Fault
from croupier.engine.steps import Chose, Rolled
from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.files.validation import explain_first_error
from croupier.replays.replay import Replay
from croupier.rules.views import tidy_number

MAX_LINE_LENGTH = 64_000_000

HIDDEN_NAME = "rival"
"""The name of every other bot in the handback of an anonymous league."""

_Count = Annotated[int, Field(ge=0, lt=2**32)]


class Transcript(NamedTuple):
    """One line of a transcript file: its number, its replay, and what decided the dice."""

    line: int
    replay: Replay
    secret: Secret | None
    secret_hash: str | None
    league: str | None
    rotation: int | None
    """With repeated deals, how many seats the bots have moved round since the deal's first play."""
    handback: str | None
    """The name of the bot whose handback the line belongs to, if any."""


def write_transcript(
    replay: Replay,
    secret: Secret,
    league: str | None,
    *,
    show_secret: bool,
    rotation: int | None = None,
    handback: str | None = None,
) -> str:
    """Return a replay as one line of JSON. It has the secret's hash, and the secret if shown.

    Only a line for a `handback` has notes, and then only those of that bot.
    """
    steps = [
        {"seat": step.seat, "roll": step.faces} if isinstance(step, Rolled) else step._asdict()
        for step in replay.steps
    ]
    own_seats = [seat for seat, bot in enumerate(replay.bots) if bot == handback]
    for number, note in replay.notes_of(own_seats).items():
        steps[number - 1]["note"] = note
    required = {
        "match": replay.match,
        "game": replay.game,
        "rules": replay.rules,
        "options": replay.options,
        "players": replay.seats,
        "bots": replay.bots,
        "steps": steps,
        "places": replay.places,
    }
    optional = {
        "scores": replay.scores,
        "faults": [fault._asdict() for fault in replay.faults],
        "stopped_at": replay.stopped_at,
        "void": replay.void,
        "league": league,
        "deal": replay.deal,
        "secret_hash": secret.hash,
        "secret": show_secret and secret.key.hex(),
        "handback": handback,
    }
    line = required | {key: value for key, value in optional.items() if value}
    if rotation is not None:
        line["rotation"] = rotation
    return json.dumps(line, separators=(",", ":"))


def read_transcripts(path: Path) -> Iterator[Transcript]:
    """Read a file with one match on each line."""
    return (parse_transcript(path, number, text) for number, text in numbered_lines(path))


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line of a transcript file that is not blank."""
    found = False
    for number, text in enumerate(_lines(path), 1):
        if text.strip():
            yield number, text
            found = True
    if not found:
        raise InputError(f"{path} is empty; a transcript file has one match on each line")


def parse_transcript(path: Path, number: int, text: str) -> Transcript:
    """Parse one line of a file. If it is malformed, raise an InputError that gives its place."""
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{path}, line {number}: {_explain(error)}") from None
    secret = None if line.secret is None else _secret_from_hex(line.secret)
    return Transcript(
        number, line.replay(), secret, line.secret_hash, line.league, line.rotation, line.handback
    )


@lru_cache(maxsize=16)
def _secret_from_hex(key: str) -> Secret:
    return Secret(bytes.fromhex(key))


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(newline="\n") as raw:
            raw.reconfigure(encoding=json.detect_encoding(raw.buffer.peek(4)))  # type: ignore[attr-defined]
            while text := raw.readline(MAX_LINE_LENGTH):
                if len(text) == MAX_LINE_LENGTH:
                    raise InputError(f"{path} has a line over {MAX_LINE_LENGTH:,} characters")
                yield text
    except UnicodeError:
        raise InputError(
            f"{path} is not text; give a file with one JSON match on each line"
        ) from None
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error


def _explain(error: ValidationError) -> str:
    if error.errors()[0]["type"] == "json_invalid":
        return "not JSON; a transcript file has one whole match on each line"
    where, complaint = explain_first_error(error, lambda _: ())
    if len(where) > 1 and where[0] == "steps":
        return f"step {int(where[1]) + 1}: {complaint}"
    return complaint


class _Model(BaseModel):
    """A strict model that ignores unknown keys, which other programs or releases may add."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Step(_Model):
    seat: int
    roll: list[int] | None = None
    action: str | None = None
    choices: int | None = None
    note: str = ""

    @model_validator(mode="after")
    def _is_roll_or_choice(self) -> Self:
        if (self.roll is None) == (self.action is None or self.choices is None):
            raise ValueError("a step needs either `roll`, or `action` and `choices`")
        return self

    def step(self) -> Rolled | Chose:
        if self.action is not None and self.choices is not None:
            return Chose(self.seat, self.action, self.choices)
        return Rolled(self.seat, tuple(sorted(self.roll or (), reverse=True)))


class _Fault(_Model):
    seat: _Count
    step: _Count
    cause: Cause
    detail: str = ""


class _Line(_Model):
    game: str
    rules: list[str] = []
    options: dict[str, Any] = {}
    players: int
    steps: list[_Step]
    places: list[int]
    scores: list[float] | None = None
    match: _Count | None = None
    league: str | None = None
    deal: Annotated[int, Field(ge=0, lt=2**64)] | None = None
    rotation: _Count | None = None
    handback: str | None = None
    bots: list[str] = []
    faults: list[_Fault] = []
    stopped_at: _Count = 0
    void: str = ""
    secret_hash: str | None = None
    secret: Annotated[str, Field(pattern=f"^[0-9a-fA-F]{{{2 * SECRET_BYTES}}}$")] | None = None

    @model_validator(mode="after")
    def _secret_has_deal(self) -> Self:
        if self.secret is not None and self.deal is None:
            raise ValueError("`secret` needs `deal` beside it; export the match again")
        return self

    def replay(self) -> Replay:
        return Replay(
            game=self.game,
            rules=self.rules,
            options=self.options,
            seats=self.players,
            steps=[step.step() for step in self.steps],
            places=tuple(self.places),
            scores=None if self.scores is None else tuple(map(tidy_number, self.scores)),
            match=self.match,
            deal=self.deal,
            bots=self.bots,
            faults=[Fault(each.seat, each.step, each.cause, each.detail) for each in self.faults],
            stopped_at=self.stopped_at,
            void=self.void,
            notes={number: step.note for number, step in enumerate(self.steps, 1) if step.note},
        )
