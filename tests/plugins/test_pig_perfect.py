from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from croupier import Choice, Host, InputError, Result, Roll, State, odds
from croupier.analysis.chances import chances_at
from croupier_dice.pig import solver
from croupier_dice.pig.model import Model
from croupier_dice.pig.perfect import PERFECT, PigValues


def opener(ruleset):
    return chances_at(PigValues(ruleset), State(ruleset).position)[0]


def first_seat_wins(rolls_on, goal=100):
    """Evaluate two fixed policies from the printed rules, with none of the solver's code."""
    gains = Counter(a + b for a, b in product(range(2, 7), repeat=2))
    starts = np.full((2, goal, goal), 0.5)
    change = 1
    while change > 2e-8:
        before = starts.copy()
        for seat in (0, 1):
            passed = 1 - starts[1 - seat].T
            choosing = {}
            for reached in reversed(range(goal)):
                rolling = 10 * passed[: reached + 1] + passed[0]
                for gain, ways in gains.items():
                    won = reached + gain >= goal
                    rolling += ways * (1 if won else choosing[reached + gain][: reached + 1])
                starts[seat, reached] = rolling[reached] / 36
                choosing[reached] = np.where(rolls_on[seat][reached], rolling / 36, passed[reached])
        change = np.abs(starts - before).max()
    return starts[0, 0, 0], starts[1, 0, 0]


def test_the_opener_wins_as_often_as_published(host):
    assert opener(host.ruleset("pig")) == pytest.approx(0.519559, abs=5e-7)
    assert opener(host.ruleset("pig", ["one-die"])) == pytest.approx(0.5306, abs=5e-5)


def test_perfect_play_beats_hold_at_20_by_the_known_margin(host):
    starting, rolling = PigValues(host.ruleset("pig")).solution
    perfect = [rolls > 1 - starting[:, reached] for reached, rolls in enumerate(rolling)]
    at_20 = [reached - np.arange(reached + 1)[:, None] < 20 for reached in range(100)]
    opening, rival_opening = first_seat_wins([perfect, at_20])
    assert (opening + 1 - rival_opening) / 2 == pytest.approx(0.533524, abs=1e-6)


@pytest.mark.parametrize(
    ("rules", "goal", "lines"),
    [
        ([], 1, []),
        ([], 25, []),
        (["one-die"], 20, []),
        (["big-pig"], 40, []),
        (["mine"], 30, ["dice = 3", "def busts(self, faces): return sum(faces) == 9"]),
        (["mine"], 20, ["def points(self, faces): return faces[0] - faces[1]"]),
        (["mine", "big-pig"], 30, ["def loses_bank(self, faces): return 6 in faces"]),
        (["mine"], 30, ["def start(self):", " r = super().start(); self.banks[1] = 9; return r"]),
    ],
)
def test_the_bot_and_its_values_are_right_by_the_real_rules(pig_rule, play, rules, goal, lines):
    ruleset = Host([pig_rule("mine", *lines)]).ruleset("pig", rules, {"goal": goal})
    values = PigValues(ruleset)
    for replay in play(ruleset, ["perfect", "random"], 15):
        state = State(ruleset)
        for step in replay.steps:
            position, wait = state.position, state.waiting
            steps = odds(wait.dice, wait.sides) if isinstance(wait, Roll) else wait.legal
            after = {each: chances_at(values, position.copy().after(each)) for each in steps}
            if isinstance(wait, Choice):
                worth = max(chances[wait.seat] for chances in after.values())
                assert step.seat == 1 or after[step.action][0] == worth
            else:
                worth = sum(steps[faces] * after[faces][wait.seat] for faces in steps)
                assert np.allclose(values.after_roll(state.game, list(steps)), [*after.values()])
            assert chances_at(values, position)[wait.seat] == pytest.approx(worth, abs=1e-9)
            state.apply(step)
        assert isinstance(state.waiting, Result)


@pytest.mark.parametrize(
    "lines",
    [
        ["def points(self, faces): return sum(faces) + (self.banks == [77, 78])"],
        ["def points(self, faces): return faces[0] - 4"],
        ["def busts(self, faces): return True"],
        ["def legal(self): return super().legal()[: 1 + (self.turn_total > 9)]"],
        ["def bank(self):", " super().bank()", " if self.banks[0] == 50: self.banks[0] = 0"],
        ["def left(self, seat): return seat if self.last_roll == (6, 6) else 1 - seat"],
        ["def view(self, seat): v = super().view(seat); v.banks[0] = 0; return v"],
        ["n = 0", "def busts(self, faces): self.n += 1; return self.n == 30 or 1 in faces"],
    ],
)
def test_a_rule_that_the_solver_cannot_follow_is_refused(pig_rule, lines):
    with pytest.raises(InputError, match=r"the solver .*; try `baseline` or `search`"):
        PERFECT.prepare(Host([pig_rule("mine", *lines)]).ruleset("pig", ["mine"]))


def test_it_says_before_play_what_it_cannot_do(croupier, league):
    line = croupier.refusal("play", "pig", "perfect", "random", "--set", "goal=1000000")
    assert "only up to a goal of 200; try `baseline` or `search`" in line
    file = league({"a": "perfect", "b": "random", "c": "random"}, [{"id": "pig", "seats": 3}])
    line = croupier.refusal("league", "run", file)
    assert "bot `a` cannot play pig (goal=100, seats=3): Pig is solved only for two" in line


@pytest.fixture
def passes(monkeypatch):
    """Solve a small game afresh with the cache in `cache`, and count the solver's passes."""
    monkeypatch.setenv("CROUPIER_CACHE", "cache")
    improve, calls = solver._improve, []
    monkeypatch.setattr(solver, "_improve", lambda *given: calls.append(1) or improve(*given))

    def passes():
        calls.clear()
        # Whoever first throws a head wins, and the opener does so two times in three.
        solution = solver.solve.__wrapped__(Model(2, ((2, 0.5),), 0.5, 0))
        assert solution.starting == pytest.approx(np.full((2, 2), 2 / 3))
        return len(calls)

    return passes


@pytest.mark.parametrize("damage", [b"", b"short", bytes(32), b"\xff" * 32])
def test_a_solution_is_cached_and_a_damaged_one_is_mended(passes, damage):
    assert (passes() > 1, passes()) == (True, 1)
    [file] = Path("cache/solutions").iterdir()
    file.write_bytes(damage)
    assert (passes() > 1, passes()) == (True, 1)


def test_a_cache_that_cannot_be_written_is_done_without(passes, write):
    write("cache", "a file, not a folder")
    assert passes() == passes() > 1
