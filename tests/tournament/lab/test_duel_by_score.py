"""Duels and balance reports of games that are played for score."""

from functools import partial

import numpy as np
import pytest

from croupier import Action, Choice, Game, Host, Result, Roll
from croupier.rules.compose import compose
from croupier_tournament import run_balance, run_duel
from croupier_tournament.cli.lab_text import duel_lines
from croupier_tournament.lab.stopping_rule import FIRST_BATCH, LeadEstimate
from croupier_tournament.standings.scores import Bounds


@pytest.fixture
def host(root, data):
    return Host([root / "examples/kuhn_poker/kuhn_poker.py", data / "ipd.py"])


def always_bets(turn):
    return "bet" if "bet" in turn.legal else "call"


def test_the_equilibrium_beats_always_betting_at_kuhn_poker_although_it_wins_less(host):
    by_score = run_duel("kuhn-poker", "baseline", always_bets, host=host, seed="test")
    assert (by_score["verdict"], by_score["rank_by"]) == ("first", "score")
    low, high = by_score["mean_score_interval"]
    assert low < 1 / 9 < high
    assert (by_score["score_range"], by_score["score_range_declared"]) == ([-2, 2], True)
    by_wins = run_duel(
        "kuhn-poker", "baseline", always_bets, host=host, seed="test", rank_by="wins"
    )
    assert (by_wins["verdict"], by_wins["mean_score"]) == ("second", None)


def test_a_fault_scores_the_bottom_of_the_declared_range(host):
    report = run_duel("kuhn-poker", lambda turn: None, "baseline", host=host, matches=8)
    assert (report["mean_score"], report["fault_score"]) == (-2, -2)


def test_a_duel_says_what_range_it_assumes_if_the_game_does_not(croupier, data):
    duel = ("duel", "ipd", "tft", "alld", "--plugin", data / "ipd.py", "--set", "rounds=10")
    report = croupier.json(*duel, "--rank-by", "score", "--field", "grim")
    assert (report["verdict"], report["mean_score"], report["second_mean_score"]) == (
        "first",
        30,
        14,
    )
    assert "assumes scores from -1.5 to 40.5" in " ".join(duel_lines(report))


def test_a_game_for_one_seat_is_duelled_on_the_same_dice():
    class Reroll(Game):
        id, seat_counts = "reroll", (1,)

        def actions(self):
            return [Action("keep"), Action("again")]

        def start(self):
            self.face = 0
            return Roll(0, 1, self.rolled)

        def rolled(self, faces):
            [self.face] = faces
            return Choice(0, self.actions(), self.chose)

        def chose(self, action):
            return (
                Result([1], [self.face]) if action == "keep" else Roll(0, 1, partial(Result, [1]))
            )

        def view(self, seat):
            return {"face": self.face}

    def careful(turn):
        return "keep" if turn.view.face > 3 else "again"

    ruleset = compose(Reroll, [], {}, None)
    report = run_duel(ruleset, careful, "random", seed="test")
    low, high = report["lead_interval"]
    assert (report["verdict"], low < 4.25 - 3.5 < high) == ("first", True)
    same = run_duel(ruleset, careful, careful, matches=60)
    assert same["mean_score"] == same["second_mean_score"] > 3


def test_balance_finds_the_known_value_of_kuhn_poker(host):
    report = run_balance("kuhn-poker", matches=6000, seed="test", host=host)
    low, high = report["scores_by_seat_intervals"][0]
    assert low < -1 / 18 < high < 0
    assert report["skill_lead_interval"][0] > 0


def test_search_plays_for_its_own_score_when_that_is_what_counts(croupier, write):
    source = """
        from croupier import *

        class Spite(Game):
            id = "spite"
            def actions(self): return [Action("share"), Action("spoil")]
            def start(self): return Choice(0, self.actions(), self.chose)
            def chose(self, action): return Result.by_score([8, 9] if action == "share" else [1, 0])
            def view(self, seat): return {}

        @hookimpl
        def register_games(): return [Spite]
    """
    write("spite.py", source)
    for rank_by, scores in [("wins", [1, 0]), ("score", [8, 9])]:
        games = f'{{id = "spite", rank_by = "{rank_by}"}}'
        bots = '[{name = "a", use = "search"}, {name = "b", use = "search"}]'
        write(
            f"{rank_by}.toml", f'plugins = "spite.py"\nmeetings = 4\ngame = {games}\nbot = {bots}'
        )
        croupier("league", "run", f"{rank_by}.toml", "--workers", 2)
        assert [line["scores"] for line in croupier.exported(f"{rank_by}.db")] == [scores] * 4


SCORES = {
    "normal": lambda rng, n: rng.normal(100, 20, n).round(),
    "a long tail": lambda rng, n: rng.lognormal(0, 1, n).round(1),
    "a rare prize": lambda rng, n: rng.choice([0.0, 1, 50], n, p=[0.5, 0.48, 0.02]),
}


@pytest.mark.parametrize("runs", [20, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", SCORES)
def test_equal_bots_are_seldom_called_different_under_an_assumed_range(kind, runs):
    rng, wrong = np.random.default_rng(2), 0
    for _ in range(runs):
        scores, batch = np.zeros((2, 0)), FIRST_BATCH
        while True:
            scores = np.hstack([scores, SCORES[kind](rng, (2, batch))])
            seen = Bounds(scores.min(), scores.max())
            found = LeadEstimate.of(
                np.subtract(*scores), seen.width / 100, width=seen.widened().width
            )
            if found.verdict != "undecided":
                break
            batch = found.next_batch()
        wrong += found.verdict != "even"
    assert wrong <= 0.05 * runs
