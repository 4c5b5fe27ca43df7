"""Which of two bots is better?"""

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
from croupier.launch.build import build_in_place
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
    build_then_sandbox,
    prepare_bots,
    require_ready,
    warn_of_seed,
)
from croupier_tournament.lab import limits
from croupier_tournament.lab.duel_scores import DuelScores
from croupier_tournament.lab.faults import FaultyBotError
from croupier_tournament.lab.intervals import ERROR, ScoreSample
from croupier_tournament.lab.series import Series
from croupier_tournament.lab.stopping_rule import FIRST_BATCH, LeadEstimate
from croupier_tournament.store.single_matches import recording_singles

FIRST, SECOND, FIELD = range(3)
_QUIET_SECONDS = 5.0


@dataclass(frozen=True, kw_only=True)
class DuelOptions:
    """How a duel is to be played. Each field is the option of `croupier duel` with that name."""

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
    """Plays every deal twice, with the two bots changing places."""

    def __init__(self, series: Series, plan: DuelOptions, keep: Callable[[Match], None]) -> None:
        self._series = series
        self._plan = plan
        self._keep = keep
        self._has_field = len(series.bots) > FIELD
        self._luck = None if plan.keep_luck else luck_meter(series.host, series.ruleset)
        self._tally = DuelScores()
        self._stop: FaultyBotError | None = None

    def play(self) -> None:
        """Play until the plan is done, there is a verdict, or a bot cannot go on."""
        try:
            with progress(self._plan.matches or 0) as show:
                for deals, limit in self._batches():
                    # The first play of them all, and then the second with new processes.
                    for play, last in enumerate([(limit + 1) // 2, limit // 2]):
                        seatings = [(d, self._seating(d, play)) for d in deals if d <= last]
                        self._series.play(seatings, partial(self._hear, play, show))
        except FaultyBotError as error:
            self._stop = error

    def _batches(self) -> Iterator[tuple[range, int]]:
        if planned := self._plan.matches:
            yield range(1, (planned + 1) // 2 + 1), planned
            return
        seats, limit, began = self._series.ruleset.seats, self._plan.max_matches, time.monotonic()
        size = FIRST_BATCH
        while sum(self._tally.matches) < limit:
            first = self._tally.deals + 1
            yield range(first, first + size + -size % seats), limit  # As many deals for each seat.
            if (finding := self._finding()).verdict != "undecided":
                return
            if time.monotonic() > began + _QUIET_SECONDS:
                lead = f"{finding.low:+.1%} to {finding.high:+.1%}"
                get_logger().info("undecided so far", matches=2 * finding.deals, lead=lead)
            size = finding.next_batch()

    def _seating(self, deal: int, play: int) -> tuple[int, ...]:
        if self._has_field:
            return one_against(play, FIELD, self._series.ruleset.seats, rotation=deal - 1)
        return rotate_seats((FIRST, SECOND), play)

    def _hear(self, play: int, show: Callable[[int], None], match: Match, replay: Replay) -> None:
        wins = win_shares(Result(replay.places))
        luck = self._luck(replay) if self._luck else [0.0] * replay.seats
        by_seat = zip(match.table.bots, wins, luck, strict=True)
        self._keep(match)
        self._tally.add(play, {bot: (win, gain) for bot, win, gain in by_seat if bot != FIELD})
        if self._series.host.has_listeners:
            self._series.host.announce(replay)
        if self._plan.matches:
            show(sum(self._tally.matches))

    @property
    def _went_to_plan(self) -> bool:
        return sum(self._tally.matches) == self._plan.matches

    def _finding(self) -> LeadEstimate:
        leads = self._tally.shares(FIRST) - self._tally.shares(SECOND)
        return LeadEstimate.of(leads, self._plan.margin, planned=self._went_to_plan)

    def report(self) -> dict[str, Any]:
        """Sum up what has been played, as the document that `--json` prints."""
        tally, ruleset, finding = self._tally, self._series.ruleset, self._finding()
        names = [bot.name for bot in self._series.bots]
        share_interval = ScoreSample(tally.shares(FIRST)).interval(planned=self._went_to_plan)
        return {
            **ruleset.as_json(),
            "first": names[FIRST],
            "second": names[SECOND],
            "field": names[FIELD] if self._has_field else None,
            "matches": sum(tally.matches),
            "verdict": self._forfeit(self._stop) if self._stop else finding.verdict,
            "win_share": tally.share(FIRST),
            "win_share_interval": list(share_interval),
            "raw_win_share": tally.share(FIRST, raw=True),
            "second_win_share": tally.share(SECOND),
            "lead_interval": [finding.low, finding.high],
            "margin": finding.margin,
            "error_rate": ERROR,
            "sequential": not self._went_to_plan,
            "luck_removed": self._luck is not None,
            "luck_saving": self._luck_saving(),
            "faults": self._series.faults.listed(),
            "stopped": self._stop and str(self._stop),
        }

    def _forfeit(self, stop: FaultyBotError) -> str:
        if stop.bot == FIELD or self._series.faults.counts[FIRST + SECOND - stop.bot]:
            return "undecided"
        return "second" if stop.bot == FIRST else "first"

    def _luck_saving(self) -> float | None:
        """Work out how many times as many deals the same precision would take with luck left in."""
        if self._luck is None or not self._tally.deals:
            return None
        raw, fair = (float(self._tally.shares(FIRST, raw=raw).var()) for raw in (True, False))
        return raw / fair if fair > 1e-12 else None


@contextmanager
def open_duel(
    host: Host, ruleset: Ruleset, first: BotArgument, second: BotArgument, plan: DuelOptions
) -> Iterator[Duel]:
    """Get the bots and the database ready."""
    if ruleset.seats < 2:
        raise InputError("a duel is about who wins, so it needs 2 seats or more")
    field = plan.field
    if field is None and ruleset.seats > 2:
        field = host.usual_bot(ruleset.game)
    given = [first, second] if field is None else [first, second, field]
    settings, bots = (
        settings_with_clock(plan.move_seconds),
        [find_bot(host, each) for each in given],
    )
    for index, name in enumerate(distinct_names([bot.name for bot in bots[:FIELD]])):
        bots[index] = replace(bots[index], name=name)
    builder = build_then_sandbox if plan.sandbox else build_in_place
    bots = require_ready(
        prepare_bots(bots, [ruleset], settings, builder=builder), host, ruleset.game
    )
    warn_of_seed(plan.seed, bots)
    series = Series(host, ruleset, bots, Secret.new(plan.seed), settings)
    path = None if plan.db is None else Path(plan.db)
    identities = {index: (bot.name, bot.fingerprint) for index, bot in enumerate(bots)}
    with recording_singles(path, host.plugins, ruleset, series.secret, identities) as recording:
        series.last_match = recording.last_match
        yield Duel(series, plan, recording.add)
