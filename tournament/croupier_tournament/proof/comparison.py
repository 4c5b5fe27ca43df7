"""Comparing an export, a handback or a database with a manifest, match by match."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier.replays.replay import Replay
from croupier.replays.transcript import HIDDEN_NAME, Transcript
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verify import Discrepancy, check_deal
from croupier.rules.ruleset import RulesetInfo
from croupier.text import counted, printable
from croupier_tournament.proof.match_hash import encode, match_hash
from croupier_tournament.proof.reading import Manifest

_MISSING = "it is in the manifest, but missing from this file"
_ADDED = "it is not among the manifest's played matches"
_ALTERED = "its steps or its result differ from those in the manifest"

Hashes: TypeAlias = dict[int, bytes]
"""A match's hash, by the index of the manifest's ruleset that it was encoded with."""


class Comparison:
    """Compares the matches of one file with a manifest, and adds what fails to `report`.

    An export must hold every played match. A file whose lines say that they are a bot's handback
    must hold every match of that bot that counts. This object prints as a check's report does.
    """

    def __init__(self, manifest: Manifest, report: VerificationReport) -> None:
        self.manifest, self.report = manifest, report
        self.handback: str | None = None
        """The name of the bot whose handback the file is, if it is one."""
        self._played = manifest.played
        self._seen = np.zeros_like(self._played)
        self._is_first_line = True
        self._missing: int | None = None
        self._names_hidden = 0

    def check_line(self, line: Transcript, hashes: Hashes | None = None) -> Discrepancy | None:
        """Return the first way in which the file's next line differs from the manifest, if any.

        If the caller passes the replay's `hashes`, the replay's steps are not read.
        """
        if self._is_first_line:
            self.handback, self._is_first_line = line.handback, False
        if (match := line.replay.match) is None or self.manifest.hash_of(match) is None:
            return Discrepancy(0, _ADDED)
        if self._seen[match]:
            return Discrepancy(0, "it is in this file more than once")
        self._seen[match] = True
        reason = next(self._differences(line, match, hashes), None)
        return None if reason is None else Discrepancy(0, reason)

    def check_missing(self) -> None:
        """Fail each match that the file should have held. Call this after its last line."""
        due = self._played if self.handback is None else self._own_matches()[1]
        missing = np.flatnonzero(due & ~self._seen)
        self._missing = len(missing)
        for match in map(int, missing):
            self.report.fail(match, Discrepancy(0, _MISSING))

    def check_database(self, own: Manifest) -> None:
        """Compare a whole database, given its own manifest."""
        theirs, failed, self._missing = self.manifest, self.report.failed, 0
        if own.hash == theirs.hash:
            return
        for match in range(1, max(len(own.played), len(self._played))):
            if (hash := own.hash_of(match)) != (expected := theirs.hash_of(match)):
                self._missing += hash is None
                reason = _MISSING if hash is None else _ADDED if expected is None else _ALTERED
                self.report.fail(match, Discrepancy(0, reason))
        if self.report.failed == failed:
            reason = "the database's league, bots or schedule differ from the manifest's"
            self.report.fail(None, Discrepancy(0, reason))

    def as_json(self) -> dict[str, Any]:
        """Return the document that `--json` prints."""
        findings = {
            "hash": self.manifest.hash,
            "matches": int(self._played.sum()),
            "missing": self._missing,
            "handback": self.handback,
            "names_hidden": self._names_hidden,
        }
        return self.report.as_json() | {"manifest": findings}

    def as_text(self) -> str:
        """Return the report as text for people."""
        lines = [*self._findings(), f"Compared with the manifest with hash {self.manifest.hash}"]
        return "\n".join([self.report.as_text(), *lines])

    def _differences(self, line: Transcript, match: int, hashes: Hashes | None) -> Iterator[str]:
        header, replay = self.manifest.header, line.replay
        round, seats = self.manifest.seats_of(match)
        ruleset, (deal, rotation) = self.manifest.rulesets[round.ruleset], round.deal_of(match)
        secret_hashes = {line.secret_hash, line.secret.hash if line.secret else line.secret_hash}
        if line.league != header.league or secret_hashes != {header.secret_hash}:
            yield "its league or its secret is not the manifest's"
        if line.handback != self.handback:
            yield "its `handback` is not that of the file's first line"
        if not _is_played_under(replay, ruleset):
            yield f"the manifest gives it the ruleset {ruleset}"
        names = [header.bots[bot].name for bot in seats]
        if self.handback is not None and not any(map(self._is_own, seats)):
            yield f"it is not a match of `{self.handback}`, whose handback this is"
        if list(replay.bots) != names:
            hidden = [name if name == self.handback else HIDDEN_NAME for name in names]
            if self.handback is None or list(replay.bots) != hidden:
                yield f"the manifest seats {', '.join(names)}, not {', '.join(replay.bots)}"
            self._names_hidden += 1
        if hashes is None:
            hashes = hashes_of(replay, self.manifest.rulesets)
        if hashes.get(round.ruleset) != self.manifest.hash_of(match):
            yield _ALTERED
        if bool(replay.void) != (match in self.manifest.void):
            yield "the manifest disagrees about whether it is void"
        if line.rotation != rotation:
            yield "its `rotation` is not the manifest's"
        if discrepancy := check_deal(replay, deal):
            yield discrepancy.reason

    def _is_own(self, bot: int) -> bool:
        listed = self.manifest.header.bots[bot]
        return listed.entered and listed.name == self.handback

    def _own_matches(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Mark the played matches of the handback's bot, and then those of them that count."""
        header = self.manifest.header
        is_named = np.array([bot.name == self.handback for bot in header.bots], bool)
        is_entered = np.array([bot.entered for bot in header.bots], bool)
        own, counts = np.zeros_like(self._played), np.zeros_like(self._played)
        for round in self.manifest.rounds:
            span = slice(round.numbers.start, round.numbers.stop)
            own[span] = is_named[round.tables].any(axis=1)
            if not header.rulesets[round.ruleset].dropped:
                counts[span] = is_entered[round.tables].all(axis=1)
        counts &= ~np.isin(np.arange(len(counts)), header.void)
        return own & self._played, own & self._played & counts

    def _findings(self) -> Iterator[str]:
        """Yield sentences that say what the manifest did and did not show of this file."""
        if self._missing is None:
            yield "Only one match was asked for, so missing matches were not looked for."
            return
        played = int(self._played.sum())
        missing = f"{self._missing:,} missing" if self._missing else "none missing"
        if self.handback is None:
            yield f"The manifest has {counted(played, 'match', 'matches')} played: {missing}."
            return
        own, due = (int(each.sum()) for each in self._own_matches())
        yield (
            f"This is the handback of `{printable(self.handback, 100)}`. The manifest has"
            f" {counted(due, 'match', 'matches')} to hand back to it: {missing}."
        )
        if own > due:
            yield (
                f"Not checked: {own - due:,} more of its matches, which the manifest says are void"
                " or no longer count."
            )
        if self._names_hidden:
            hidden = counted(self._names_hidden, "match", "matches")
            yield f"Not checked: the rivals' names in {hidden}, which this file hides."
        yield (
            f"Not checked: the {counted(played - own, 'match', 'matches')} between other bots,"
            " and therefore the standings. Those need the whole export."
        )


def hashes_of(replay: Replay, rulesets: Sequence[RulesetInfo]) -> Hashes:
    """Hash a match under each of a manifest's rulesets that it could have been played under."""
    return {
        index: match_hash(encoded)
        for index, ruleset in enumerate(rulesets)
        if _is_played_under(replay, ruleset) and (encoded := encode(replay, ruleset)) is not None
    }


def _is_played_under(replay: Replay, ruleset: RulesetInfo) -> bool:
    played = (replay.game, tuple(replay.rules), replay.options, replay.seats)
    return played == (ruleset.game, ruleset.rules, ruleset.options, ruleset.seats)
