"""Sharing the cores among launched bots, so that each gets its full time to think."""

import asyncio

from croupier.system import IS_LINUX, usable_cores


class Cores:
    """Lets no more bots start or think at once than there are cores.

    A bot that answers in an instant would then wait for a slow bot's whole move before each of its
    own. So on Linux, where no bot is charged for waiting for a core, such bots queue separately.
    """

    def __init__(self, count: int | None) -> None:
        """`count` defaults to the number of usable cores."""
        self._for_thinking = asyncio.Semaphore(count := count or usable_cores())
        self._for_quick_answers = asyncio.Semaphore(count) if IS_LINUX else self._for_thinking

    def turn(self, *, is_quick: bool) -> asyncio.Semaphore:
        """Return what a bot must hold while the host waits for it."""
        return self._for_quick_answers if is_quick else self._for_thinking
