"""Verifying many replays, such as those in a file of transcripts."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from croupier.engine.dice import Secret, deal_for
from croupier.errors import InputError, errors_at
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.replays.transcript import Transcript, read_transcripts
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verify import Discrepancy, check_deal, verify
from croupier.rules.ruleset import Ruleset

_SECRET_WITHHELD = "it lacks the secret that later matches have, so its dice are unchecked"


class Verdict(NamedTuple):
    """The outcome of playing one replay through the rules again."""

    discrepancy: Discrepancy | None


class Verifier:
    """Verifies replays with a host's games and house rules, and totals the results in `report`."""

    def __init__(self, host: Host, report: VerificationReport | None = None) -> None:
        self.report = report or VerificationReport()
        self._host = host
        self._rulesets: dict[str, Ruleset] = {}

    def check(self, replay: Replay, secret: Secret | None) -> None:
        """Verify one replay, and its dice if there is a secret."""
        self.count(replay, secret, self.judge(replay, secret))

    def check_file(self, path: Path, match: int | None = None) -> None:
        """Verify a file of transcripts, or one match in it."""
        lines = LineVerifier(self, path, match)
        for transcript in read_transcripts(path):
            lines.check(transcript)

    def judge(self, replay: Replay, secret: Secret | None) -> Verdict:
        """Verify one replay, and leave the report as it is."""
        return Verdict(verify(replay, self._ruleset(replay), secret))

    def count(
        self, replay: Replay, secret: Secret | None, verdict: Verdict, line: int | None = None
    ) -> None:
        """Add a replay that has been judged to the report."""
        report = self.report
        report.void += bool(replay.void)
        report.stopped += bool(replay.stopped_at)
        report.dice_unchecked += secret is None
        if secret is not None:
            report.dice_checked += 1
            report.secret_hashes.add(secret.hash)
        report.note(replay.match, verdict.discrepancy, line)

    def as_sides(self, replay: Replay) -> Replay:
        """Return a replay with one seat for each side, as repeated deals rotate whole sides."""
        with suppress(InputError):  # That is reported if the match itself is checked.
            ruleset = self._ruleset(replay)
            if ruleset.scoring.partnerships and len(replay.bots) == replay.seats:
                return replace(replay, seats=len(ruleset.sides), bots=ruleset.by_side(replay.bots))
        return replay

    def _ruleset(self, replay: Replay) -> Ruleset:
        key = json.dumps([replay.game, replay.rules, replay.options, replay.seats])
        if key not in self._rulesets:
            self._rulesets[key] = self._host.ruleset_of(replay)
        return self._rulesets[key]


class LineVerifier:
    """Verifies the lines of one file in order, as a line's secret and deal depend on earlier ones.

    If `match` is given, only that match is counted in the verifier's report.
    """

    def __init__(self, verifier: Verifier, path: Path, match: int | None = None) -> None:
        self._verifier, self._path, self._match = verifier, path, match
        self._leagues: defaultdict[str | None, _DealChecker] = defaultdict(_DealChecker)
        self._secrets: dict[str | None, Secret] = {}
        # For each hash whose secret has not appeared yet, the first match and line that lacked it.
        self._without_secret: dict[str, tuple[int | None, int]] = {}

    def inherits_secret(self, transcript: Transcript) -> bool:
        """Tell whether the next line lacks a secret that an earlier line has given."""
        return transcript.secret is None and transcript.secret_hash in self._secrets

    def check(
        self,
        transcript: Transcript,
        check_schedule: Callable[[Transcript], Discrepancy | None] | None = None,
        verdict: Verdict | None = None,
    ) -> None:
        """Verify the file's next line.

        A caller that knows the schedule passes `check_schedule`. Without it, the match's deal is
        checked against the file's earlier matches. A caller that has judged the replay already
        passes the `verdict`, and then the replay's steps are not read.
        """
        verifier, report = self._verifier, self._verifier.report
        line, replay, secret, secret_hash, league, rotation, _ = transcript
        if secret is None:
            secret = self._secrets.get(secret_hash)
        elif self._secrets.setdefault(secret.hash, secret) and secret.hash in self._without_secret:
            number, its_line = self._without_secret.pop(secret.hash)
            report.fail(number, Discrepancy(0, _SECRET_WITHHELD), its_line)
        discrepancy, deals = None, self._leagues[secret.hash if secret else secret_hash]
        if check_schedule is not None:
            discrepancy = check_schedule(transcript)
        elif league is not None and replay.match is not None:
            seated = replay if rotation is None else verifier.as_sides(replay)
            discrepancy = deals.check(seated, replay.match, rotation)
        if self._match not in (None, replay.match or line):
            return
        if secret and secret_hash not in (None, secret.hash):
            discrepancy = Discrepancy(0, "its `secret` does not match its `secret_hash`")
        if secret is None and secret_hash is not None:
            self._without_secret.setdefault(secret_hash, (replay.match, line))
            report.has_open_league |= league is not None
        if discrepancy:
            report.note(replay.match, discrepancy, line)
            return
        report.deals_unproved += deals.is_unproved(replay, rotation)
        if verdict is None:
            with errors_at(f"{self._path}, line {line}"):
                verdict = verifier.judge(replay, secret)
        verifier.count(replay, secret, verdict, line)


class _DealChecker:
    """Follows one league through a file, to check that each match had the deal that it was due.

    A match's deal is its own number. With repeated deals, it may instead be the number of the match
    in which the same table first played, once in each later rotation.
    """

    def __init__(self) -> None:
        self._first = self._last = 0
        self._first_plays: dict[int, tuple[object, ...]] = {}
        self._rotations: dict[int, int] = {}

    def check(self, replay: Replay, match: int, rotation: int | None) -> Discrepancy | None:
        """Check the league's next match in the file, and record its deal."""
        if match <= self._last:
            return Discrepancy(0, "its number is not above that of the match before it")
        self._first, self._last = self._first or match, match
        if not rotation:
            if rotation == 0:
                self._first_plays[match] = _unrotated_table(replay, 0)
            return check_deal(replay, match)
        deal = deal_for(replay.deal or 0, forfeits=0)
        if not self._rotations.get(deal, 0) < rotation < replay.seats:
            return Discrepancy(0, f"deal {deal} is not due in rotation {rotation}")
        if deal >= self._first and self._first_plays.get(deal) != _unrotated_table(
            replay, rotation
        ):
            return Discrepancy(0, f"it has deal {deal}, whose first play was not at this table")
        self._rotations[deal] = rotation
        if rotation == replay.seats - 1:
            self._first_plays.pop(deal, None)
        return check_deal(replay, deal)

    def is_unproved(self, replay: Replay, rotation: int | None) -> bool:
        """Tell whether a match repeats a deal whose first play is too early to be in the file."""
        return bool(rotation) and deal_for(replay.deal or 0, forfeits=0) < self._first


def _unrotated_table(replay: Replay, rotation: int) -> tuple[object, ...]:
    """Return the ruleset and the seating of a match's table as it was in rotation 0."""
    bots = [*replay.bots[rotation:], *replay.bots[:rotation]]
    return replay.game, replay.rules, replay.options, bots
