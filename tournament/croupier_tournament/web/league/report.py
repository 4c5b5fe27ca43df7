"""A league as a static site of a bounded size."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.web.league.anonymous import AnonymousStore
from croupier_tournament.web.league.highlights import REASONS
from croupier_tournament.web.league.pages import LeaguePages, listed, titles_of
from croupier_tournament.web.league.snapshot import RulesetSection, Snapshot
from croupier_tournament.web.rendering import Layout, static_files
from croupier_tournament.web.viewer.page import viewer_page

MAX_BYTES = 18_000_000
"""This leaves room under 20 MB for what a file system adds."""
MAX_REPLAYS, MAX_REPLAY_BYTES, MAX_DRAWINGS = 300, 8_000_000, 240_000
"""The sample stays within all three. The drawings are what takes the time."""

_LAYOUT = Layout({"Standings": "index.html", "Replays": "matches.html"})


class StaticReport(NamedTuple):
    """A site that is ready to be written."""

    files: Mapping[str, bytes]
    replays: int
    aliases: Mapping[str, str] | None
    """By name, if the report is anonymous. They are not in the files."""


def make_report(host: Host, db: Path, *, anonymous: bool = False) -> StaticReport:
    """Read a league, and make every file of its report."""
    with (AnonymousStore if anonymous else Store).reading(db) as store:
        snapshot = Snapshot.of(host, store)
        entries, files = _sample(host, store, snapshot, anonymous=anonymous)
        files["matches.html"] = _LAYOUT.render(
            "matches",
            entries=entries.values(),
            titles=titles_of(store),
            total=snapshot.document["matches"],
        )
        aliases = store.aliases if isinstance(store, AnonymousStore) else None
    if anonymous:
        # The secret leads from a replay's dice to its match number, and so to the names.
        snapshot = replace(snapshot, secret=None)
    files |= static_files()
    pages = {match: entry["page"] for match, entry in entries.items()}
    site = LeaguePages(_LAYOUT, snapshot, pages.get, len(snapshot.bots))
    room = MAX_BYTES - sum(map(len, files.values()))
    while (rest := _within(site, room)) is None:
        if not site.most_bots:
            raise InputError(f"{db} has too many games for a report; use `croupier web {db}`")
        site = replace(site, most_bots=site.most_bots // 2)
    return StaticReport(files | rest, len(entries), aliases)


def _sample(
    host: Host, store: Store, snapshot: Snapshot, *, anonymous: bool
) -> tuple[dict[int, dict[str, Any]], dict[str, bytes]]:
    """Return the replays' entries by match, and their pages. The games take turns."""
    reader = ReplayReader(store)
    queues = [_worth_watching(store, contest) for contest in snapshot.contests]
    entries: dict[int, dict[str, Any]] = {}
    files: dict[str, bytes] = {}
    drawings = size = 0
    for match in dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*queues)))):
        [row] = reader.rows(match)
        with reader.reporting_damage(row):
            replay = reader.replay(row)
        # Each step draws every seat, as a spectator sees it and perhaps as each seat does.
        needed = len(replay.steps) * replay.seats * (1 + replay.seats)
        if drawings + needed > MAX_DRAWINGS:
            continue
        # Anyone can work out from a match's number who played it.
        word, number = ("replay", len(entries) + 1) if anonymous else ("match", match)
        label, name = f"{word.capitalize()} {number}", f"{word}-{number}.html"
        page = viewer_page(host, _LAYOUT, label, replay, store.descriptions(row.ruleset))
        drawings, size = drawings + needed, size + len(page)
        if size > MAX_REPLAY_BYTES:
            break
        entries[match], files[name] = listed(reader, row, label, name), page
        if len(entries) == MAX_REPLAYS:
            break
    return entries if anonymous else dict(sorted(entries.items())), files


def _worth_watching(store: Store, contest: RulesetSection) -> Iterator[int]:
    for reason in REASONS:
        chosen = (contest.highlights.get((bot, reason)) for bot in contest.order)
        yield from (highlight.match for highlight in chosen if highlight)
    if not contest.highlights:  # Nobody beat anybody, as in a game for one.
        yield from (row.id for row in store.sample(contest.id, 5))


def _within(site: LeaguePages, room: int) -> dict[str, bytes] | None:
    """Make a site's pages, unless they take more than `room` bytes."""
    files = {}
    for name, make in site.pages():
        files[name] = make()
        if (room := room - len(files[name])) < 0:
            return None
    return files
