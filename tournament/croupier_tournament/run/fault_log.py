"""Telling the organiser of void matches, faults and suspensions as a league is played."""

from collections import Counter
from collections.abc import Iterable

from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.suspension import Suspension, describe_suspension

_VOIDS_TO_LOG, _FAULTS_TO_LOG = 10, 3


class FaultLog:
    """Logs each new suspension, the first few void matches, and each bot's first few faults."""

    def __init__(self, reader: ReplayReader, known: Iterable[Suspension]) -> None:
        self._reader = reader
        self._voids = 0
        self._faults: Counter[str] = Counter()
        self._known = {each.scope for each in known}

    def note(self, rows: Iterable[MatchRow], suspensions: Iterable[Suspension]) -> None:
        """Log what is notable in newly stored matches, and in the suspensions now in force."""
        for row in [row for row in rows if row.faults or not row.places]:
            if not row.places:
                self._note_void(row)
            elif set(row.causes()) - {None, Cause.SUSPENSION}:
                self._note_faults(row)
        for each in suspensions:
            if each.scope not in self._known:
                self._known.add(each.scope)
                rivals = [self._reader.bots[id].name for id in each.rivals]
                get_logger().warning(
                    "suspended",
                    bot=self._reader.bots[each.bot].name,
                    ruleset=str(self._reader.rulesets[each.ruleset].info),
                    detail=describe_suspension(each.reason, each.faults, rivals),
                )

    def _note_void(self, row: MatchRow) -> None:
        self._voids += 1
        if self._voids <= _VOIDS_TO_LOG:
            get_logger().warning("match void", match=row.id, error=self._reader.replay(row).void)

    def _note_faults(self, row: MatchRow) -> None:
        log, replay = get_logger(), self._reader.replay(row)
        for seat, step, cause, detail in replay.faults:
            if cause is Cause.SUSPENSION:
                continue
            self._faults[bot := replay.bots[seat]] += 1
            log_fault = log.warning if self._faults[bot] <= _FAULTS_TO_LOG else log.debug
            log_fault("fault", match=row.id, bot=bot, step=step, cause=cause.value, detail=detail)
            if self._faults[bot] == _FAULTS_TO_LOG:
                log.warning("this bot's later faults are stored, but not logged", bot=bot)
