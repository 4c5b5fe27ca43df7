import shlex

import pytest

GUESS = """
    from croupier import Action, Choice, Game, Result, Roll, Values, hookimpl, option

    CALLS = [Action("call", 1), Action("call", 2)]

    class Guess(Game):
        id = "guess"
        peek = option(False, "Whether the coin is shown before the call.")
        def actions(self): return CALLS
        def view(self, seat): return {}
        def start(self): return Roll(1, 1, self.tossed, sides=2, seen_by=[1], tag="coin")
        def tossed(self, faces):
            self.coin = faces
            if self.peek: self.reveal("coin", to=[0])
            return Choice(0, CALLS, self.called)
        def called(self, call): return Result([1, 2] if call.args == self.coin else [2, 1])

    class Even(Values):
        def chances(self, game, waiting): return [0.5, 0.5]

    @hookimpl
    def register_games(): return [Guess]
    @hookimpl
    def register_values(): return {"guess": Even}
"""


def test_it_lists_the_costliest_decisions_and_how_to_see_them(croupier, league, write):
    write("timid.py", "choose = lambda turn: turn.legal[-1]")
    write("jockey.py", "GAMES = 'horses'\nchoose = lambda turn: turn.legal[-1]")
    bots = {"timid <b>": "timid.py", "jockey": "jockey.py", "sage": "perfect"}
    bots = {name: {"use": use, "trusted": True} for name, use in bots.items()}
    games = [{"id": "pig", "options": {"goal": 30}}, {"id": "horses"}]
    croupier("league", "run", league(bots, games, meetings=20), "--db", "my league.db")

    document = croupier.json("review", "my league.db", "Timid <b>", "--top", 3)
    [game], [reason] = document["games"], document["left_out"]
    assert "`horses` has no values" in reason
    assert (game["matches"], game["unjudged"], game["faults"]) == (20, 0, 0)
    losses = [each["loss"] for each in game["costliest"]]
    assert losses == sorted(losses, reverse=True)
    assert len(losses) == 3
    assert 0 < sum(losses) < 20 * game["loss_per_match"]
    worst = game["costliest"][0]
    assert (worst["action"], worst["best"]) == ("hold", "roll")
    assert worst["loss"] == pytest.approx(worst["best_chance"] - worst["chance"])
    shown = croupier(*shlex.split(worst["command"])[1:]).stdout.splitlines()
    assert shown[-2].split() == [str(worst["step"]), "timid", "<b>", "played", "hold"]

    text = croupier("review", "my league.db", document["bot"], "--matches", 5).stdout
    assert "over its latest 5 matches" in text
    assert "Goal: 30." in text
    [flawless] = croupier.json("review", "my league.db", "sage")["games"]
    assert flawless["decisions"] > 20
    assert (flawless["mistakes"], flawless["costliest"]) == (0, [])
    assert "did you mean `sage`?" in croupier.refusal("review", "my league.db", "sagge")


@pytest.mark.slow
def test_it_blames_a_bot_only_for_what_it_could_see(croupier, league, write):
    plugin = write("guess.py", GUESS)
    bots, blind = {"a": "random", "b": "random"}, {"id": "guess"}
    croupier("league", "run", league(bots, [blind], plugins=["guess.py"], meetings=20))
    assert "--plugin" in croupier.refusal("review", "league.db", "a")
    assert "judged fairly" in croupier.refusal("review", "league.db", "a", "--plugin", plugin)

    games = [blind, {"id": "guess", "options": {"peek": True}}]
    croupier(
        "league", "run", league(bots, games, plugins=["guess.py"], meetings=20), "--db", "2.db"
    )
    hidden, shown = croupier.json("review", "2.db", "a", "--plugin", plugin)["games"]
    assert (hidden["decisions"], hidden["unjudged"], hidden["costliest"]) == (0, 10, [])
    assert (shown["decisions"], shown["unjudged"]) == (10, 0)
    lost = [m for m in croupier.exported("2.db") if m["options"]["peek"] and m["places"][0] == 2]
    assert shown["mistakes"] == sum(match["bots"][0] == "a" for match in lost) > 0
    assert shown["loss_per_match"] == pytest.approx(shown["mistakes"] / 20)


def test_a_stand_ins_decisions_are_not_the_bots(croupier, write):
    write("broken.py", "def choose(turn): return 'nonsense'")
    croupier("play", "pig", "broken.py", "hold-at", "--seed", "a", "--db", "one.db")
    [game] = croupier.json("review", "one.db", "broken")["games"]
    assert (game["matches"], game["faults"], game["decisions"]) == (1, 1, 0)


def test_a_game_without_values_names_those_with(croupier):
    croupier("play", "liars-dice", "random", "baseline", "--db", "one.db")
    line = croupier.refusal("review", "one.db", "random")
    assert "`liars-dice` has no values; there are values for `pig`, `ship-captain-crew`" in line


@pytest.mark.slow
def test_single_matches_of_one_ruleset_are_reviewed_together(croupier):
    for seed, goal in enumerate((50, 30, 50, 50)):
        line = ["play", "pig", "random", "hold-at:limit=1", "--set", f"goal={goal}", "--seed", seed]
        croupier(*line, "--db", "some.db")
    games = croupier.json("review", "some.db", "random")["games"]
    assert [(game["options"]["goal"], game["matches"]) for game in games] == [(50, 3), (30, 1)]
    latest, _ = croupier.json("review", "some.db", "random", "--matches", 2)["games"]
    assert {each["match"] for each in latest["costliest"]} == {3, 4}


def test_what_a_plugin_prints_stays_out_of_the_document(croupier, league, write):
    loud = write("guess.py", GUESS.replace("return [0.5, 0.5]", "print('hi'); return [0.5, 0.5]"))
    games = [{"id": "guess", "options": {"peek": True}}]
    croupier("league", "run", league(dict.fromkeys("ab", "random"), games, plugins=["guess.py"]))
    assert croupier.json("review", "league.db", "a", "--plugin", loud)["bot"] == "a"
    standings = croupier.json(
        "league", "standings", "league.db", "--without-luck", "--plugin", loud
    )
    assert standings["matches"] == 4


def test_a_handback_gets_the_same_review_as_the_database(croupier, league):
    croupier("league", "run", league({"ada": "random", "bo": "baseline", "cy": "random"}))
    croupier("league", "handback", "league.db", "--out", "back")
    file, options = "back/ada/replays.jsonl", ("Ada", "--matches", 5)
    stored = croupier("review", "league.db", *options).stdout
    assert "over its latest 5 matches" in stored
    assert "replay show league.db" in stored
    assert croupier("review", file, *options).stdout == stored.replace("league.db", file)
    assert "unknown bot `dee`" in croupier.refusal("review", file, "dee")
