"""Compares two bots with a sequential test on paired deals, for `croupier duel`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from croupier.analysis.luck import luck_meter
from croupier.bots.lookup import BotArgument, find_bot
from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings, settings_with_clock
from croupier.match.table import one_against, rotate_seats
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.rules.result import win_shares
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Result
from croupier.runner.prepare import (
    build_then_rehome,
    build_then_sandbox,
    prepare_bots,
    require_ready,
    warn_of_seed,
)
from croupier_tournament.lab import limits
from croupier_tournament.lab.duel_scores import DuelScores
from croupier_tournament.lab.faults import FaultyBotError
from croupier_tournament.lab.intervals import ERROR_RATE, ScoreSample
from croupier_tournament.lab.series import Series
from croupier_tournament.lab.stopping_rule import FIRST_BATCH, LARGEST_BATCH, LeadEstimate
from croupier_tournament.store.single_matches import recording_singles

FIRST, SECOND, FIELD = range(3)
_LOG_AFTER_SECONDS = 5.0
_FIRST_PLANNED_BATCH = 4


@dataclass(frozen=True, kw_only=True)
class DuelOptions:
    """The settings of a duel. Each field corresponds to an option of `croupier duel`."""

    matches: int | None = None
    max_matches: int = limits.DUEL_MATCHES
    margin: float = limits.MARGIN
    field: BotArgument | None = None
    keep_luck: bool = False
    sandbox: bool = True
    seed: str | None = None
    db: str | Path | None = None
    move_seconds: float = MatchSettings.move_seconds

    def __post_init__(self) -> None:
        limits.check_matches("--matches", self.matches)
        limits.check_matches("--max-matches", self.max_matches)
        if not 0 < self.margin < 1:
            raise InputError("--margin must be between 0 and 1: 0.02 is two points of win share")


class Duel:
    """A comparison of two bots, which plays every deal twice with the bots changing places.

    Both bots get the same dice and seats (common random numbers), which reduces the variance of
    their difference. If the game has values, each match's luck is also subtracted from its result,
    as a control variate. With a field bot, the two bots do not meet: each plays the deal in the
    same seat, and the field bot fills the other seats.
    """

    def __init__(
        self, series: Series, options: DuelOptions, record: Callable[[Match], None]
    ) -> None:
        self._series = series
        self._options = options
        self._record = record
        self._has_field = len(series.bots) > FIELD
        self._luck = None if options.keep_luck else luck_meter(series.host, series.ruleset)
        self._scores = DuelScores()
        self._stopped_by: FaultyBotError | None = None

    def play(self) -> None:
        """Play until there is a verdict, the match limit is reached, or a bot faults too often."""
        try:
            with progress(self._options.matches or 0) as show:
                for deals, limit in self._batches():
                    # Play every deal once, and then again with new processes, so that no
                    # launched bot can remember a deal from its first play.
                    for play, last in enumerate([(limit + 1) // 2, limit // 2]):
                        seatings = [(d, self._seating(d, play)) for d in deals if d <= last]
                        self._series.play(seatings, partial(self._on_match, play, show))
        except FaultyBotError as error:
            self._stopped_by = error

    def _batches(self) -> Iterator[tuple[range, int]]:
        """Yield each batch of deal numbers, with the limit on the duel's total matches."""
        planned, seats = self._options.matches, self._series.ruleset.seats
        limit, began = planned or self._options.max_matches, time.monotonic()
        size = _FIRST_PLANNED_BATCH if planned else FIRST_BATCH
        while sum(self._scores.matches) < limit:
            first = self._scores.deals + 1
            # Round the batch up to a multiple of the seat count, so that each seat gets its share.
            yield range(first, first + size + -size % seats), limit
            if planned:
                # Ctrl-C leaves the current batch's deals half played, and each batch relaunches
                # the bots. So batches start small, and grow geometrically.
                size = min(2 * self._scores.deals, LARGEST_BATCH)
                continue
            if (estimate := self._estimate()).verdict != "undecided":
                return
            if time.monotonic() > began + _LOG_AFTER_SECONDS:
                lead = f"{estimate.low:+.1%} to {estimate.high:+.1%}"
                get_logger().info("undecided so far", matches=2 * estimate.deals, lead=lead)
            size = estimate.next_batch()

    def _seating(self, deal: int, play: int) -> tuple[int, ...]:
        """Return the bot in each seat, for the first (0) or second (1) play of a deal."""
        if self._has_field:
            return one_against(play, FIELD, self._series.ruleset.seats, rotation=deal - 1)
        return rotate_seats((FIRST, SECOND), play)

    def _on_match(
        self, play: int, show: Callable[[int], None], match: Match, replay: Replay
    ) -> None:
        wins = win_shares(Result(replay.places))
        luck = self._luck(replay) if self._luck else [0.0] * replay.seats
        by_seat = zip(match.table.bots, wins, luck, strict=True)
        self._record(match)
        self._scores.add(play, {bot: (win, gain) for bot, win, gain in by_seat if bot != FIELD})
        if self._series.host.has_listeners:
            self._series.host.notify_match_finished(replay)
        if self._options.matches:
            show(sum(self._scores.matches))

    @property
    def _is_fixed_sample(self) -> bool:
        """Whether exactly `--matches` were played, so that a fixed-sample interval is valid."""
        return sum(self._scores.matches) == self._options.matches

    def _estimate(self) -> LeadEstimate:
        leads = self._scores.shares(FIRST) - self._scores.shares(SECOND)
        return LeadEstimate.of(leads, self._options.margin, planned=self._is_fixed_sample)

    def report(self) -> dict[str, Any]:
        """Return the results so far, as the document that `--json` prints."""
        scores, ruleset, estimate = self._scores, self._series.ruleset, self._estimate()
        names = [bot.name for bot in self._series.bots]
        share_interval = ScoreSample(scores.shares(FIRST)).interval(planned=self._is_fixed_sample)
        return {
            **ruleset.as_json(),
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
            "lead_interval": [estimate.low, estimate.high],
            "margin": estimate.margin,
            "error_rate": ERROR_RATE,
            "sequential": not self._is_fixed_sample,
            "luck_removed": self._luck is not None,
            "luck_saving": self._luck_saving(),
            "faults": self._series.faults.listed(),
            "stopped": self._stopped_by and str(self._stopped_by),
        }

    def _forfeit_verdict(self, error: FaultyBotError) -> str:
        """Give the duel to the other bot, unless it faulted too or the field bot is to blame."""
        if error.bot == FIELD or self._series.faults.counts[FIRST + SECOND - error.bot]:
            return "undecided"
        return "second" if error.bot == FIRST else "first"

    def _luck_saving(self) -> float | None:
        """Return the variance with luck divided by the variance without it.

        With luck left in, the same precision would need that many times as many deals.
        """
        if self._luck is None or not self._scores.deals:
            return None
        raw, adjusted = (float(self._scores.shares(FIRST, raw=raw).var()) for raw in (True, False))
        return raw / adjusted if adjusted > 1e-12 else None


@contextmanager
def open_duel(
    host: Host, ruleset: Ruleset, first: BotArgument, second: BotArgument, options: DuelOptions
) -> Iterator[Duel]:
    """Prepare the bots and open the database, if any, and yield a duel that is ready to play."""
    if ruleset.seats < 2:
        raise InputError("a duel is about who wins, so it needs 2 seats or more")
    field = options.field
    if field is None and ruleset.seats > 2:
        field = host.default_opponent(ruleset.game)
    given = [first, second] if field is None else [first, second, field]
    settings, bots = (
        settings_with_clock(options.move_seconds),
        [find_bot(host, each) for each in given],
    )
    for index, name in enumerate(distinct_names([bot.name for bot in bots[:FIELD]])):
        bots[index] = replace(bots[index], name=name)
    builder = build_then_sandbox if options.sandbox else build_then_rehome
    bots = require_ready(
        prepare_bots(bots, [ruleset], settings, builder=builder), host, ruleset.game
    )
    warn_of_seed(options.seed, bots)
    series = Series(host, ruleset, bots, Secret.new(options.seed), settings)
    path = None if options.db is None else Path(options.db)
    identities = {index: (bot.name, bot.fingerprint) for index, bot in enumerate(bots)}
    with recording_singles(path, host.plugins, ruleset, series.secret, identities) as recording:
        series.last_match = recording.last_match
        yield Duel(series, options, recording.add)
