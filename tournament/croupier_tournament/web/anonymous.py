"""A league with its bots' names taken out before anything reads them."""

import secrets
from dataclasses import replace
from functools import cached_property

from croupier.arena import Incident
from croupier.replay import Replay
from croupier_tournament.store import Store, StoredBot

_WITHHELD = "details withheld"


class AnonymousStore(Store):
    """Gives each bot an alias, and drops what bots said: a traceback names its author's files."""

    @cached_property
    def aliases(self) -> dict[str, str]:
        """By name. They are drawn by lot, so their order tells nothing."""
        names = sorted({bot.name for bot in super().bots().values()})
        drawn = secrets.SystemRandom().sample(names, len(names))
        return {name: f"Bot {at:0{len(str(len(names)))}}" for at, name in enumerate(drawn, 1)}

    def bots(self) -> dict[int, StoredBot]:
        return {id: self._disguised(bot) for id, bot in super().bots().items()}

    def incidents(self) -> list[Incident]:
        return [incident._replace(detail=_WITHHELD) for incident in super().incidents()]

    def _disguised(self, bot: StoredBot) -> StoredBot:
        absence = bot.attendance.absence and f"could not play ({_WITHHELD})"
        attendance = bot.attendance._replace(absence=absence)
        return bot._replace(name=self.aliases[bot.name], fingerprint="", attendance=attendance)


def without_details(replay: Replay) -> Replay:
    """Drop what a bot or a plugin said when it failed."""
    faults = [fault._replace(detail=_WITHHELD) for fault in replay.faults]
    return replace(replay, faults=faults, void=replay.void and _WITHHELD)
