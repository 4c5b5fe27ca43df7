import numpy as np
import pytest

from croupier import Host
from croupier.bridges import openspiel_game
from croupier.errors import GameError
from croupier.testing import host_for

pyspiel = pytest.importorskip("pyspiel")


def after(game, *labels):
    state = game.new_initial_state()
    for label in labels:
        state.apply_action(state.string_to_action(label))
    return state


def test_every_game_passes_openspiels_own_test(any_ruleset):
    pyspiel.random_sim_test(openspiel_game(any_ruleset), num_sims=1, serialize=False, verbose=False)


def test_chance_is_exact(host):
    state = openspiel_game(host.ruleset("liars-dice")).new_initial_state()
    chances = {state.action_to_string(id): chance for id, chance in state.chance_outcomes()}
    assert len(chances) == 252
    assert chances["6 6 6 6 6"] == 1 / 7776
    assert chances["6 5 4 3 2"] == 120 / 7776


def test_a_roll_of_many_dice_takes_several_nodes(host):
    state = openspiel_game(host.ruleset("liars-dice", options={"dice": 50})).new_initial_state()
    while state.is_chance_node():
        assert sum(chance for _, chance in state.chance_outcomes()) == pytest.approx(1)
        state.apply_action(0)
    assert state.state.view(1).dice == [6] * 50


def test_a_seat_recalls_all_that_it_saw_and_nothing_else(host):
    game = openspiel_game(host.ruleset("liars-dice", options={"dice": 1, "opening": 1}))
    one, other = (after(game, "3", hidden, "bid 1 2", "bid 1 5") for hidden in "16")
    recalled = "seat 0; 0 rolls 1d6 3; 1 rolls 1d6 ?; 0 bid 1 2; 1 bid 1 5"
    assert one.information_state_string(0) == other.information_state_string(0) == recalled
    assert one.observation_tensor(0) == other.observation_tensor(0)
    assert one.observation_string(0) == other.observation_string(0)
    assert one.information_state_string(1) != other.information_state_string(1)
    assert "1 rolls 1d6 1" in one.child(one.legal_actions()[-1]).information_state_string(0)
    assert one.information_state_string(0) == recalled


def test_a_secret_choice_stays_secret(host):
    game = openspiel_game(host.ruleset("pennies"))
    assert after(game, "show heads").information_state_string(1) == "seat 1; 0 ?"


def test_cfr_finds_the_value_of_kuhn_poker(root):
    from open_spiel.python.algorithms import cfr, expected_game_score, exploitability

    host = host_for(root / "examples/kuhn_poker/kuhn_poker.py")
    game = openspiel_game(host.ruleset("kuhn-poker"), payoff="score")
    solver = cfr.CFRPlusSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value, _ = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)
    assert len(policy.state_lookup) == 12
    assert value == pytest.approx(-1 / 18, abs=0.001)
    assert exploitability.exploitability(game, policy) < 0.005


def test_mcts_rolls_on_when_holding_would_all_but_lose(host):
    from open_spiel.python.algorithms import mcts

    game = openspiel_game(host.ruleset("pig", ["one-die"], {"goal": 8}))
    rng = np.random.RandomState(0)
    bot = mcts.MCTSBot(game, 2, 200, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    state = after(game, "6", "hold", "6")
    assert state.action_to_string(bot.step(state)) == "roll"


def is_perfect(ruleset):
    information = openspiel_game(ruleset).get_type().information
    return information == pyspiel.GameType.Information.PERFECT_INFORMATION


def test_only_a_game_without_secrets_has_perfect_information(host, any_ruleset):
    game = any_ruleset.game
    # Every game that OpenSpiel hosts shares one class, and some of them have secrets.
    expected = game not in ("confidence", "liars-dice", "openspiel", "pennies", "high-card")
    assert is_perfect(any_ruleset) == expected
    for rule in host.names("house rule", game):
        assert is_perfect(host.ruleset(game, [rule])) == expected


RARELY = """
    import dataclasses
    import croupier
    from croupier import Choice, HouseRule, Roll as Throw, hookimpl
    from croupier_dice.pig import Pig

    FIELD, KINDS = "seen_by", {{"roll": Throw}}

    def hide(wait):
        wait.seen_by = [0]
        return wait

    class Rare(HouseRule, Pig):
        name = "rare"

        def begin_turn(self, seat):
            wait = super().begin_turn(seat)
            if self.banks != [{banks}, 0]:
                return wait
            {statement}

    @hookimpl
    def register_house_rules(): return [Rare]
"""


def rarely(write, statement, banks=987_654):
    file = write("rare.py", RARELY.format(statement=statement, banks=banks))
    return Host([file]).ruleset("pig", ["rare"])


@pytest.mark.parametrize(
    "statement",
    [
        "return Throw(seat, 2, wait.then, seen_by=[seat])",
        "from croupier import Roll; return Roll(seat, 2, wait.then, 6, [seat])",
        "return Throw(seat, 2, wait.then, 6, [seat])",
        "return croupier.Roll(seat, 2, wait.then, 6, [seat])",
        "return Choice(seat, self.legal(), self.decided, [seat])",
        "return Throw(*(seat, 2, wait.then, 6, [seat]))",
        "return (lambda: Throw(seat, 2, wait.then, 6, [seat]))()",
        "return KINDS['roll'](seat, 2, wait.then, 6, [seat])",
        "kind = Throw; return kind(seat, 2, wait.then, 6, [seat])",
        "from croupier import Roll as R; return R(seat, 2, wait.then, 6, [seat])",
        "return hide(wait)",
        "return dataclasses.replace(wait, **{FIELD: [seat]})",
    ],
)
def test_a_secret_that_play_would_never_reach_is_found(write, statement):
    assert not is_perfect(rarely(write, statement))


@pytest.mark.parametrize("start", ["return croupier.", "from croupier import Roll; return "])
def test_code_that_is_never_used_is_no_secret(write, start):
    assert is_perfect(rarely(write, f"{start}Roll(seat, 2, wait.then, sides=8)"))


def test_a_secret_that_the_code_disguises_stops_the_match(write):
    game = openspiel_game(rarely(write, "setattr(wait, 'SEEN_BY'.lower(), [0]); return wait", 0))
    with pytest.raises(GameError, match="pass `seen_by=` by name"):
        game.new_initial_state().apply_action(0)


@pytest.mark.parametrize("dice", [1, 12])
def test_resampling_keeps_what_a_player_knows_and_draws_the_rest_again(host, dice):
    state = openspiel_game(host.ruleset("liars-dice", options={"dice": dice})).new_initial_state()
    while state.is_chance_node():
        state.apply_action(0)
    state.apply_action(state.legal_actions()[0])
    random = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    worlds = [state.resample_from_infostate(1, random) for _ in range(20)]
    known = {world.information_state_string(1) for world in worlds}
    assert known == {state.information_state_string(1)}
    assert len({world.information_state_string(0) for world in worlds}) > 3


def test_openspiels_information_set_search_plays_a_game_with_secrets(host):
    from open_spiel.python.algorithms import ismcts, mcts

    game = openspiel_game(host.ruleset("liars-dice", options={"dice": 1, "opening": 1}))
    rng = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 300, random_state=rng)
    state = after(game, "1", "2", "bid 2 1")
    assert state.action_to_string(bot.step(state)) == "challenge"
