from pathlib import Path

import pytest

from croupier import InputError
from croupier_tournament.league.load import load_league

CLEAN = """\
name = "Café"
meetings = 6

[[game]]
id = "liars-dice"
rules = ["wild-ones"]
options = { dice = 3 }
seats = 2

[[bot]]
name = "a"
use = "random"

[[bot]]
name = "b"
use = "baseline"
"""


def meaning(host, content):
    Path("l.toml").write_bytes(content)
    league = load_league(Path("l.toml"), host)
    bots = [(bot.name, bot.fingerprint) for bot in league.bots]
    return league.name, league.meetings, list(map(str, league.rulesets)), bots


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        CLEAN.replace("meetings = 6", 'Meetings = "6"').encode(),
        CLEAN.replace("[[game]]", "[Game]").replace("liars-dice", "Liar's Dice").encode(),
        CLEAN.replace('["wild-ones"]', '"wild_ones"').replace("3", '"3"').encode(),
        CLEAN.replace('"random"', '" Random "').encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
    ],
    ids=range(10),
)
def test_a_file_as_people_type_it_means_the_same(host, content):
    assert meaning(host, content) == meaning(host, CLEAN.encode())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("meetings", "meeting", "line 2: unknown key `meeting`; did you mean `meetings`?"),
        ("= 6", "= 0", "line 2: `meetings` should be greater than or equal to 1, not 0"),
        ("= 6", '= "lots"', "line 2: `meetings` should be a valid integer, not 'lots'"),
        ("= 6", "= true", "line 2: expected a number, not true"),
        ("= 6", "= 6\nMeetings = 7", "`meetings` is given twice"),
        ("= 6", "= 6\nmove_seconds = nan", "line 3: `move_seconds` should be"),
        ("= 6", "= 6\nplugins = ['nope.py']", "line 3: nope.py: no such file"),
        ("[[game]]", "[[games]]", "line 4: unknown key `games`; did you mean `game`?"),
        (
            "liars-dice",
            "lairs-dice",
            "line 5: unknown game `lairs-dice`; did you mean `liars-dice`?",
        ),
        ('id = "liars-dice"', "", "line 4: `id` is missing"),
        ("wild-ones", "wild-one", "line 6: unknown house rule `wild-one`; did you mean"),
        ("rules", "rule", "line 6: unknown key `rule`; did you mean `rules`?"),
        ("dice = 3", "die = 3", "line 7: unknown option `die`; did you mean `dice`?"),
        ("dice = 3", "dice = 2026-01-01", "line 7: option `dice` must be a whole number"),
        ("seats = 2", "seats = 3", "line 8: `liars-dice` seats 2, not 3"),
        ("seats = 2", "seed = 'x'", "line 8: `seed` is the league's key; move it above"),
        ('"baseline"', '"baselin"', "line 16: unknown bot `baselin`; did you mean `baseline`?"),
        ('"b"', '"a"', "line 15: two bots are called `a`"),
        ('"b"', '"b\\u001b[2J"', "line 15: a name may not hold"),
        ('use = "baseline"', "", "line 14: a bot needs one of `use` and `run`"),
        ('use = "baseline"', 'run = "a \'b"', "line 16: cannot read the command"),
        ('use = "baseline"', 'run = "x"\ndir = "nope"', "nope is not a folder"),
        ("= 6", "= 6\nbots = 'subs/*'", "line 3: nothing matches `subs/*`"),
        ("= 6", '= 6\nbots = "subs\\new"', "line 3: `subs\\new` is not a path; write paths with /"),
        ("= 6", "= 6\nbots = 'C:\\subs\\*'", "line 3: `C:\\subs\\*` is on a Windows drive"),
        ("[[bot]]", "[[bots]]", "line 10: begin each bot with [[bot]]"),
        ("= 6", "= 6\nsandbox = 'require'", "line 3: unknown sandbox `require`; did you mean"),
        ("= 6", "= 6\nmemory_mb = 1", "line 3: `memory_mb` should be greater than or equal to 64"),
        ("= 6", "= 6\npython = 'true'", "line 3: true is not a Python that has Croupier"),
        ("= 6", "= 6\ntoolchains = 'nope'", "line 3: there is no "),
        ('"baseline"', '"baseline"\nbuild = "make"', "line 14: `build` goes only with `run`"),
        ('"random"', '"random', "line 12: not valid TOML"),
        ('"random"', "\u201crandom\u201d", "use straight quotes"),
        ('"random"', '"C:\\Users\\bot.py"', "write paths with /"),
        ("[[bot]]", "[bot]", "line 14: not valid TOML"),
        ("= 6", "= " + "[" * 5000, "not valid TOML"),
        ("= 6", "= 6 #" + "x" * 1_000_000, "larger than the limit"),
        ('name = "Café"', "```toml", "remove the lines of backticks"),
        (CLEAN, "SQLite format 3\0", "is not text"),
        (CLEAN, "", "the league has no game"),
    ],
    ids=range(40),
)
def test_a_mistake_is_named_with_its_line(host, old, new, message):
    with pytest.raises(InputError) as refusal:
        meaning(host, CLEAN.replace(old, new).encode())
    assert str(refusal.value).startswith("l.toml")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("liars-dice", "chess").encode(), "l.toml, line 5: unknown game `chess`"),
        (
            CLEAN.encode("cp1252"),
            "l.toml, line 1: not UTF-8 text; save it as UTF-8",
        ),
        (
            CLEAN.replace("baseline", "hold-at").encode(),
            "`b` plays only pig, and the league has liars-dice",
        ),
        (CLEAN.rpartition("[[bot]]")[0].encode(), "has only 1 bot to seat; add bots"),
        (
            (
                CLEAN.replace("= 6", "= 9_000_000")
                + CLEAN.partition("seats = 2")[2].replace('me = "', 'me = "x')
            ).encode(),
            "54,000,000 matches is over the limit",
        ),
    ],
    ids=range(5),
)
def test_bad_input_exits_with_2_and_leaves_nothing_behind(croupier, tmp_path, content, message):
    Path("l.toml").write_bytes(content)
    assert message in croupier.refusal("league", "run", "l.toml")
    assert [path.name for path in tmp_path.iterdir()] == ["l.toml"]


def test_paths_are_relative_to_the_file_and_the_database_to_the_folder(croupier, write):
    write("club/bots/b.py", "def choose(turn): return turn.legal[0]")
    file = write("club/spring.toml", CLEAN.replace('"baseline"', r"'bots\b.py'"))
    assert croupier.json("league", "run", file)["matches"] == 6
    assert Path("spring.db").exists()
