"""The rows of a season's tables. Every time is a Unix time."""

from collections.abc import Mapping
from typing import NamedTuple


class Team(NamedTuple):
    """A team that is or was in the roster, or a remote bot of the league file."""

    id: int
    name: str
    in_roster: bool
    is_remote: bool
    is_withdrawn: bool
    extension: float | None
    """The team's own deadline, if it has one."""
    token_hash: str | None

    @property
    def is_listed(self) -> bool:
        """Whether the roster or the league file names it, so that its token is valid."""
        return self.in_roster or self.is_remote

    @property
    def is_playing(self) -> bool:
        """Whether its bot belongs in the standings."""
        return self.is_listed and not self.is_withdrawn


class Upload(NamedTuple):
    """One bot that a team handed in, without its content."""

    id: int
    team: int
    at: float
    is_imported: bool
    counts_as_on_time: bool
    """Whether it is on time whatever `at` says, as an import usually is."""
    file_name: str
    size: int
    digest: str
    """The SHA-256 hash of the content, in hexadecimal."""
    version: int | None
    """Its number among the team's accepted uploads. None unless it is accepted."""
    reason: str | None
    """Why it was rejected, or None if it was not."""
    rulesets: Mapping[str, bool]
    """Whether it passed its check in each ruleset, by the ruleset's identity."""
    report: str
    """The text of its check, with the bot's log and the failing position."""

    @property
    def is_waiting(self) -> bool:
        """Whether it has no verdict yet."""
        return self.version is None and self.reason is None

    @property
    def fingerprint(self) -> str:
        """The fingerprint of this version among the league's bots.

        It includes the version, so that a file that is handed in again plays new deals, and no team
        can go back to a lucky result.
        """
        return f"{self.digest}.{self.version}"

    @staticmethod
    def has_form_of(fingerprint: str) -> bool:
        """Tell whether a fingerprint is an upload's, and not that of a bot in the league file."""
        return "." in fingerprint

    def verdict(self) -> dict[str, object]:
        """Return the verdict as `croupier submit --json` prints it."""
        accepted = self.version is not None
        return {"accepted": accepted, "version": self.version, "reason": self.reason}


class Notice(NamedTuple):
    """A public note that a team left the season or came back."""

    at: float
    team: str
    event: str
    """Either `withdrawn` or `reinstated`."""
    why: str


class Final(NamedTuple):
    """A final that was begun."""

    secret_hash: str
    at: float
    manifest_hash: str | None
    """None until the final has finished."""
