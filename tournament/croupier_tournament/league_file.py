"""The league file: what may be in it, and where in it a mistake is."""

import re
import tomllib
import unicodedata
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from croupier.errors import InputError, at
from croupier.files import encoding_of, read_bytes
from croupier.terms import MAX_SECONDS, MIN_SECONDS, Terms
from croupier.text import printable
from croupier.validation import Location, first_complaint

MAX_FILE_BYTES = 1_000_000


def _listed(value: object) -> object:
    """Take `rules = "one-die"` or `[game]` as a list of one."""
    return [value] if isinstance(value, str | dict) else value


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _one_line(name: str) -> str:
    if printable(name) != name:
        raise ValueError("a name may not hold line breaks or control characters")
    return unicodedata.normalize("NFC", name)


_Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_one_line)]
_Names = Annotated[list[str], BeforeValidator(_listed)]
_Count = Annotated[int, Field(ge=1, le=10_000_000), BeforeValidator(_not_a_flag)]
_Seconds = Annotated[float, Field(ge=MIN_SECONDS, le=MAX_SECONDS), BeforeValidator(_not_a_flag)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        tidy = {_tidy(key): value for key, value in given.items()}
        if len(tidy) < len(given):
            twice = next(key for key in tidy if list(map(_tidy, given)).count(key) > 1)
            raise ValueError(f"`{twice}` is given twice in different spellings; keep one")
        return tidy


class GameSection(_Section):
    """One `[[game]]`."""

    id: str
    rules: _Names = []
    options: dict[str, Any] = {}
    seats: _Count | None = None


class BotSection(_Section):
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


class Settings(_Section):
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
    against: _Names = []
    repeat_deals: bool = False
    plugins: _Names = []
    game: Annotated[list[GameSection], BeforeValidator(_listed)] = []
    bot: Annotated[list[BotSection], BeforeValidator(_listed)] = []

    @model_validator(mode="after")
    def _has_games_and_bots(self) -> Self:
        if not self.game:
            raise ValueError('the league has no game; add a `[[game]]` with `id = "..."`')
        if not self.bot:
            raise ValueError('the league has no bots; add a `[[bot]]` with `use = "..."` for each')
        return self


class LeagueFile:
    """A file that has been read and has the right shape. Its names have not been looked up."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content = read_bytes(path, MAX_FILE_BYTES)
        if b"\0" in content and encoding_of(content) != "utf-16":
            raise InputError(f"{path} is not text; give the league's TOML file")
        try:
            self._text = re.sub("\r\n?", "\n", content.decode(encoding_of(content)))
            self.settings = Settings.model_validate(tomllib.loads(self._text))
        except ValidationError as error:
            where, complaint = first_complaint(error, _keys_at)
            if len(where) == 3 and where[2] in Settings.model_fields.keys() - _keys_at(where[:2]):
                complaint = f"`{where[2]}` is the league's key; move it above the first [[section]]"
            raise InputError(f"{self._place(where)}: {complaint}") from None
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise self._not_toml(error) from None

    def at(self, *where: int | str) -> AbstractContextManager[None]:
        """Name the line of a key, such as `"game", 0, "id"`, in any InputError raised inside."""
        return at(self._place(where))

    def path_to(self, typed: str) -> Path:
        """Follow a path that is written in the file."""
        return self.path.parent / typed.replace("\\", "/")

    def _place(self, where: Location) -> str:
        """Find a key's line, or else its section's. tomllib keeps no positions."""
        in_section = len(where) > 1 and where[0] in ("game", "bot")
        wanted, keys = (where[:2], where[2:3]) if in_section else ((), where[:1])
        section: Location = ()
        seen: list[str] = []
        found = None
        for number, line in enumerate(self._text.split("\n"), 1):
            if header := re.match(r"\s*\[+\s*([\w-]+)\s*\]", line):
                name = _tidy(header[1])
                section = (name, seen.count(name))
                seen.append(name)
                if found is None and (section == wanted or (not wanted and (name,) == keys)):
                    found = number
            elif section == wanted and (_tidy(re.split(r"[=.]", line)[0]),) == keys:
                found = number
                break
        return f"{self.path}, line {found}" if found else str(self.path)

    def _not_toml(self, error: Exception) -> InputError:
        parts = re.fullmatch(r"(.*) \(at (?:line (\d+).*|end of document)\)", str(error), re.DOTALL)
        if parts is None:
            return InputError(f"{self.path}: not valid TOML; a value is too large or too nested")
        lines = self._text.split("\n")
        number = int(parts[2] or len(self._text.rstrip().split("\n")))
        line = lines[number - 1]
        if re.search("[\u201c\u201d\u2018\u2019]", line):
            remedy = 'use straight quotes, like "this"'
        elif "\u00a0" in line:
            remedy = "retype the spaces, because some are no-break spaces"
        elif "\\" in line:
            remedy = "write paths with / in place of \\"
        elif re.search("twice|overwrite|mutate", parts[1]):
            remedy = "give each key once, and begin each game or bot with [[game]] or [[bot]]"
        else:
            remedy = 'write each line like `key = "text"`, `key = 12` or `[[bot]]`'
        return InputError(f"{self.path}, line {number}: not valid TOML ({parts[1]}); {remedy}")


def _tidy(key: str) -> str:
    return key.strip(" \t\"'").lower().replace("-", "_")


def _keys_at(where: Location) -> set[str]:
    sections: dict[object, type[BaseModel]] = {"game": GameSection, "bot": BotSection}
    return set((sections[where[0]] if where else Settings).model_fields)
