"""A ruleset as a PettingZoo AEC environment."""

from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from croupier.bridges.episode import find_payoff, next_choice, result_of
from croupier.bridges.features import BOUND, Features
from croupier.engine.state import IllegalStepError, State
from croupier.errors import match_name
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Result


class Environment(AECEnv):  # type: ignore[misc]
    """A ruleset as an AEC environment. Seat N is `player_N`, and an action is a catalogue index."""

    def __init__(self, ruleset: Ruleset, payoff: str, render_mode: str | None) -> None:
        super().__init__()
        self.ruleset = ruleset
        self.features = Features.of(ruleset)
        modes = ["ansi", "human"]
        self.metadata = {"name": str(ruleset), "render_modes": modes, "is_parallelizable": False}
        self.render_mode = render_mode and match_name("render mode", render_mode, modes)
        self.possible_agents = [f"player_{seat}" for seat in range(ruleset.seats)]
        self._payoff = find_payoff(payoff)
        self._rng = Random()
        self._action_count = max(len(ruleset.actions), 1)
        self.action_spaces = {
            agent: spaces.Discrete(self._action_count) for agent in self.possible_agents
        }
        self.observation_spaces = {agent: self._new_space() for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._state = State(self.ruleset)
        # PettingZoo requires every episode to have a step. If the dice alone decide the match, the
        # first agent is therefore offered action 0, which does nothing.
        self.agent_selection, self._legal = self.agents[0], [0]
        self._roll_until_choice()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        mask = np.zeros(self._action_count, np.int8)
        if agent == self.agent_selection:
            mask[self._legal] = 1
        seat = self.possible_agents.index(agent)
        return {"observation": self.features.observe(self._state, seat), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if not self._legal:
            self._was_dead_step(action)
            return
        if action is None or action not in self._legal:
            raise IllegalStepError(f"action {action} is not legal here; see the `action_mask`")
        if result_of(self._state) is None:
            self._state.choose(self.ruleset.actions[action])
            self._roll_until_choice()
        if result := result_of(self._state):
            self._end(result)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Return the position as a spectator sees it, or print it if the mode is `human`."""
        text = self._state.text(None, self.possible_agents)
        if self.render_mode != "human":
            return text
        print(text)  # noqa: T201
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _new_space(self) -> spaces.Dict:
        observation = spaces.Box(-BOUND, BOUND, (len(self.features.names),), np.float32)
        mask = spaces.Box(0, 1, (self._action_count,), np.int8)
        return spaces.Dict({"observation": observation, "action_mask": mask})

    def _roll_until_choice(self) -> None:
        if choice := next_choice(self._state, self._rng):
            self.agent_selection = self.possible_agents[choice.seat]
            self._legal = [self.ruleset.ids[action] for action in choice.legal]

    def _end(self, result: Result) -> None:
        self._legal = []
        self.rewards = dict(zip(self.agents, self._payoff(result), strict=True))
        self._accumulate_rewards()
        ended = self.terminations if self._state.waiting is result else self.truncations
        ended.update(dict.fromkeys(self.agents, True))
