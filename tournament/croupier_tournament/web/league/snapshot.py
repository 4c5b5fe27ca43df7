"""The data that a league's pages show, read from the database at one moment."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

from croupier.console.logs import get_logger
from croupier.errors import describe_error
from croupier.plugins.host import Host
from croupier.plugins.loader import RegisteredName
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.queries import Store
from croupier_tournament.web.league.anonymous import (
    AnonymousStore,
    has_even_matches,
    without_schedule,
)
from croupier_tournament.web.league.highlights import Highlight, highlights
from croupier_tournament.web.league.presentation import programme

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 200, 12, 100
"""Limits on the rows, columns and characters per cell that are shown of a plugin's table."""


class RulesetSection(NamedTuple):
    """The part of a league that was played under one ruleset."""

    id: int
    document: Mapping[str, Any]
    """The ruleset's entry in the `games` of the standings document."""
    positions: Mapping[str, int]
    """Each bot's index in the ruleset's standings, and in its head-to-head results."""
    descriptions: Sequence[game_pb2.Description]
    highlights: Mapping[tuple[str, str], Highlight]
    programme: Mapping[str, Any] | None = None
    """What its presentation shows, if it has series to present."""

    @property
    def page(self) -> str:
        return f"game-{self.id}.html"

    @property
    def presentation_page(self) -> str:
        return f"present-{self.id}.html"


@dataclass(frozen=True)
class Snapshot:
    """All that a league's pages show, apart from replays. It holds no bot's token or log."""

    document: Mapping[str, Any]
    """The standings document."""
    sections: Sequence[RulesetSection]
    secret: str | None
    """None until the league is closed."""
    tables: Mapping[str, Sequence[Sequence[str]]]
    """The tables that plugins add, by title. Each table's first row holds its headings."""
    is_anonymous: bool = False
    hides_wins: bool = False
    """Whether win shares, faults and thinking time are withheld, as they reveal match counts."""
    manifest_hash: str | None = None
    """Only a report that is not anonymous has it. Live pages do not, as it reads every replay."""

    @classmethod
    def of(cls, host: Host, store: Store, document: Mapping[str, Any] | None = None) -> Self:
        """Read a league. `document` is its standings, if the caller has them already."""
        document = document or standings(store)
        games = zip(store.listed_rulesets(), document["games"], strict=True)
        return cls(
            document,
            [_section(store, id, game) for id, game in games],
            store.secret().key.hex() if document["closed"] else None,
            _plugin_tables(host, document),
        )

    @classmethod
    def anonymous(cls, host: Host, store: AnonymousStore) -> Self:
        """Read a league without its schedule, its highlights or its secret.

        A highlight shows a bot's table. With the secret, any replay's dice would show its number.
        """
        whole = standings(store)
        document = without_schedule(whole)
        sections = [
            RulesetSection(id, game, _positions(game), store.descriptions(id), highlights={})
            for id, game in zip(store.listed_rulesets(), document["games"], strict=True)
        ]
        tables, is_even = _plugin_tables(host, document), has_even_matches(whole)
        return cls(document, sections, None, tables, is_anonymous=True, hides_wins=not is_even)

    @property
    def bots(self) -> list[str]:
        """The bots that play, from the top of the standings down."""
        overall = self.document["overall"] or {"standings": ()}
        ranked = [row["bot"] for row in overall["standings"]]
        return list(
            dict.fromkeys(ranked + [bot for each in self.sections for bot in each.positions])
        )


def _section(store: Store, id: int, game: Mapping[str, Any]) -> RulesetSection:
    rows, positions = game["standings"], _positions(game)
    chosen = highlights(
        store, id, positions, bots_with_faults=sum(row["faults"] > 0 for row in rows)
    )
    return RulesetSection(
        id, game, positions, store.descriptions(id), chosen, programme(store, id, game)
    )


def _positions(game: Mapping[str, Any]) -> dict[str, int]:
    return {row["bot"]: index for index, row in enumerate(game["standings"])}


def _plugin_tables(host: Host, document: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    tables = {}
    for title in host.names("report"):
        try:
            make: Callable[..., Iterable[Iterable[object]]] = host.registered(
                RegisteredName("report", title)
            )
            own_copy = json.loads(json.dumps(document))  # The plugin may sort or change it.
            tables[title] = [
                [printable(str(cell), MAX_CELL) for cell in islice(row, MAX_COLUMNS)]
                for row in islice(make(own_copy), 1 + MAX_ROWS)
            ]
        except (Exception, SystemExit) as error:
            get_logger().warning(
                "a plugin's table failed, and is left out", title=title, error=describe_error(error)
            )
    return {title: rows for title, rows in tables.items() if rows}
