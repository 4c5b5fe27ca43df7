"""The pages of a league that a report and the live site share."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.web.league.highlights import REASONS
from croupier_tournament.web.league.snapshot import Snapshot
from croupier_tournament.web.rendering import Layout, bot_page, settings_of, title_of

_ROWS_PER_BOT_PAGE = 16
"""The standings show this many rows for each bot page allowed, as a row is far smaller."""


@dataclass(frozen=True)
class LeaguePages:
    """The standings, a page for each ruleset and for each bot, and any presentations."""

    layout: Layout
    snapshot: Snapshot
    match_page: Callable[[int], str | None]
    """Returns the name of a match's page, or None if the match has no page."""
    max_bots: int
    """Only this many of the top bots get a page, or are listed as opponents on one."""

    def pages(self) -> Iterator[tuple[str, Callable[[], bytes]]]:
        """Yield each page's name, with the function that makes it."""
        yield "index.html", partial(self._render, "league")
        if len(self.snapshot.sections) > 1:
            for section in self.snapshot.sections:
                yield section.page, partial(self._render, "ruleset", section=section)
        for section in (each for each in self.snapshot.sections if each.programme):
            yield section.presentation_page, partial(self._render, "present", section=section)
        for bot, page in self._bot_pages.items():
            yield page, partial(self._render, "bot", bot=bot, reasons=REASONS)

    @cached_property
    def _bot_pages(self) -> Mapping[str, str]:
        return {bot: bot_page(bot) for bot in self.snapshot.bots[: self.max_bots]}

    def _render(self, template: str, **values: object) -> bytes:
        return self.layout.render(
            template,
            snapshot=self.snapshot,
            league=self.snapshot.document,
            bot_pages=self._bot_pages,
            match_page=self.match_page,
            max_bots=self.max_bots,
            max_rows=_ROWS_PER_BOT_PAGE * max(self.max_bots, 1),
            **values,
        )


def match_entry(
    reader: ReplayReader, row: MatchRow, label: str, page: str, names: Sequence[str] = ()
) -> dict[str, Any]:
    """Return what the `matches` template shows of one match. Any `names` replace its bots' own."""
    with reader.reporting_damage(row):
        bots = reader.seated(row)
    nothing = [None] * len(bots)
    columns = [
        json.loads(each or "null") or nothing for each in (row.places, row.scores, row.faults)
    ]
    return {
        "label": label,
        "page": page,
        "ruleset": row.ruleset,
        "seats": list(zip(names or [bot.name for bot in bots], *columns, strict=True)),
        "is_void": row.places is None,
        "is_superseded": not all(bot.entered for bot in bots),
    }


def titles_of(store: Store) -> dict[int, str]:
    """Return each ruleset's title, by id, adding its settings if another has the same title."""
    rulesets = store.rulesets()
    titles = {id: title_of(store.descriptions(id)) for id in rulesets}
    # Each `play` or `duel` stores its ruleset under a new id, so several ids may be one ruleset.
    uses = Counter({each.info.identity: titles[id] for id, each in rulesets.items()}.values())
    for id, (info, _) in rulesets.items():
        if uses[titles[id]] > 1:
            titles[id] += f" ({settings_of(info.seats, info.options)})"
    return titles
