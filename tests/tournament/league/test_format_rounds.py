"""Leagues whose format decides each round from the results."""

import json
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

HOLDERS = {f"at-{limit}": f"hold-at:limit={limit}" for limit in (2, 6, 12, 18, 24)}
KNOCKOUT = {"format": "knockout", "best_of": 5}
RUN = ("league", "run", "league.toml")
FORMAT = """
    from croupier import Format, Series, hookimpl

    class Ladder(Format):
        name = "ladder"

        def next_round(self, results):
            a, b, *_ = self.field
            if len(results) == 2:
                {third}
            return [(a, b), (b, a)] if len(results) < 3 else None

        def rank(self, results):
            return {merits}

    @hookimpl
    def register_formats():
        return [Ladder]
"""


@pytest.fixture
def ladder(league, write):
    def ladder(third="pass", merits="{bot: bot for bot in self.field}"):
        write("ladder.py", FORMAT.format(third=third, merits=merits))
        return league(HOLDERS, format="ladder", plugins=["ladder.py"])

    return ladder


def query(sql, db="league.db"):
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{db}?mode=rw", uri=True)) as c,
        c,
    ):
        return c.execute(sql).fetchall()
    return []


def test_a_knockout_is_played_to_its_end_and_verifies_from_an_export(croupier, league, write):
    result = croupier.json("league", "run", league(HOLDERS, seeds=["at-6", "at-2"], **KNOCKOUT))
    [game] = result["games"]
    seeds = {row["seed"]: row["bot"] for row in game["standings"]}
    assert (seeds[1], seeds[2]) == ("at-6", "at-2")
    assert {bye["bot"] for bye in game["byes"]} == {seeds[1], seeds[2], seeds[3]}
    assert [each["round"] for each in game["series"]] == [1, 2, 2, 3, 3]
    lines = {line["match"]: line for line in croupier.exported()}
    for each in game["series"]:
        winners = [lines[n]["bots"][lines[n]["places"].index(1)] for n in each["matches"]]
        assert each["wins"] == [winners.count(bot) for bot in each["bots"]]
        assert (winners.count(each["winner"]), winners[-1]) == (3, each["winner"])
    assert [row["rank"] for row in game["standings"]] == [1, 2, 3, 4, 5]
    assert game["standings"][0]["bot"] == game["series"][-1]["winner"]
    assert (game["format"]["over"], croupier.json(*RUN)["played"]) == (True, 0)
    assert "Third place" in croupier("league", "standings", "league.db").stdout

    write("all.jsonl", croupier("replay", "export", "league.db", "--manifest", "m.json").stdout)
    assert croupier.json("replay", "verify", "league.db")["checked"] == len(lines)
    assert croupier.json("replay", "verify", "all.jsonl", "--manifest", "m.json")["failed"] == 0
    assert croupier.json("league", "standings", "all.jsonl", "--manifest", "m.json")["games"] == [
        game
    ]


def test_a_forged_rank_or_seeding_fails_verification(croupier, league):
    croupier("league", "run", league(HOLDERS, **KNOCKOUT))
    [[stored]] = query("SELECT state FROM format_states")
    for key, reason in [("ranks", "ranks or series"), ("bots", "does not give the round")]:
        forged = json.loads(stored)
        forged[key].reverse()
        query(f"UPDATE format_states SET state = '{json.dumps(forged).replace(chr(39), '')}'")
        [failure] = croupier.json("replay", "verify", "league.db", code=1)["failures"]
        assert reason in failure["reason"]
    query("UPDATE format_states SET state = json_set(state, '$.ranks', json('[1]'))")
    assert "damaged" in croupier.refusal("league", "standings", "league.db")


def test_kills_and_workers_change_no_match(croupier, league, write, wait_until):
    write(
        "nap.py",
        "import time\ndef choose(turn): return time.sleep(0.002) or turn.rng.choice(turn.legal)",
    )
    write("bad.py", "def choose(turn): return None")
    bots = {name: {"use": "nap.py", "trusted": True} for name in "abcd"}
    bots["bad"] = {"use": "bad.py", "trusted": True}
    games = [{"id": "liars-dice"}, {"id": "pig", "options": {"goal": 10}, "seats": 3}]
    file = league(bots, games, format="knockout", best_of=31)
    whole = croupier.json("league", "run", file, "--db", "whole.db", "--workers", 2)
    assert any(game["suspensions"] for game in whole["games"])
    for rounds in (3, 6):
        run = croupier.start("league", "run", file, "--workers", 1)
        wait_until(lambda: len(query("SELECT 1 FROM rounds")) >= rounds)  # noqa: B023
        run.send_signal(signal.SIGKILL)
        run.wait()
    assert not croupier.json("league", "standings", "league.db")["games"][0]["format"]["over"]
    assert croupier.json(*RUN, "--workers", 1)["games"] == whole["games"]
    assert croupier.exported() == croupier.exported("whole.db")
    assert croupier.json("replay", "verify", "league.db")["failed"] == 0


@pytest.mark.parametrize(
    ("third", "complaint"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (ladder.py, line 10)"),
        ("raise SystemExit", "SystemExit"),
        ("return [(a, a)]", "is impossible, as pig needs a list of 2 different bots"),
        ("return [(a,)]", "is impossible"),
        ("return [a, b]", "is impossible"),
        ("return [(a, 'nobody')]", "it names 'nobody', which is not a bot in the field"),
        ("return 7", "not iterable"),
    ],
)
def test_a_format_that_fails_loses_nothing_and_carries_on_once_fixed(
    croupier, ladder, third, complaint
):
    error = croupier("league", "run", ladder(third), code=2).stderr.splitlines()[-1]
    assert "`next_round` of format `ladder` failed after round 2" in error
    assert complaint in error
    before = croupier.exported()
    result = croupier.json("league", "run", ladder())
    assert (len(before), result["played"], croupier.exported()[:4]) == (4, 2, before)
    assert [row["bot"] for row in result["games"][0]["standings"]] == sorted(HOLDERS, reverse=True)


def test_a_format_that_never_ends_or_cannot_rank_is_stopped(croupier, ladder, monkeypatch):
    monkeypatch.setattr("croupier_tournament.league.format_calls.MAX_MATCHES", 100)
    error = croupier("league", "run", ladder(merits="{}"), code=2).stderr
    assert "`rank` of format `ladder` failed before the first round: it must return a dict" in error
    error = croupier("league", "run", ladder("return iter(lambda: (a, b), None)"), code=2).stderr
    assert "past the limit of 1,000 rounds or 100 matches" in error


def test_the_standings_and_the_replays_need_no_format_plugin(croupier, ladder):
    played = croupier.json("league", "run", ladder())
    assert croupier.json("league", "standings", "league.db")["games"] == played["games"]
    assert "who played whom is not checked" in croupier("replay", "verify", "league.db").stderr
    assert not croupier("replay", "verify", "league.db", "--plugin", "ladder.py").stderr


def test_a_game_that_always_fails_stops_a_knockout_until_it_is_fixed(croupier, league, pig_rule):
    def file(*lines):
        games = [{"id": "pig", "rules": ["odd"], "options": {"goal": 10}}]
        return league(HOLDERS, games, plugins=[pig_rule("odd", *lines)], **KNOCKOUT)

    error = croupier("league", "run", file("def points(self, faces): 1 / 0"), code=2).stderr
    assert "failed in every match of 3 rounds" in error
    [game] = croupier.json("league", "run", file("sides = 6"))["games"]
    assert (game["void"], game["format"]["over"]) == (9, True)


def test_a_game_that_shares_its_file_with_a_bot_can_be_mended_and_still_verifies(
    croupier, league, write
):
    def file(points, parameter=""):
        source = f"""
            from croupier import Bot, HouseRule, hookimpl
            from croupier_dice.pig import Pig

            class Rule(HouseRule, Pig):
                name = "odd"
                def points(self, faces): return {points}

            @hookimpl
            def register_house_rules(): return [Rule]

            @hookimpl
            def register_bots(): return [Bot("own", lambda turn, move="hold": move)]
        """
        games = [{"id": "pig", "rules": ["odd"], "options": {"goal": 1}}]
        bots = {"a": "random", "b": f"own{parameter}"}
        return league(bots, games, plugins=[str(write("odd.py", source))], **KNOCKOUT)

    assert "fix its plugin" in croupier("league", "run", file("1 / 0"), code=2).stderr
    refusal = croupier.refusal("league", "run", file(1, ":move=roll"))
    assert "another version of `b`" in refusal
    [game] = croupier.json("league", "run", file(1), "--workers", 2)["games"]
    assert (game["format"]["over"], len(query("SELECT * FROM bots"))) == (True, 2)
    assert {len(line["steps"]) for line in croupier.exported() if line.get("void")} == {0}
    report = croupier.json("replay", "verify", "league.db", "--plugin", "odd.py")
    assert (report["failed"], report["void"]) == (0, 9)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_withdrawn_bot_forfeits_its_remaining_matches(croupier, ladder, league, write, workers):
    def file(**keys):
        bots = {"a": "bot.py", "b": "random"}
        return league(bots, format="ladder", plugins=["ladder.py"], seeds=["a"], **keys)

    write("bot.py", "def choose(turn): return turn.legal[0]")
    ladder("1 / 0")
    assert "knockout that has begun" in croupier.refusal("league", "run", file(withdrawn="a"))
    croupier("league", "run", file(), code=2)
    before = croupier.exported()
    write("bot.py", "raise SystemExit")
    ladder()
    [game] = croupier.json("league", "run", file(withdrawn="A"), "--workers", workers)["games"]
    lines = croupier.exported()
    assert (game["format"]["over"], lines[:4]) == (True, before)
    assert [line["places"] for line in lines[4:]] == [[2, 1], [1, 2]]
    assert {fault["detail"] for line in lines[4:] for fault in line["faults"]} == {"has withdrawn"}
    assert croupier.json("replay", "verify", "league.db", "--plugin", "ladder.py")["failed"] == 0


@pytest.mark.parametrize(
    ("bots", "keys", "change"),
    [
        (HOLDERS, {"best_of": 7}, "another `best_of`"),
        (HOLDERS, {"format": "round-robin", "best_of": None}, '`format = "knockout"`'),
        (HOLDERS, {"timeouts_a_pairing": 1}, "another `timeouts_a_pairing`"),
        (HOLDERS, {"seeds": sorted(HOLDERS)}, "other seeds"),
        (
            HOLDERS,
            {"games": [{"id": "pig", "options": {"goal": 30}, "rank_by": "score"}]},
            "another `rank_by`",
        ),
        (HOLDERS | {"at-2": "random"}, {}, "another version of `at-2`"),
        (HOLDERS | {"late": "random"}, {}, "a field that lacked `late`"),
        (dict(list(HOLDERS.items())[1:]), {}, "`at-2` in its field"),
    ],
)
def test_a_change_that_would_undo_a_round_is_refused(croupier, league, bots, keys, change):
    croupier("league", "run", league(HOLDERS, **KNOCKOUT))
    before = query("SELECT * FROM bots, format_states")
    file = league(bots, **{key: value for key, value in (KNOCKOUT | keys).items() if value})
    assert f"was begun with {change}" in croupier.refusal("league", "run", file)
    assert query("SELECT * FROM bots, format_states") == before


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"format": "knock out"}, None),
        ({"format": "knockot"}, "line 5: unknown format `knockot`; did you mean `knockout`?"),
        ({"best_of": 3}, "line 5: format `round-robin` has no `best_of`"),
        ({"format": "gauntlet"}, "line 5: a gauntlet needs bots to play"),
        (KNOCKOUT | {"against": ["at-2"]}, "line 7: format `knockout` has no `against`"),
        (KNOCKOUT | {"repeat_deals": True}, "line 7: format `knockout` has no `repeat_deals`"),
        (KNOCKOUT | {"roster": "r.csv"}, "give a later league `qualify`"),
        (KNOCKOUT | {"format_options": {"bestof": 1, "legs": 2}}, "line 7: unknown option `legs`"),
        (KNOCKOUT | {"seeds": ["at-66"]}, "`seeds`: unknown bot `at-66`"),
        (KNOCKOUT | {"games": [{"id": "pig", "seats": 6}]}, "has only 5 bots to seat"),
        ({"format": "knockout", "best_of": 100_001}, "line 6: option `best_of` must be at most"),
    ],
)
def test_keys_that_do_not_fit_the_format_are_named(croupier, league, keys, complaint):
    file = league(HOLDERS, **keys)
    if complaint is None:
        assert croupier.json("league", "run", file)["games"][0]["format"]["name"] == "knockout"
    else:
        assert complaint in croupier.refusal("league", "run", file)
        assert not Path("league.db").exists()


def test_a_plan_counts_a_knockouts_matches(croupier, league):
    bots = dict(list(HOLDERS.items())[:2])
    plan = croupier.json("league", "plan", league(bots, format="knockout", best_of=101))
    assert 51 <= plan["matches"] <= 101
