import hashlib
from datetime import datetime
from pathlib import Path

from croupier.engine.dice import Secret

DEADLINE = "2020-02-01T12:00:00+01:00"
MARKS = [{"against": "easy", "win_share": 0.2, "points": 5}]
FINAL = ("season", "final", "league.toml", "--workers", 1, "--out")
STAFF_PLUGIN = """
from croupier import Bot, hookimpl

@hookimpl
def register_bots():
    return [Bot("model-answer", lambda turn: turn.legal[0])]  # MODEL ANSWER
"""


def finals(course):
    with course.open().reading() as store:
        return [(final.secret_hash, final.manifest_hash) for final in store.finals()]


def test_the_final_marks_each_teams_last_working_version_on_time(course, croupier, write):
    write("staff.py", STAFF_PLUGIN)
    bots = {"easy": "hold-at:limit=2", "afar": {"remote": True}, "model": "model-answer"}
    on_time = datetime.fromisoformat(DEADLINE).timestamp()
    course.upload("ants", course.bot(), on_time - 1)
    course.upload("ants", "broken", on_time)
    course.upload("ants", course.bot(1), on_time + 1)  # The deadline is then brought forward.
    course.upload("bees", course.bot(), on_time + 1)
    course.terms(bots, deadline=DEADLINE, marks=MARKS, plugins=["staff.py"])

    final = croupier.json(*FINAL, "out", "--meetings", 100)

    assert course.matches(final) == [{"ants": 200, "easy": 200, "model": 200}]
    assert final["closed"]
    assert final["secret_hash"] != Secret.new("test").hash
    manifest_hash = hashlib.sha256(Path("out/manifest.json").read_bytes()).hexdigest()
    assert finals(course) == [(final["secret_hash"], manifest_hash)]
    marks = [(r["id"], r["version"], r["total"], r["note"]) for r in course.rows("out/marks.csv")]
    assert marks == [
        ("007", "1", "5", ""),
        ("12", "1", "5", ""),
        ("13", "", "0", "The team had no working version on time when the final began."),
        ("14", "", "0", "The team has no upload."),
    ]
    assert Path("out/marks.csv").stat().st_mode & 0o777 == 0o600
    for path in filter(Path.is_file, Path("out").rglob("*")):
        assert b"MODEL ANSWER" not in path.read_bytes()
        assert (b"Student" in path.read_bytes()) == (path.name == "marks.csv")
    write("matches.jsonl", croupier("replay", "export", "out/final.db").stdout)
    croupier("replay", "verify", "matches.jsonl", "--manifest", "out/manifest.json")

    course.terms(bots, deadline=DEADLINE, marks=[MARKS[0] | {"points": 7}], plugins=["staff.py"])
    assert croupier.json(*FINAL, "out")["played"] == 0
    assert course.rows("out/marks.csv")[0]["total"] == "7"
    second = croupier.json(*FINAL, "second")
    assert [each[0] for each in finals(course)] == [final["secret_hash"], second["secret_hash"]]


def test_a_final_that_is_killed_resumes_with_its_dice_and_its_versions(course, croupier, write):
    gate = Path("gate").absolute()
    waiting = f"import os, time\ndef choose(turn):\n    while os.path.exists({str(gate)!r}):\n"
    course.import_(ants=waiting + "        time.sleep(0.01)\n    return 'hold'\n")
    gate.touch()
    begun = croupier.start(*FINAL, "out", "--meetings", 10)
    announced = begun.stdout.readline().split()[-1].rstrip(".")
    begun.kill()
    begun.wait()
    gate.unlink()
    assert finals(course) == [(announced, None)]
    course.import_(ants=course.bot(), bees=course.bot())

    final = croupier.json(*FINAL, "out")

    assert final["secret_hash"] == announced
    assert course.matches(final) == [{"ants": 10, "easy": 10}]
    assert [row["version"] for row in course.rows("out/marks.csv")] == ["1", "1", "", ""]
    assert finals(course) == [(announced, final["manifest_hash"])]
    write("roster.csv", "team,id\nAnts,007\n")
    assert "has the team `ants`; spell it that way" in croupier.refusal(*FINAL, "out")


def test_no_final_is_played_without_a_staff_bot_or_into_another_leagues_file(
    course, croupier, write
):
    assert "no team has a working version" in croupier.refusal(*FINAL, "out")
    course.import_(ants=course.bot())
    write("model.py", "broken")
    course.terms({"easy": "random", "model": "model.py"})

    assert "as `model` " in croupier(*FINAL, "out", code=2).stderr
    assert finals(course) == []
    Path("other").mkdir()
    croupier("duel", "pig", "random", "baseline", "--matches", 2, "--db", "other/final.db")
    assert "is not this season's final" in croupier.refusal(*FINAL, "other")
