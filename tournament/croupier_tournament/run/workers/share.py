"""Choosing the number of workers, and dividing the cores and the bots' processes among them."""

from typing import NamedTuple, Self

from croupier.console.logs import get_logger
from croupier.launch.capacity import FEWEST_PROCESSES, process_limit
from croupier.system import usable_cores
from croupier_tournament.run.lineup import Lineup


class Share(NamedTuple):
    """How many workers there are, and what each may use."""

    workers: int
    cores: int
    processes: int
    """How many launched bots may be alive, each with all of its partners."""
    keeps_bots: bool
    """Whether bots stay alive between blocks. A cluster may give one worker a block twice."""

    @classmethod
    def of_a_cluster(cls, lineup: Lineup) -> Self:
        """Return each thread's share, which does not depend on how many there are."""
        processes = (lineup.settings.processes or FEWEST_PROCESSES) // lineup.processes_a_bot
        return cls(1, 1, max(processes, 1), keeps_bots=False)

    @classmethod
    def of_this_machine(cls, lineup: Lineup, requested: int | None) -> Self:
        """Divide this machine among the `requested` workers, or among as many as suit it."""
        limit = process_limit(lineup.settings, lineup.bots.values())
        processes = max(limit // lineup.processes_a_bot, 1)
        workers = _worker_count(lineup, processes, requested)
        cores = max(usable_cores() // workers, 1)
        return cls(workers, cores, processes // workers, keeps_bots=True)


def _worker_count(lineup: Lineup, processes: int, requested: int | None) -> int:
    cores = usable_cores()
    if not lineup.launched:
        return requested or cores
    if requested is None:
        # One worker's launched bots already think in parallel on all of its cores, so more
        # workers help only when the bots are fast.
        return max(min(cores // 2, processes // len(lineup.launched)), 1)
    max_seats = max(len(ruleset.sides) for ruleset in lineup.rulesets.values())
    limit = max(min(cores, processes // max_seats), 1)
    if requested > limit:
        get_logger().warning(
            "using fewer workers than asked for, to fit the cores and the league's `processes`",
            workers=limit,
        )
    return min(requested, limit)
