import math
from dataclasses import replace
from functools import partial
from statistics import fmean, variance

import pytest

from croupier import Host, InputError, Replay, Result, State, odds
from croupier.analysis.chances import winning_chances
from croupier.analysis.luck import luck_of, values_for_luck
from croupier.engine.dice import Secret
from croupier.engine.steps import Chose, Rolled

VALUES = """
    from croupier import Values, hookimpl

    class Mine(Values):
        def chances(self, game, waiting): return {chances}
        def after_roll(self, game, rolls): return {after}

    @hookimpl
    def register_values(): return {{"high-card": Mine}}
"""


@pytest.fixture
def valued(write, data):
    def valued(chances, after=None):
        file = write("mine.py", VALUES.format(chances=chances, after=after))
        return Host([data / "odd_games.py", file])

    return valued


def every_match(state, steps=(), chance=1.0):
    """Yield every way in which a game without decisions can go, with its chance."""
    wait, ruleset = state.waiting, state.ruleset
    if isinstance(wait, Result):
        yield Replay(ruleset.game, (), {}, ruleset.seats, steps, wait.places), chance
        return
    for faces, each in odds(wait.dice, wait.sides).items():
        after = state.copy()
        after.roll(faces)
        yield from every_match(after, (*steps, Rolled(wait.seat, faces)), chance * each)


@pytest.mark.parametrize(
    ("chances", "after"),
    [
        ("[sum(game.cards) ** 2, -7, len(game.cards)]", None),
        ("[0, 0, 0]", "[[card**3, 1, -card] for card, in rolls]"),
    ],
)
def test_luck_averages_exactly_nothing_however_wrong_the_values(valued, chances, after):
    host = valued(chances, after)
    ruleset = host.ruleset("high-card", seats=3)
    meter = partial(luck_of, values_for_luck(host, ruleset))
    lucks = [(meter(replay), chance) for replay, chance in every_match(State(ruleset))]
    assert len(lucks) == 7 * 6 * 5
    assert max(luck[0] for luck, _ in lucks) > 10
    for seat in range(3):
        assert math.fsum(luck[seat] * p for luck, p in lucks) == pytest.approx(0, abs=1e-9)


def test_between_perfect_bots_the_result_is_all_luck(host, play):
    ruleset = host.ruleset("pig")
    meter = partial(luck_of, values_for_luck(host, ruleset))
    for replay in play(ruleset, ["perfect", "perfect"], 20):
        skill = [
            (place == 1) - luck for place, luck in zip(replay.places, meter(replay), strict=True)
        ]
        assert skill == pytest.approx([0.519559, 0.480441], abs=1e-6)


@pytest.mark.parametrize(("first", "second", "share"), [(20, 10, 0.567352), (25, 20, None)])
@pytest.mark.slow
def test_pig_needs_a_tenth_of_the_matches(host, play, first, second, share):
    ruleset, bots = host.ruleset("pig"), [f"hold-at:limit={limit}" for limit in (first, second)]
    meter = partial(luck_of, values_for_luck(host, ruleset))
    seated = [(replay, 0) for replay in play(ruleset, bots, 500)]
    seated += [(replay, 1) for replay in play(ruleset, bots[::-1], 500, Secret.new("other"))]
    wins = [float(replay.places[seat] == 1) for replay, seat in seated]
    skills = [(replay.places[seat] == 1) - meter(replay)[seat] for replay, seat in seated]
    assert variance(wins) / variance(skills) > 10
    if share:
        assert fmean(skills) == pytest.approx(share, abs=3 * math.sqrt(variance(skills) / 1000))


def test_luck_stops_at_the_first_fault(host, play):
    def falters(turn):
        return "roll" if turn.view.turn_total < 15 else "nonsense"

    ruleset = host.ruleset("pig")
    meter = partial(luck_of, values_for_luck(host, ruleset))
    [replay] = play(ruleset, ["hold-at", falters])
    until = replace(replay, steps=replay.steps[: replay.faults[0].step], faults=())
    assert meter(replay) == meter(until) != meter(replace(replay, faults=()))
    assert meter(replay) != (0, 0) == meter(*play(ruleset, ["hold-at", None]))


def test_chances_run_from_the_start_to_the_result(host, play):
    [replay] = play("pig", ["hold-at", "random"])
    chances = winning_chances(host, replay)
    assert len(chances) == len(replay.steps) + 1
    assert chances[0] == pytest.approx((0.519559, 0.480441), abs=1e-6)
    assert chances[-1] == tuple(place == 1 for place in replay.places)
    for step, before, after in zip(replay.steps, chances, chances[1:], strict=False):
        assert isinstance(step, Rolled) or after[step.seat] <= before[step.seat] + 1e-12


@pytest.mark.parametrize(("game", "seats"), [("pennies", 2), ("pig", 3)])
def test_without_values_there_is_neither(host, play, game, seats):
    assert values_for_luck(host, host.ruleset(game, seats=seats)) is None
    assert winning_chances(host, *play(game, ["random"] * seats)) is None


@pytest.mark.parametrize(
    ("chances", "after", "error"),
    [
        ("1 / 0", None, r"ZeroDivisionError: division by zero \(mine.py, line 5\)"),
        ("[0.5]", None, "not a number for each of 2 seats"),
        ("[float('nan'), 0]", None, "not a number for each of 2 seats"),
        ("[0, 0]", "[[0, 0]]", "1 answers for 7 rolls"),
        ("[0, 0]", "[[0] for _ in rolls]", "not a number for each of 2 seats"),
        ("[0, 0]", "[[1e999, 0] for _ in rolls]", "not a number for each of 2 seats"),
    ],
)
def test_values_that_fail_are_named(valued, play, chances, after, error):
    host = valued(chances, after)
    ruleset = host.ruleset("high-card")
    with pytest.raises(InputError, match=f"the values of `high-card` failed: .*{error}"):
        luck_of(values_for_luck(host, ruleset), *play(ruleset, ["random"] * 2))


@pytest.mark.parametrize("step", [Rolled(0, (7, 1)), Rolled(1, (2, 2)), Chose(0, "roll", 2)])
def test_a_replay_that_breaks_the_rules_is_refused(host, step):
    with pytest.raises(InputError, match="does not follow the rules"):
        luck_of(
            values_for_luck(host, host.ruleset("pig")), Replay("pig", (), {}, 2, [step], (1, 2))
        )


@pytest.mark.parametrize(
    ("hook", "answer", "error"),
    [
        ("register_values", "[Values]", "must return a dict"),
        ("register_values", "{'pig': print}", "subclasses of Values"),
        ("register_pictures", "{'pig': 3}", "game ids to functions"),
    ],
)
def test_a_wrong_answer_to_a_hook_is_explained(write, hook, answer, error):
    file = write("bad.py", f"from croupier import *\n@hookimpl\ndef {hook}(): return {answer}")
    assert error in Host([file]).plugins[-1].error


def test_two_plugins_with_values_for_one_game_clash(write):
    source = VALUES.format(chances=0, after=0).replace("high-card", "pig")
    host = Host([write("mine.py", source)])
    with pytest.raises(InputError, match=r"claimed by both `pig` .* and `mine.py`"):
        values_for_luck(host, host.ruleset("pig"))
