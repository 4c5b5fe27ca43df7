"""Handing in a bot from a team's computer, and waiting for its verdict."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier_tournament.season.client import NoAnswerError, NotTakenError, SeasonClient
from croupier_tournament.season.packing import Package, TooLargeError, pack

OUTAGE_SECONDS = 600
"""How long the server may be away, as for a restart, before the wait is given up."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0


class Verdict(NamedTuple):
    """What became of an upload. It has a `version` if it was accepted, and otherwise a `reason`."""

    version: int | None
    reason: str | None
    report: str = ""

    def as_json(self) -> object:
        accepted = self.version is not None
        return {"accepted": accepted, "version": self.version, "reason": self.reason}

    def as_text(self) -> str:
        accepted = f"Accepted as version {self.version}."
        ending = f"Not accepted: {self.reason}" if self.version is None else accepted
        return "\n\n".join(filter(None, [self.report.strip("\n"), ending]))


def submit_bot(client: SeasonClient, path: Path) -> Verdict:
    """Upload a bot, and return its verdict. Raise InputError for a bad path, token or URL."""
    try:
        path.stat()
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error
    try:
        team = client.get("team")
        if (refusal := team["refusal"]) is not None:
            raise NotTakenError(refusal)
        package = _pack(path, int(team["upload_mb"]) * 10**6)
        upload = _send(client, package, {each["id"] for each in team["uploads"]})
        get_logger().info("uploaded, and waiting for the check", team=team["team"], at=upload["at"])
        return _wait_for_verdict(client, upload)
    except NotTakenError as error:
        return Verdict(None, str(error))
    except (KeyError, OverflowError, TypeError, ValueError):
        raise client.not_a_season("its JSON has another form") from None


def _pack(path: Path, most_bytes: int) -> Package:
    try:
        return pack(path, most_bytes)
    except InputError as error:
        if isinstance(error.__cause__, TooLargeError):
            raise NotTakenError(str(error)) from None
        raise


def _send(client: SeasonClient, package: Package, earlier: set[int]) -> dict[str, Any]:
    """Upload a package once. If the answer is lost, the server may have stored it all the same."""
    digest = hashlib.sha256(package.content).hexdigest()

    def find_or_send() -> dict[str, Any]:
        uploads = client.get("team")["uploads"]
        found = [each for each in uploads if each["sha256"] == digest and each["id"] not in earlier]
        return found[0] if found else client.upload(package)

    try:
        return client.upload(package)
    except NoAnswerError:
        return _patiently(find_or_send, "check on your team's page whether the upload arrived")


def _wait_for_verdict(client: SeasonClient, sent: dict[str, Any]) -> Verdict:
    route, pause = f"uploads/{int(sent['id'])}", _FIRST_PAUSE
    while True:
        upload = _patiently(lambda: client.get(route), "the verdict will be on your team's page")
        if upload["sha256"] != sent["sha256"]:  # The season was restored from a backup.
            raise InputError(f"{client.url} no longer has the upload; submit it again")
        if not upload["waiting"]:
            if upload["accepted"]:
                return Verdict(int(upload["version"]), None, str(upload["report"]))
            return Verdict(None, str(upload["reason"]), str(upload["report"]))
        time.sleep(pause)
        pause = min(1.2 * pause, _LONGEST_PAUSE)


def _patiently(request: Callable[[], dict[str, Any]], remedy: str) -> dict[str, Any]:
    """Repeat a request until the server answers it, for up to `OUTAGE_SECONDS`."""
    give_up_at, pause = time.monotonic() + OUTAGE_SECONDS, _FIRST_PAUSE
    while True:
        try:
            return request()
        except NoAnswerError:
            if time.monotonic() >= give_up_at:
                raise InputError(f"the server has stopped answering; {remedy}") from None
            if pause == _FIRST_PAUSE:
                get_logger().warning("the server does not answer; waiting for it to come back")
        time.sleep(pause)
        pause = min(1.5 * pause, _LONGEST_PAUSE)
