"""Sharing the cores among launched bots, so that each gets its full time to think."""

import asyncio

from croupier.system import IS_LINUX, usable_cores


class Cores:
    """Lets no more bots start or think at once than there are cores.

    A bot that answers in an instant would then wait for a slow bot's whole move before each of its
    own. So on Linux, where no bot is charged for waiting for a core, slow bots queue separately.
    """

    def __init__(self, count: int | None) -> None:
        """`count` defaults to the number of usable cores."""
        self._for_quick_bots = asyncio.Semaphore(count := count or usable_cores())
        self._for_slow_bots = asyncio.Semaphore(count) if IS_LINUX else self._for_quick_bots

    def turn(self, *, is_slow: bool) -> asyncio.Semaphore:
        """Return what a bot must hold while the host waits for it."""
        return self._for_slow_bots if is_slow else self._for_quick_bots
