import pytest

from croupier import Action, Choice, Result, Roll
from croupier.engine.dice import Secret
from croupier.engine.faults import Cause, Fault
from croupier.engine.steps import Chose, Rolled
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.replays.verify import verify
from croupier.rules.compose import compose
from croupier_dice.pig import Pig


def crash(turn):
    return 1 / 0


def hold(turn):
    return "hold"


def broken_pig(**methods):
    return compose(type("Broken", (Pig,), methods), [], {}, 2)


@pytest.mark.parametrize(
    "answer", ["fold", "HOLD", None, 0, ["hold"], "\x1b[2J\ud800" * 500, [10**5000]], ids=range(7)
)
def test_anything_but_a_legal_action_is_illegal(play, answer):
    [replay] = play("pig", [lambda turn: answer, "baseline"])
    [fault] = replay.faults
    assert (fault.seat, fault.cause, replay.places) == (0, Cause.ILLEGAL, (2, 1))
    assert fault.detail.isprintable()
    assert len(fault.detail) < 1000


def test_a_fault_names_its_step_and_the_bot_is_asked_no_more(play, host):
    asked = []
    [replay] = play("pig", ["baseline", lambda turn: asked.append(turn) or crash(turn)])
    first_choice = next(
        number
        for number, step in enumerate(replay.steps, 1)
        if isinstance(step, Chose) and step.seat == 1
    )
    assert len(asked) == 1
    assert replay.faults[0][:3] == (1, first_choice, Cause.CRASH)
    assert replay.faults[0].detail.startswith("ZeroDivisionError: division by zero (test_loop.py")
    assert verify(replay, host.ruleset("pig")) is None


def test_the_best_bot_without_a_fault_wins_even_if_a_stand_in_finished_first(play):
    replays = play("pig", [hold, crash, hold], matches=60)
    assert any(replay.scores[1] >= 100 for replay in replays)
    for replay in replays:
        assert replay.places[1] == 3
        assert (replay.places[0] == 1) == (replay.scores[0] >= replay.scores[2])


def test_faulted_bots_share_last_place_and_if_all_fault_nobody_wins(play):
    assert play("pig", [crash, hold, crash])[0].places == (2, 1, 2)
    assert play("pig", [crash, crash])[0].places == (2, 2)


def test_a_seat_without_a_player_is_forfeit(play):
    [replay] = play("pig", [None, hold])
    assert replay.faults == [Fault(0, 0, Cause.SUSPENSION, "suspended for earlier faults")]
    assert replay.places == (2, 1)


def test_a_forced_choice_is_neither_asked_nor_stored(play):
    [replay] = play("liars-dice", [lambda turn: "bid 10 6", crash])
    assert replay.faults == []
    assert replay.steps[2:] == [Chose(0, "bid 10 6", 54)]


def test_a_match_that_is_stopped_is_placed_by_score_or_else_tied(play, host):
    ruleset = host.ruleset("pig", ["one-die"], {"goal": 10_000})
    [replay] = play(ruleset, [lambda turn: "roll", hold], step_limit=200)
    assert (len(replay.steps), replay.stopped_at, replay.places) == (200, 200, (2, 1))
    assert verify(replay, ruleset) is None
    assert play("liars-dice", ["random", "random"], step_limit=2)[0].places == (1, 1)


@pytest.mark.parametrize(
    ("methods", "error"),
    [
        ({"points": lambda game, faces: {}["x"]}, "KeyError: 'x' (test_loop.py"),
        ({"decided": lambda game, action: None}, "returned None"),
        ({"decided": lambda game, action: Result([1])}, "not places for 2 seats"),
        ({"decided": lambda game, action: Result([2, 3])}, "not places for 2 seats"),
        ({"decided": lambda game, action: Result([1, 2], [1, float("nan")])}, "not scores"),
        ({"decided": lambda game, action: Roll(-1, 1, game.rolled)}, "no such seat"),
        ({"decided": lambda game, action: Choice(0, [action], game.decided)}, "without end"),
        ({"legal": lambda game: []}, "no legal action"),
        ({"legal": lambda game: [Action("a"), Action("b")]}, "does not list it"),
        ({"view": lambda game, seat: {} if seat is None else 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_a_game_that_breaks_voids_the_match_and_blames_no_bot(play, methods, error):
    def look(turn):
        return (turn.view, turn.legal[-1])[1]

    [replay] = play(broken_pig(**methods), [look, look])
    assert error in replay.void
    assert (replay.places, replay.faults) == ((), [])


def test_a_turn_that_is_kept_still_shows_its_own_moment(play):
    kept, seen = [], []
    play("pig", [lambda turn: kept.append(turn) or "hold", hold])
    play("pig", [lambda turn: seen.append((turn.view, turn.history)) or "hold", hold])
    assert len(seen) > 3
    assert [(turn.view, turn.history) for turn in reversed(kept)] == seen[::-1]


def test_a_game_without_decisions_plays_at_any_size(play):
    [replay] = play("high-card", [crash] * 5)
    assert all(isinstance(step, Rolled) for step in replay.steps)
    assert len(set(replay.scores)) == 5
    assert sorted(replay.places) == [1, 2, 3, 4, 5]


def test_a_match_can_be_neither_subclassed_nor_given_another_result(host):
    with pytest.raises(TypeError, match="write a Player"):
        type("Paused", (Match,), {})
    table = Table(1, 1, host.ruleset("pig"), (1, 2))
    match = Match(table, [None, None], Secret.new("test"), MatchSettings(), Match.advance)
    for name in ("over", "result", "void", "stopped_at", "decisions"):
        with pytest.raises(AttributeError):
            setattr(match, name, getattr(match, name))
