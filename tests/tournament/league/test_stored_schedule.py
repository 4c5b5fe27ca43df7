"""Whole leagues in this process: who is seated where, and with which deal."""

import json
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean, stdev

import pytest

from croupier import Host
from croupier.bots.entrant import Readiness
from croupier.errors import InputError
from croupier.replays.replay import DamagedReplayError
from croupier.replays.verify_many import Verifier
from croupier_tournament.league import stored_schedule
from croupier_tournament.league.load import load_league
from croupier_tournament.league.resume import start_or_resume
from croupier_tournament.run.league_runner import run_league
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.backlog import Backlog
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader

DB = Path("league.db")


def copies(names):
    return dict.fromkeys(names, "hold-at")


def pig(seats):
    return [{"id": "pig", "seats": seats, "options": {"goal": 20}}]


@pytest.fixture
def run(league):
    def run(*arguments, **keys):
        host = Host()
        work = run_league(load_league(league(*arguments, **keys), host), host, DB)
        with Store.reading(DB) as store:
            return standings(store) | work._asdict()

    return run


@pytest.fixture
def schedule(league):
    """Enrol a league without playing it. Return each table that counts as (match, deal, names)."""

    def schedule(*arguments, **keys):
        host = Host()
        loaded = load_league(league(*arguments, **keys), host)
        with Store.writing(DB) as store:
            bots = start_or_resume(loaded, [Readiness()] * len(loaded.bots), host, store).bots
            backlog = Backlog(store, bots)
            return [
                (number, deal, tuple(bots[id].name for id in table))
                for each in map(backlog.due, range(len(backlog.rounds)))
                for number, deal, table in zip(*(c.tolist() for c in each[1:4]), strict=True)
            ]

    return schedule


def seatings(scheduled):
    return Counter(names for *_, names in scheduled)


def exported():
    with Store.reading(DB) as store:
        reader = ReplayReader(store)
        return [json.loads(reader.transcript(reader.replay(r), r)) for r in reader.rows(None)]


def verified(lines, match=None):
    Path("export.jsonl").write_text("\n".join(map(json.dumps, lines)))
    verifier = Verifier(Host())
    verifier.check_file(Path("export.jsonl"), match)
    return verifier.report


def sql(query):
    with closing(sqlite3.connect(DB)) as db, db:
        return db.execute(query).fetchall()


@pytest.mark.parametrize("repeat", [False, True])
def test_changed_bots_take_over_their_own_tables_with_new_deals(schedule, repeat):
    def with_limits(c, d):
        bots = copies("abefghi") | {"c": f"hold-at:limit={c}", "d": f"hold-at:limit={d}"}
        return schedule(bots, pig(4), meetings=30, repeat_deals=repeat)

    first = with_limits(1, 1)
    deals = {deal for _, deal, _ in first}
    for limits, changed in (((2, 1), "c"), ((2, 2), "d"), ((1, 2), "cd")):
        now = with_limits(*limits)
        assert seatings(now) == seatings(first)
        assert [deal not in deals for _, deal, _ in now] == [
            set(changed) <= set(names) for *_, names in now
        ]
        assert with_limits(*limits) == now
        deals |= {deal for _, deal, _ in now}
    assert with_limits(1, 1) == first


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_each_deal_is_played_once_in_each_rotation_and_far_apart(schedule, monkeypatch, seats):
    monkeypatch.setattr(stored_schedule, "DEALS_BEFORE_REPEATING", 50)
    games = [*pig(seats), {"id": "pig", "seats": seats}]
    plays = defaultdict(list)
    for number, deal, names in schedule(copies("abcde"), games, meetings=120, repeat_deals=True):
        plays[deal].append((number, names))
    for deal, [(first, names), *others] in plays.items():
        assert first == deal
        assert [each for _, each in others] == [names[-by:] + names[:-by] for by in range(1, seats)]
        assert others[0][0] - first >= 50


def test_a_remote_bot_never_sees_a_deal_twice(schedule):
    bots = copies("abd") | {"c": {"remote": True}}
    scheduled = schedule(bots, pig(3), meetings=18, repeat_deals=True)
    plays = Counter(deal for _, deal, _ in scheduled)
    assert {("c" in names, plays[deal]) for _, deal, names in scheduled} == {(True, 1), (False, 3)}
    assert (
        len(set(Counter(names.index("c") for *_, names in scheduled if "c" in names).values())) == 1
    )


def test_repeated_deals_cancel_the_luck_of_equal_bots(run):
    def margins(**keys):
        DB.unlink(missing_ok=True)
        row = run(copies("ab"), meetings=400, **keys)["games"][0]["standings"][0]
        return [high - low for low, high in (row["win_share_interval"], row["rating_interval"])]

    for fresh, repeated in zip(margins(), margins(repeat_deals=True), strict=True):
        assert repeated < fresh / 5
    assert sql("SELECT count(DISTINCT deal), count(DISTINCT match_id) FROM results") == [(200, 400)]


def test_an_export_proves_that_each_repeated_deal_was_due(run):
    run(copies("abcd"), pig(3), meetings=9, repeat_deals=True)
    lines = exported()
    assert (verified(lines).failed, verified(lines).deals_unproved) == (0, 0)
    assert (verified(lines, len(lines)).failed, verified(lines, len(lines)).deals_unproved) == (
        0,
        0,
    )
    assert "an export that includes the earlier matches" in verified(lines[-1:]).as_text()

    *rest, last = lines
    other = next(line for line in lines if set(line["bots"]) != set(last["bots"]))
    again = next(line for line in lines if (line["deal"], line["rotation"]) == (last["deal"], 1))
    for forged, reason in (
        ([*lines[:8], other | {"match": 99, "rotation": 1}], "not at this table"),
        ([*rest, again | {"match": 99}], "not due in rotation 1"),
        ([*rest, last | {"rotation": 0}], "not the deal that it was due"),
        ([*rest, last | {"rotation": None}], "not the deal that it was due"),
        ([*rest, last | {"deal": 500}], "not at this table"),
        ([*rest, last | {"deal": last["deal"] + 2**32}], "not the deal that it was due"),
    ):
        [failure] = verified(forged).failures
        assert reason in failure["reason"]


def test_a_schedule_that_was_bent_to_fit_a_deal_is_caught(run):
    run(copies("abcd"), pig(3), meetings=9, repeat_deals=True)
    sql("DELETE FROM rounds WHERE first_deal = 1 AND rotation = 2")
    sql("DELETE FROM matches WHERE id < 21")
    sql("UPDATE rounds SET first_deal = 1 WHERE rotation = 2")
    with pytest.raises(DamagedReplayError, match="the deal of a different table"):
        exported()


def test_a_gauntlet_ranks_students_who_never_meet(run):
    bots = copies(["ada", "staff-1", "staff-2"]) | {"bob": "random"}
    result = run(bots, meetings=40, against=["staff-*"])
    assert (result["matches"], result["against"]) == (160, ["staff-1", "staff-2"])
    assert all(sum("staff" in name for name in line["bots"]) == 1 for line in exported())
    assert result["games"][0]["standings"][-1]["bot"] == "bob"
    assert run(bots | copies(["cy"]), meetings=40, against=["staff-*"])["played"] == 80


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({}, {"against": "a"}, "begun without `against`"),
        ({"against": "a"}, {}, "begun with `against`"),
        ({"against": "a"}, {"against": ["a", "b"]}, "`b` was not in `against`"),
        ({}, {"repeat_deals": True}, "another `repeat_deals`"),
    ],
)
def test_one_kind_of_league_is_never_mixed_with_another(run, first, second, message):
    run(copies("abc"), **first)
    with pytest.raises(InputError, match=message):
        run(copies("abc"), **second)


@pytest.mark.parametrize(
    ("against", "message"), [("a", "needs 2 bots of `against`"), ("*", "add one that is not")]
)
def test_a_gauntlet_that_cannot_be_seated_is_refused(run, against, message):
    with pytest.raises(InputError, match=message):
        run(copies("abc"), pig(3), against=against)


def test_the_standings_remember_a_changed_limit(run):
    run(copies("ab"))
    run(copies("ab"), step_limit=500, processes=9)
    [change] = run(copies("ab"), step_limit=500)["changes"]
    assert change == {"what": "step_limit", "was": 10_000, "now": 500, "after_match": 4}


@pytest.mark.parametrize("seats", [2, 4])
def test_seats_stay_even_in_any_order_of_entry(run, seats):
    for entered in ("mnop", "mnopz", "abmnopz"):
        run(copies(entered), pig(seats), meetings=24)
    by_seat = sql("SELECT count(*) FROM results GROUP BY bot, seat ORDER BY bot")
    assert all(len(set(by_seat[at : at + seats])) == 1 for at in range(0, 7 * seats, seats))


# Exact copies would play a repeated deal in just the same way, and leave nothing to estimate.
WHIMSICAL = """
    from random import Random

    def choose(turn, salt):
        return Random(f"{turn.seed} {salt}").choice(turn.legal)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "repeat"),
    [
        (2, False),
        (3, True),
        pytest.param(4, False, marks=pytest.mark.rehearsal),
        pytest.param(2, True, marks=pytest.mark.rehearsal),
    ],
)
def test_copies_of_one_bot_rate_alike_in_any_order_of_entry(run, write, seats, repeat):
    write("whim.py", WHIMSICAL)
    rows, told_apart, leagues = [], 0, 150
    for seed in range(leagues):
        DB.unlink(missing_ok=True)
        for entered in ("mnop", "mnopz", "abmnopz"):
            salted = {name: {"use": f"whim.py:salt={name}", "trusted": True} for name in entered}
            bots = salted if repeat else copies(entered)
            [game] = run(bots, pig(seats), meetings=24, seed=seed, repeat_deals=repeat)["games"]
        rows += game["standings"]
        told_apart += any(row["rank_range"] != [1, 7] for row in game["standings"])
    assert told_apart / leagues < 0.1
    for key, truth in (("rating_interval", 0), ("win_share_interval", 1 / seats)):
        assert 0.93 < sum(row[key][0] < truth < row[key][1] for row in rows) / len(rows) < 0.975
    for name in entered:
        ratings = [row["rating"] for row in rows if row["bot"] == name]
        assert abs(mean(ratings)) < 3.5 * stdev(ratings) / leagues**0.5


def test_in_a_gauntlet_no_classmate_changes_anyones_points(run):
    def points(bots):
        games = [{"id": "pig", "options": {"goal": 30}}, {"id": "liars-dice"}]
        rows = run(bots, games, meetings=40, against="staff")["overall"]["standings"]
        return {row["bot"]: (row["points"], row["points_interval"]) for row in rows}

    strong = {"staff": "baseline", "ada": "baseline"}
    everyone = points(strong | {"bob": "random", "cy": "random"})
    assert everyone.keys() == {"ada", "bob", "cy"}
    assert points(strong) == {"ada": everyone["ada"]}


def test_a_late_bot_meets_the_others_as_often_as_they_met_though_meetings_is_lowered(run):
    run(copies("ab"), meetings=20)
    assert run(copies("abc"), meetings=4)["played"] == 40
