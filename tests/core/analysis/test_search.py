from statistics import mean

import pytest

from croupier import Action, Choice, Game, Host, Result
from croupier.analysis.chances import find_values
from croupier.analysis.mistakes import judge_decisions
from croupier.analysis.search import SEARCH
from croupier.rules.compose import compose

TAKES = [Action("take", count) for count in (1, 2, 3)]


class Nim(Game):
    """Whoever takes the last of ten sticks wins. The opener can force it."""

    id = "nim"

    def actions(self):
        return TAKES

    def start(self):
        self.sticks, self.taker = 10, 0
        return Choice(0, TAKES, self.took)

    def took(self, action):
        self.sticks -= action.args[0]
        if not self.sticks:
            return Result([1, 2] if self.taker == 0 else [2, 1])
        self.taker = self.left(self.taker)
        return Choice(self.taker, TAKES[: self.sticks], self.took)

    def view(self, seat):
        return {"sticks": self.sticks}


def flawless(turn):
    return f"take {int(turn.view.sticks) % 4 or 1}"


def wins(replays):
    assert not any(replay.faults or replay.void for replay in replays)
    return sum(replay.places[0] == 1 for replay in replays) / len(replays)


def test_it_finds_the_forced_win_in_a_strangers_game(play):
    assert wins(play(compose(Nim, [], {}, 2), ["search:playouts=600", flawless], 5)) == 1


def test_it_beats_random_where_there_are_dice(host, play):
    assert wins(play(host.ruleset("horses"), ["search:playouts=40", "random"], 25)) > 0.65


def test_by_perfect_play_its_decisions_cost_far_less_than_random_ones(host, play):
    ruleset = host.ruleset("pig", ["one-die"], {"goal": 50})
    values, replays = find_values(host, ruleset), play(ruleset, ["search", "random"], 8)
    searched, unthinking = (
        mean(each.loss for replay in replays for each in judge_decisions(values, replay, seat))
        for seat in (0, 1)
    )
    assert searched < unthinking / 3


@pytest.mark.parametrize("game", Host().names("game"))
def test_it_plays_every_game_and_repeats_itself(host, play, game):
    ruleset = host.ruleset(game)
    SEARCH.prepare(ruleset)
    bots = ["search:playouts=4"] + ["random"] * (ruleset.seats - 1)
    [first], [second] = play(ruleset, bots), play(ruleset, bots)
    assert first == second
    assert not (first.faults)
    assert not (first.void)


def test_a_secret_stays_secret(host, play):
    """The second seat at Pennies would win every round if it could see the first's coin."""
    ruleset = host.ruleset("pennies", [], {"rounds": 1})
    assert 0.4 < wins(play(ruleset, ["random", "search"], 400)) < 0.6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rival", "matches", "least"),
    [("liars-dice", "random", 100, 0.8), ("pig", "baseline", 60, 0.45)],
)
def test_it_is_as_strong_as_the_manual_says(croupier, game, rival, matches, least):
    duel = croupier.json("duel", game, "search", rival, "--matches", matches, "--seed", 1)
    assert (duel["win_share_interval"][0] > least, duel["faults"]) == (True, [])


@pytest.mark.parametrize("playouts", ["0", "2.5", "1000000000"])
def test_a_bad_budget_is_refused_before_play(croupier, playouts):
    line = croupier.refusal("play", "pig", f"search:playouts={playouts}", "random")
    assert "`playouts` must be a whole number from 1 to 100,000" in line
