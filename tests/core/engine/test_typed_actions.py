"""What a Python turn offers a language model: the rules, the position, and a reader of words."""

import math

import pytest


@pytest.fixture
def turn(host, play):
    """Seat 1's turn at Liar's Dice, after a bid of two 3s."""
    turns = []
    play("liars-dice", [lambda turn: "bid 2 3", lambda t: turns.append(t) or "challenge"])
    return turns[0]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("bid 3 4", "bid 3 4"),
        ("  **Bid 3 4**.\r\n", "bid 3 4"),
        ("three fours", "bid 3 4"),
        ("I could bid 2 5, or challenge.\n\nI'll say three fours!", "bid 3 4"),
        ("Liar!", "challenge"),
        ('{"action": "challenge"}', "challenge"),
        ("```text\nchallenge\n```", "challenge"),
        ("<answer>bid 3 4</answer>", "bid 3 4"),
        ("I bid 2 1 rather than challenge", None),
        ("I bid 2 1, and then challenge", None),
        ("No challenge", None),
        ("Challenge? I raise by one.", None),
        ("It is too early to challenge", None),
        ("I will not challenge", None),
        ("bid 3 4 or challenge", None),
        ("bid 2 2", None),
        ("bid", None),
        ("", None),
        ("word " * 100_000, None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_parse_returns_what_a_person_would_mean(turn, text, meant):
    assert turn.parse(text) == meant


def test_a_turn_has_the_rules_and_the_position_as_text(turn):
    assert "Each seat rolls under a cup" in turn.rule_sheet
    assert '"dice": 5' in turn.rule_sheet
    assert f"Yours: {' '.join(map(str, turn.view.dice))}." in turn.text
    assert "Bid higher than two" in turn.text


def test_a_launched_bot_gets_the_same_words(play, write):
    source = """
        def choose(turn):
            turn.note([len(turn.rule_sheet), turn.text[:90], turn.parse("ten sixes"), turn.seconds])
            return turn.legal[-1]
    """
    namespace = {}
    exec(write("bot.py", source).read_text(), namespace)
    [launched], [in_process] = (
        play("liars-dice", ["baseline", bot], move_seconds=20.5)
        for bot in ("bot.py", namespace["choose"])
    )
    assert launched.notes == in_process.notes
    assert launched.notes[4].endswith("20.5]")


def test_without_a_clock_a_turn_has_all_the_time_in_the_world(play, write):
    write("bot.py", "def choose(turn): turn.note(turn.seconds); return 'hold'")
    [replay] = play("pig", ["bot.py", "baseline"], move_seconds=math.inf)
    assert set(replay.notes.values()) == {"inf"}


def test_the_host_still_requires_a_label(play):
    [replay] = play("liars-dice", [lambda turn: "three fours", "random"])
    assert replay.faults[0].cause == "illegal"
