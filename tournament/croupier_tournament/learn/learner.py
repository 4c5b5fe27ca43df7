"""`croupier learn`: playing matches, fitting values to them, and testing those on other matches."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from croupier.analysis.chances import reporting_value_errors
from croupier.bots.lookup import BotArgument, find_bot
from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.engine.state import State
from croupier.engine.steps import Rolled
from croupier.errors import InputError
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import prepare_bots, require_ready, require_scores
from croupier_tournament.lab import limits
from croupier_tournament.learn.file import Report, check_replaceable, write_values
from croupier_tournament.learn.self_play import SelfPlay
from croupier_tournament.learn.settling import settling_bot
from croupier_tournament.learn.training import Examples, fit
from croupier_tournament.learn.trials import LuckTrial, try_on_actions, try_on_luck
from croupier_tournament.learn.values import NetworkValues

_MOST_POSITIONS = 600_000
_PILOT_MATCHES = 20
_SAMPLE_POSITIONS, _TEST_ROLLS = 8000, 5000
_FEWEST_TEST_MATCHES, _MOST_TEST_MATCHES = 50, 2000
_GAIN_WORTH_SETTLING = 1.5


def learn(
    host: Host,
    ruleset: Ruleset,
    out: Path,
    bot: BotArgument | None,
    matches: int | None,
    seed: str | None,
    settings: MatchSettings,
) -> dict[str, Any]:
    """Write values for a ruleset to `out`, and return the document that `--json` prints."""
    limits.check_matches(
        "--matches", matches, limits.FEWEST_LEARN_MATCHES, limits.MOST_LEARN_MATCHES
    )
    if find_spec("sklearn") is None:
        raise InputError(
            "`learn` needs scikit-learn; run `pip install '.[learn]'` in Croupier's folder"
        )
    check_replaceable(out)
    if ruleset.rank_by == "score":
        require_scores(ruleset)
    found = find_bot(host, bot or host.default_opponent(ruleset.game))
    [ready] = require_ready(prepare_bots([found], [ruleset], settings), host, ruleset.game)
    # Values that were fitted to the very dice that they judge would be biased. So a seed gives
    # other dice here than it does in a duel or a league.
    secret = Secret.new(None if seed is None else f"learn {seed}")
    self_play = SelfPlay(host, ruleset, ready, secret, settings)
    pilot = list(self_play.play(_PILOT_MATCHES, explore_every=1))
    steps = max(fmean(len(replay.steps) for replay in pilot), 1)
    matches = matches or _within(
        _MOST_POSITIONS / steps, limits.FEWEST_LEARN_MATCHES, limits.LEARN_MATCHES
    )
    values = _fitted(self_play, ruleset, matches, steps, Random(secret.hash))

    get_logger().info("testing the values on new matches")
    rolls = fmean(sum(isinstance(step, Rolled) for step in replay.steps) for replay in pilot)
    count = _within(
        min(_TEST_ROLLS / max(rolls, 1), matches / 4), _FEWEST_TEST_MATCHES, _MOST_TEST_MATCHES
    )
    began = time.perf_counter()
    test = self_play.play(count, explore_every=0)
    play_seconds = (time.perf_counter() - began) / count
    explored = self_play.play(min(math.ceil(matches / 4), 2 * _MOST_TEST_MATCHES), explore_every=1)
    with reporting_value_errors(ruleset):
        values, luck = _settled_if_better(host, values, list(test))
        actions = try_on_actions(values, explored)
    report = Report(
        bot=ready.name,
        matches=matches,
        test_matches=count,
        luck_saving=luck.saving,
        tested_decisions=actions.decisions,
        reliability=actions.reliability,
        reliability_interval=actions.interval,
        noise=actions.noise,
    ).model_dump(mode="json")
    write_values(replace(values, report=report), out)
    return {
        **ruleset.as_json(),
        "rank_by": ruleset.rank_by,
        "file": str(out),
        **report,
        "luck_time_saving": luck.saving
        and luck.saving * play_seconds / (play_seconds + luck.seconds_a_match),
        "seconds_a_match": play_seconds,
        "luck_seconds_a_match": luck.seconds_a_match,
    }


def _fitted(
    self_play: SelfPlay, ruleset: Ruleset, matches: int, steps: float, rng: Random
) -> NetworkValues:
    """Play matches of about `steps` steps each, and fit values to them."""
    get_logger().info("playing", matches=matches)
    replays = self_play.play(matches, explore_every=2)
    get_logger().info("fitting")
    sample = [*islice(replays, _within(_SAMPLE_POSITIONS / steps, 5, matches))]
    examples = Examples(ruleset, sample, rng)
    if not examples.encoder.names:
        raise InputError(
            f"nothing in a Game object of {ruleset} changes, so there is nothing to learn"
        )
    with progress(matches) as show:
        for done, replay in enumerate(chain(sample, replays), 1):
            examples.add(replay, share=_MOST_POSITIONS / (matches * steps))
            show(done)
    return NetworkValues(ruleset, examples.encoder, fit(examples, rng.getrandbits(31)))


def _settled_if_better(
    host: Host, values: NetworkValues, test: Sequence[Replay]
) -> tuple[NetworkValues, LuckTrial]:
    """Have the values play on with `baseline`, if that is worth the time that it takes.

    Where steps are hidden, the decisions before the next roll may be the whole match.
    """
    plain, ruleset = try_on_luck(values, test), values.ruleset
    ends = (State.after(ruleset, replay.steps[:-1]) for replay in test)
    is_open = all(end.hides_nothing_from(seat) for end in ends for seat in range(ruleset.seats))
    if plain.saving and is_open and (bot := settling_bot(host, ruleset)):
        trial = try_on_luck(settling := replace(values, settler=bot), test)
        if (trial.saving or math.inf) > _GAIN_WORTH_SETTLING * plain.saving:
            return settling, trial
    return values, plain


def _within(number: float, lowest: int, highest: int) -> int:
    return min(max(round(number), lowest), highest)
