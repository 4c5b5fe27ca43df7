from datetime import datetime

from scripted_season import ScriptedSeason


def test_history_lists_versions_and_ratings(croupier):
    season = ScriptedSeason()
    afar = season.enter("afar")
    for hour, wins in enumerate(([10, 40], [40, 10])):
        season.play([season.enter("ants"), afar], wins)
        season.record(1e9 + 3600 * hour)
    teams = croupier.json("season", "history", "autumn.db")["teams"]
    assert [team["team"] for team in teams] == ["afar", "ants", "bees", "cats"]
    [ants] = croupier.json("season", "history", "autumn.db", "ANTS")["teams"]
    assert ants == teams[1]
    assert [each["version"] for each in ants["versions"] + ants["ratings"]] == [1, 2, 1, 2]
    last, best = ants["ratings"][-1], season.standings()["games"][0]["standings"][0]
    assert (last["game"], last["rating"]) == ("pig", best["rating"])
    assert datetime.fromisoformat(last["at"]).timestamp() == 1e9 + 3600

    text = croupier("season", "history", "autumn.db", "ants").stdout
    [row] = [line.split() for line in text.splitlines() if line.split()[:2] == ["ants", "2"]]
    assert str(round(best["rating"])) in row
    assert "Version 2 is clearly better than version 1" in text
    assert "nothing yet" in croupier("season", "history", "autumn.db").stdout
    assert "ants" in croupier("season", "history", "autumn.db", "antz", code=2).stderr


def test_a_database_without_teams_has_no_history(croupier):
    croupier("play", "pig", "random", "random", "--db", "one.db")
    assert "holds no season" in croupier("season", "history", "one.db", code=2).stderr
