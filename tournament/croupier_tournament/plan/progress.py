"""How much of a league its database already holds."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from croupier.bots.entrant import Entrant
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.store.queries import Store


class Played(NamedTuple):
    """One ruleset's stored matches between the present versions of the bots."""

    matches: int
    by_bot: Counter[str]
    is_over: bool = False
    """Whether a format that decides its rounds from results has ended."""


def played_so_far(database: Path, bots: Sequence[Entrant]) -> dict[str, Played]:
    """Count the matches that a run would keep, by their ruleset's identity."""
    if not database.exists() or not database.stat().st_size:
        return {}
    versions = {(bot.name, bot.fingerprint) for bot in bots}
    with Store.reading(database) as store:
        names = {id: bot.name for id, bot in store.bots().items() if bot[:2] in versions}
        ended = {id for id, state in store.format_states().items() if state.is_over}
        return {
            info.identity: _count(store, id, info, names)._replace(is_over=id in ended)
            for id, (info, _) in store.rulesets().items()
        }


def _count(store: Store, id: int, ruleset: RulesetInfo, names: dict[int, str]) -> Played:
    matches, by_bot = 0, Counter[str]()
    for columns in store.columns(id, ruleset.seats):
        tables = columns.by_side(ruleset).bots
        kept = tables[np.isin(tables, list(names)).all(axis=1)]
        matches += len(kept)
        by_bot.update({names[bot]: n for bot, n in enumerate(np.bincount(kept.flat).tolist()) if n})
    return Played(matches, by_bot)
