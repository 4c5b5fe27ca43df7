import copy

import pytest

from croupier import Host, IllegalStepError, InputError
from croupier.bridges import Features, pettingzoo_env

pytest.importorskip("pettingzoo")


def finish(env, pick=lambda legal: legal[0]):
    """Play an episode out, and return what each agent was last told."""
    endings = {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            endings[agent] = (reward, terminated, truncated)
            env.step(None)
        else:
            env.step(pick(observation["action_mask"].nonzero()[0]))
    return [endings[agent] for agent in env.possible_agents]


# PettingZoo gives these warnings for every masked environment that is not on a list of its own.
@pytest.mark.filterwarnings("ignore:Observation (space for each agent probably|is not a NumPy)")
@pytest.mark.filterwarnings("ignore:Action mask (numpy array is all zeros|is a single number)")
def test_every_game_passes_pettingzoos_own_tests(any_ruleset, monkeypatch):
    from pettingzoo.test import api_test, seed_test

    features = Features.of(any_ruleset)
    monkeypatch.setattr(Features, "of", lambda _: copy.copy(features))  # One survey is enough.
    api_test(pettingzoo_env(any_ruleset), num_cycles=100)
    seed_test(lambda: pettingzoo_env(any_ruleset), num_cycles=50)


def test_only_the_agent_to_move_has_actions_and_others_are_refused(host):
    env = pettingzoo_env(host.ruleset("liars-dice"), render_mode="ansi")
    env.reset(seed=1)
    assert env.observe("player_0")["action_mask"].sum() == 54
    assert env.observe("player_1")["action_mask"].sum() == 0
    assert "Yours" not in env.render()
    for action in (env.ruleset.ids["challenge"], -1, 999, None):
        with pytest.raises(IllegalStepError, match="action_mask"):
            env.step(action)


@pytest.mark.parametrize(("payoff", "reward"), [("win", 1), ("score", 1.5)])
def test_rewards_sum_to_zero(host, payoff, reward):
    env = pettingzoo_env(host.ruleset("pennies"), payoff=payoff)
    env.reset()
    assert finish(env) == [(reward, True, False), (-reward, True, False)]


def test_a_match_that_the_dice_settle_takes_one_idle_step(host):
    env = pettingzoo_env(host.ruleset("high-card", seats=3))
    env.reset(seed=0)
    assert sorted(reward for reward, *_ in finish(env)) == [-0.5, -0.5, 1]


def test_a_match_without_end_is_truncated(pig_rule):
    endless = pig_rule("endless", "def points(self, faces): return 0")
    env = pettingzoo_env(Host([endless]).ruleset("pig", ["endless"]))
    env.reset(seed=0)
    assert finish(env) == [(0, False, True)] * 2


def test_a_payoff_that_cannot_be_had_is_refused(host):
    ruleset = host.ruleset("liars-dice")
    with pytest.raises(InputError, match="did you mean `score`"):
        pettingzoo_env(ruleset, payoff="scores")
    env = pettingzoo_env(ruleset, payoff="score")
    env.reset(seed=0)
    with pytest.raises(InputError, match="keeps no score"):
        finish(env, pick=lambda legal: legal[-1])


def test_it_renders_as_text_or_to_the_terminal(host, capsys):
    from pettingzoo.test import render_test

    ruleset = host.ruleset("pennies")
    render_test(lambda render_mode: pettingzoo_env(ruleset, render_mode=render_mode))
    capsys.readouterr()
    env = pettingzoo_env(ruleset, render_mode="human")
    env.reset()
    env.step(0)
    assert capsys.readouterr().out.count("points: [0, 0]") == 2
