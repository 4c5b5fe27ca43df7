"""Verifying many replays, and keeping count."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from croupier.dice import Secret, deal_for
from croupier.errors import at
from croupier.host import Host
from croupier.replay import Replay
from croupier.ruleset import Ruleset
from croupier.text import counted, printable
from croupier.transcript import read_transcripts
from croupier.verify import Flaw, check_deal, verify

MAX_FAILURES_LISTED = 1000

_WITHHELD = "it lacks the secret that later matches have, so its dice are unchecked"


class Audit:
    """What has been checked so far, and what failed."""

    def __init__(self, host: Host) -> None:
        self.checked = self.failed = self.dice_checked = self.void = self.stopped = 0
        self.dice_unchecked = self.deals_unproved = 0
        self.failures: list[dict[str, Any]] = []
        self.secret_hashes: set[str] = set()
        self._host = host
        self._rulesets: dict[str, Ruleset] = {}

    def check(self, replay: Replay, secret: Secret | None, line: int | None = None) -> None:
        """Verify one replay, and its dice if there is a secret."""
        self.void += bool(replay.void)
        self.stopped += bool(replay.stopped_at)
        self.dice_unchecked += secret is None
        if secret is not None:
            self.dice_checked += 1
            self.secret_hashes.add(secret.hash)
        self.note(replay.match, verify(replay, self._ruleset(replay), secret), line)

    def check_file(self, path: Path, match: int | None = None) -> None:
        """Verify a file of transcripts, or one match in it."""
        leagues: defaultdict[str | None, _Dealing] = defaultdict(_Dealing)
        secrets: dict[str | None, Secret] = {}
        early: dict[str, tuple[int | None, int]] = {}  # The first line without each hash's secret.
        for line, replay, secret, secret_hash, league, rotation in read_transcripts(path):
            if secret is None:
                secret = secrets.get(secret_hash)
            elif secrets.setdefault(secret.hash, secret) and secret.hash in early:
                self._fail(*early.pop(secret.hash), Flaw(0, _WITHHELD))
            flaw, dealing = None, leagues[secret.hash if secret else secret_hash]
            if league is not None and replay.match is not None:
                flaw = dealing.check(replay, replay.match, rotation)
            if match not in (None, replay.match or line):
                continue
            if secret and secret_hash not in (None, secret.hash):
                flaw = Flaw(0, "the secret does not have that hash")
            if secret is None and secret_hash is not None:
                early.setdefault(secret_hash, (replay.match, line))
            self.deals_unproved += not flaw and dealing.is_unproved(replay, rotation)
            with at(f"{path}, line {line}"):
                if flaw:
                    self.note(replay.match, flaw, line)
                else:
                    self.check(replay, secret, line)

    def note(self, match: int | None, flaw: Flaw | None, line: int | None = None) -> None:
        """Count one match. One that has no number goes by that of its line."""
        self.checked += 1
        if flaw is not None:
            self._fail(match, line, flaw)

    def _fail(self, match: int | None, line: int | None, flaw: Flaw) -> None:
        self.failed += 1
        if len(self.failures) < MAX_FAILURES_LISTED:
            where = {"match": match or line} | ({"line": line} if line else {})
            self.failures.append(where | flaw._asdict())

    def as_json(self) -> dict[str, Any]:
        """Sum up for a program."""
        return {
            "checked": self.checked,
            "failed": self.failed,
            "dice_checked": self.dice_checked,
            "deals_unproved": self.deals_unproved,
            "void": self.void,
            "stopped": self.stopped,
            "secret_hashes": sorted(self.secret_hashes),
            "failures": self.failures,
        }

    def as_text(self) -> str:
        """Sum up for a person."""
        lines = [_failure_line(**failure) for failure in self.failures]
        lines.append(
            f"{counted(self.checked, 'match', 'matches')} checked, {self.failed:,} failed."
        )
        if self.void:
            lines.append(f"Void, and so without a result to check: {self.void:,}.")
        if self.stopped:
            lines.append(f"Stopped at a step limit: {self.stopped:,}.")
        if self.dice_unchecked:
            unchecked = counted(self.dice_unchecked, "match", "matches")
            lines.append(f"Dice were not checked in {unchecked}, for want of a secret.")
        if self.deals_unproved:
            lines.append(
                f"Repeat a deal from before the file begins: {self.deals_unproved:,}."
                " Only a fuller export can show that those deals were due."
            )
        lines += [
            f"Dice checked against the secret with hash {h}" for h in sorted(self.secret_hashes)
        ]
        return "\n".join(lines)

    def _ruleset(self, replay: Replay) -> Ruleset:
        recipe = (replay.game, replay.rules, replay.options, replay.seats)
        key = json.dumps(recipe)
        if key not in self._rulesets:
            self._rulesets[key] = self._host.ruleset(*recipe)
        return self._rulesets[key]


class _Dealing:
    """Follows one league through a file, to see that each match had the deal that it was due.

    That is the match's own number, or else that of its table's first play, once in each rotation.
    """

    def __init__(self) -> None:
        self._first = self._last = 0
        self._first_plays: dict[int, tuple[object, ...]] = {}
        self._rotations: dict[int, int] = {}

    def check(self, replay: Replay, match: int, rotation: int | None) -> Flaw | None:
        """Take the next match of the file."""
        if match <= self._last:
            return Flaw(0, "its number is not above that of the match before it")
        self._first, self._last = self._first or match, match
        if not rotation:
            if rotation == 0:
                self._first_plays[match] = _table(replay, 0)
            return check_deal(replay, match)
        deal = deal_for(replay.deal or 0, forfeits=0)
        if not self._rotations.get(deal, 0) < rotation < replay.seats:
            return Flaw(0, f"deal {deal} is not due in rotation {rotation}")
        if deal >= self._first and self._first_plays.get(deal) != _table(replay, rotation):
            return Flaw(0, f"it has deal {deal}, whose first play was not at this table")
        self._rotations[deal] = rotation
        if rotation == replay.seats - 1:
            self._first_plays.pop(deal, None)
        return check_deal(replay, deal)

    def is_unproved(self, replay: Replay, rotation: int | None) -> bool:
        """Tell whether a match repeats a deal whose first play is too early to be in the file."""
        return bool(rotation) and deal_for(replay.deal or 0, forfeits=0) < self._first


def _table(replay: Replay, rotation: int) -> tuple[object, ...]:
    """Describe the table as it was before the bots moved on."""
    bots = [*replay.bots[rotation:], *replay.bots[:rotation]]
    return replay.game, replay.rules, replay.options, bots


def _failure_line(match: int, step: int, reason: str, line: int | None = None) -> str:
    place = f"match {match}" + (f" (line {line})" if line and line != match else "")
    return f"{place}, step {step}: {printable(reason, 300)}"
