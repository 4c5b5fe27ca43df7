"""Reading a hand-written TOML file, with errors that give the line and a remedy.

Differences of encoding, line endings and the spelling of keys are tolerated.
"""

import json
import re
import tomllib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from croupier.errors import InputError, errors_at
from croupier.files.reading import read_bytes, resolve_typed_path
from croupier.files.validation import Location, explain_first_error

MAX_FILE_BYTES = 1_000_000


def as_list(value: object) -> object:
    """Wrap a single value in a list, so that `rules = "one-die"` and `[game]` are accepted."""
    return [value] if isinstance(value, str | dict) else value


Texts = Annotated[list[str], BeforeValidator(as_list)]


class Section(BaseModel):
    """The base model for a file or one of its sections. Unknown keys are errors.

    Keys are matched without regard to case or surrounding spaces, and `-` counts as `_`.
    """

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _normalise_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        normalised = {_normalise_key(key): value for key, value in given.items()}
        if len(normalised) < len(given):
            duplicate = next(
                key for key in normalised if list(map(_normalise_key, given)).count(key) > 1
            )
            raise ValueError(f"`{duplicate}` is given twice in different spellings; keep one")
        return normalised


S = TypeVar("S", bound=Section)


class TomlFile(Generic[S]):
    """A TOML file that has been read and validated against a model. `parsed` is its content."""

    def __init__(self, path: Path, shape: type[S], shown: str | None = None) -> None:
        """Read and validate a file. Messages name it as `shown` if given, or else by its path."""
        self.path = path
        self._shown = shown or str(path)
        self._shape = shape
        self._sections = _sections_of(shape)
        content = read_bytes(path, MAX_FILE_BYTES)
        encoding = json.detect_encoding(content)
        if "\0" in content.decode(encoding, errors="replace"):
            raise InputError(f"{self._shown} is not text; give a TOML file")
        try:
            self._text = _normalise_whitespace(content.decode(encoding))
            self.parsed = shape.model_validate(tomllib.loads(self._text))
        except ValidationError as error:
            raise self._validation_error(error) from None
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            place = f"{self._shown}, line {line}"
            raise InputError(f"{place}: not UTF-8 text; save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise self._syntax_error(error) from None

    def errors_at(self, *where: int | str) -> AbstractContextManager[None]:
        """Name the line of a key, such as `"game", 0, "id"`, in any InputError raised inside."""
        return errors_at(self._place(where))

    def path_to(self, typed: str) -> Path:
        """Resolve a path that is written in the file, relative to the file's folder."""
        return resolve_typed_path(self.path.parent, typed)

    def _place(self, where: Location) -> str:
        """Name the file and the line of a key, or of its section if the key is not found.

        tomllib does not record positions, so this scans the text.
        """
        in_section = len(where) > 1 and where[0] in self._sections
        wanted, keys = (where[:2], where[2:3]) if in_section else ((), where[:1])
        section: Location = ()
        seen: list[str] = []
        found = None
        for number, line in enumerate(self._text.split("\n"), 1):
            if header := re.match(r"\s*\[+\s*([\w-]+)\s*\]", line):
                name = _normalise_key(header[1])
                section = (name, seen.count(name))
                seen.append(name)
                if found is None and (section == wanted or (not wanted and (name,) == keys)):
                    found = number
            elif section == wanted and (_normalise_key(re.split(r"[=.]", line)[0]),) == keys:
                found = number
                break
        return f"{self._shown}, line {found}" if found else self._shown

    def _keys_at(self, where: Location) -> set[str]:
        shape = _section_in(self._shape.model_fields[str(where[0])]) if where else self._shape
        return {field.alias or key for key, field in (shape or Section).model_fields.items()}

    def _validation_error(self, error: ValidationError) -> InputError:
        where, complaint = explain_first_error(error, self._keys_at)
        if len(where) == 3 and where[2] in self._keys_at(()) - self._keys_at(where[:2]):
            complaint = f"`{where[2]}` is the league's key; move it above the first [[section]]"
        return InputError(f"{self._place(where)}: {complaint}")

    def _syntax_error(self, error: Exception) -> InputError:
        parts = re.fullmatch(r"(.*) \(at (?:line (\d+).*|end of document)\)", str(error), re.DOTALL)
        if parts is None:
            return InputError(f"{self._shown}: not valid TOML; a value is too large or too nested")
        lines = self._text.split("\n")
        number = int(parts[2] or len(self._text.rstrip().split("\n")))
        line = lines[number - 1]
        headers = " or ".join(f"[[{name}]]" for name in self._sections)
        if re.search("[\u201c\u201d\u2018\u2019]", line):
            remedy = 'use straight quotes, like "this"'
        elif line.lstrip().startswith("```"):
            remedy = "remove the lines of backticks, which are Markdown's"
        elif "\\" in line:
            remedy = "write paths with / in place of \\"
        elif re.search("twice|overwrite|mutate", parts[1]):
            remedy = "give each key once" + (headers and f", and begin each section with {headers}")
        else:
            remedy = 'write each line like `key = "text"` or `key = 12`'
        return InputError(f"{self._shown}, line {number}: not valid TOML ({parts[1]}); {remedy}")


def _normalise_whitespace(text: str) -> str:
    """Replace the line endings and special spaces that editors and web pages introduce."""
    return re.sub("[\u00a0\u3000]", " ", re.sub("\r\n?", "\n", text))


def _sections_of(shape: type[Section]) -> dict[str, type[Section]]:
    """Find the keys that hold a list of sections, such as `[[game]]`."""
    return {
        key: section
        for key, field in shape.model_fields.items()
        if get_origin(field.annotation) is list and (section := _section_in(field))
    }


def _section_in(field: FieldInfo) -> type[Section] | None:
    """Return the model of a key that holds a section, or a list of them."""
    kinds = (each for each in get_args(field.annotation) if isinstance(each, type))
    return next((kind for kind in kinds if issubclass(kind, Section)), None)


def _normalise_key(key: str) -> str:
    return key.strip(" \t\"'").lower().replace("-", "_")
