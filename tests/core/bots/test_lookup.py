import pytest
from hypothesis import given
from hypothesis import strategies as st

from croupier import InputError
from croupier.bots.entrant import LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec, parse_specs


def find(host, text, **options):
    return find_entrant(host, *parse_specs(text), **options)


@pytest.mark.parametrize(
    ("text", "specs"),
    [
        ("random", [BotSpec("random", {})]),
        (" hold-at: limit = 20 ", [BotSpec("hold-at", {"limit": 20})]),
        ("./b:x=0.5,on=True,say=a,b", [BotSpec("./b", {"x": 0.5, "on": True, "say": "a,b"})]),
        (r"C:\b.py:x=NaN", [BotSpec(r"C:\b.py", {"x": "NaN"})]),
        ("b:x=1|2,y=3", [BotSpec("b", {"x": x, "y": 3}, f":x={x}") for x in (1, 2)]),
    ],
)
def test_specs(text, specs):
    assert parse_specs(text) == specs


@given(st.text('ab:=,| 1["\\\n', max_size=20))
def test_any_text_is_a_spec_or_a_clear_error(text):
    try:
        specs = parse_specs(text)
    except InputError:
        return
    assert all(spec.target for spec in specs)


def test_files_and_folders_are_launched_and_named_after_themselves(host, write):
    write("ada/bot.py", "raise SystemExit('finding a bot must not run it')")
    bots = [find(host, text) for text in ("ada", "ada/bot.py:x=1", "ada\\bot.py")]
    assert all(isinstance(bot, LaunchedBot) for bot in bots)
    assert [bot.name for bot in bots] == ["ada", "bot:x=1", "bot"]


def test_a_fingerprint_follows_the_code_and_the_parameters_alone(host, write):
    write("a.py", "def choose(turn, x=1): pass")
    write("b.py", "def choose(turn, x=1): pass")
    write("c.py", "def choose(turn, x=2): pass")
    original = find(host, "a.py").fingerprint
    assert find(host, "b.py", trusted=True).fingerprint == original
    assert original not in (find(host, "c.py").fingerprint, find(host, "a.py:x=2").fingerprint)


@pytest.mark.parametrize(
    ("text", "source", "message"),
    [
        ("randon", "", "unknown bot `randon`; did you mean `random`?"),
        ("hold-at:20", "", "write parameters like `hold-at:limit=20`"),
        ("hold-at:limt=20", "", "did you mean `limit`?"),
        ("hold-at:limit=many", "", "`limit` must be a whole number"),
        ("hold-at:limit=1,limit=2", "", "given twice"),
        ("random:x=1", "", "unknown parameter `x`; there are none"),
        ("b:" + ",".join(f"x{i}=1|2" for i in range(50)), "", "more than 1,000 bots"),
        ("nope.py", "", "nope.py: no such file"),
        ("x" * 5000 + ".py", "", "name too long"),
        (".", "", "b.py has no `choose`"),
        ("b", "", "did you mean `b.py`?"),
        ("b.py", "", "b.py has no `choose`"),
        ("b.py", "def choose(): pass", "must take the turn"),
        ("b.py", "def choose(turn, x): pass", "add `:x=VALUE`"),
        ("b.py", "GAMES = [1]\ndef choose(turn): pass", "`GAMES` must list"),
        ("b.py", "class A:\n choose = 1\nclass B:\n choose = 1", "several classes"),
        ("b.py", "\n1 / 0", "ZeroDivisionError: division by zero (b.py, line 2)"),
    ],
    ids=range(17),
)
def test_a_bot_that_cannot_be_says_why(host, write, text, source, message):
    write("b.py", source)
    with pytest.raises(InputError) as refusal:
        find(host, text, trusted=True)
    assert message in str(refusal.value)


@pytest.mark.parametrize("text", ["Hold_At:limit=9", "ada", "ada/bot.py:x=2"])
def test_a_trusted_bot_is_found_again_from_another_folder(host, write, monkeypatch, text):
    write("ada/bot.py", "def choose(turn, x=1): pass")
    bot = find(host, text, trusted=True)
    monkeypatch.chdir("ada")
    assert find_entrant(host, bot.spec, trusted=True).fingerprint == bot.fingerprint


def test_trusted_bots_each_import_their_own_neighbours(host, write):
    for name in ("ada", "bob"):
        write(f"{name}/plan.py", f"NAME = {name!r}")
        write(f"{name}/parts/more.py", f"NAME = {name!r}")
        imports = "import plan\nfrom parts import more\n"
        write(f"{name}/bot.py", f"{imports}def choose(turn): return plan.NAME, more.NAME")
    bots = [find(host, name, trusted=True).strategy("pig") for name in ("ada", "bob")]
    assert [bot.chooser(1, 0)(None) for bot in bots] == [("ada", "ada"), ("bob", "bob")]
