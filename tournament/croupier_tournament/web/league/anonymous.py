"""A league with its bots' names taken out before anything reads them."""

import secrets
from functools import cached_property
from typing import Any

from croupier.match.arena import Incident
from croupier_tournament.store.queries import Store, StoredBot

_WITHHELD = "details withheld"


class AnonymousStore(Store):
    """Gives each bot an alias, and drops what bots said: a traceback names its author's files."""

    @cached_property
    def aliases(self) -> dict[str, str]:
        """By name. They are drawn by lot, so their order tells nothing."""
        names = sorted({bot.name for bot in super().bots().values()})
        drawn = secrets.SystemRandom().sample(names, len(names))
        return {name: f"Bot {at:0{len(str(len(names)))}}" for at, name in enumerate(drawn, 1)}

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"changes": []}  # They can name bots and their plugins.

    def bots(self) -> dict[int, StoredBot]:
        return {id: self._disguised(bot) for id, bot in super().bots().items()}

    def incidents(self) -> list[Incident]:
        return [incident._replace(detail=_WITHHELD) for incident in super().incidents()]

    def _disguised(self, bot: StoredBot) -> StoredBot:
        absence = bot.readiness.absence and f"could not play ({_WITHHELD})"
        readiness = bot.readiness._replace(absence=absence)
        return bot._replace(name=self.aliases[bot.name], fingerprint="", readiness=readiness)
