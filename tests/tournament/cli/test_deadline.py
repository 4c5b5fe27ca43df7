from datetime import datetime

import pytest

from croupier import InputError
from croupier_tournament.cli.deadline import parse_deadline


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("07:00", "2030-01-02T07:00"),
        ("23:30", "2030-01-01T23:30"),
        (" 7 AM", "2030-01-02T07:00"),
        ("90m", "2030-01-01T23:30"),
        ("2030-03-01t06:00", "2030-03-01T06:00"),
    ],
)
def test_a_deadline_is_the_next_such_time(typed, meant):
    assert parse_deadline(typed, datetime(2030, 1, 1, 22)) == datetime.fromisoformat(meant)


@pytest.mark.parametrize("typed", ["", "7", "25:00", "soon", "-5m", "2001-01-01", "0001-01-01"])
def test_a_deadline_that_is_unclear_or_past_is_refused(typed):
    with pytest.raises(InputError, match="--until"):
        parse_deadline(typed)
