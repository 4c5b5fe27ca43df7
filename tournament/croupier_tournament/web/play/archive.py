"""The database in which `croupier web --keep` stores the matches that people finish."""

import threading
from pathlib import Path

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.plugins.host import Host
from croupier.runner.play import SingleMatch
from croupier_tournament.store.single_matches import recording_singles, writing_singles


class Archive:
    """Stores each match as `croupier play --db` would. The file is open only while it does so."""

    def __init__(self, host: Host, path: Path) -> None:
        with writing_singles(path):
            pass  # Refuse a bad file now, before anyone has played.
        self._host = host
        self._path = path
        self._lock = threading.Lock()

    def add(self, single: SingleMatch, match: Match) -> str:
        """Store a finished match, and return a sentence that tells its player how that went."""
        arguments = self._host.plugins, match.ruleset, single.secret, single.identities
        try:
            with self._lock, recording_singles(self._path, *arguments) as recording:
                recording.add(match, number := recording.last_match + 1)
        except InputError as error:
            get_logger().warning("a finished match was not kept", error=str(error))
            return "The server could not keep this match. Save the transcript if you want it."
        return f"The server has kept this as match {number}."
