"""Subtracting luck from results, as a control variate."""

import numpy as np

from croupier_tournament.standings.ratings import Floats

_PRIOR_DEALS = 10
_ROUNDING_ERROR = 1e-12


def luck_weights(results: Floats, luck: Floats) -> Floats:
    """Return how much of each deal's luck to subtract, when it comes from learned values.

    Values that suit other bots may add noise. The weight is therefore the slope of the result on
    the luck, from 0 to 1. Only earlier deals go into it, so the weighted luck still has a mean of
    zero.
    """
    before = np.arange(len(results))
    surprise = results - (results.cumsum() - results) / np.maximum(before, 1)
    covariance, variance = (_of_earlier(each * luck * (before > 0)) for each in (surprise, luck))
    slope = np.divide(covariance, variance, np.ones(len(luck)), where=variance > _ROUNDING_ERROR)
    weights: Floats = np.clip((before * slope + _PRIOR_DEALS) / (before + _PRIOR_DEALS), 0, 1)
    return weights


def variance_ratio(with_luck: Floats, without_luck: Floats) -> float | None:
    """Return how many times as many results would give the same precision with luck left in."""
    raw, adjusted = (float(each.var(axis=0).sum()) for each in (with_luck, without_luck))
    return raw / adjusted if adjusted > _ROUNDING_ERROR else None


def _of_earlier(terms: Floats) -> Floats:
    return np.concatenate([[0], terms.cumsum()])[:-1]
