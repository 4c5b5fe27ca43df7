from datetime import datetime

import pytest

from croupier_tournament.season.intake import RefusedError, hand_in
from croupier_tournament.season.packing import Package

DEADLINE = "2027-02-01T23:59:00+01:00"
LAST_MOMENT, HOUR = datetime.fromisoformat(DEADLINE).timestamp(), 3600


def reject_all(course):
    with course.open().writing() as store, store.transaction():
        for upload in store.waiting_uploads():
            store.reject(upload, "no", "")


def test_the_deadline_holds_to_the_second_unless_there_is_an_extension(course, write):
    course.terms(deadline=DEADLINE)
    write(
        "roster.csv", "team,id,deadline\nants,1,\nbees,2,2027-02-02T23:59+01:00\ncats,3,2020-01-01"
    )

    assert course.upload("ants", "", LAST_MOMENT).at == LAST_MOMENT
    assert course.upload("bees", "", LAST_MOMENT + 24 * HOUR).is_waiting
    assert course.upload("cats", "", LAST_MOMENT).is_waiting
    for team, at in [("ants", LAST_MOMENT + 1), ("bees", LAST_MOMENT + 24 * HOUR + 1)]:
        with pytest.raises(RefusedError, match="the deadline passed"):
            course.upload(team, "", at)
        assert len(course.uploads(team)) == 1


def test_the_daily_limit_counts_rejected_uploads_in_any_24_hours(course):
    course.terms(uploads_a_day=2)
    for hour in (1, 20):
        course.upload("ants", "", hour * HOUR)
    reject_all(course)

    with pytest.raises(RefusedError, match="the limit is 2 uploads in 24 hours"):
        course.upload("ants", "", 24.9 * HOUR)
    assert course.upload("bees", "", 24.9 * HOUR).is_waiting
    assert course.upload("ants", "", 25.1 * HOUR).is_waiting


def test_one_team_cannot_fill_the_queue(course):
    for _ in range(3):
        course.upload("ants", "")

    with pytest.raises(RefusedError, match="3 of your uploads are waiting"):
        course.upload("ants", "")
    assert course.upload("bees", "").is_waiting


def test_only_uploads_that_are_kept_count_against_a_teams_space(course):
    course.terms(upload_mb=1, team_mb=1)
    with pytest.raises(RefusedError, match="over the limit of 1 MB"):
        course.upload("ants", "#" * (10**6 + 1))
    course.upload("ants", "#" * 10**6)
    with pytest.raises(RefusedError, match="raise `team_mb`"):
        course.upload("ants", "#")

    reject_all(course)
    assert course.upload("ants", "#").is_waiting


def test_only_the_suffix_of_a_files_name_is_kept(course):
    season = course.open()
    with season.reading() as store:
        ants = store.teams()["ants"]
    names = {"Student A.PY": "bot.py", "../../v1.2.tar.gz": "bot.tar.gz", "a.b/..": "bot"}

    for sent, kept in names.items():
        assert hand_in(season, ants, Package(sent, b""), 1).file_name == kept
