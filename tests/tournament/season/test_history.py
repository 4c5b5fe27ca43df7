import json
from datetime import datetime

import pytest
from scripted_season import ScriptedSeason

from croupier.match.arena import Incident
from croupier_tournament.season.history import days, public_standings, ratings_of, standings_on

NOON = datetime(2027, 2, 1, 12).timestamp() // 3600 * 3600
HOUR, DAY = 3600, 24 * 3600


@pytest.fixture
def season():
    return ScriptedSeason(rulesets=2)


def points(season, team):
    return season.read(ratings_of, season.teams[team].id)


def rating(season, team):
    rows = season.standings()["games"][0]["standings"]
    return next((row["rating"], *row["rating_interval"]) for row in rows if row["bot"] == team)


def test_standings_with_nothing_private_are_public_in_full(season):
    ants, bees, cats = map(season.enter, ["ants", "bees", "cats"])
    season.play([ants, bees], [6, 4])
    season.play([ants, bees, cats], [1, 2, 3])
    document = season.standings()
    assert document["overall"]
    assert public_standings(document) == json.loads(json.dumps(document))


def test_a_bots_own_words_and_unlisted_keys_are_withheld(season):
    ants, bees = season.enter("ants"), season.enter("bees")
    season.enter("cats", absence="SECRET in /home/cats/bot.py")
    season.play([ants, bees], [6, 4])
    with season.writing() as store:
        store.add_incidents([Incident(ants, "crash", f"SECRET {n}") for n in range(2)])
    document = season.standings()
    game, overall = document["games"][0], document["overall"]
    for entry in (document, game, game["standings"][0], overall, overall["standings"][0]):
        entry["new"] = "SECRET"
    public = public_standings(document)
    assert "SECRET" not in json.dumps(public)
    assert [each["bot"] for each in public["absent"]] == ["cats"]
    assert [(each["bot"], each["times"]) for each in public["incidents"]] == [("ants", 2)]
    season.record(NOON, document)
    assert season.read(standings_on, "2027-02-01") == public


def test_the_last_rating_of_each_hour_is_kept_if_it_has_changed(season):
    bots, expected = [season.enter("ants"), season.enter("bees")], []
    for at, is_kept in ((NOON, False), (NOON + 60, True), (NOON + HOUR, True)):
        season.play(bots, [6, 2])
        season.record(at)
        expected += [(at, 1, 1, *rating(season, "ants"), False)] * is_kept
    season.record(NOON + HOUR + 5)
    season.record(NOON + 3 * HOUR)
    assert points(season, "ants") == expected
    assert points(season, "cats") == []


def test_a_version_that_lasted_a_minute_keeps_its_rating(season):
    afar, staff = season.enter("afar"), season.enter("staff")
    for minute, wins in enumerate((2, 5, 8)):
        ants = season.enter("ants")
        season.play([ants, afar], [wins, 10 - wins])
        season.play([ants, staff], [wins, 10 - wins])
        season.record(NOON + 60 * minute)
    first, second, third = points(season, "ants")
    assert [first.version, second.version, third.version] == [1, 2, 3]
    assert first.rating < second.rating < third.rating
    assert [point.version for point in points(season, "afar")] == [0]


def test_a_rating_is_never_filed_under_a_version_that_did_not_earn_it(season):
    bees = season.enter("bees")
    season.play([season.enter("ants"), bees], [9, 1])
    season.record(NOON)
    stale = season.standings()
    season.accept("ants")  # It is replaced before it is entered.
    season.record(NOON + 1)
    third = season.enter("ants")
    season.record(NOON + 2, stale)
    assert [point.version for point in points(season, "ants")] == [1]
    season.play([third, bees], [1, 19])
    season.record(NOON + 3, stale)
    assert points(season, "ants")[1:] == [(NOON + 3, 1, 3, *rating(season, "ants"), False)]


def test_ratings_stay_with_their_ruleset_when_another_is_dropped(season):
    bots = list(map(season.enter, ["ants", "bees", "cats"]))
    season.play(bots[:2], [9, 1])
    season.play(bots, [1, 5, 5])
    season.record(NOON)
    stale, [_, of_three_seats] = season.standings(), points(season, "ants")
    with season.writing() as store:
        store.update_settings({"dropped_rulesets": [1]})
    season.record(NOON + HOUR, stale)
    assert points(season, "ants") == [of_three_seats]


def test_each_day_on_which_the_standings_changed_keeps_its_last(season):
    bots = [season.enter("ants"), season.enter("bees")]
    for at in (NOON, NOON + HOUR, NOON + 3 * DAY):
        season.play(bots, [6, 4])
        season.record(at)
    season.record(NOON + 4 * DAY, season.standings() | {"played": 10, "seconds": 1.5})
    assert season.read(days) == ["2027-02-01", "2027-02-04"]
    assert season.read(standings_on, "2027-01-31") is None
    found = [season.read(standings_on, f"2027-02-0{day}")["matches"] for day in (1, 3, 4, 9)]
    assert found == [20, 20, 30, 30]
