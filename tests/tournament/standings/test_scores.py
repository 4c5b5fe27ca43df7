"""Ranking by mean score."""

import shutil
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from croupier_tournament.standings.ratings import Wins
from croupier_tournament.standings.results import read_results
from croupier_tournament.standings.scores import Bounds, MeanScores
from croupier_tournament.store.queries import Store

STRATEGIES = ["tft", "tf2t", "grim", "pavlov", "alld", "random"]


@pytest.fixture
def dilemma(croupier, league, data):
    shutil.copy(data / "ipd.py", "ipd.py")

    def dilemma(bots, rank_by="score", rounds=20, more=(), db="league.db", **keys):
        games = [{"id": "ipd", "rank_by": rank_by, "options": {"rounds": rounds}}, *more]
        file = league(bots, games, plugins=["ipd.py"], **keys)
        return croupier.json("league", "run", file, "--db", db, "--workers", 1)

    return dilemma


def rows_of(document, game=0):
    return {row["bot"]: row for row in document["games"][game]["standings"]}


def test_the_dilemma_is_ranked_by_mean_score_and_a_league_can_change_its_mind(dilemma, croupier):
    bots = {name: name for name in STRATEGIES}
    assert next(iter(rows_of(dilemma(bots, "wins")))) == "alld"
    result = dilemma(bots)
    assert (result["played"], result["changes"][0]["now"]) == (0, "score")
    [game], rows = result["games"], rows_of(result)
    scores = {name: [] for name in STRATEGIES}
    for line in croupier.exported():
        for bot, score in zip(line["bots"], line["scores"], strict=True):
            scores[bot].append(score)
    means = {name: np.mean(each) for name, each in scores.items()}
    assert {name: row["mean_score"] for name, row in rows.items()} == pytest.approx(means)
    assert list(rows) == sorted(means, key=means.get, reverse=True)
    assert rows["grim"]["rank"] < rows["tft"]["rank"] < rows["alld"]["rank"]
    assert (game["rank_by"], rows["grim"]["rating"]) == ("score", None)
    at, pairs = list(rows).index, game["head_to_head"]["mean_score"]
    assert (pairs[at("tft")][at("alld")], pairs[at("alld")][at("tft")]) == (19, 24)
    assert "the mean score of the row's bot" in croupier("league", "standings", "league.db").stdout


def test_a_crash_scores_less_than_playing_on_at_random(dilemma, write):
    write(
        "quit.py",
        "def choose(turn, late=0): return 'defect' if len(turn.view.past) < late else None",
    )
    bots = {"quits": {"use": "quit.py:late=19", "trusted": True}, "stays": "alld", "tft": "tft"}
    result = dilemma(bots)
    rows, lowest = rows_of(result), result["games"][0]["fault_score"]
    assert (rows["quits"]["mean_score"], rows["quits"]["rank"]) == (lowest, 3)
    assert lowest <= 19


@pytest.mark.parametrize("against", [[], ["random"]])
def test_the_overall_table_goes_by_score_too(dilemma, against):
    more = [{"id": "ipd", "rank_by": "score", "options": {"rounds": 30}}]
    result = dilemma({name: name for name in STRATEGIES}, more=more, against=against)
    overall = {row["bot"]: row["by_game"][0] for row in result["overall"]["standings"]}
    assert sorted(overall, key=overall.get, reverse=True) == [
        b for b in rows_of(result) if b in overall
    ]
    assert all(0 < points < 1 for points in overall.values())
    assert "played for score" in result["overall"]["method"]


def test_a_game_without_scores_cannot_be_ranked_by_them(croupier, league):
    file = league({"a": "random", "b": "random"}, [{"id": "liars-dice", "rank_by": "score"}])
    assert "keeps no scores, so bots cannot be ranked" in croupier.refusal("league", "run", file)
    file = league({"a": "random", "b": "random"}, [{"id": "pig", "rank_by": "points"}])
    assert "line 7: unknown ranking `points`" in croupier.refusal("league", "run", file)


def test_a_season_keeps_its_history_and_compares_versions_by_score(course, croupier):
    course.terms(games=[{"id": "pig", "options": {"goal": 80}, "rank_by": "score"}], meetings=60)
    for source in (course.bot(15), "def choose(turn): return 'roll'"):
        course.import_(ants=source)
        course.run()
    [team] = croupier.json("season", "history", "league.db", "ants")["teams"]
    now = rows_of(croupier.json("league", "standings", "league.db"))["ants"]["mean_score"]
    assert (team["ratings"][-1]["rating"], team["ratings"][-1]["rank_by"]) == (now, "score")
    told = croupier("season", "history", "league.db", "ants").stdout
    assert "Version 2 is clearly worse than version 1: its mean score differs by -" in told


@pytest.mark.parametrize(("meetings", "plays"), [(4, 1), (20, 2), (200, 1)])
@pytest.mark.parametrize("noise", ["normal", "skewed"])
def test_intervals_cover_the_truth_however_much_the_rivals_differ(meetings, plays, noise):
    random, bots, covered, false_alarms, runs = np.random.default_rng(1), 4, 0, 0, 300
    tables = np.repeat(list(permutations(range(bots), 2)), meetings // 2 // plays, axis=0)
    deals = np.arange(len(tables)).repeat(plays)
    tables = np.stack([np.roll(tables, by, axis=1) for by in range(plays)], axis=1).reshape(-1, 2)
    wins = Wins(tables, np.zeros(tables.shape, bool), deals)
    # Each bot does 3 better against the next than against the one before, and all are equal.
    expected = 3.0 * ((tables[:, ::-1] - tables) % bots - 2)
    draw = random.normal if noise == "normal" else lambda size: random.exponential(size=size) - 1
    for _ in range(runs):
        scores = expected + 5 * draw(size=(deals[-1] + 1, 2))[deals] + draw(size=tables.shape)
        means = MeanScores.of(wins, scores, bots, Bounds(scores.min(), scores.max())).means
        covered += sum(low < 0 < high for low, high in map(means.interval, range(bots)))
        false_alarms += means.significantly_above().any()
    assert 0.935 < covered / bots / runs < (0.975 if meetings == 200 else 1)
    assert false_alarms / runs < 0.075


def noisy(strategy, slips):
    """Write a bot that plays a strategy of the dilemma, but sometimes moves at random."""
    return f"""
        from ipd import {strategy}

        def choose(turn):
            return turn.rng.choice(turn.legal) if turn.rng.random() < {slips} else {strategy}(turn)
    """


@pytest.mark.slow
def test_the_dilemmas_intervals_cover_the_long_run_means(dilemma, write):
    """One long league is cut into 60 short ones, each of which has its own intervals."""
    names = STRATEGIES[:-1]
    bots = {n: {"use": str(write(f"{n}_bot.py", noisy(n, 0.1))), "trusted": True} for n in names}
    dilemma(bots, rounds=5, meetings=2400)
    with Store.reading(Path("league.db")) as store:
        [(id, (ruleset, _))] = store.rulesets().items()
        results = read_results(store, id, ruleset, list(store.field(ruleset)))

    def means(rows):
        return MeanScores.of(results.wins.part(rows), results.scores[rows], 5, results.bounds).means

    truths, covered = means(slice(None)).values, []
    for start in range(0, 24_000, 400):
        intervals = map(means(slice(start, start + 400)).interval, range(5))
        covered += [
            low < truth < high for (low, high), truth in zip(intervals, truths, strict=True)
        ]
    assert 0.93 < np.mean(covered) < 0.99
