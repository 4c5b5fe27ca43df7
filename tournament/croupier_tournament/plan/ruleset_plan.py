"""Scaling the bots' trials at one ruleset up to the matches that it has still to play."""

import math
from typing import Any

from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.engine.faults import FAULTS_IN_A_ROW, Cause
from croupier.launch.capacity import process_limit
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import discard_output
from croupier_tournament.league.load import League
from croupier_tournament.plan.launches import count_relaunches, turns_at_once
from croupier_tournament.plan.progress import Played
from croupier_tournament.plan.size import ScheduleSize
from croupier_tournament.plan.timing import Timing, Trial, time_bot
from croupier_tournament.run.lineup import processes_a_bot


class RulesetPlan:
    """The estimate for one ruleset, to which each bot's timing is added."""

    def __init__(
        self, league: League, ruleset: Ruleset, field: list[Entrant], played: Played, rival: Entrant
    ) -> None:
        self._size = size = ScheduleSize.of(league, ruleset, [bot.name for bot in field])
        self._settings, self._played = league.settings, played.matches
        self._matches = 0 if played.is_over else max(size.matches - played.matches, 0)
        share = self._matches / max(size.matches, 1)
        self.remaining = {
            bot.name: max(matches - played.by_bot[bot.name], 0)
            if league.format.is_planned
            else matches * share
            for bot, matches in zip(field, size.by_bot, strict=True)
        }
        """How many matches each bot of the field has still to play."""
        self.trial = Trial(ruleset, rival, min(size.by_bot), turns_at_once(field))
        [self._rival_timing] = time_bot(rival, [self.trial], league.settings, discard_output)
        room = max(process_limit(league.settings, field) // processes_a_bot([ruleset]), 1)
        launched = max(sum(isinstance(bot, LaunchedBot) for bot in field), 1)
        self._relaunches = share * count_relaunches(league, ruleset, field, size, room) / launched
        self._launches = 0.0
        self._rows: list[dict[str, Any]] = []
        self._match_bytes: list[float] = []

    def add(self, bot: Entrant, timing: Timing, start_seconds: float, *, is_first: bool) -> None:
        """Add a bot's cost. Its probe and its first launch are charged to its first ruleset."""
        ruleset, matches, launches = self.trial.ruleset, self.remaining[bot.name], 0.0
        if isinstance(bot, LaunchedBot):
            launches = (self._relaunches + is_first) * processes_a_bot([ruleset]) + is_first
        timeouts = self._settings.timeouts_a_pairing
        played = min(matches, _matches_until_suspended(timing, self._size.rivals, timeouts))
        cost = _bot_cost(timing, self._rival_timing, len(ruleset.sides), matches, played)
        cost["seconds"] += launches * start_seconds
        self._launches += launches
        self._rows.append({"bot": bot.name} | cost)
        if timing.matches:
            self._match_bytes.append(timing.bytes / timing.matches)

    def as_json(self) -> dict[str, Any]:
        """Return the ruleset's entry in the plan's `games`."""
        rival = self._rival_timing
        sizes = self._match_bytes or [rival.bytes / rival.matches]
        return {
            **self.trial.ruleset.as_json(),
            "matches": self._matches,
            "played": self._played,
            "launches": round(self._launches),
            "bytes": round(self._matches * sum(sizes) / len(sizes)),
            "has_decisions": rival.decisions > 0,
            "gap": self._size.gap if rival.decisions else None,
            "bots": sorted(self._rows, key=lambda row: -row["seconds"]),
        }


def _bot_cost(
    trial: Timing, rival_trial: Timing, seats: int, matches: float, played: float
) -> dict[str, Any]:
    """Estimate a bot's share of the league's time.

    `trial` timed the bot against the rival, and `rival_trial` timed the rival in every seat, so the
    rival's time can be subtracted. The bot is expected to forfeit all but `played` of its
    `matches`, and those are charged at the rival's speed.
    """
    decisions_per_seat = max(rival_trial.decisions / rival_trial.matches / seats, 1)
    match_seconds = trial.seconds / max(
        trial.matches, trial.decisions_at_timeout / decisions_per_seat
    )
    rival_seconds = rival_trial.seconds / rival_trial.matches / seats
    own_seconds = max(match_seconds - rival_seconds * (seats - 1), match_seconds / seats)
    return {
        "matches": round(matches),
        "seconds_a_match": own_seconds,
        "seconds": played * own_seconds + (matches - played) * rival_seconds,
        "trials": trial.matches,
        "faults": len(trial.faults),
        "first_fault": next((f"{each.cause}: {each.detail}" for each in trial.faults), None),
    }


def _matches_until_suspended(trial: Timing, rivals: int, timeouts_a_pairing: int) -> float:
    """Return the expected number of matches that a bot plays, at its trial's rate of faults.

    A bot that always faults plays only its opening matches. Otherwise each pairing lasts until its
    timeouts are used up, or for the mean waiting time for a run of `FAULTS_IN_A_ROW` in independent
    Bernoulli trials.
    """
    if not trial.faults:
        return math.inf
    if len(trial.faults) == trial.matches:
        return max(FAULTS_IN_A_ROW, 2 * rivals)
    streak = sum((trial.matches / len(trial.faults)) ** (n + 1) for n in range(FAULTS_IN_A_ROW))
    timeouts = sum(fault.cause is Cause.TIMEOUT for fault in trial.faults)
    budget = timeouts_a_pairing * trial.matches / timeouts if timeouts else math.inf
    return rivals * min(streak, budget)
