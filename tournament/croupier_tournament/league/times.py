"""Reading the dates and times that organisers type, and writing them for people and programs."""

from datetime import date, datetime, time

from croupier.errors import InputError
from croupier.text import printable

END_OF_DAY = time(23, 59, 59)


def parse_time(typed: object, *, without_time: time = END_OF_DAY) -> datetime:
    """Read an ISO 8601 date and time. One that has no offset is in this machine's time zone.

    A date alone means the time of day `without_time`.

    >>> parse_time("2027-02-01 23:59+01:00").isoformat()
    '2027-02-01T23:59:00+01:00'
    """
    text = str(typed).strip().upper()
    try:
        if len(text) <= len("2027-02-01"):
            moment = datetime.combine(date.fromisoformat(text), without_time)
        else:
            moment = datetime.fromisoformat(text)
        local = moment.astimezone()
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"`{printable(str(typed), 60)}` is not a date and time;"
            " write it like 2027-02-01T23:59:00+01:00"
        ) from None
    return moment if moment.tzinfo else local


def iso_time(seconds: float) -> str:
    """Write a Unix time in ISO 8601, to the second, with this machine's offset."""
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def readable_time(seconds: float) -> str:
    """Write a Unix time for people, in this machine's time zone: `2027-02-01 23:59 CET`."""
    return f"{datetime.fromtimestamp(seconds).astimezone():%Y-%m-%d %H:%M %Z}"
