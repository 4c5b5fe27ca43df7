def test_the_list_has_each_games_rules_and_bots(croupier):
    games = {game["id"]: game for game in croupier.json("games")}
    assert games["pig"]["rules"] == ["big-pig", "one-die"]
    assert games["pig"]["bots"] == ["baseline", "hold-at", "perfect", "random", "search"]
    assert games["liars-dice"]["bots"] == ["baseline", "perfect", "random", "reader", "search"]
    assert games["liars-dice"]["options"] == {"dice": 5, "opening": 2}
    assert "2 to 10" in croupier("games").stdout


def test_a_games_page_follows_its_house_rules_and_options(croupier):
    arguments = ("games", "liars-dice", "--rule", "wild-ones", "--set", "dice=1")
    page = croupier(*arguments).stdout
    for expected in (
        "Ruling:",
        "Ones count toward every bid.",
        "bid 1 1 ... bid 2 6, challenge",
        "{seat, quantity, face}",
        "lift_cups(face)",
    ):
        assert expected in page
    assert len(croupier.json(*arguments)["actions"]) == 13


def test_a_page_lists_untyped_fields_and_extras(croupier, data):
    plugin = ("--plugin", data / "odd_games.py")
    assert croupier.json("games", "pennies", *plugin)["view"] == {"points": "list", "round": "dict"}
    assert "extras.lead" in croupier("games", "pig", "--rule", "lead", *plugin).stdout
