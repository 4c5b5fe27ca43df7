"""The league file, and what may be in it."""

import unicodedata
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from croupier.terms import MAX_SECONDS, MIN_SECONDS, Terms
from croupier.text import printable
from croupier.toml_file import Section, Texts, TomlFile, listed


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _one_line(name: str) -> str:
    if printable(name) != name:
        raise ValueError("a name may not hold line breaks or control characters")
    return unicodedata.normalize("NFC", name)


_Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_one_line)]
_Count = Annotated[int, Field(ge=1, le=10_000_000), BeforeValidator(_not_a_flag)]
_Seconds = Annotated[float, Field(ge=MIN_SECONDS, le=MAX_SECONDS), BeforeValidator(_not_a_flag)]


class GameSection(Section):
    """One `[[game]]`."""

    id: str
    rules: Texts = Field(default=[])
    options: dict[str, Any] = Field(default={})
    seats: _Count | None = None


class BotSection(Section):
    """One `[[bot]]`."""

    name: _Name | None = None
    use: str | None = None
    trusted: bool = False
    run: str | None = None
    dir: str | None = None
    remote: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.remote:
            if self.name is None or self.model_fields_set != {"name", "remote"}:
                raise ValueError("a remote bot has a `name` and nothing else")
            return self
        if (self.use is None) == (self.run is None):
            raise ValueError('a bot needs one of `use` and `run`, such as `use = "random"`')
        if self.run is None and self.dir is not None:
            raise ValueError("`dir` goes only with `run`; put the folder in `use` instead")
        if self.run is not None and self.name is None:
            raise ValueError("a bot with `run` needs a `name`; add one")
        if self.run is not None and self.trusted:
            raise ValueError("a command always runs in its own process; remove `trusted`")
        return self


class Settings(Section):
    """The whole file."""

    name: _Name | None = None
    meetings: _Count = 100
    seed: Annotated[str, Field(min_length=1)] | None = None
    move_seconds: _Seconds = Terms.move_seconds
    start_seconds: _Seconds = Terms.start_seconds
    reconnect_seconds: _Seconds = Terms.reconnect_seconds
    processes: _Count = Terms.processes
    turns_at_once: _Count = Terms.turns_at_once
    step_limit: _Count = Terms.step_limit
    anonymous: bool = Terms.anonymous
    against: Texts = Field(default=[])
    repeat_deals: bool = False
    plugins: Texts = Field(default=[])
    game: Annotated[list[GameSection], BeforeValidator(listed)] = Field(default=[])
    bot: Annotated[list[BotSection], BeforeValidator(listed)] = Field(default=[])

    @model_validator(mode="after")
    def _has_games_and_bots(self) -> Self:
        if not self.game:
            raise ValueError('the league has no game; add a `[[game]]` with `id = "..."`')
        if not self.bot:
            raise ValueError('the league has no bots; add a `[[bot]]` with `use = "..."` for each')
        return self


LeagueFile: TypeAlias = TomlFile[Settings]
