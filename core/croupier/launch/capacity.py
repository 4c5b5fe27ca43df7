"""How many launched bots this machine has room for."""

import statistics
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.match.settings import MatchSettings
from croupier.system import most_open_files

FEWEST_PROCESSES = 48
"""The default `processes` is never lower than this."""

_UNMEASURED_BYTES = 100 * 2**20
_FILES_A_BOT, _OTHER_FILES = 5, 64  # A bot has three pipes and a socket, and more as it starts.
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def process_limit(settings: MatchSettings, bots: Iterable[Entrant]) -> int:
    """Return the league's `processes`, or else how many of its bots fit in half the free memory.

    The other half is left for them to grow into, as they are measured just after they start.
    """
    sizes = [b.resident_bytes or _UNMEASURED_BYTES for b in bots if isinstance(b, LaunchedBot)]
    if settings.processes or not sizes:
        return settings.processes or FEWEST_PROCESSES
    by_memory = int(_free_bytes() / 2 / statistics.fmean(sizes))
    by_files = (most_open_files() - _OTHER_FILES) // _FILES_A_BOT
    return max(min(by_memory, by_files), FEWEST_PROCESSES)


def resident_bytes(pid: int) -> int:
    """Add up the resident memory of a process and its descendants. It is 0 if they have gone."""
    with suppress(psutil.Error, OSError):
        root = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [root, *root.children(recursive=True)])
    return 0


def _free_bytes() -> int:
    """Return the memory that is available, or 0 if the system does not say."""
    free = 0
    with suppress(OSError, ValueError):  # A container's file says `max` if it has no limit.
        free = psutil.virtual_memory().available
        free = min(free, int(_CONTAINER_LIMIT.read_bytes()))
    return free
