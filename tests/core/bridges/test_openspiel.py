import numpy as np
import pytest

from croupier.bridges import openspiel_game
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
