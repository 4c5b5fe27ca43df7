from collections import Counter
from random import Random

import pytest

from croupier import Choice, Host, InputError, Result, State
from croupier.engine.position import random_by_kind
from croupier.lookahead.sampler import Sampler
from croupier.lookahead.worlds import Knowledge

GUESSER = """
    from croupier import HouseRule, hookimpl
    from croupier_dice.liars_dice import LiarsDice

    class Guess(HouseRule, LiarsDice):
        name = "guess"

        def guess_hidden_steps(self, seat, history, rng):
            return [{} for step in history if not (step.faces or step.action)]

    @hookimpl
    def register_house_rules():
        return [Guess]
"""


@pytest.fixture
def host(data, root):
    examples = ["boards_and_cards/hearts.py", "kuhn_poker/kuhn_poker.py"]
    files = [data / "odd_games.py", data / "whist.py", *(root / "examples" / e for e in examples)]
    return Host(files)


def decisions(ruleset, seed):
    """Yield the state at each decision of a random match."""
    state, rng = State(ruleset), Random(seed)
    while not isinstance(wait := state.waiting, Result):
        if isinstance(wait, Choice):
            yield state
            state.choose(random_by_kind(wait.legal, rng))
        else:
            state.random_step(rng)


def worlds(state, seat, count, seed=0):
    sampler, rng = Sampler(Knowledge.of(state, seat)), Random(seed)
    return [sampler.sample(rng) for _ in range(count)]


def everything(state):
    return [state.history(seat) for seat in range(state.ruleset.seats)]


def bidding(ruleset, theirs):
    state = State(ruleset)
    for step in [theirs, (6, 5, 5, 2, 1), "bid 2 3"]:
        state.take(step)
    return state


@pytest.mark.parametrize(
    ("game", "rules", "seats", "every"),
    [
        ("pig", [], 2, 20),
        ("liars-dice", [], 2, 1),
        ("liars-dice", ["perudo"], 3, 9),
        ("confidence", [], 3, 9),
        ("pennies", [], 2, 1),
        ("kuhn-poker", [], 2, 1),
        ("hearts", [], 4, 5),
        ("whist", [], 4, 7),
    ],
)
def test_a_world_agrees_with_all_that_the_seat_knows_and_can_be_played_out(
    host, game, rules, seats, every
):
    checked = 0
    for number, state in enumerate(decisions(host.ruleset(game, rules, seats=seats), 1)):
        if number % every == 0 and number < 60:
            seat = state.waiting.seat
            for world in worlds(state, seat, 2):
                assert world.history(seat) == state.history(seat)
                assert (world.view(seat), world.waiting.seat) == (state.view(seat), seat)
                assert list(world.waiting.legal) == list(state.waiting.legal)
                assert len(world.playout(Random(0)).places) == seats
                checked += 1
    assert checked


def test_the_worlds_are_the_same_whatever_the_rival_holds(host, play):
    ruleset, seen = host.ruleset("liars-dice"), {}

    def look(turn):
        turn.rng.seed(7)
        sampled = [everything(turn.sample()) for _ in range(5)]
        seen.setdefault(repr(turn.history), {})[turn.match] = sampled
        return "challenge"

    one_die = host.ruleset("liars-dice", options={"dice": 1})
    replays = play(one_die, [lambda turn: "bid 2 1", look], 60)
    for by_match in seen.values():
        assert len({replays[match - 1].steps[0].faces for match in by_match}) > 1
        assert len(set(map(repr, by_match.values()))) == 1
    first, second = (bidding(ruleset, (face,) * 5) for face in (3, 4))
    assert [*map(everything, worlds(first, 1, 20))] == [*map(everything, worlds(second, 1, 20))]


def test_the_cards_of_a_world_do_not_depend_on_the_real_hands(host):
    *_, state = (
        each.copy()
        for each, _ in zip(decisions(host.ruleset("hearts"), 3), range(28), strict=False)
    )
    seat = state.waiting.seat
    sampled = worlds(state, seat, 6)
    assert everything(sampled[0]) != everything(state)
    assert [*map(everything, worlds(sampled[0], seat, 6))] == [*map(everything, sampled)]
    assert len({repr(everything(world)) for world in sampled}) > 3


def test_hidden_dice_are_drawn_fairly(host):
    sampled = worlds(bidding(host.ruleset("liars-dice"), (3,) * 5), 1, 1200)
    counts = Counter(face for world in sampled for face in world.view(0).dice)
    assert sum((count - 1000) ** 2 / 1000 for count in counts.values()) < 20.5  # p = 0.001
    assert len(counts) == 6


def test_changing_a_world_changes_no_other(play):
    def meddle(turn):
        before = turn.sample().view(turn.seat)
        turn.sample().choose("hold")
        assert turn.sample().view(turn.seat) == before == turn.view
        return "hold"

    [replay] = play("pig", [meddle, "random"])
    assert not replay.faults


def test_a_game_can_guess_for_itself(croupier, write):
    file = write("guess.py", GUESSER.format("(4,) * step.dice"))
    ruleset = Host([file]).ruleset("liars-dice", ["guess"])
    assert worlds(bidding(ruleset, (3,) * 5), 1, 1)[0].view(0).dice == [4] * 5
    options = ["--plugin", file, "--rule", "guess", "--matches", 2]
    assert croupier.json("check", "game", "liars-dice", *options)["why_no_sample"] is None


@pytest.mark.parametrize(
    ("guess", "reason"), [("(9,) * step.dice", "none of 100 answers"), ("1 / 0", "ZeroDivision")]
)
def test_check_game_finds_bad_guesses(croupier, write, guess, reason):
    options = ["--plugin", write("guess.py", GUESSER.format(guess)), "--rule", "guess"]
    failure = croupier.json("check", "game", "liars-dice", *options, "--matches", 2, code=1)
    assert failure["failure"]["check"] == "sample"
    assert reason in failure["failure"]["reason"]


def test_a_game_that_hides_its_history_says_why_it_cannot_be_sampled(croupier, host):
    pytest.importorskip("pyspiel")
    state = next(decisions(host.ruleset("openspiel", options={"game": "kuhn_poker"}), 0))
    with pytest.raises(InputError, match="keeps even the number of its steps secret"):
        worlds(state, 0, 1)
    done = croupier("check", "game", "openspiel", "--set", "game=kuhn_poker", "--matches", 2)
    assert "passed every check" in done.stdout
    assert "Bots cannot always look ahead" in done.stdout


def test_a_history_with_forced_choices_can_be_played_into_a_state(host, play):
    ruleset, forced = host.ruleset("dice-traders"), []

    def rebuild(turn):
        state = State.after(ruleset, turn.history)
        assert (state.view(turn.seat), tuple(state.waiting.legal)) == (turn.view, turn.legal)
        forced.append(len(turn.history) - state.steps_taken)
        return turn.legal[0]

    [replay] = play(ruleset, [rebuild, "random", "random"])
    assert not replay.faults
    assert max(forced) > 5
