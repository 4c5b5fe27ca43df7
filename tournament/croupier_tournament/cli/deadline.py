"""Parses the `--until` option, which is the time by which a run must stop."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from croupier.errors import InputError

_SECONDS = {"s": 1, "m": 60, "h": 3600}


def parse_deadline(typed: str, now: datetime | None = None) -> datetime:
    """Parse a time of day, a duration such as `90m`, or an ISO date and time.

    A time of day, such as `07:00` or `7am`, means its next occurrence in local time.
    """
    now, text = now or datetime.now(), typed.strip().lower()
    if span := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smh])", text):
        return datetime.fromtimestamp(now.timestamp() + float(span[1]) * _SECONDS[span[2]])
    for pattern in ("%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"):
        with suppress(ValueError):
            time = datetime.strptime(text.replace(" ", ""), pattern).time()
            today = datetime.combine(now.date(), time)
            return today if today > now else today + timedelta(days=1)
    try:
        moment = datetime.fromisoformat(text.upper())
        has_passed = moment.timestamp() <= now.timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"--until {typed}: write it like 07:00, 90m or 2030-01-31T07:00") from None
    if has_passed:
        raise InputError(f"--until {typed} has passed; give a later time")
    return moment
