"""Games in which one bot fills both seats of a side."""

import shutil
from pathlib import Path

import pytest

from croupier import Host
from croupier_tournament import run_balance, run_duel

WHIST = [{"id": "whist"}]
PEEKER = """
    seats_seen = {}

    def choose(turn):
        seen = seats_seen.setdefault(turn.match, set())
        seen.add(turn.seat)
        assert len(seen) == 1, "this process has seen its partner's hand"
        return turn.legal[0]
"""


@pytest.fixture(autouse=True)
def whist(data, write):
    shutil.copy(data / "whist.py", "whist.py")
    write("peeker.py", PEEKER)


def rows_of(document):
    return {row["bot"]: row for row in document["games"][0]["standings"]}


@pytest.mark.parametrize("partners", ["((0, 2), (1, 3))", "((0, 1), (2, 3))"])
def test_a_league_sets_pair_against_pair_and_a_pairs_win_is_a_win(
    croupier, league, write, partners
):
    source = Path("whist.py").read_text().replace("((0, 2), (1, 3))", partners)
    if "(0, 1)" in partners:
        source = source.replace("self.tricks * 2", "[self.tricks[seat // 2] for seat in range(4)]")
    write("whist.py", source)
    bots = {"a": "baseline", "b": "random", "c": "random"}
    file = league(bots, WHIST, plugins=["whist.py"], meetings=20, repeat_deals=True, anonymous=True)
    result = croupier.json("league", "run", file)
    [game], lines = result["games"], croupier.exported()
    assert [row["matches"] for row in game["standings"]] == [40] * 3
    assert len({line["deal"] for line in lines}) == 30
    for line in lines:
        assert [len({line["bots"][seat] for seat in side}) for side in game["sides"]] == [1, 1]
    wins = [line["bots"][line["places"].index(1)] for line in lines]
    assert {b: row["win_share"] for b, row in rows_of(result).items()} == {
        bot: wins.count(bot) / 40 for bot in bots
    }
    assert game["unisolated_partners"] == ["a", "b", "c"]
    assert (
        "did not run in separate sandboxes" in croupier("league", "standings", "league.db").stdout
    )

    write("all.jsonl", croupier("replay", "export", "league.db", "--manifest", "m.json").stdout)
    croupier("league", "handback", "league.db", "--out", "back")
    assert len(Path("back/a/replays.jsonl").read_text().splitlines()) == 40
    for checked in ("league.db", "all.jsonl", "back/a/replays.jsonl"):
        for manifest in ([], ["--manifest", "m.json"]):
            croupier("replay", "verify", checked, "--plugin", "whist.py", *manifest)
    assert croupier.json("league", "standings", "all.jsonl", "--manifest", "m.json")["games"] == [
        game
    ]
    shown = croupier("replay", "show", "all.jsonl", 1, "--plugin", "whist.py").stdout
    assert "The winners are the partners" in shown


def test_launched_partners_have_a_sandbox_each_and_in_process_ones_are_flagged(
    croupier, league, require
):
    require("bwrap")
    bots = {"apart": "peeker.py", "together": {"use": "peeker.py", "trusted": True}}
    keys = {"plugins": ["whist.py"], "sandbox": "required"}
    result = croupier.json("league", "run", league(bots, WHIST, meetings=4, **keys))
    steps = [(line["bots"], step) for line in croupier.exported() for step in line["steps"]]
    own = [step for seated, step in steps if "action" in step and seated[step["seat"]] == "apart"]
    assert result["thinking"]["apart"]["decisions"] == len(own)
    result = croupier.json("league", "run", league(bots, WHIST, meetings=30, **keys))
    [game], rows = result["games"], rows_of(result)
    assert (rows["apart"]["faults"], rows["apart"]["win_share"]) == (0, 1)
    assert rows["together"]["faults_by_cause"] == {"crash": 10, "suspension": 20}
    assert game["unisolated_partners"] == ["together"]
    croupier("replay", "verify", "league.db", "--plugin", "whist.py")
    assert "partners did not run" in croupier("league", "standings", "league.db", "--csv").stdout
    croupier("report", "league.db", "--out", "site", "--plugin", "whist.py")
    assert "The partners of together did not run" in Path("site/index.html").read_text("utf-8")


def test_a_duel_and_a_balance_report_count_sides(require):
    require("bwrap")
    host = Host(["whist.py"])
    duel = run_duel("whist", "peeker.py", "baseline", host=host, matches=8, move_seconds=20)
    assert (duel["field"], duel["faults"], duel["unisolated_partners"]) == (None, [], ["baseline"])
    assert duel["win_share"] + duel["second_win_share"] == 1
    assert run_duel("whist", "baseline", "random", host=host, seed="test")["verdict"] == "first"
    balance = run_balance("whist", matches=200, seed="test", host=host)
    first, second, *partners = balance["wins_by_seat"]
    assert (balance["ties"], first + second, partners) == (0, pytest.approx(1), [first, second])
    assert balance["skill"] > 0.5


def test_a_knockout_of_pairs_is_served_and_its_remote_partners_are_flagged(
    croupier, league, serve, dial
):
    bots = {"afar": {"remote": True}, "b": "baseline", "c": "random"}
    server = serve(league(bots, WHIST, plugins=["whist.py"], format="knockout", best_of=3))
    caller = dial(server, token=server.tokens["afar"]).play()
    assert (server.wait(), {turn.seat for turn in caller.turns}) == (0, {0, 1, 2, 3})
    [game] = croupier.json("league", "standings", "league.db")["games"]
    assert [max(each["wins"]) for each in game["series"]] == [2, 2]
    assert "afar" in game["unisolated_partners"]


def test_a_league_that_began_without_partners_is_not_resumed_with_them(croupier, league, write):
    source = Path("whist.py").read_text()
    write("whist.py", source.replace("partnerships", "unused"))
    file = league(dict.fromkeys("abcd", "random"), WHIST, plugins=["whist.py"])
    croupier("league", "run", file)
    write("whist.py", source)
    assert (
        "the rules of whist (seats=4) have changed"
        in croupier("league", "run", file, code=2).stderr
    )


def test_the_checks_pass_a_game_with_partners_and_its_bot(croupier):
    croupier("check", "game", "whist", "--plugin", "whist.py", "--matches", 3)
    croupier("check", "bot", "peeker.py", "--game", "whist", "--plugin", "whist.py")
