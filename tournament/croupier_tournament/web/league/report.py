"""Renders a league as a static site of bounded size, for `croupier report`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier_tournament.proof.manifest import manifest_hash
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.web.league.anonymous import AnonymousStore, blind_sample, without_bots
from croupier_tournament.web.league.highlights import LOSS, REASONS
from croupier_tournament.web.league.pages import LeaguePages, match_entry, titles_of
from croupier_tournament.web.league.presentation import match_script, presented_matches
from croupier_tournament.web.league.snapshot import RulesetSection, Snapshot
from croupier_tournament.web.rendering import Layout, static_files
from croupier_tournament.web.viewer.page import viewer_page

MAX_BYTES = 18_000_000
"""The limit on a report's size, which leaves room under 20 MB for a file system's overhead."""
MAX_REPLAYS, MAX_REPLAY_BYTES, MAX_DRAWINGS = 300, 8_000_000, 240_000
"""Limits on the sample of replays. The limit on drawings bounds the time to make a report."""
MAX_PRESENTED_BYTES = 4_000_000

_LAYOUT = Layout({"Standings": "index.html", "Replays": "matches.html"})


class StaticReport(NamedTuple):
    """The files of a report, by name, and the number of replays among them."""

    files: Mapping[str, bytes]
    replays: int
    aliases: Mapping[str, str] | None
    """Each bot's alias, by name, if the report is anonymous. This key is not in the files."""
    hides_wins: bool
    """Whether an anonymous report left figures out because the bots played unequally often."""


def make_report(host: Host, db: Path, *, anonymous: bool = False) -> StaticReport:
    """Read a league, and render every file of its report.

    If the report would exceed `MAX_BYTES`, the number of bots that get a page is halved until it
    fits.
    """
    with (AnonymousStore if anonymous else Store).reading(db) as store:
        if isinstance(store, AnonymousStore):
            snapshot, aliases = Snapshot.anonymous(host, store), store.aliases
        else:
            snapshot, aliases = Snapshot.of(host, store), None
            snapshot = replace(snapshot, manifest_hash=manifest_hash(store))
        entries, files = _sample_replays(host, store, snapshot)
        files["matches.html"] = _LAYOUT.render(
            "matches",
            entries=entries.values(),
            titles=titles_of(store),
            total=snapshot.document["matches"],
            anonymous=anonymous,
        )
        files |= _presented_scripts(host, store, snapshot)
    files |= static_files()
    pages = {match: entry["page"] for match, entry in entries.items()}
    site = LeaguePages(_LAYOUT, snapshot, pages.get, len(snapshot.bots))
    bytes_left = MAX_BYTES - sum(map(len, files.values()))
    while (rest := _render_within(site, bytes_left)) is None:
        if not site.max_bots:
            raise InputError(f"{db} has too many games for a report; use `croupier web {db}`")
        site = replace(site, max_bots=site.max_bots // 2)
    return StaticReport(files | rest, len(entries), aliases, snapshot.hides_wins)


def _sample_replays(
    host: Host, store: Store, snapshot: Snapshot
) -> tuple[dict[int, dict[str, Any]], dict[str, bytes]]:
    """Render a loss of each bot, and then a replay from each ruleset in turn, up to the limits.

    Returns their entries for the list of matches, by match number, and their pages, by file name.
    """
    reader, anonymous = ReplayReader(store), snapshot.is_anonymous
    queues = [
        blind_sample(store, section.id) if anonymous else _worth_watching(store, section)
        for section in snapshot.sections
    ]
    entries: dict[int, dict[str, Any]] = {}
    files: dict[str, bytes] = {}
    drawings = size = 0
    losses = islice(_one_loss_each(snapshot), MAX_REPLAYS // 2)
    for match in dict.fromkeys(filter(None, chain(losses, *zip_longest(*queues)))):
        [row] = reader.rows(match)
        with reader.reporting_damage(row):
            replay = without_bots(reader.replay(row)) if anonymous else reader.replay(row)
        if drawings + (needed := _drawings(replay)) > MAX_DRAWINGS:
            continue
        # An anonymous report renumbers its replays, as a match's number reveals who played it.
        word, number = ("replay", len(entries) + 1) if anonymous else ("match", match)
        label, name = f"{word.capitalize()} {number}", f"{word}-{number}.html"
        page = viewer_page(host, _LAYOUT, label, replay, store.descriptions(row.ruleset))
        drawings, size = drawings + needed, size + len(page)
        if size > MAX_REPLAY_BYTES:
            break
        entries[match], files[name] = match_entry(reader, row, label, name, replay.bots), page
        if len(entries) == MAX_REPLAYS:
            break
    return entries if anonymous else dict(sorted(entries.items())), files


def _presented_scripts(host: Host, store: Store, snapshot: Snapshot) -> dict[str, bytes]:
    """Render the matches of the presentations, from the finals backwards, up to the same limits."""
    reader = ReplayReader(store)
    queues = [presented_matches(each.programme) for each in snapshot.sections if each.programme]
    files: dict[str, bytes] = {}
    drawings = size = 0
    for match in islice(filter(None, chain.from_iterable(zip_longest(*queues))), MAX_REPLAYS):
        [row] = reader.rows(match)
        with reader.reporting_damage(row):
            replay = reader.replay(row)
        if (drawings := drawings + _drawings(replay)) > MAX_DRAWINGS:
            break
        name, script = match_script(host, replay)
        if (size := size + len(script)) > MAX_PRESENTED_BYTES:
            break
        files[name] = script
    return files


def _drawings(replay: Replay) -> int:
    """Each step draws every seat, once for a spectator and up to once for each seat's view."""
    return len(replay.steps) * replay.seats * (1 + replay.seats)


def _one_loss_each(snapshot: Snapshot) -> Iterator[int]:
    """Yield a match that each bot lost, spreading them over the rulesets."""
    for index, bot in enumerate(snapshot.bots):
        chosen = (section.highlights.get((bot, LOSS)) for section in snapshot.sections)
        if losses := [highlight.match for highlight in chosen if highlight]:
            yield losses[index % len(losses)]


def _worth_watching(store: Store, section: RulesetSection) -> Iterator[int]:
    for reason in REASONS:
        chosen = (section.highlights.get((bot, reason)) for bot in section.positions)
        yield from (highlight.match for highlight in chosen if highlight)
    if not section.highlights:  # No bot beat another, as in a game with one seat.
        yield from (row.id for row in store.sample(section.id, 5))


def _render_within(site: LeaguePages, bytes_left: int) -> dict[str, bytes] | None:
    """Render a site's pages, or return None if they need more than `bytes_left`."""
    files = {}
    for name, make in site.pages():
        files[name] = make()
        if (bytes_left := bytes_left - len(files[name])) < 0:
            return None
    return files
