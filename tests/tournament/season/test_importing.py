import os
from pathlib import Path

PAST = "2020-02-01T12:00:00+01:00"
PIG, LIARS_DICE = {"id": "pig", "options": {"goal": 30}}, {"id": "liars-dice"}


def test_a_broken_week_leaves_the_last_working_version_playing(course, croupier):
    assert course.import_(ants=course.bot(), bees=course.bot(8)) == {"ants": 1, "bees": 1}
    assert course.run() == [{"ants": 8, "bees": 8, "easy": 8}]

    week_2 = course.import_(ants="def choose(:\n", bees=course.bot(12), cats="choose = id\n")

    assert "SyntaxError" in week_2["ants"]
    assert week_2["bees"] == 2
    assert week_2["cats"].startswith("illegal in pig")
    assert "turn_total" in course.uploads("cats")[0].report
    second = croupier.json("league", "run", "league.toml")
    assert (second["played"], course.matches(second)) == (8, [{"ants": 8, "bees": 8, "easy": 8}])
    [bees] = croupier.json("season", "history", "league.db", "bees")["teams"]
    assert [each["version"] for each in bees["ratings"]] == [1, 2]
    assert sorted(path.name[:8] for path in Path("league.bots").glob("upload-*")) == [
        "upload-1",
        "upload-4",
    ]
    with course.open().reading() as store:
        dated = store._db.execute("SELECT count(*) FROM matches JOIN match_times USING (id)")
        assert dated.fetchall() == [(20,)]


def test_importing_the_same_work_again_changes_nothing(course, croupier, write):
    assert course.import_(ants=course.bot()) == {"ants": 1}
    write("again/ants.py", course.bot())
    write("again/stranger.py", course.bot())

    assert croupier.json("season", "import", "league.toml", "again") == {
        "teams": [{"team": "ants", "accepted": True, "version": 1, "reason": None}],
        "unmatched": ["stranger.py"],
        "missing": ["bees", "cats"],
    }
    assert len(course.uploads("ants")) == 1


def test_an_import_is_on_time_unless_it_is_said_to_be_late(course, write):
    course.terms(deadline=PAST)
    canvas = {"a_007_1_bot": course.bot(), "c_LATE_13_2_bot": course.bot()}

    verdicts = course.import_(**canvas)
    assert verdicts["ants"] == 1
    assert "marks it as late" in verdicts["bees"]
    late = course.import_("--at", "2020-02-01T12:00:01+01:00", cats=course.bot())
    assert "the deadline passed" in late["cats"]

    write("roster.csv", "team,id,deadline\nants,007,\nbees,13,2020-02-09\ncats,14,2020-02-09\n")
    assert course.import_("--at", "2020-02-02", **canvas) == {"ants": 1, "bees": 1}


def test_a_game_that_is_added_seats_only_the_bots_that_pass_in_it(course, write):
    anything = "def choose(turn):\n    return turn.legal[-1]\n"
    course.import_(ants=course.bot(), bees=anything)
    course.terms({"easy": "random"}, games=[PIG, LIARS_DICE])

    assert course.run() == [{"ants": 8, "bees": 8, "easy": 8}, {"bees": 4, "easy": 4}]
    assert "added later" in course.uploads("ants")[0].report
    assert course.import_(ants=course.bot(9))["ants"].startswith("crash in liars-dice")
    assert "list its games in `GAMES`" in course.uploads("ants")[-1].report


def test_a_new_version_at_a_table_of_three_plays_as_often_as_the_rest(course):
    course.terms(
        {"easy": "random", "fair": "baseline", "hard": "hold-at"}, games=[PIG | {"seats": 3}]
    )
    course.import_(ants=course.bot())
    [before] = course.run()
    course.import_(ants=course.bot(9))

    assert course.run() == [before]
    assert len(set(before.values())) == 1


def test_a_bot_that_thinks_slowly_is_checked_for_a_bounded_time(course, monkeypatch):
    from croupier_tournament.check import bot
    from croupier_tournament.season.verdicts import check_upload

    monkeypatch.setattr(bot, "_HANDED_IN_SECONDS", -39.5)  # Two moves are allowed as well.
    upload = course.upload("ants", "import time\ndef choose(turn):\n    time.sleep(19)\n")
    check_upload(Path("league.toml"), course.open().host, upload.id)

    [checked] = course.uploads("ants")
    assert (checked.version, "0 matches" in checked.report) == (1, True)


def test_in_the_sandbox_an_upload_sees_no_roster_no_upload_and_no_staff_bot(course, write, require):
    require("bwrap")
    write("model.py", course.bot())
    course.terms({"easy": "model.py"}, sandbox="auto", toolchains=["."])
    course.import_(bees=course.bot())
    [rival] = Path("league.bots").glob("upload-*/source/bot.py")
    private = [
        str(Path(each).absolute()) for each in ("roster.csv", "league.db", "model.py", rival)
    ]
    spy = f"""
for path in {private}:
    try:
        assert not open(path, "rb").read(), path
    except OSError:
        pass
"""
    assert course.import_(ants=spy + course.bot()) == {"ants": 1}
    assert Path("league.db").stat().st_mode & 0o777 == 0o600


def test_uploads_are_refused_without_a_sandbox_unless_it_is_turned_off(course, croupier, write):
    course.terms(sandbox="auto")
    write("week/ants.py", course.bot())
    for command in (["import", "league.toml", "week"], ["serve", "league.toml", "--port", 0]):
        done = croupier("season", *command, code=2, env=os.environ | {"PATH": ""})
        assert 'put `sandbox = "off"` in league.toml' in done.stderr
    assert course.uploads("ants") == []


def test_a_season_keeps_its_database_beside_its_file(course, croupier, monkeypatch, tmp_path):
    assert "no team has a working version" in croupier.refusal("league", "plan", "league.toml")
    course.import_(ants=course.bot())
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    file = tmp_path / "league.toml"

    assert croupier.json("league", "plan", file)["matches"] == 4
    assert croupier.json("league", "run", file)["matches"] == 4
    assert list(Path().iterdir()) == []
    assert "leave out --db" in croupier.refusal("league", "run", file, "--db", "other.db")
    assert "use `croupier season serve" in croupier.refusal("serve", file)
