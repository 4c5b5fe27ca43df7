"""The schema of a league's TOML file, as pydantic models. docs/leagues.md explains each key."""

import unicodedata
from datetime import datetime
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from croupier.bots.confinement import Confinement
from croupier.bots.grants import checked_variable
from croupier.errors import InputError, match_name
from croupier.files.toml_file import Section, Texts, TomlFile, as_list
from croupier.match.settings import MAX_SECONDS, MIN_SECONDS, MatchSettings
from croupier.text import printable
from croupier_tournament.league.times import parse_time

_SEASON_KEYS = ("deadline", "uploads_a_day", "upload_mb", "team_mb", "marks")


def _reject_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _sandbox_mode(value: object) -> str:
    typed = {"true": "required", "false": "off"}.get(str(value).lower(), str(value))
    try:
        return match_name("sandbox", typed, ("auto", "required", "off"))
    except InputError as error:
        raise ValueError(error) from None


def _time(value: object) -> datetime:
    try:
        return parse_time(value)
    except InputError as error:
        raise ValueError(error) from None


def _variable_names(names: list[str]) -> list[str]:
    try:
        return sorted(set(map(checked_variable, names)))
    except InputError as error:
        raise ValueError(error) from None


def _one_line(name: str) -> str:
    if printable(name) != name:
        raise ValueError("a name may not hold line breaks or control characters")
    return unicodedata.normalize("NFC", name)


_Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_one_line)]
_Count = Annotated[int, Field(ge=1, le=10_000_000), BeforeValidator(_reject_boolean)]
_Seconds = Annotated[float, Field(ge=MIN_SECONDS, le=MAX_SECONDS), BeforeValidator(_reject_boolean)]


class GameSection(Section):
    """One `[[game]]`."""

    id: str
    rules: Texts = Field(default=[])
    options: dict[str, Any] = Field(default={})
    seats: _Count | None = None
    rank_by: str | None = None


class BotSection(Section):
    """One `[[bot]]`."""

    name: _Name | None = None
    use: str | None = None
    trusted: bool = False
    run: str | None = None
    dir: str | None = None
    build: Texts = Field(default=[])
    remote: bool = False
    network: bool = False
    env: Annotated[Texts, AfterValidator(_variable_names)] = Field(default=[])

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.remote:
            if self.name is None or self.model_fields_set != {"name", "remote"}:
                raise ValueError("a remote bot needs a `name`, and may have no other key")
            return self
        if (self.use is None) == (self.run is None):
            raise ValueError('a bot needs one of `use` and `run`, such as `use = "random"`')
        if self.run is None and self.dir is not None:
            raise ValueError("`dir` goes only with `run`; put the folder in `use` instead")
        if self.run is None and self.build:
            raise ValueError("`build` goes only with `run`; put it in the bot's bot.toml instead")
        if self.run is not None and self.name is None:
            raise ValueError("a bot with `run` needs a `name`; add one")
        if self.run is not None and self.trusted:
            raise ValueError("a command always runs in its own process; remove `trusted`")
        return self


class MarkSection(Section):
    """One of `marks`: the points that a team earns in the final by reaching a threshold."""

    against: _Name
    win_share: Annotated[float, Field(gt=0, le=1), BeforeValidator(_reject_boolean)]
    points: Annotated[float, Field(ge=0, le=1e6), BeforeValidator(_reject_boolean)]
    game: str | None = None


class QualifySection(Section):
    """`qualify`: the earlier league or season whose best bots play in this one."""

    database: Annotated[str, Field(alias="from", min_length=1)]
    top: Annotated[_Count, Field(le=1000)]
    without: Texts = Field(default=[])


class LeagueKeys(Section):
    """The top-level keys of the file."""

    name: _Name | None = None
    meetings: _Count = 100
    seed: Annotated[str, Field(min_length=1)] | None = None
    move_seconds: _Seconds = MatchSettings.move_seconds
    start_seconds: _Seconds = MatchSettings.start_seconds
    reconnect_seconds: _Seconds = MatchSettings.reconnect_seconds
    processes: _Count = MatchSettings.processes
    turns_at_once: _Count = MatchSettings.turns_at_once
    timeouts_a_pairing: _Count = MatchSettings.timeouts_a_pairing
    step_limit: _Count = MatchSettings.step_limit
    anonymous: bool = MatchSettings.anonymous
    format: str | None = None
    format_options: dict[str, Any] = Field(default={})
    best_of: _Count | None = None
    seeds: Texts = Field(default=[])
    withdrawn: Texts = Field(default=[])
    qualify: QualifySection | None = None
    against: Texts = Field(default=[])
    repeat_deals: bool = False
    plugins: Texts = Field(default=[])
    public_plugins: Texts = Field(default=[])
    bots: Texts = Field(default=[])
    sandbox: Annotated[str, BeforeValidator(_sandbox_mode)] = "auto"
    python: str | None = None
    toolchains: Texts = Field(default=[])
    memory_mb: Annotated[_Count, Field(ge=64)] = Confinement.memory_mb
    threads: Annotated[_Count, Field(le=256)] = Confinement.threads
    build_seconds: _Seconds = Confinement.build_seconds
    build_network: bool = Confinement.build_network
    roster: Annotated[str, Field(min_length=1)] | None = None
    deadline: Annotated[datetime, BeforeValidator(_time)] | None = None
    uploads_a_day: _Count = 50
    upload_mb: Annotated[_Count, Field(le=500)] = 20
    team_mb: _Count = 500
    marks: Annotated[list[MarkSection], BeforeValidator(as_list)] = Field(default=[])
    game: Annotated[list[GameSection], BeforeValidator(as_list)] = Field(default=[])
    bot: Annotated[list[BotSection], BeforeValidator(as_list)] = Field(default=[])

    @field_validator("bots", mode="before")
    @classmethod
    def _is_not_a_section(cls, given: object) -> object:
        if isinstance(items := as_list(given), list) and any(isinstance(i, dict) for i in items):
            raise ValueError('begin each bot with [[bot]]; `bots` takes a pattern, like "folder/*"')
        return given

    @field_validator("qualify", mode="before")
    @classmethod
    def _is_a_table(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise ValueError('write it like `qualify = { from = "autumn.db", top = 4 }`')
        return given

    @model_validator(mode="after")
    def _has_games_and_bots(self) -> Self:
        if not self.game:
            raise ValueError('the league has no game; add a `[[game]]` with `id = "..."`')
        if not self.roster and (given := [k for k in _SEASON_KEYS if k in self.model_fields_set]):
            raise ValueError(f'`{given[0]}` is for a season; add `roster = "roster.csv"`')
        if self.roster and self.qualify:
            raise ValueError("a season's teams come from its `roster`; remove `qualify`")
        if not (self.bot or self.bots or self.roster or self.qualify):
            raise ValueError('the league has no bots; add `bots = "folder/*"` or a `[[bot]]`')
        return self


LeagueFile: TypeAlias = TomlFile[LeagueKeys]
