"""Anonymises a league as it is read, so that the code which makes pages never sees a name."""

import secrets
from functools import cached_property
from typing import Any

from croupier.match.arena import Incident
from croupier_tournament.store.queries import Store, StoredBot

_WITHHELD = "details withheld"


class AnonymousStore(Store):
    """A store that replaces each bot's name with an alias, and withholds its error messages.

    The messages are withheld because a traceback can name the files of the bot's author.
    """

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Each bot's alias, by name. They are shuffled, so their order reveals nothing."""
        names = sorted({bot.name for bot in super().bots().values()})
        shuffled = secrets.SystemRandom().sample(names, len(names))
        return {name: f"Bot {at:0{len(str(len(names)))}}" for at, name in enumerate(shuffled, 1)}

    def settings(self) -> dict[str, Any]:
        # The list of changes is dropped, because it can name bots and their plugins.
        return super().settings() | {"changes": []}

    def bots(self) -> dict[int, StoredBot]:
        return {id: self._anonymised(bot) for id, bot in super().bots().items()}

    def incidents(self) -> list[Incident]:
        return [incident._replace(detail=_WITHHELD) for incident in super().incidents()]

    def _anonymised(self, bot: StoredBot) -> StoredBot:
        absence = bot.readiness.absence and f"could not play ({_WITHHELD})"
        readiness = bot.readiness._replace(absence=absence)
        return bot._replace(name=self.aliases[bot.name], fingerprint="", readiness=readiness)
