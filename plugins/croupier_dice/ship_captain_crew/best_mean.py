"""The `best-mean` bot, which maximises each turn's expected score by backward induction."""

from collections.abc import Mapping
from functools import lru_cache

from croupier import Bot, InputError, Ruleset, Turn
from croupier_dice.ship_captain_crew.model import Model, Next, Stage, model_of
from croupier_dice.ship_captain_crew.rules import ShipCaptainCrew


def best_mean(turn: Turn) -> str:
    """Plays each turn for the greatest mean score, whatever the totals are."""
    return _plan(turn.ruleset)[Stage.of(turn.view, choosing=True)]


def means_of(model: Model) -> dict[Next, float]:
    """Return a turn's expected score from each stage, under the play that maximises it."""
    means: dict[Next, float] = {}
    for stage, steps in model.steps.items():
        means |= {points: points for points in steps.values() if isinstance(points, int)}
        if stage.choosing:
            means[stage] = max(means[each] for each in steps.values())
        else:
            means[stage] = sum(p * means[each] for each, p in model.chances[stage].items())
    return means


@lru_cache(maxsize=32)
def _plan(ruleset: Ruleset) -> Mapping[Stage, str]:
    """Map each stage that has a choice to the action with the highest expected score."""
    try:
        model = model_of(ruleset)
    except InputError as error:
        raise InputError(f"{error}; try `baseline` or `search`") from None
    means = means_of(model)
    return {
        stage: str(max(steps, key=lambda action: means[steps[action]]))
        for stage, steps in model.steps.items()
        if stage.choosing
    }


BEST_MEAN = Bot("best-mean", best_mean, ShipCaptainCrew.id, prepare=_plan)
