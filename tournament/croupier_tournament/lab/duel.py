"""Compares two bots with a sequential test on paired deals, for `croupier duel`."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from croupier.analysis.chances import LearnedValues
from croupier.analysis.luck import luck_of, values_for_luck
from croupier.bots.entrant import is_sandboxed, remembers_deals
from croupier.bots.lookup import BotArgument, find_bot
from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings, settings_with_clock
from croupier.match.table import one_against
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import (
    build_then_rehome,
    build_then_sandbox,
    prepare_bots,
    require_ready,
    require_scores,
    warn_of_seed,
)
from croupier_tournament.lab import limits
from croupier_tournament.lab.duel_scores import FIELD, FIRST, SECOND, DuelScores
from croupier_tournament.lab.experiment import Experiment, Seating
from croupier_tournament.lab.faults import FaultyBotError
from croupier_tournament.lab.grants import granted
from croupier_tournament.lab.intervals import ERROR_RATE, ScoreSample
from croupier_tournament.lab.stopping_rule import FIRST_BATCH, LARGEST_BATCH, LeadEstimate
from croupier_tournament.standings.control_variate import variance_ratio
from croupier_tournament.standings.scores import Bounds
from croupier_tournament.store.single_matches import recording_singles

_LOG_AFTER_SECONDS = 5.0
_FIRST_PLANNED_BATCH = 4
_SCORE_KEYS = (
    *("mean_score", "mean_score_interval", "raw_mean_score", "second_mean_score"),
    *("score_range", "score_range_declared", "fault_score"),
)


@dataclass(frozen=True, kw_only=True)
class DuelOptions:
    """The settings of a duel. Each field corresponds to an option of `croupier duel`."""

    matches: int | None = None
    max_matches: int = limits.DUEL_MATCHES
    margin: float | None = None
    field: BotArgument | None = None
    keep_luck: bool = False
    sandbox: bool = True
    seed: str | None = None
    db: str | Path | None = None
    move_seconds: float = MatchSettings.move_seconds
    network: Sequence[str] = ()
    env: Sequence[str] = ()

    def __post_init__(self) -> None:
        limits.check_matches("--matches", self.matches)
        limits.check_matches("--max-matches", self.max_matches)

    def check_margin(self, ruleset: Ruleset) -> None:
        """Refuse a margin that is out of range for what the ruleset is played for."""
        if self.margin is None:
            return
        if ruleset.rank_by == "wins" and not 0 < self.margin < 1:
            raise InputError("--margin must be between 0 and 1: 0.02 is two points of win share")
        if not 0 < self.margin < math.inf:
            raise InputError("--margin must be above 0: it is a difference in mean score")


class Duel:
    """A comparison of two bots, which plays every deal twice with the bots changing places.

    Both bots get the same dice and seats (common random numbers), which reduces the variance of
    their difference. If the game has values, each match's luck is also subtracted from its result,
    as a control variate. With a field bot, the two bots do not meet: each plays the deal in the
    same seat, and the field bot fills the other seats. Nor do they meet in a game with one side.

    A bot with the network could remember a deal. If there is one, each second play has a new deal.
    """

    def __init__(
        self, experiment: Experiment, options: DuelOptions, record: Callable[[Match], None]
    ) -> None:
        self._experiment = experiment
        self._options = options
        self._record = record
        self._has_field = len(experiment.bots) > FIELD
        self._repeats_deals = not any(map(remembers_deals, experiment.bots))
        self._ruleset = ruleset = experiment.ruleset
        self._is_for_score = ruleset.rank_by == "score"
        self._values = None if options.keep_luck else values_for_luck(experiment.host, ruleset)
        self._scores = DuelScores(ruleset, weighs_luck=isinstance(self._values, LearnedValues))
        self._seconds = self._luck_seconds = 0.0
        self._stopped_by: FaultyBotError | None = None

    def play(self) -> None:
        """Play until there is a verdict, the match limit is reached, or a bot faults too often."""
        began = time.perf_counter()
        try:
            with progress(self._options.matches or 0) as show:
                for deals, limit in self._batches():
                    # Play every deal once, and then again with new processes, so that no
                    # launched bot can remember a deal from its first play.
                    for play, last in enumerate([(limit + 1) // 2, limit // 2]):
                        seatings = [self._seating(deal, play) for deal in deals if deal <= last]
                        self._experiment.play(seatings, partial(self._on_match, play, show))
        except FaultyBotError as error:
            self._stopped_by = error
        finally:
            self._seconds += time.perf_counter() - began

    def _batches(self) -> Iterator[tuple[range, int]]:
        """Yield each batch of deal numbers, with the limit on the duel's total matches."""
        planned, sides = self._options.matches, len(self._ruleset.sides)
        limit, began = planned or self._options.max_matches, time.monotonic()
        size = _FIRST_PLANNED_BATCH if planned else FIRST_BATCH
        while sum(self._scores.matches) < limit:
            first = self._scores.deals + 1
            # Round the batch up to a multiple of the sides, so that each side gets its share.
            yield range(first, first + size + -size % sides), limit
            if planned:
                # Ctrl-C leaves the current batch's deals half played, and each batch relaunches
                # the bots. So batches start small, and grow geometrically.
                size = min(2 * self._scores.deals, LARGEST_BATCH)
                continue
            if (estimate := self._estimate()).verdict != "undecided":
                return
            if time.monotonic() > began + _LOG_AFTER_SECONDS:
                spec = "+.3g" if self._is_for_score else "+.1%"
                lead = f"{estimate.low:{spec}} to {estimate.high:{spec}}"
                get_logger().info("undecided so far", matches=2 * estimate.deals, lead=lead)
            size = estimate.next_batch()

    def _seating(self, deal: int, play: int) -> Seating:
        """Return the dice and the bot in each seat, for a deal's first (0) or second (1) play."""
        dice = deal if self._repeats_deals else 2 * deal - 1 + play
        if self._has_field or len(self._ruleset.sides) == 1:
            return dice, one_against(play, FIELD, self._ruleset, rotation=deal - 1)
        return dice, one_against(FIRST, SECOND, self._ruleset, rotation=play)

    def _on_match(
        self, play: int, show: Callable[[int], None], match: Match, replay: Replay
    ) -> None:
        began = time.perf_counter()
        luck = luck_of(self._values, replay) if self._values else (0.0,) * replay.seats
        self._luck_seconds += time.perf_counter() - began
        self._record(match)
        self._scores.add(play, match.table.bots, replay, luck)
        if self._experiment.host.has_listeners:
            self._experiment.host.notify_match_finished(replay)
        if self._options.matches:
            show(sum(self._scores.matches))

    @property
    def _is_fixed_sample(self) -> bool:
        """Whether exactly `--matches` were played, so that a fixed-sample interval is valid."""
        return sum(self._scores.matches) == self._options.matches

    def _estimate(self) -> LeadEstimate:
        scores, margin, planned = self._scores, self._options.margin, self._is_fixed_sample
        if not self._is_for_score:
            leads = scores.shares(FIRST) - scores.shares(SECOND)
            return LeadEstimate.of(leads, margin or limits.MARGIN, planned=planned)
        leads, width = scores.scores(FIRST) - scores.scores(SECOND), self._assumed_bounds().width
        margin = margin or limits.SCORE_MARGIN * (scores.bounds.width or width)
        return LeadEstimate.of(leads, margin, planned=planned, width=width)

    def _assumed_bounds(self) -> Bounds:
        """Return the range that the test takes every score to lie in."""
        bounds = self._scores.bounds
        return bounds if self._ruleset.scoring.score_range else bounds.widened()

    def report(self) -> dict[str, Any]:
        """Return the results so far, as the document that `--json` prints."""
        scores, ruleset, estimate = self._scores, self._ruleset, self._estimate()
        names = [bot.name for bot in self._experiment.bots]
        share_interval = ScoreSample(scores.shares(FIRST)).interval(planned=self._is_fixed_sample)
        return {
            **ruleset.as_json(),
            "rank_by": ruleset.rank_by,
            "first": names[FIRST],
            "second": names[SECOND],
            "field": names[FIELD] if self._has_field else None,
            "matches": sum(scores.matches),
            "verdict": self._forfeit_verdict(self._stopped_by)
            if self._stopped_by
            else estimate.verdict,
            "win_share": scores.share(FIRST),
            "win_share_interval": list(share_interval),
            "raw_win_share": scores.share(FIRST, raw=True),
            "second_win_share": scores.share(SECOND),
            **self._score_fields(),
            "lead_interval": [estimate.low, estimate.high],
            "margin": estimate.margin,
            "error_rate": ERROR_RATE,
            "sequential": not self._is_fixed_sample,
            "repeat_deals": self._repeats_deals,
            **self._luck_fields(),
            "faults": self._experiment.faults.listed(),
            "stopped": self._stopped_by and str(self._stopped_by),
            "unisolated_partners": [
                bot.name
                for bot in self._experiment.bots
                if ruleset.scoring.partnerships and not is_sandboxed(bot)
            ],
        }

    def _score_fields(self) -> dict[str, Any]:
        if not (self._is_for_score and self._scores.deals):
            return dict.fromkeys(_SCORE_KEYS)
        first, second = map(self._scores.scores, (FIRST, SECOND))
        assumed = self._assumed_bounds()
        ends = ScoreSample((first - assumed.low) / assumed.width).interval(
            planned=self._is_fixed_sample
        )
        return {
            "mean_score": float(first.mean()),
            "mean_score_interval": [assumed.low + assumed.width * end for end in ends],
            "raw_mean_score": float(self._scores.scores(FIRST, raw=True).mean()),
            "second_mean_score": float(second.mean()),
            "score_range": list(assumed),
            "score_range_declared": self._ruleset.scoring.score_range is not None,
            "fault_score": self._scores.bounds.low,
        }

    def _forfeit_verdict(self, error: FaultyBotError) -> str:
        """Give the duel to the other bot, unless it faulted too or the field bot is to blame."""
        if error.bot == FIELD or self._experiment.faults.counts[FIRST + SECOND - error.bot]:
            return "undecided"
        return "second" if error.bot == FIRST else "first"

    def _luck_fields(self) -> dict[str, Any]:
        """Say how many times as many matches, and as long, it would take with luck left in.

        Only learned values have a saving in time, so other duels repeat exactly from a seed.
        """
        results = self._scores.scores if self._is_for_score else self._scores.shares
        saving = time_saving = None
        if self._values and self._scores.deals:
            saving = variance_ratio(results(FIRST, raw=True), results(FIRST))
        if saving and isinstance(self._values, LearnedValues):
            time_saving = saving * (1 - self._luck_seconds / self._seconds)
        return {
            "luck_removed": self._values is not None,
            "luck_saving": saving,
            "luck_time_saving": time_saving,
        }


@contextmanager
def open_duel(
    host: Host, ruleset: Ruleset, first: BotArgument, second: BotArgument, options: DuelOptions
) -> Iterator[Duel]:
    """Prepare the bots and open the database, if any, and yield a duel that is ready to play."""
    options.check_margin(ruleset)
    field = options.field
    if len(ruleset.sides) == 1:
        require_scores(ruleset)
        if field is not None:
            raise InputError(f"{ruleset} has one side, and so no seat for --field; leave it out")
    if field is None and len(ruleset.sides) > 2:
        field = host.default_opponent(ruleset.game)
    given = [first, second] if field is None else [first, second, field]
    settings = settings_with_clock(options.move_seconds)
    bots = granted([find_bot(host, each) for each in given], given, options.network, options.env)
    for index, name in enumerate(distinct_names([bot.name for bot in bots[:FIELD]])):
        bots[index] = replace(bots[index], name=name)
    builder = build_then_sandbox if options.sandbox else build_then_rehome
    bots = require_ready(
        prepare_bots(bots, [ruleset], settings, builder=builder), host, ruleset.game
    )
    warn_of_seed(options.seed, bots)
    experiment = Experiment(host, ruleset, bots, Secret.new(options.seed), settings)
    path = None if options.db is None else Path(options.db)
    identities = {index: (bot.name, bot.fingerprint) for index, bot in enumerate(bots)}
    with recording_singles(path, host.plugins, ruleset, experiment.secret, identities) as recording:
        experiment.last_match = recording.last_match
        yield Duel(experiment, options, recording.add)
