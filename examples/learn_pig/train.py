"""Learn Pig by self-play through the PettingZoo bridge, and save the policy beside bot.py.

The policy is logistic in the view's features, and is trained by natural policy gradient.
"""

import argparse
from pathlib import Path

import numpy as np

from croupier import Host
from croupier.bridges import pettingzoo_env

HERE = Path(__file__).parent
MATCHES_A_ROUND = 100


def play(env, weights, rng):
    """Play a match. Yield each seat's reward, and the gradient of its actions' log-probability."""
    roll, hold = env.ruleset.ids["roll"], env.ruleset.ids["hold"]
    gradients = {agent: np.zeros_like(weights) for agent in env.possible_agents}
    env.reset(seed=rng.integers(2**32))
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            yield reward, gradients[agent]
            env.step(None)
            continue
        chance = (1 + np.tanh(weights @ seen["observation"] / 2)) / 2
        holds = rng.random() < chance
        gradients[agent] += (holds - chance) * seen["observation"]
        env.step(hold if holds else roll)


def train(env, rounds, rng):
    """Follow the natural policy gradient: the ridge regression of rewards on the gradients."""
    weights = np.zeros(len(env.features.names))
    for _ in range(rounds):
        seats = [seat for _ in range(MATCHES_A_ROUND) for seat in play(env, weights, rng)]
        rewards, gradients = map(np.array, zip(*seats, strict=True))
        ridge = np.eye(len(weights))
        weights += 3 * np.linalg.solve(gradients.T @ gradients + ridge, gradients.T @ rewards)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    env = pettingzoo_env(Host().ruleset("pig"))
    weights = train(env, arguments.rounds, np.random.default_rng(arguments.seed))
    env.features.save(HERE / "features.json")
    np.savetxt(HERE / "weights.txt", weights)
    for name, weight in zip(env.features.names, weights, strict=True):
        print(f"{weight:+6.2f}  {name}")
