"""The live pages that list a database's matches, and that show one of them."""

from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from typing import TypeAlias
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from croupier.errors import match_name
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.text import counted
from croupier.v1 import game_pb2
from croupier_tournament.store.match_queries import MatchFilter
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.web.league.pages import match_entry, titles_of
from croupier_tournament.web.league.presentation import match_script
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.requests import input_errors_as, read_number
from croupier_tournament.web.viewer.page import viewer_page

MATCHES_PER_PAGE = 50
MAX_COUNTED = 10_000
"""A filter is slow to apply, so counting the matches that pass it stops here."""

_RESULTS = {"": None, "won": True, "lost": False}


NoteAuthors: TypeAlias = Callable[[Request], Collection[str]]
"""Names the bots whose notes a visitor may see."""


class MatchPages:
    """Synchronous handlers that read a database which has been checked for damage."""

    def __init__(self, host: Host, layout: Layout, db: Path, authors: NoteAuthors) -> None:
        self._host = host
        self._layout = layout
        self._db = db
        self._authors = authors

    def list_page(self, request: Request) -> Response:
        """List the matches that pass the query's filters, latest first."""
        query = request.query_params
        with Store.reading(self._db, checked=True) as store:
            reader = ReplayReader(store)
            names = {name: name for name in sorted(bot.name for bot in reader.bots.values())}
            with input_errors_as(400):
                bot = match_name("bot", query["bot"], names) if query.get("bot") else None
                result = query.get("result") and match_name("result", query["result"], _RESULTS)
            titles, game = titles_of(store), read_number(query, "game")
            alike = [id for id, title in titles.items() if title == titles.get(game or 0)]
            filters = MatchFilter(
                rulesets=None if game is None else alike,
                bot=bot,
                won=_RESULTS[result or ""],
                faulted=bool(query.get("fault")),
            )
            before = read_number(query, "before") or store.last_match() + 1
            rows = list(islice(store.search(before=before, **filters), MATCHES_PER_PAGE + 1))
            rows, more = rows[:MATCHES_PER_PAGE], rows[MATCHES_PER_PAGE:]
            later = list(islice(store.search(after=before - 1, **filters), MATCHES_PER_PAGE))
            entries = [match_entry(reader, r, f"Match {r.id}", f"match-{r.id}.html") for r in rows]
            total = store.count_found(MAX_COUNTED + 1, **filters)
        page = self._layout.render(
            "matches",
            query=query,
            entries=entries,
            titles=titles,
            names=names,
            count=f"Over {MAX_COUNTED:,} matches"
            if total == MAX_COUNTED + 1
            else counted(total, "match", "matches"),
            older=more and urlencode({**query, "before": rows[-1].id}),
            newer=later and urlencode({**query, "before": later[-1].id + 1}),
        )
        return HTMLResponse(page)

    def match_page(self, request: Request) -> Response:
        """Show the match that the path names in the viewer."""
        replay, descriptions = self._read(request)
        title, authors = f"Match {replay.match}", self._authors(request)
        return HTMLResponse(
            viewer_page(self._host, self._layout, title, replay, descriptions, authors)
        )

    def presented_match(self, request: Request) -> Response:
        """Return the script that gives a presentation the match that the path names."""
        _, script = match_script(self._host, self._read(request)[0])
        return Response(script, media_type="text/javascript")

    def _read(self, request: Request) -> tuple[Replay, list[game_pb2.Description]]:
        match = read_number(request.path_params, "match") or 0
        with Store.reading(self._db, checked=True) as store:
            reader, row = ReplayReader(store), next(store.matches(match), None)
            if row is None:
                raise HTTPException(404, f"There is no match {match}.")
            with reader.reporting_damage(row):
                return reader.replay(row), store.descriptions(row.ruleset)
