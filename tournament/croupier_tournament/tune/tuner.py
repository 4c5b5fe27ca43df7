"""`croupier tune`: a search by CMA-ES, and then a fresh duel against the starting values.

CMA-ES (the covariance matrix adaptation evolution strategy) copes with noise, as it only ranks each
generation's candidates, and moves to a mean of the better ones. The candidates of a generation play
the same deals (common random numbers). The best score of a search is always too high, so none is
reported.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cmaes import CMA

from croupier.analysis.luck import values_for_luck
from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec, parse_spec
from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import (
    build_then_rehome,
    build_then_sandbox,
    prepare_bots,
    require_ready,
    require_scores,
)
from croupier.system import usable_cores
from croupier_tournament.lab import limits
from croupier_tournament.lab.duel import DuelOptions, open_duel
from croupier_tournament.learn.file import use_values
from croupier_tournament.run.workers.batches import open_workers
from croupier_tournament.tune.evaluation import Evaluation
from croupier_tournament.tune.ranges import Range

_FIRST_STEP_SIZE = 0.3
_FEWEST_CANDIDATES, _FEWEST_GENERATIONS, _AVERAGED_GENERATIONS = 8, 3, 3
_FEWEST_MATCHES_EACH = 20
_FEWEST_DUEL_MATCHES = 100
_ODD_POINT = 0.4321  # In a range that is not whole, the value here is not whole either.


@dataclass(frozen=True, kw_only=True)
class TuneOptions:
    """The settings of a search. Each field corresponds to an option of `croupier tune`."""

    ranges: Sequence[Range]
    against: str | None
    matches: int
    values: tuple[Path, ...]
    workers: int | None
    sandbox: bool
    seed: str | None
    settings: MatchSettings


def tune(host: Host, ruleset: Ruleset, bot: str, options: TuneOptions) -> dict[str, Any]:
    """Search for a bot's best parameters, and return the document that `--json` prints."""
    limits.check_matches("--matches", options.matches, limits.FEWEST_TUNE_MATCHES)
    if ruleset.rank_by == "score":
        require_scores(ruleset)
    use_values(host, options.values, [ruleset])
    values_for_luck(host, ruleset)  # A game is solved once here, and not by every worker at once.
    start, against = parse_spec(bot), options.against or host.default_opponent(ruleset.game)
    evaluation = _prepare(host, ruleset, start, parse_spec(against), options)
    parameters = _search(host, evaluation, start, options)
    tuned = str(_with(start, parameters))
    get_logger().info("playing a fresh duel against the starting values", bot=tuned)
    duel_options = DuelOptions(
        matches=max(options.matches // 8 * 2, _FEWEST_DUEL_MATCHES),
        field=against if len(ruleset.sides) > 2 else None,
        sandbox=options.sandbox,
        seed=options.seed,
        move_seconds=options.settings.move_seconds,
    )
    with open_duel(host, ruleset, tuned, bot, duel_options) as duel:
        duel.play()
    return {"parameters": parameters, "bot": tuned, "duel": duel.report()}


def _prepare(
    host: Host, ruleset: Ruleset, start: BotSpec, opponent: BotSpec, options: TuneOptions
) -> Evaluation:
    """Build and start the bots, which shows now if a parameter has a wrong name or type."""
    trial = _with(start, {each.name: each.value_at(_ODD_POINT) for each in options.ranges})
    specs = [start, opponent, trial]
    builder = build_then_sandbox if options.sandbox else build_then_rehome
    found = [find_entrant(host, spec) for spec in specs]
    prepared = prepare_bots(found, [ruleset], options.settings, builder=builder)
    bot, rival, _ = map(_sendable, require_ready(prepared, host, ruleset.game), specs)
    # The duel has the seed's own dice, so the search must have others.
    secret = Secret.new(None if options.seed is None else f"tune {options.seed}")
    return Evaluation(ruleset, bot, rival, secret.key, options.settings, options.values)


def _search(
    host: Host, evaluation: Evaluation, start: BotSpec, options: TuneOptions
) -> dict[str, float]:
    ranges = options.ranges
    optimiser = _optimiser(ranges, start, seed=int(Secret(evaluation.key).hash[:7], 16))
    size, means = optimiser.population_size, [optimiser.mean]
    affordable = options.matches // (size * _FEWEST_MATCHES_EACH)
    generations = max(min(8 + 2 * len(ranges), affordable), _FEWEST_GENERATIONS)
    each, sides = max(options.matches // (size * generations), 1), len(evaluation.ruleset.sides)
    each += -each % sides

    def parameters_at(point: Sequence[float]) -> dict[str, float]:
        return {r.name: r.value_at(float(x)) for r, x in zip(ranges, point, strict=False)}

    try:
        get_logger().info("searching", generations=generations, candidates=size, matches_each=each)
        with (
            open_workers(host, min(options.workers or usable_cores(), size)) as workers,
            progress(generations * size * each) as show,
        ):
            for generation in range(generations):
                points = [optimiser.ask() for _ in range(size)]
                deals = range(generation * each + 1, (generation + 1) * each + 1)
                jobs, scores = [(parameters_at(point), deals) for point in points], []
                for _, score in workers.map(evaluation.score, jobs):
                    scores.append(score)
                    show((generation * size + len(scores)) * each)
                if all(score.failure for score in scores):
                    raise InputError(f"{scores[0].failure}; mend the bot, or narrow --range")
                optimiser.tell([(p, -score.mean) for p, score in zip(points, scores, strict=True)])
                means.append(optimiser.mean)
    except KeyboardInterrupt:
        so_far = str(_with(start, parameters_at(means[-1])))
        get_logger().warning("interrupted; to carry on, tune from these values", bot=so_far)
        raise
    latest = means[-min(_AVERAGED_GENERATIONS, generations // 3) :]
    return parameters_at(np.mean(latest, axis=0))


def _optimiser(ranges: Sequence[Range], start: BotSpec, seed: int) -> Any:
    """Start a search in the unit cube. CMA-ES needs two dimensions, so one may be a dummy."""
    mean = [each.point_of(start.params.get(each.name)) for each in ranges]
    mean += [0.5] * (2 - len(mean))
    return CMA(
        np.array(mean),
        _FIRST_STEP_SIZE,
        bounds=np.array([[0.0, 1.0]] * len(mean)),
        seed=seed,
        population_size=_FEWEST_CANDIDATES + math.floor(3 * math.log(len(ranges))),
    )


def _with(spec: BotSpec, parameters: Mapping[str, float]) -> BotSpec:
    return spec._replace(params={**spec.params, **parameters})


def _sendable(bot: Entrant, spec: BotSpec) -> LaunchedBot | BotSpec:
    return bot if isinstance(bot, LaunchedBot) else spec
