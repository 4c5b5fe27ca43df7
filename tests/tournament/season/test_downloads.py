import io
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from croupier.bots.layout import keep_all
from croupier.bots.lookup import read_entrant, submitted_entrant
from croupier.bots.spec import parse_spec
from croupier.bots.unpack import copy_submission
from croupier.errors import InputError
from croupier_tournament.season.downloads import open_download
from croupier_tournament.season.roster import Member, RosterTeam

BOT, OTHER = "def choose(turn): return turn.actions[0]", "def choose(turn): return turn.actions[-1]"


def team(name, *members, repositories=(), deadline=None):
    return RosterTeam(name, tuple(Member(*each) for each in members), repositories, deadline)


TEAMS = [
    team("Blue", ("12348", "Student A"), ("12350", "Student D")),
    team("Équipe", ("Participant 1234", "Student É")),
    team("Green", ("12349", "Student C"), repositories=("https://example.org/c/Lab-7.git",)),
    team("Red", ("12347", "Student B"), ("007", "Student H")),
    team("Team 9", ("1236", "Student F"), ("1237", "Student G")),
]


def zipped(files, year=2027):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), text)
    return content.getvalue()


def read(path, teams=TEAMS, most_bytes=10**6):
    with open_download(Path(path), teams, most_bytes) as download:
        return {each.team: each for each in download.submissions}, download.unmatched


def imported(files, **options):
    """Read the files as a zip, and check that they give the same in a folder within a folder."""
    Path("download.zip").write_bytes(zipped(files))
    folder = tempfile.mkdtemp(dir=".")
    with zipfile.ZipFile("download.zip") as archive:
        archive.extractall(f"{folder}/submissions")
    result = read("download.zip", **options)
    assert result == read(folder, **options)
    return result


def bot_in(submission):
    """Copy a package as a league does, and return the bot's main file and the text of each file."""
    folder = Path(tempfile.mkdtemp(dir=".")).resolve()
    (file := folder / submission.package.file_name).write_bytes(submission.package.content)
    bot = submitted_entrant(file, parse_spec(file.name), submission.team)
    (copy := folder / "copy").mkdir()
    names = copy_submission(bot.source, copy, keep_all)
    return read_entrant(bot, copy).command[-1], {name: (copy / name).read_text() for name in names}


def bots_in(submissions):
    return {name: bot_in(each) for name, each in submissions.items()}


ALONE = ("bot.py", {"bot.py": BOT})
WITH_HELPER = ("bot.py", {"bot.py": "import helper", "helper.py": BOT})


def test_a_canvas_download():
    submissions, unmatched = imported(
        {
            "studenta_12348_69893_bot-1.py": "import helper",
            "studenta_12348_69894_helper-1.py": BOT,
            "studenta_12348_69899_report.pdf": "%PDF",
            "studentb_LATE_12347_69892_my bot (2).py": BOT,
            "studentc_12349_69895_project-1.zip": zipped({"project/bot.py": BOT}),
            "studentd_12350_text.html": "<p>",
            "team_9_1236_69896_2_bot.py": BOT,
            "éstudent_555_69897_bot.py": BOT,
            "studentz_99999_69898_bot.py": BOT,
        }
    )
    expected = dict.fromkeys(["Équipe", "Green", "Red", "Team 9"], ALONE) | {"Blue": WITH_HELPER}
    assert bots_in(submissions) == expected
    assert [name for name, each in submissions.items() if each.is_late] == ["Red"]
    assert unmatched == ["studentz_99999_69898_bot.py"]


def test_a_moodle_download():
    submissions, unmatched = imported(
        {
            "Student E\u0301_1234_assignsubmission_file_/work.zip": zipped({"bot.py": BOT}),
            "Student E\u0301_1234_assignsubmission_file_/report.PDF": "%PDF",
            "Student E\u0301_1234_assignsubmission_onlinetext/onlinetext.html": "<p>",
            "Team 9-Student F_1236_assignsubmission_file/bot.py": BOT,
            "Team 9-Student G_1237_assignsubmission_file/bot.py": BOT,
            "Student H_1238_assignsubmission_file_bot.py": "import helper",
            "Student H_1238_assignsubmission_file_helper.py": BOT,
            "Student Z_1239_assignsubmission_file/bot.py": BOT,
        }
    )
    assert bots_in(submissions) == {"Équipe": ALONE, "Red": WITH_HELPER, "Team 9": ALONE}
    assert unmatched == ["Student Z_1239_assignsubmission_file"]


def test_a_github_classroom_download():
    clone = {".git/HEAD": "", "README.md": "", "tests/test_bot.py": "", "src/bot.py": BOT}
    names = [
        "dice-bots-blue",
        "dice-bots-dark-red",
        "dice-bots-equipe",
        "dice-bots-team-9",
        "lab-7",
    ]
    submissions, unmatched = imported({f"{n}/{file}": clone[file] for n in names for file in clone})
    del clone[".git/HEAD"]
    teams = ["Blue", "Équipe", "Green", "Team 9"]
    assert bots_in(submissions) == dict.fromkeys(teams, ("src/bot.py", clone))
    assert unmatched == ["dice-bots-dark-red"]


@pytest.mark.parametrize(
    ("entry", "owner"),
    [
        ("Participant_1234_assignsubmission_file/bot.py", "Équipe"),
        ("Student A_12347_assignsubmission_file/bot.py", "Blue"),
        ("Team 9_12347_assignsubmission_file/bot.py", "Team 9"),
        ("Group 1-Student B_5_assignsubmission_file/bot.py", "Red"),
        ("Team 9-Participant_5_assignsubmission_file/bot.py", "Team 9"),
        ("Team 9-Participant_12347_assignsubmission_file/bot.py", None),
        ("Default group_assignsubmission_file/bot.py", None),
        ("studenta_12347_1_bot.py", "Red"),
        ("studentz_7_1_bot.py", None),
        ("anon_aB3x9_1_bot.py", None),
        ("dice-bots-blue/bot.py", "Blue"),
        ("007/bot.py", "Red"),
        ("blue.py", "Blue"),
    ],
)
def test_whose_work_an_entry_is(entry, owner):
    submissions, unmatched = imported({entry: BOT})
    assert bots_in(submissions) == ({owner: ALONE} if owner else {})
    assert unmatched == ([] if owner else [entry.split("/")[0]])


def test_namesakes_are_told_apart_only_by_their_ids():
    teams = [team("Blue", ("1", "Student A")), team("Red", ("2", "Student A"))]
    files = {f"Student A_{id}_assignsubmission_file_bot.py": BOT for id in (2, 3)}
    submissions, unmatched = imported(files, teams=teams)
    assert (list(submissions), unmatched) == (["Red"], [*files][1:])


def test_the_same_work_gives_the_same_package_however_it_came():
    work = {"bot.py": "import helper", "helper.py": BOT}
    uuid = "0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f"
    downloads = [
        {"a_12348_1_bot.py": "import helper", "a_12348_2_helper.py": BOT},
        {f"a_12348_3_bot-{uuid}.py": "import helper", "a_12348_4_helper (1)-7.py": BOT},
        {"d_12350_5_new.zip": zipped({f"new/{name}": work[name] for name in work}, year=2028)},
        {"blue/report.pdf": "%PDF"} | {f"blue/{name}": work[name] for name in work},
    ]
    assert len({imported(files)[0]["Blue"].package for files in downloads}) == 1


def test_a_number_that_the_author_chose_is_kept():
    files = {"bot-1.py": "open('table-1.txt')", "table-1.txt": "", "w-1.txt": "1", "w-2.txt": "2"}
    submissions, _ = imported({f"a_12348_1_{name}": text for name, text in files.items()})
    assert set(bot_in(submissions["Blue"])[1]) == {"bot.py", "table-1.txt", "w-1.txt", "w-2.txt"}


def test_of_two_members_uploads_the_latest_bot_that_is_on_time_counts():
    def chosen(second, **options):
        blue = imported({"a_12348_9_bot.py": BOT, second: OTHER}, **options)[0]["Blue"]
        return blue.package.content.decode(), blue.is_late

    assert chosen("d_12350_10_bot.py") == (OTHER, False)
    assert chosen("d_12350_8_bot.py") == (BOT, False)
    assert chosen("d_12350_10_notes.txt") == (BOT, False)
    assert chosen("d_LATE_12350_10_bot.py") == (BOT, False)
    extended = TEAMS[0]._replace(deadline=datetime(2027, 3, 1, tzinfo=UTC))
    assert chosen("d_LATE_12350_10_bot.py", teams=[extended]) == (OTHER, True)


def test_no_file_is_named_after_a_member():
    files = ["Student A/bot.py", "Student A/12348/D_student notes.txt", "Student A/12350/a.txt"]
    submissions, _ = imported(
        {
            "studenta_12348_1_StudentA.zip": zipped(dict.fromkeys(files, BOT)),
            "studentb_12347_2_student_b_12347.py": BOT,
        }
    )
    assert [each.package.file_name for each in submissions.values()] == ["bot.zip", "bot.py"]
    names = set(bot_in(submissions["Blue"])[1])
    assert names == {"bot.py", "member1/member notes.txt", "member/a.txt"}


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"studenta_12348_1_report.pdf": "", "studentd_12350_link.html": ""}, "no code was"),
        ({"Student A_1_assignsubmission_file/report.pdf": ""}, "no code was"),
        ({"studenta_12348_1_Student A.zip": "cut short"}, "it is not a valid zip file"),
        ({"studenta_12348_1_Student A.ipynb": "{}"}, "`member.ipynb` is a notebook"),
        ({"studenta_12348_1_a.zip": zipped({"../Student A.py": ""})}, "`../member.py` would be"),
        ({"studenta_12348_1_bot.py": "#" * 1001}, "it is over the limit of 1,000 bytes"),
        ({"12348/bot.py": BOT, "12350/bot.py": OTHER}, "its members handed in different work"),
    ],
)
def test_a_problem_stops_only_its_team_and_names_no_member(files, problem):
    submissions, _ = imported(files | {"red.py": BOT}, most_bytes=1000)
    blue = submissions["Blue"]
    assert blue.package is None
    assert blue.problem.startswith(problem)
    assert not any(word in blue.problem.lower() for word in ("student", "12348", "12350"))
    assert bot_in(submissions["Red"]) == ALONE


def test_a_link_never_brings_in_a_rivals_work(write):
    rival = write("download/red/bot.py", BOT).absolute()
    Path("download/studenta_12348_1_bot.py").symlink_to(rival)
    Path("download/team-9").symlink_to(rival.parent)
    Path("download/green").mkdir()
    Path("download/green/bot.py").symlink_to(rival)
    submissions, _ = read("download")
    refused = [name for name, each in submissions.items() if "is a link" in (each.problem or "")]
    assert refused == ["Blue", "Green", "Team 9"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing.zip", "no such file"),
        ("bot.py", "it is not a zip file or a folder"),
        ("cut.zip", "it is not a valid zip file .*; download it again"),
    ],
)
def test_a_download_that_cannot_be_read_is_refused(write, path, message):
    write("bot.py", BOT)
    write("cut.zip", "PK")
    with pytest.raises(InputError, match=f"^{path}: {message}"):
        read(path)
