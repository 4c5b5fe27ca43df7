"""Finding out which bots will play a ruleset, without keeping a page waiting."""

import threading
from collections.abc import Iterable

from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import run_prepare_hooks

PATIENCE_SECONDS = 1.0


class BotTrials:
    """Runs the bots' `prepare` hooks, each in a thread.

    A hook refuses quickly, but may take long to get ready, as when it solves the game. A bot whose
    hook is still running therefore counts as willing. It is not tried again until that hook ends,
    so that visitors cannot pile up slow work.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._latest: dict[tuple[str, str], threading.Thread] = {}

    def willing(self, bots: Iterable[str], ruleset: Ruleset) -> list[str]:
        """List those of the registered `bots` that do not refuse the ruleset."""
        return [bot for bot in bots if not self._refuses(bot, ruleset)]

    def _refuses(self, bot: str, ruleset: Ruleset) -> bool:
        if (earlier := self._latest.get((bot, ruleset.game))) and earlier.is_alive():
            return False
        refused = threading.Event()

        def prepare() -> None:
            try:
                run_prepare_hooks([find_entrant(self._host, BotSpec(bot, {}))], ruleset)
            except InputError:
                refused.set()

        trial = threading.Thread(target=prepare, name="bot trial", daemon=True)
        trial.start()
        trial.join(PATIENCE_SECONDS)
        self._latest[bot, ruleset.game] = trial
        return refused.is_set()
