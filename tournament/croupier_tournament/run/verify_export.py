"""Verifying the matches in an export. A large one is verified on every core.

Workers do the slow part, which needs only the line itself: they parse it, play it again and hash
it. This process then takes the lines in order, for the checks that depend on earlier lines.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.transcript import Transcript, numbered_lines, parse_transcript
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verify_many import LineVerifier, Verdict, Verifier
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.proof.comparison import Comparison, Hashes, hashes_of
from croupier_tournament.run.workers.batches import count_workers, open_workers

_BATCH_CHARACTERS = 1_000_000
"""How much of the file a worker takes at a time."""

_MIN_BATCHES_FOR_POOL = 16
"""With fewer batches, starting the workers would take more time than they save."""


class _Batch(NamedTuple):
    """Consecutive lines with their numbers, and the error that stopped the reading after them."""

    lines: list[tuple[int, str]]
    error: InputError | None = None


class _Judged(NamedTuple):
    """What a worker found in one line. The transcript has no steps, as they are slow to send."""

    transcript: Transcript
    verdict: Verdict
    hashes: Hashes


def verify_export(
    path: Path,
    host: Host,
    match: int | None,
    workers: int | None,
    comparison: Comparison | None = None,
) -> VerificationReport:
    """Verify an export's matches, or only the one numbered `match`.

    With a `comparison`, each line is also compared with its manifest, and the report is its own.
    """
    verifier = Verifier(host, comparison.report if comparison else None)
    lines = LineVerifier(verifier, path, match)
    check_line = comparison.check_line if comparison else None

    def record(batch: _Batch, found: Sequence[_Judged | None]) -> None:
        for (number, text), judged in zip(batch.lines, found, strict=True):
            if judged is None or lines.inherits_secret(judged.transcript):
                lines.check(parse_transcript(path, number, text), check_line)
            else:
                check_hashed = partial(check_line, hashes=judged.hashes) if check_line else None
                lines.check(judged.transcript, check_hashed, judged.verdict)
        if batch.error:
            raise batch.error

    batches, expected = _batches(path), math.ceil(path.stat().st_size / _BATCH_CHARACTERS)
    workers = count_workers(workers, expected, _MIN_BATCHES_FOR_POOL)
    if match is None and workers > 1:
        rulesets = comparison.manifest.rulesets if comparison else []
        with open_workers(host, workers) as pool:
            for batch, verdicts in pool.map(partial(_judge_batch, path, rulesets), batches):
                record(batch, verdicts)
    else:
        for batch in batches:
            record(batch, [None] * len(batch.lines))
    if not verifier.report.checked:
        raise InputError(f"{path} has no match {match}; leave the number out to check them all")
    return verifier.report


def _batches(path: Path) -> Iterator[_Batch]:
    lines: list[tuple[int, str]] = []
    size = 0
    try:
        for number, text in numbered_lines(path):
            if size >= _BATCH_CHARACTERS:
                yield _Batch(lines)
                lines, size = [], 0
            lines.append((number, text))
            size += len(text)
    except InputError as error:
        yield _Batch(lines, error)  # It waits its turn, because an earlier line may have an error.
    else:
        yield _Batch(lines)


def _judge_batch(
    path: Path, rulesets: Sequence[RulesetInfo], host: Host, batch: _Batch
) -> list[_Judged | None]:
    """Judge each line by its own secret. A line with an error gives None, to be checked again."""
    verifier = Verifier(host)

    def judge(number: int, text: str) -> _Judged | None:
        try:
            line = parse_transcript(path, number, text)
            verdict = verifier.judge(line.replay, line.secret)
        except InputError:
            return None
        without_steps = line._replace(replay=replace(line.replay, steps=()))
        return _Judged(without_steps, verdict, hashes_of(line.replay, rulesets))

    return [judge(number, text) for number, text in batch.lines]
