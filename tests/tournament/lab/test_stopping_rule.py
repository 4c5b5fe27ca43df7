"""The error rates, found by running the test on simulated deals."""

from collections import Counter

import numpy as np
import pytest

from croupier_tournament.lab.stopping_rule import FIRST_BATCH, LeadEstimate

MARGIN = 0.1

# Each gives deals' leads with a given mean.
DEALS = {
    "independent matches": lambda rng, lead, n: rng.binomial(2, (1 + lead) / 2, n) - 1.0,
    "rarely different": lambda rng, lead, n: rng.choice(
        [-1.0, 0, 1], n, p=[0.01, 0.98 - lead, 0.01 + lead]
    ),
    "luck taken out": lambda rng, lead, n: lead + (rng.exponential(0.15, n) - 0.15).round(1),
    "wrong values, far out of range": lambda rng, lead, n: lead + rng.normal(0, 1, n).round(1),
}


def run(deals, rng, lead):
    leads = deals(rng, lead, FIRST_BATCH)
    while (finding := LeadEstimate.of(leads, MARGIN)).verdict == "undecided":
        leads = np.append(leads, deals(rng, lead, finding.next_batch()))
    return finding


@pytest.mark.parametrize("runs", [60, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", DEALS)
def test_verdicts_and_intervals_are_wrong_no_more_often_than_promised(kind, runs):
    rng = np.random.default_rng(8)
    equal = Counter(run(DEALS[kind], rng, 0).verdict for _ in range(runs))
    assert equal["even"] >= 0.95 * runs
    apart = [run(DEALS[kind], rng, MARGIN) for _ in range(runs)]
    assert sum(finding.verdict == "first" for finding in apart) >= 0.95 * runs
    assert sum(finding.low < MARGIN < finding.high for finding in apart) >= 0.95 * runs


def test_looking_after_every_few_deals_is_safe_only_with_the_sequential_interval():
    rng, alarms = np.random.default_rng(3), Counter()
    for _ in range(40):
        leads = DEALS["independent matches"](rng, 0, 3000)
        for planned in (False, True):
            looks = np.geomspace(30, 3000, 20).astype(int)
            findings = (LeadEstimate.of(leads[:deals], MARGIN, planned=planned) for deals in looks)
            alarms[planned] += any(each.verdict in ("first", "second") for each in findings)
    assert alarms[False] <= 2 < alarms[True]


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.01, 0.5, "first"),
        (-0.05, -0.01, "second"),
        (-0.09, 0.09, "even"),
        (-0.01, 0.1, "undecided"),
    ],
)
def test_the_verdict_follows_from_the_interval(low, high, verdict):
    assert LeadEstimate(100, low, high, MARGIN).verdict == verdict
