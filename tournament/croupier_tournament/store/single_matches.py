"""Keeping a duel's replays in a file of single matches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.runner.prepare import Attendance
from croupier_tournament.lab.series import Bench
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import Row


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


def check_holds_singles(store: Store) -> None:
    """Keep single matches out of a league's database."""
    if store.settings().get("kind", "single") != "single":
        raise InputError(f"{store.path} holds a league; give --db another file")
