"""Scoring one set of parameters, in a worker process."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from croupier.analysis.luck import luck_by_side, luck_of, values_for_luck
from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import one_against
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import run_prepare_hooks
from croupier_tournament.lab.experiment import Experiment
from croupier_tournament.lab.faults import FaultyBotError
from croupier_tournament.learn.file import use_values
from croupier_tournament.standings.scores import Bounds, side_results

_CANDIDATE, _OPPONENT = range(2)


class Score(NamedTuple):
    """A candidate's mean result without luck. It is minus infinity if the bot failed."""

    mean: float
    failure: str = ""


class Evaluation(NamedTuple):
    """What a worker needs in order to score any candidate. An in-process bot goes as its spec."""

    ruleset: Ruleset
    bot: LaunchedBot | BotSpec
    opponent: LaunchedBot | BotSpec
    key: bytes
    settings: MatchSettings
    values_files: tuple[Path, ...]

    def score(self, host: Host, job: tuple[Mapping[str, float], range]) -> Score:
        """Play some deals with some parameters. The bot takes each side in turn."""
        parameters, deals = job
        _load_values(host, self.values_files)
        ruleset, values = self.ruleset, values_for_luck(host, self.ruleset)
        bots = [_entrant(host, self.bot, parameters), _entrant(host, self.opponent, {})]
        try:
            run_prepare_hooks(bots[:1], ruleset)
        except InputError as error:
            return Score(-math.inf, str(error))
        results, faults, luck = list[float](), list[bool](), list[float]()

        def add(match: Match, replay: Replay) -> None:
            side = ruleset.side_of[match.table.bots.index(_CANDIDATE)]
            by_side, is_charged = side_results(ruleset, replay)
            results.append(by_side[side])
            faults.append(is_charged[side])
            luck.append(luck_by_side(ruleset, luck_of(values, replay))[side] if values else 0)

        seatings = ((deal, one_against(_CANDIDATE, _OPPONENT, ruleset, deal)) for deal in deals)
        try:
            Experiment(host, ruleset, bots, Secret(self.key), self.settings).play(seatings, add)
        except FaultyBotError as error:
            if error.bot == _OPPONENT:
                raise InputError(f"{error}; mend it, or name another with --against") from None
            return Score(-math.inf, str(error))
        charged = Bounds.of(ruleset, np.array(results)).charge(np.array(results), np.array(faults))
        return Score(fmean(charged) - fmean(luck))


def _entrant(host: Host, bot: LaunchedBot | BotSpec, parameters: Mapping[str, float]) -> Entrant:
    params = {**bot.params, **parameters}
    if isinstance(bot, LaunchedBot):
        return replace(bot, params=params)
    return find_entrant(host, bot._replace(params=params))


@cache
def _load_values(host: Host, files: tuple[Path, ...]) -> None:
    use_values(host, files)
