"""Keeping a duel's replays in a file of single matches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from croupier.match import Match
from croupier.roll_call import Attendance
from croupier_tournament.lab.bench import Bench
from croupier_tournament.rows import Row
from croupier_tournament.single import check_holds_singles
from croupier_tournament.store import Store


@contextmanager
def keeping(path: Path | None, bench: Bench) -> Iterator[Callable[[Match], None]]:
    """Give a function that takes each match. The bench's numbers follow those in the file.

    The dice and the secret are written only when play has ended, however it ends. Until then a bot
    that read them could foresee the second play of a deal.
    """
    if path is None:
        yield lambda match: None
        return
    with Store.writing(path) as store:
        check_holds_singles(store)
        bench.last_match = store.last_match()
        with store.transaction():
            store.update_settings({"kind": "single", "closed": True})
            store.add_plugins(bench.host.plugins)
            ids = [store.enter_bot(bot.name, bot.fingerprint, Attendance()) for bot in bench.bots]
        rows: list[Row] = []

        def keep(match: Match) -> None:
            table = match.table
            match.table = table._replace(bots=tuple(ids[bot] for bot in table.bots))
            rows.append(Row.of(match, ruleset=0))
            match.table = table

        try:
            yield keep
        finally:
            with store.transaction():
                ruleset = store.add_ruleset(bench.ruleset, bench.secret)
                store.add_matches(row._replace(ruleset=ruleset) for row in rows)
