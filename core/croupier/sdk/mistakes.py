"""Naming the mistake in the output of a `lines` program that has not answered.

Such output is never taken for an answer, because a correct program may print the same for
debugging before it answers. The descriptions quote no ids, which vary from run to run, because
they become part of a fault.
"""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from croupier.protocol import constants
from croupier.text import printable

_FORM = 'print one line like {"id":7,"label":"..."}, with the id of the turn'


def parse_object(line: bytes) -> dict[str, Any] | None:
    """Return the JSON object that is on a line, or None. A byte order mark and CRLF are allowed."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def describe_output(
    lines: Sequence[bytes], unfinished: bytes, id: int | None = None, legal: Collection[str] = ()
) -> str:
    """Say why a program's output does not answer the turn with an id, or else is not a hello.

    `unfinished` is what follows its last newline.
    """
    if b"\0" in unfinished or any(b"\0" in line for line in lines):
        return "its output looks like UTF-16; print UTF-8"
    if b"{" in unfinished:
        return "it printed no newline after its JSON; end each line with one"
    if _has_object_over_several(lines):
        return "it printed JSON over several lines; print each object on one line"
    for line in reversed([*lines, unfinished]):
        if mistake := _describe_line(line, id, legal):
            return mistake
    if not (lines or unfinished):
        return constants.SILENT_PROGRAM
    if all(parse_object(line) is None for line in lines):
        form = "print a hello, such as {}" if id is None else _FORM
        return f"what it printed is not JSON; {form}, and flush it"
    return f"nothing that it printed is an answer; {_FORM}, and flush it"


def misnamed_label(reply: dict[str, Any], legal: Collection[str]) -> str | None:
    """Return the key of an object that is like an answer, but has its label under another key."""
    others = [key for key in reply if key != "id"]
    return others[0] if len(others) == 1 and reply[others[0]] in list(legal) else None


def _has_object_over_several(lines: Sequence[bytes]) -> bool:
    """Tell whether some lines together make an object, other than an echo of the turn."""
    for start, line in enumerate(lines):
        if line.startswith(b"{") and parse_object(line) is None:
            for end in range(start + 1, len(lines)):
                if (whole := parse_object(b"".join(lines[start : end + 1]))) is not None:
                    return "legal" not in whole
    return False


def _describe_line(line: bytes, id: int | None, legal: Collection[str]) -> str | None:
    if (reply := parse_object(line)) is not None:
        return None if id is None else _describe_object(reply, id)
    text = line.decode("utf-8-sig", errors="replace").strip()
    if text.strip("\"'") in legal:
        return f"it printed a bare label; {_FORM}"
    if "{" not in text or re.search("""["']legal["']""", text):
        return None
    if re.match(r"\{\s*'", text):
        return "it printed single quotes, as in a Python dict; JSON needs double quotes"
    if parse_object(text[text.index("{") : text.rfind("}") + 1].encode()) is not None:
        return "it printed other text on the same line as its JSON; give the JSON a line of its own"
    if text.startswith("{") and text != "{":
        return "it printed a line that is not valid JSON; check its quotes, commas and braces"
    return None


def _describe_object(reply: dict[str, Any], id: int) -> str | None:
    if "legal" in reply and "label" not in reply:  # It has echoed the turn.
        return None
    if "id" not in reply:
        is_answer = any(key.lower() in ("label", "error", "id") for key in reply)
        return f'its answer has no "id"; {_FORM}' if is_answer else None
    if reply["id"] == str(id):
        return 'its answer has the "id" in quotes; print it as a number'
    if reply["id"] != id:
        return 'its answer has the wrong "id"; copy the id of the turn'
    keys = ", ".join(f'"{key}"' for key in reply if key != "id")
    return f'its answer has no "label"{keys and ", only "}{printable(keys, 60)}; {_FORM}'
