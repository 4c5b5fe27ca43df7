import re
import sys

import pytest

from croupier import InputError
from croupier_openspiel import loading

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("leduc poker", "did you mean `leduc_poker`?"),
        ("", "use its short name"),
        ("go(size=9)", "Unknown parameter 'size'"),
        ("go(board_size=9", "OpenSpiel cannot play"),
        ("mnk(m=50000,n=40000)", "OpenSpiel cannot play"),
        ("universal_poker(numPlayers=11)", "OpenSpiel cannot play"),
        ("misere", "OpenSpiel cannot play"),
        ("negotiation", "samples its own chance"),
        ("zerosum(game=negotiation())", "samples its own chance"),
        ("mfg_garnet", "mean field"),
        ("kuhn_poker(" + "x" * 2000, "up to 2,000 characters"),
        ("kuhn_poker(players=11)", "cannot play"),
    ],
)
def test_a_game_that_cannot_be_hosted_is_refused_with_the_reason(croupier, game, reason):
    assert reason in croupier.refusal("games", "openspiel", "--set", f"game={game}")


@pytest.mark.parametrize(
    "game",
    [
        "efg_game(filename=secret.txt)",
        "misere(game=misere(game=efg_game(filename=secret.txt)))",
        "repeated_game(stage_game=nfg_game(filename =secret.txt),num_repetitions=2)",
        "bargaining(instances_file=secret.txt)",
    ],
)
def test_no_parameter_may_name_a_file(host, write, game):
    write("secret.txt", "swordfish")
    with pytest.raises(InputError, match="names a file") as refusal:
        host.ruleset("openspiel", options={"game": game})
    assert "swordfish" not in str(refusal.value)


def test_each_parameter_that_takes_text_is_known_to_be_harmless_or_is_refused():
    """A new version of OpenSpiel may bring a parameter that reads a file under another name."""
    harmless = """
        bettingAbstraction betting bidding_rule blind blind_schedule boardCards fen firstPlayer
        forbidden_states gameversion grid handReaches history initial_distribution
        initial_distribution_value maxRaises network numBoardCards observation_type obstype payoff
        payoffs pile_sizes points_order positional_reward positional_reward_value raiseSize
        returns_type scoring_type ship_sizes ship_values stack string_rep subgame
    """
    names = {
        name
        for kind in pyspiel.registered_games()
        for name, default in kind.parameter_specification.items()
        if isinstance(default, str)
    }
    allowed = {name for name in names if not loading._FILE_PARAMETER.search(f"{name}=")}
    assert allowed - set(harmless.split()) == set()


@pytest.mark.parametrize(
    ("game", "asked", "seats"),
    [("chess", None, 2), ("hearts", None, 4), ("catch", None, 1), ("kuhn_poker", 3, 3)],
)
def test_the_seats_follow_the_game_or_the_game_the_seats(host, game, asked, seats):
    assert host.ruleset("openspiel", options={"game": game}, seats=asked).seats == seats


def test_a_game_may_wrap_another(host, play):
    ruleset = host.ruleset("openspiel", options={"game": "misere(game=nim(pile_sizes=1;2))"})
    assert sorted(play(ruleset, ["random"] * 2)[0].scores) == [-1, 1]


def test_a_game_with_a_fixed_number_of_players_says_so(host):
    with pytest.raises(InputError, match=re.escape("`chess` seats 2, not 3")):
        host.ruleset("openspiel", options={"game": "chess"}, seats=3)


def test_without_the_extra_the_game_says_what_to_install(host, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    loading.load.cache_clear()
    with pytest.raises(InputError, match="its `openspiel` extra"):
        host.ruleset("openspiel")
    assert not host.accepts_defaults("openspiel")
