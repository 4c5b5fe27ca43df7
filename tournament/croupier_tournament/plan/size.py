"""How many matches a ruleset will have, in all and for each bot."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, Self

from croupier.engine.dice import Secret
from croupier.plugins.formats import MatchResult
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.waits import rank
from croupier_tournament.league.load import League
from croupier_tournament.league.seeding import format_calls, seeded
from croupier_tournament.league.stored_schedule import scheduler_for
from croupier_tournament.plan.precision import matches_of, resolvable_gap


class ScheduleSize(NamedTuple):
    """The size of one ruleset's schedule."""

    matches: int
    by_bot: list[float]
    """Each bot's matches, in the order of the field."""
    rivals: int
    """How many other bots each bot may meet."""
    passes: int
    """How often each deal is played, or else how many rounds a format decides from results."""
    gap: float | None
    """The smallest gap in win share that the standings will detect, if they rank by rating."""

    @classmethod
    def of(cls, league: League, ruleset: RulesetInfo, field: Sequence[str]) -> Self:
        """Count a planned format's schedule, or estimate one that depends on results."""
        rivals = max(len(league.against.intersection(field)) or len(field) - 1, 1)
        rivals = rivals if len(ruleset.sides) > 1 else 1
        if league.format.is_planned:
            scheduler = scheduler_for(league, ruleset, field)
            by_bot = [matches_of(scheduler, bot) for bot in range(len(field))]
            gap = resolvable_gap(scheduler) if ruleset.rank_by == "wins" else None
            return cls(scheduler.size(), by_bot, rivals, scheduler.plays, gap)
        rounds = _dry_run(league, ruleset, field)
        counts = Counter(bot for results in rounds for result in results for bot in result.bots)
        mean = counts.total() / len(field)  # Nobody knows yet which bots will last.
        return cls(sum(map(len, rounds)), [mean] * len(field), rivals, len(rounds), None)


def _dry_run(league: League, ruleset: RulesetInfo, field: Sequence[str]) -> list[list[MatchResult]]:
    """Take a format to its end with random results, as if the bots were evenly matched."""
    field = seeded(league, field, Secret.new("plan"))
    calls, random, played = format_calls(league, ruleset, field), Random(0), 0
    rounds: list[list[MatchResult]] = []
    while tables := calls.next_tables(rounds):
        rounds.append([])
        for table in tables:
            bots, scores = [field[seed] for seed in table], [random.random() for _ in table]
            rounds[-1].append(MatchResult(played := played + 1, bots, rank(scores), scores))
    return rounds
