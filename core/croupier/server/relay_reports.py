"""Reading, from a `lines` bot's log, what its relay says that the program has done wrong.

Each function returns a clause to append to the detail of a timeout.
"""

import re
import time
from collections.abc import Collection

from croupier.launch.process import POLL_SECONDS, SupervisedProcess
from croupier.protocol import constants
from croupier.text import printable

_REPORT_SECONDS = 2.0  # A relay usually reports within milliseconds.
_ID = re.compile(r'"id"\s*:\s*(\d{1,10})')


def hello_mistake(process: SupervisedProcess) -> str:
    """Say why the program has given no hello."""
    lines = process.last_lines()
    is_misdirected = any(line.startswith("{") and line.endswith("}") for line in lines)
    report = _report(lines, constants.NO_HELLO) or "it must print one, such as {}, and flush it"
    return f", as it gave no hello{_clause(report, 'hello', is_misdirected=is_misdirected)}"


async def answer_mistake(process: SupervisedProcess, ids: Collection[int]) -> str:
    """Say why the program has answered none of `ids`. Call this once its stream has ended."""
    deadline = time.monotonic() + _REPORT_SECONDS
    while not (report := _report(lines := process.last_lines(), constants.NO_ANSWER)):
        if time.monotonic() > deadline or await process.exits_within(POLL_SECONDS):
            return ""
    answers = [line for line in lines if line.startswith("{") and '"label"' in line]
    is_misdirected = any(int(id) in ids for line in answers for id in _ID.findall(line))
    return _clause(report, "answer", is_misdirected=is_misdirected)


def _report(lines: list[str], prefix: str) -> str:
    return next((line.partition(prefix)[2] for line in reversed(lines) if prefix in line), "")


def _clause(report: str, what: str, *, is_misdirected: bool) -> str:
    # The relay does not see the program's standard error, which goes straight to the log.
    if is_misdirected and report == constants.SILENT_PROGRAM:
        report = f"its {what} is on standard error; print it on standard output, and flush it"
    return f": {printable(report, 200)}"
