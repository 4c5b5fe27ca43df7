"""What a league lets a launched bot see and use."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class ResourceLimits(NamedTuple):
    """The most that a command and its descendants may use in total. All zeros means no limits."""

    memory_mb: int = 0
    processes: int = 0
    disk_mb: int = 0


@dataclass(frozen=True)
class Confinement:
    """The sandbox settings and resource limits of a launched bot, for its build and for play.

    A bot that has no Confinement runs with the user's own environment, and without limits.
    """

    sandbox: bool = True
    python: str | None = None
    """The interpreter for bots. None means the one that runs Croupier on the launching machine."""
    memory_mb: int = 1024
    threads: int = 1
    build_seconds: float = 600.0
    build_network: bool = False
    toolchains: tuple[Path, ...] = ()
    """Paths that the sandbox mounts in addition to the usual toolchains."""
    hidden: frozenset[Path] = frozenset()
    """Paths that the sandbox hides, even if they lie inside a toolchain."""

    def limits(self, *, building: bool) -> ResourceLimits:
        """Return the resource limits. A build gets higher ones, because compilers need them."""
        if building:
            return ResourceLimits(max(self.memory_mb, 4096), processes=512, disk_mb=8192)
        return ResourceLimits(self.memory_mb, processes=64, disk_mb=256)
