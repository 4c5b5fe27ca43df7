import ast
import inspect
import math
import re
from itertools import combinations, permutations

import pytest

from croupier import Action, Button, Game, Host, HouseRule, InputError, Scene, State
from croupier.rules.compose import compose, options_of
from croupier.testing import check_game

HOUSE_RULES = {
    "aces": [],
    "confidence": ["lives"],
    "dice-traders": ["spice-of-life"],
    "drop-dead": [],
    "horses": ["aces-wild"],
    "liars-dice": ["lose-a-die", "perudo", "spot-on", "wild-ones"],
    "martinetti": [],
    "pig": ["big-pig", "one-die"],
    "ship-captain-crew": ["split-crew"],
}
ALLOWED = [
    (game, rules)
    for game, names in HOUSE_RULES.items()
    for count in range(len(names) + 1)
    for rules in combinations(names, count)
    if rules != ("big-pig", "one-die")
]
# Naming a rule that `perudo` brings in anyway makes no new ruleset, as the first test shows.
DISTINCT = [
    (game, rules)
    for game, rules in ALLOWED
    if "perudo" not in rules or {"lose-a-die", "wild-ones"} <= set(rules)
]
WITH_DECISIONS = [each for each in DISTINCT if each[0] not in ("aces", "drop-dead", "martinetti")]


def named(value):
    return value if isinstance(value, str) else "+".join(value)


@pytest.fixture(scope="module")
def host():
    return Host()


def test_house_rules_make_the_same_ruleset_in_any_order(host):
    assert {game: host.names("house rule", game) for game in HOUSE_RULES} == HOUSE_RULES
    checked = {host.ruleset(game, rules).parts for game, rules in DISTINCT}
    for game, rules in ALLOWED:
        [parts] = {host.ruleset(game, order).parts for order in permutations(rules)}
        assert parts in checked


@pytest.mark.slow
@pytest.mark.parametrize(("game", "rules"), DISTINCT, ids=named)
def test_every_combination_passes_check_game(host, game, rules):
    check_game(game, rules, host=host)


@pytest.mark.parametrize(("game", "rules"), WITH_DECISIONS, ids=named)
def test_baseline_clearly_beats_random_from_the_last_seat(host, play, game, rules):
    ruleset = host.ruleset(game, rules)
    matches = {"ship-captain-crew": 1500, "pig": 400}.get(game, 100)
    played = play(ruleset, ["random"] * (ruleset.seats - 1) + ["baseline"], matches)
    assert not any(replay.faults or replay.void or replay.stopped_at for replay in played)
    share = sum((each.places[-1] == 1) / each.places.count(1) for each in played) / matches
    even = 1 / ruleset.seats
    assert share > even + 4 * math.sqrt(even * (1 - even) / matches)


@pytest.mark.parametrize(("game", "rules"), DISTINCT, ids=named)
def test_a_full_table_of_baselines_finishes_without_a_fault(host, play, game, rules):
    for seats in range(10, 1, -1):
        try:
            ruleset = host.ruleset(game, rules, seats=seats)
            break
        except InputError:
            continue
    played = play(ruleset, ["baseline"] * seats, matches=10)
    assert not any(replay.faults or replay.void or replay.stopped_at for replay in played)


@pytest.mark.parametrize("game", HOUSE_RULES)
def test_no_base_game_mentions_a_house_rule(host, game):
    source = inspect.getsource(inspect.getmodule(host.game(game))).casefold()
    names = [name.replace("-", "[-_]?") for names in HOUSE_RULES.values() for name in names]
    assert re.findall("|".join([*names, "house.?rule"]), source) == []


@pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game, names in HOUSE_RULES.items() for name in names]
)
def test_our_house_rules_use_only_what_the_manual_offers(host, after, root, game, name):
    base, rule = host.game(game), host.find("house rule", name, game)
    may_override = {*base.overridable, *options_of(base), *dir(Game), "seats"}
    assert set(vars(rule)) & set(dir(base)) <= may_override

    offered = (root / f"docs/games/{game}.md").read_text().partition("| it may use |")[2]
    may_use = set(re.findall(r"`(\w+)", " ".join(re.findall(r"^\|(.*?)\|", offered, re.M))))
    members = set(dir(after(game).game))
    assert may_use <= members
    used = set(re.findall(r"(?:self|super\(\))\.(\w+)", inspect.getsource(rule)))
    assert used & members <= may_override | may_use

    tree = ast.parse(inspect.getsource(inspect.getmodule(rule)))
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    ours = [a.name for node in imports if "croupier_dice" in node.module for a in node.names]
    assert ours == [base.__name__]


@pytest.mark.parametrize(
    ("game", "listing"),
    [("confidence", "moves"), ("horses", "legal"), ("ship-captain-crew", "legal")],
)
def test_a_strangers_action_is_not_taken_for_dice(host, play, game, listing):
    base, wager = host.game(game), Action("wager", 10, "chips")
    members = {
        "name": "wagers",
        "actions": lambda self: (*base.actions(self), wager),
        listing: lambda self: (*getattr(base, listing)(self), wager),
    }
    ruleset = compose(base, [type("Wagers", (HouseRule, base), members)], {}, 2)
    assert not any(each.faults or each.void for each in play(ruleset, ["baseline"] * 2, 5))
    scene = Scene(State(ruleset).view(0), {}, ruleset, 0, "ab", [wager])
    assert not any(isinstance(part, Button) for part in host.picture(game)(scene))
