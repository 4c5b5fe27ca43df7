"""What a league lets a launched bot see and use."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class ResourceLimits(NamedTuple):
    """The most that a command and its descendants may use between them. 0 is no cap."""

    memory_mb: int = 0
    processes: int = 0
    disk_mb: int = 0


@dataclass(frozen=True)
class Confinement:
    """The same for building and for playing. A bot outside a league has none."""

    sandbox: bool = True
    python: str | None = None
    """The bots' Python. None is the one that runs Croupier, on the machine that launches."""
    memory_mb: int = 1024
    threads: int = 1
    build_seconds: float = 600.0
    build_network: bool = False
    toolchains: tuple[Path, ...] = ()
    """What the sandbox shows besides the usual toolchains."""
    hidden: frozenset[Path] = frozenset()
    """What the sandbox does not show, even where it lies inside a toolchain."""

    def limits(self, *, building: bool) -> ResourceLimits:
        """Return the caps. Compilers need more of everything than bots do."""
        if building:
            return ResourceLimits(max(self.memory_mb, 4096), processes=512, disk_mb=8192)
        return ResourceLimits(self.memory_mb, processes=64, disk_mb=256)
