import json
import math
from pathlib import Path

import pytest

from croupier import Host, Result, Roll, State, odds
from croupier.analysis.luck import luck_of
from croupier.engine.steps import Chose, Rolled
from croupier.replays.replay import Replay
from croupier_tournament import run_duel
from croupier_tournament.learn.file import use_values

pytest.importorskip("sklearn")

SHORT_PIG = ["pig", "--set", "goal=20", "--seats", 3]


@pytest.fixture(scope="session")
def learned_files():
    return {}


@pytest.fixture
def learn(croupier, learned_files):
    """Write values.json, and return what `learn` reported. Each is fitted once in a process."""

    def learn(*arguments):
        if arguments not in learned_files:
            report = croupier.json("learn", *arguments, "--out", "values.json", "--seed", 1)
            learned_files[arguments] = report, Path("values.json").read_bytes()
        report, content = learned_files[arguments]
        Path("values.json").write_bytes(content)
        return report

    return learn


@pytest.fixture
def pig_league(croupier, league, learn):
    learn(*SHORT_PIG, "--matches", 1500)
    bots = {"timid": "hold-at:limit=1", "b": "baseline", "r": "random"}
    croupier(
        "league",
        "run",
        league(bots, [{"id": "pig", "options": {"goal": 20}, "seats": 3}], meetings=90),
    )


def every_match(state, choose, steps=(), chance=1.0):
    if isinstance(wait := state.waiting, Result):
        ruleset = state.ruleset
        yield Replay(ruleset.game, (), ruleset.options, ruleset.seats, steps, wait.places), chance
        return
    for value, odd in (
        odds(wait.dice, wait.sides) if isinstance(wait, Roll) else {choose(wait): 1}
    ).items():
        step = (
            Rolled(wait.seat, value)
            if isinstance(wait, Roll)
            else Chose(wait.seat, value, len(wait.legal))
        )
        (following := state.copy()).apply(step)
        yield from every_match(following, choose, (*steps, step), chance * odd)


def test_values_from_the_wrong_bots_have_a_luck_of_exactly_nothing_on_average(learn):
    learn("liars-dice", "--set", "dice=2", "--matches", 2000)
    use_values(host := Host(), ["values.json"])
    [values] = host.learned_values.values()
    matches = list(
        every_match(State(values.ruleset), lambda wait: wait.legal[len(wait.legal) // 2])
    )
    lucks = [(luck_of(values, replay)[0], chance) for replay, chance in matches]
    assert len(lucks) == 21 * 21
    assert max(abs(luck) for luck, _ in lucks) > 0.2
    assert math.fsum(luck * chance for luck, chance in lucks) == pytest.approx(0, abs=1e-5)


@pytest.mark.slow
def test_values_from_the_wrong_bots_bias_no_duel_and_add_no_noise(learn):
    """A roll of five dice has too many outcomes to list, so these are sampled."""
    learn("liars-dice", "--matches", 4000)
    bots, options = ("reader", "baseline"), {"matches": 3000, "seed": "1"}
    duel = run_duel("liars-dice", *bots, values="values.json", **options)
    low, high = duel["win_share_interval"]
    assert low < duel["raw_win_share"] < high
    assert duel["luck_saving"] > 0.97
    lucky = run_duel(
        "liars-dice", "baseline", "baseline", field="random", values="values.json", **options
    )
    assert lucky["win_share"] == pytest.approx(lucky["raw_win_share"], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "matches", "least"),
    [
        ("horses", 8000, 4),
        ("liars-dice", 8000, 1.5),
        pytest.param("dice-traders", 3000, 2, marks=pytest.mark.rehearsal),
    ],
)
def test_the_savings_reach_their_targets(learn, game, matches, least):
    assert learn(game, "--matches", matches)["luck_saving"] > least


def test_a_duel_reports_its_saving_in_matches_and_in_time(croupier, learn):
    report = learn(*SHORT_PIG, "--matches", 1500)
    assert 0 < report["luck_time_saving"] < report["luck_saving"]
    command = ["duel", *SHORT_PIG, "hold-at:limit=15", "random", "--matches", 200, "--seed", 1]
    duel, plain = croupier.json(*command, "--values", "values.json"), croupier.json(*command)
    assert (duel["raw_win_share"], plain["luck_removed"]) == (plain["win_share"], False)
    assert duel["luck_saving"] > 3
    assert 0 < duel["luck_time_saving"] < duel["luck_saving"]
    assert "times as long" in croupier(*command, "--values", "values.json").stdout


def test_the_standings_and_the_viewer_use_them(croupier, pig_league):
    [game] = croupier.json("league", "standings", "league.db", "--values", "values.json")["games"]
    for row in game["standings"]:
        (low, high), plain = row["win_share_without_luck_interval"], row["win_share_interval"]
        assert high - low < 0.8 * (plain[1] - plain[0])
        assert plain[0] < row["win_share_without_luck"] < plain[1]
    croupier("report", "league.db", "--out", "site", "--values", "values.json")
    assert "come from learned values" in next(Path("site").glob("match-*.html")).read_text("utf-8")


def test_a_review_says_that_they_are_learned_and_how_far_to_trust_them(croupier, pig_league):
    command = ["review", "league.db", "--values", "values.json"]
    timid, baseline = (croupier.json(*command, bot)["games"][0] for bot in ("timid", "b"))
    assert timid["loss_per_match"] > 3 * baseline["loss_per_match"]
    assert (timid["costliest"][0]["action"], timid["costliest"][0]["best"]) == ("hold", "roll")
    assert min(each["loss"] for each in timid["costliest"]) >= timid["learned"]["noise"] > 0
    text = croupier(*command, "timid").stdout
    assert "learned from 1,500 matches of `baseline`" in text
    assert "of the predicted gain or loss came true" in text


def test_a_review_does_not_use_what_was_hidden_from_the_bot(croupier, learn):
    """The two matches differ only in the rival's dice, and so in who won."""
    learn("liars-dice", "--set", "dice=2", "--matches", 2000)
    reviews = []
    for theirs, places in [([6, 6], [1, 2]), ([1, 2], [2, 1])]:
        steps = [
            {"seat": 0, "roll": theirs},
            {"seat": 1, "roll": [6, 6]},
            {"seat": 0, "action": "bid 2 1", "choices": 18},
            {"seat": 1, "action": "bid 4 5", "choices": 18},
            {"seat": 0, "action": "challenge", "choices": 2},
        ]
        match = {"game": "liars-dice", "options": {"dice": 2}, "players": 2, "places": places}
        Path("m.jsonl").write_text(json.dumps(match | {"steps": steps, "bots": ["a", "b"]}))
        reviews += croupier.json("review", "m.jsonl", "b", "--values", "values.json")["games"]
    assert reviews[0] == reviews[1]
    assert (reviews[0]["mistakes"], reviews[0]["unjudged"]) == (1, 0)


@pytest.mark.slow
def test_a_game_for_score_has_the_luck_taken_out_of_its_scores(croupier, league, learn):
    for_score, values = ["ship-captain-crew", "--rank-by", "score"], ["--values", "values.json"]
    learn(*for_score, "--matches", 400)
    duel = croupier.json(
        "duel", *for_score, "baseline", "random", "--matches", 200, "--seed", 1, *values
    )
    assert duel["luck_saving"] > 2
    assert duel["mean_score"] != duel["raw_mean_score"]
    games = [{"id": "ship-captain-crew", "rank_by": "score"}]
    croupier("league", "run", league({"b": "baseline", "r": "random"}, games, meetings=20))
    best, worst = croupier.json("league", "standings", "league.db", *values)["games"][0][
        "standings"
    ]
    assert best["mean_score_without_luck"] > worst["mean_score_without_luck"]
    assert (
        "mean_score_without_luck_low"
        in croupier("league", "standings", "league.db", "--csv", *values).stdout
    )
    assert " in score per match" in croupier("review", "league.db", "r", *values).stdout
    assert "--rank-by wins" in croupier.refusal("duel", for_score[0], "baseline", "random", *values)


@pytest.mark.filterwarnings("default")
def test_ctrl_c_in_the_middle_of_a_fit_writes_nothing(croupier, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPRegressor._backprop", interrupt)
    croupier("learn", "liars-dice", "--matches", 50, "--out", "values.json", code=130)
    assert list(Path().iterdir()) == []


def test_values_for_other_rules_are_refused(croupier, learn):
    learn(*SHORT_PIG, "--matches", 1500)
    line = croupier.refusal("duel", "pig", "baseline", "random", "--values", "values.json")
    assert "values.json has values for pig (goal=20, seats=3), and not for pig (goal=100" in line


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: b"cos\nsystem\n(S'touch ran'\ntR.",
        lambda file: json.dumps(file).encode()[:5000],
        lambda file: json.dumps(file | {"features": ["one"]}).encode(),
        lambda file: json.dumps(file | {"seats": 2}).encode(),
        lambda file: json.dumps(
            file | {"layers": [{"weights": [[math.nan]], "biases": [0]}]}
        ).encode(),
        lambda file: b"[" * 100_000,
    ],
)
def test_a_damaged_file_is_refused_and_runs_nothing(croupier, learn, damage):
    learn(*SHORT_PIG, "--matches", 1500)
    Path("values.json").write_bytes(damage(json.loads(Path("values.json").read_text())))
    line = croupier.refusal("duel", *SHORT_PIG, "baseline", "random", "--values", "values.json")
    assert "values.json is not a values file, or is damaged" in line
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--out", "bot.py"], "bot.py is there already, and holds no values"),
        (["--out", "missing/values.json"], "no such file or directory"),
        (["--out", "."], "is a directory"),
        (["--out", "v.json", "--matches", 3], "from 50 to 500,000"),
        (["--out", "v.json", "--bot", "bot.py"], "faulted in 10 matches in a row"),
    ],
)
def test_bad_input_is_refused_before_any_long_work(croupier, write, options, error):
    write("bot.py", "choose = lambda turn: 'nonsense'")
    assert error in croupier.refusal("learn", "pig", *options)
    assert [path.name for path in Path().iterdir() if path.is_file()] == ["bot.py"]


@pytest.mark.slow
@pytest.mark.parametrize("game", [*Host().names("game"), "hearts", "connect-four", "pennies"])
def test_any_game_can_be_learned(croupier, root, data, game):
    files = [*(root / "examples/boards_and_cards").glob("[ch]*.py"), data / "odd_games.py"]
    plugins = [word for file in files for word in ("--plugin", file)]
    report = croupier.json("learn", game, "--out", "v.json", "--matches", 50, "--seed", 1, *plugins)
    assert (report["game"], report["matches"]) == (game, 50)
    options = ["--matches", 2, "--values", "v.json", *plugins]
    assert croupier.json("duel", game, "random", "random", *options)["luck_removed"]
