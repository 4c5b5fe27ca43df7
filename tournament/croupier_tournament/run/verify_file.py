"""Verifying a database or an export, and comparing it with a manifest."""

from pathlib import Path

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verify import Discrepancy
from croupier_tournament.league.format_rounds import FormatRounds
from croupier_tournament.proof.comparison import Comparison
from croupier_tournament.proof.exported_league import open_export
from croupier_tournament.proof.reading import Manifest
from croupier_tournament.run.verify_database import verify_database
from croupier_tournament.run.verify_export import verify_export
from croupier_tournament.store.database import is_sqlite
from croupier_tournament.store.queries import Store


def verify_file(
    path: Path, host: Host, match: int | None, workers: int | None
) -> VerificationReport:
    """Verify a database or an export, or only the match numbered `match` in it.

    If `workers` is None, their number is chosen to suit the machine and the size of the file.
    """
    if not is_sqlite(path):
        return verify_export(path, host, match, workers)
    with Store.reading(path) as store:
        report = verify_database(store, host, match, workers)
        if match is None:
            _verify_formats(store, host, report)
        return report


def verify_with_manifest(
    path: Path, manifest: Manifest, host: Host, match: int | None, workers: int | None
) -> Comparison:
    """Verify a file as `verify_file` does, and also compare it with a manifest."""
    if not is_sqlite(path):
        comparison = Comparison(manifest, VerificationReport())
        report = verify_export(path, host, match, workers, comparison)
        if match is None:
            comparison.check_missing()
        has_format = any(each.format for each in manifest.header.rulesets)
        if has_format and match is None and not (comparison.handback or report.failed):
            with open_export(path, manifest) as league:
                _verify_formats(league, host, report)
        return comparison
    if match is not None:
        raise InputError("--manifest checks the whole of a database; leave the match's number out")
    with Store.reading(path) as store:
        own = Manifest.of(store)
    comparison = Comparison(manifest, verify_file(path, host, None, workers))
    comparison.check_database(own)
    return comparison


def _verify_formats(store: Store, host: Host, report: VerificationReport) -> None:
    """Check that a league's rounds, ranks and series follow from its results, by its format."""
    for id, state in () if report.failed else store.format_states().items():
        if state.format not in host.names("format"):
            get_logger().warning(
                "who played whom is not checked, as no plugin has the format", format=state.format
            )
            continue
        try:
            reasons = list(FormatRounds(store, host, id, state).discrepancies())
        except InputError as error:
            reasons = [str(error).partition("; fix its plugin")[0]]
        for reason in reasons:
            report.fail(None, Discrepancy(0, reason))
