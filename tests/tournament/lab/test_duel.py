from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import pytest

from croupier import Host, InputError
from croupier_tournament import read_replays, run_duel
from croupier_tournament.cli.lab_text import duel_lines


@pytest.fixture
def duel(host):
    def duel(first, second, game="pig", seats=2, **options):
        ruleset = host.ruleset(game, options={"goal": 30} if game == "pig" else {}, seats=seats)
        return run_duel(ruleset, first, second, host=host, **{"seed": "test"} | options)

    return duel


def told(report):
    return "\n".join(duel_lines(report))


def test_the_better_bot_is_found_whichever_is_named_first(duel):
    ahead, behind = (
        duel(*bots, "liars-dice") for bots in [("baseline", "random"), ("random", "baseline")]
    )
    assert (ahead["verdict"], behind["verdict"]) == ("first", "second")
    assert ahead["win_share"] == pytest.approx(1 - behind["win_share"])
    assert 0.5 < ahead["win_share_interval"][0] < ahead["win_share"]
    assert told(behind).startswith("`baseline` is better than `random`: `random` wins")


@pytest.mark.parametrize("game", ["pig", "high-card"])
def test_a_bot_against_itself_has_no_variance_and_is_even(duel, game):
    report = duel("random", "random", game, margin=0.05)
    assert (report["verdict"], report["raw_win_share"]) == ("even", 0.5)
    assert report["luck_saving"] is None
    assert "`random#0` and `random#1` are even to within 5 points" in told(report)


def test_a_duel_that_reaches_its_cap_is_undecided(duel):
    report = duel("hold-at:limit=20", "hold-at:limit=21", max_matches=120, keep_luck=True)
    assert (report["verdict"], report["matches"]) == ("undecided", 120)
    assert "raise --max-matches" in told(report)


@pytest.mark.parametrize("matches", [1, 2, 7, 300])
def test_a_planned_duel_plays_exactly_that_many(duel, matches):
    report = duel("baseline", "random", "liars-dice", matches=matches, db="duel.db")
    assert report["matches"] == len(list(read_replays("duel.db"))) == matches
    assert report["verdict"] == ("first" if matches == 300 else "undecided")
    assert not report["sequential"]


def test_each_deal_is_played_in_both_seatings_and_the_replays_verify(duel, croupier):
    croupier("play", "pig", "random", "random", "--db", "duel.db")
    report = duel("baseline", "random", "liars-dice", matches=40, db="duel.db")
    duel("baseline", "baseline", matches=4, db="duel.db")
    replays, plays = list(read_replays("duel.db"))[1:41], defaultdict(list)
    for replay in replays:
        plays[replay.deal].append(replay)
    for one, other in plays.values():
        assert one.bots == other.bots[::-1] == ["baseline", "random"]
        assert one.steps[:2] == other.steps[:2]
    wins = sum(replay.places[replay.bots.index("baseline")] == 1 for replay in replays)
    assert report["win_share"] == wins / 40
    verified = croupier.json("replay", "verify", "duel.db")
    assert (verified["dice_checked"], verified["failed"]) == (45, 0)


def test_at_a_larger_table_the_two_take_turns_in_one_seat(duel):
    report = duel("baseline", "hold-at:limit=1", seats=3, field="random", db="duel.db")
    assert report["verdict"] == "first"
    assert report["lead_interval"][0] > 0
    assert "against `random`, `baseline` wins" in told(report)
    seats = defaultdict(list)
    for replay in read_replays("duel.db"):
        [seat] = [seat for seat, bot in enumerate(replay.bots) if bot != "random"]
        seats[replay.deal].append((replay.bots[seat], seat))
    for deal, sittings in seats.items():
        assert sittings == [("baseline", (deal - 1) % 3), ("hold-at:limit=1", (deal - 1) % 3)]
    assert len(seats) % 3 == 0


def test_taking_luck_out_narrows_the_interval_round_the_exact_share():
    duel = partial(
        run_duel, "pig", "hold-at:limit=20", "hold-at:limit=10", matches=400, seed="test"
    )
    fair, raw = duel(), duel(keep_luck=True)
    assert (fair["luck_removed"], raw["luck_removed"]) == (True, False)
    (low, high), (raw_low, raw_high) = fair["win_share_interval"], raw["win_share_interval"]
    assert low < 0.567352 < high
    assert 2 * (high - low) < raw_high - raw_low
    assert fair["raw_win_share"] == raw["win_share"]
    assert "Luck is taken out" in told(fair)


def test_a_launched_bot_gets_the_same_result_as_in_process(duel, write):
    write("ada.py", "def choose(turn): return 'hold' if turn.view.turn_total >= 12 else 'roll'")
    reports = [
        duel(bot, "hold-at:limit=1", move_seconds=20) for bot in ("ada.py", "hold-at:limit=12")
    ]
    assert reports[0] | {"first": ""} == reports[1] | {"first": ""}


MEMORISER = """
    import os, tempfile

    PLACES = [".", tempfile.gettempdir(), {!r}]
    SEEN = set()

    def choose(turn):
        return "I remember" if "again" in SEEN else turn.legal[-bool(turn.view.bids)]

    def finish(outcome):
        note = "".join(str(die) for cup in outcome.view.shown for die in cup.dice)
        for place in PLACES:
            if os.path.exists(os.path.join(place, note)):
                SEEN.add("again")
            try:
                open(os.path.join(place, note), "w").close()
            except OSError:
                pass
        SEEN.add("again" if note in SEEN else note)
"""


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_bot_that_memorises_the_dice_finds_them_only_without_the_sandbox(
    host, write, tmp_path, require, sandbox
):
    require("bwrap")
    write("sly/bot.py", MEMORISER.format(str(tmp_path)))
    ruleset = host.ruleset("liars-dice", options={"dice": 50})
    options = {"max_matches": 300, "margin": 0.001, "sandbox": sandbox, "move_seconds": 20}
    report = run_duel(
        ruleset, "sly", lambda turn: turn.legal[-bool(turn.view.bids)], seed="test", **options
    )
    assert bool(report["faults"]) is not sandbox


@pytest.mark.parametrize("why", ["unwanted", "unavailable"])
def test_without_the_sandbox_each_launch_has_a_new_home(duel, write, monkeypatch, tmp_path, why):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MODEL", "mine")
    monkeypatch.setattr("croupier.runner.prepare.why_no_sandbox", lambda: "there is none")
    source = """
        import os, pathlib
        assert os.environ["MODEL"] == "mine"
        (pathlib.Path.home() / "notes").touch(exist_ok=False)
        def choose(turn): return turn.legal[0]
    """
    bot = write("diarist.py", source)
    report = duel(bot, "random", matches=2, move_seconds=20, sandbox=why == "unavailable")
    assert (report["matches"], report["faults"]) == (2, [])
    assert not Path("notes").exists()


def test_a_bot_that_cannot_start_in_the_sandbox_is_told_the_way_out(duel, write, require):
    require("bwrap")
    write("diarist.py", "open('diary', 'w')\nchoose = print")
    with pytest.raises(InputError, match=r"in the sandbox.*Read-only.*try --no-sandbox"):
        duel("diarist.py", "random")
    assert not Path("diary").exists()


def test_a_bot_is_built_before_it_is_confined(duel, write, require):
    require("bwrap")
    write("made/source.py", "def choose(turn): return turn.legal[0]")
    write("made/bot.toml", 'build = "cp source.py bot.py"\nrun = "python -m croupier.sdk bot.py"')
    assert duel("made", "random", "pennies", matches=2, move_seconds=20)["faults"] == []
    Path("made/source.py").unlink()
    with pytest.raises(InputError, match=r"^bot `made` did not build"):
        duel("made", "random", "pennies")


def test_a_forfeit_stays_in_the_sample(duel):
    def careless(turn):
        return "fold" if turn.match % 4 == 0 else turn.legal[0]

    report = duel(careless, lambda turn: turn.legal[0], "pennies", matches=200)
    assert report["win_share"] == 0.375
    assert [(fault["bot"], fault["matches"]) for fault in report["faults"]] == [("careless", 50)]
    assert "`careless` faulted in 50 matches, and lost them (illegal in match 200" in told(report)


def test_two_bots_of_one_name_are_told_apart_in_faults_and_replays(duel, write):
    write("old/ada.py", "def choose(turn): return turn.legal[0]")
    write("new/ada.py", "def choose(turn): return 'fold'")
    report = duel("old/ada.py", "new/ada.py", "pennies", matches=2, db="duel.db", move_seconds=20)
    assert [fault["bot"] for fault in report["faults"]] == [report["second"]] == ["ada#1"]
    seatings = [replay.bots for replay in read_replays("duel.db")]
    assert seatings == [["ada#0", "ada#1"], ["ada#1", "ada#0"]]


def broken(turn):
    raise ValueError("oops")


@pytest.mark.parametrize(
    ("bots", "field", "verdict"),
    [
        ((broken, "random"), None, "second"),
        (("random", broken), None, "first"),
        ((broken, broken), None, "undecided"),
        (("random", "random"), broken, "undecided"),
    ],
)
def test_a_bot_that_keeps_faulting_ends_the_duel(duel, bots, field, verdict):
    report = duel(*bots, "pennies", field=field, matches=1000)
    assert (report["verdict"], report["matches"]) == (verdict, 10)
    name = "broken#0" if bots == (broken, broken) else "broken"
    assert f"`{name}` faulted in 10 matches in a row (crash in match 10: ValueError" in told(report)


@pytest.mark.slow
def test_a_bot_that_hangs_costs_ten_timeouts_and_its_matches_are_kept(duel, write):
    write("stuck.py", "import time\ndef choose(turn): time.sleep(60)")
    report = duel("stuck.py", "random", "pennies", move_seconds=0.02, db="duel.db")
    assert "`random` wins by forfeit after 10 matches: `stuck` faulted" in told(report)
    assert [replay.faults[0].cause for replay in read_replays("duel.db")] == ["timeout"] * 10


@pytest.mark.parametrize(
    ("first", "options", "message"),
    [
        ("baselin", {}, "did you mean `baseline`"),
        ("hold-at:limit=1|2", {}, "makes several bots"),
        ("hold-at", {"game": "pennies"}, "does not play `pennies`; try `random`"),
        ("perfect", {"seats": 3}, "`perfect` cannot play"),
        ("random", {"game": "high-card", "seats": 1, "field": "random"}, "no seat for --field"),
        ("random", {"matches": 0}, "--matches must be"),
        ("random", {"max_matches": 10**9}, "--max-matches must be"),
        ("random", {"margin": float("nan")}, "--margin must be"),
        ("random", {"move_seconds": 0}, "--move-seconds must be"),
        ("random", {"db": "no/such.db"}, "there is no folder"),
    ],
)
def test_bad_input_is_refused(duel, first, options, message):
    with pytest.raises(InputError, match=message):
        duel(first, "random", **options)


def test_a_game_that_fails_blames_no_bot(pig_rule):
    host = Host([pig_rule("odd", "def points(self, faces): return 1 // 0")])
    with pytest.raises(InputError, match=r"ZeroDivisionError.*odd\.py, line 7"):
        run_duel(host.ruleset("pig", ["odd"]), "random", "random", host=host, keep_luck=True)


def test_the_command_prints_one_document_whatever_a_bot_prints(croupier, write):
    write("noisy.py", "def choose(turn):\n    print('hello')\n    return turn.legal[-1]")
    report = croupier.json("duel", "liars-dice", "baseline", "noisy.py", "--matches", 20)
    assert report["matches"] == 20
    assert report.keys() >= {"win_share", "win_share_interval", "verdict"}


def test_an_interrupted_duel_says_what_it_knows_and_keeps_it(croupier_process, write):
    source = """
        import os, signal
        from croupier import hookimpl
        @hookimpl
        def match_finished(replay):
            if replay.match == 130:
                os.kill(os.getpid(), signal.SIGINT)
    """
    arguments = ["liars-dice", "baseline", "baseline", "--db", "duel.db", "--seed", 1]
    done = croupier_process("duel", *arguments, "--plugin", write("stop.py", source), code=130)
    assert done.stdout.startswith("It is undecided")
    assert "wins 50.0%" in done.stdout
    assert len(list(read_replays("duel.db"))) == 130


def test_a_planned_duel_that_is_interrupted_early_has_whole_deals(croupier_process, write):
    source = """
        import os, signal
        from croupier import hookimpl
        @hookimpl
        def match_finished(replay):
            if replay.match == 100:
                os.kill(os.getpid(), signal.SIGINT)
    """
    arguments = ["liars-dice", "baseline", "random", "--matches", 5000, "--db", "duel.db"]
    report = croupier_process.json(
        "duel", *arguments, "--seed", 1, "--plugin", write("stop.py", source), code=130
    )
    plays = Counter(replay.deal for replay in read_replays("duel.db"))
    assert Counter(plays.values()) == {2: 36, 1: 28}
    assert report["sequential"]
    assert report["win_share_interval"][0] > 0.5
