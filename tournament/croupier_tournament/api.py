"""What `croupier_tournament` exports. Each result is what the command prints with `--json`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from croupier.bots.lookup import BotArgument
from croupier.console.stdout import divert_stdout
from croupier.engine.dice import Secret
from croupier.match.settings import MatchSettings, settings_with_clock
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.ruleset import Ruleset
from croupier.runner.notebook import notebook_safe
from croupier_tournament.lab.balance import Balance
from croupier_tournament.lab.duel import DuelOptions, open_duel
from croupier_tournament.league.load import load_league
from croupier_tournament.run import league_runner
from croupier_tournament.standings.summary import read_standings as read_standings
from croupier_tournament.store.paths import (
    default_database,
)
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader


@notebook_safe
def run_duel(
    game: str | Ruleset,
    first: BotArgument,
    second: BotArgument,
    *,
    host: Host | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Find out which of two bots is better.

    The options are those of `croupier duel`: `matches`, `max_matches`, `margin`, `field`,
    `keep_luck`, `sandbox`, `seed`, `db` and `move_seconds`. Pass a `host` that has plugin files.
    """
    host = host or Host()
    with open_duel(host, _ruleset(host, game), first, second, DuelOptions(**options)) as duel:
        duel.play()
    return duel.report()


@notebook_safe
def run_balance(
    game: str | Ruleset,
    *,
    bot: BotArgument | None = None,
    matches: int | None = None,
    seed: str | None = None,
    move_seconds: float = MatchSettings.move_seconds,
    host: Host | None = None,
) -> dict[str, Any]:
    """Measure a ruleset, beside its game without the house rules."""
    host = host or Host()
    balance = Balance(
        host, _ruleset(host, game), Secret.new(seed), settings_with_clock(move_seconds)
    )
    return balance.report(bot, matches)


@notebook_safe
@divert_stdout()
def run_league(
    file: str | Path, db: str | Path | None = None, *, host: Host | None = None
) -> dict[str, Any]:
    """Start a league or carry on with it, and return its standings.

    The database defaults to the file's name with `.db`, in the current folder.
    """
    host, path = host or Host(), Path(db or default_database(Path(file)))
    work = league_runner.run_league(load_league(Path(file), host), host, path)
    return read_standings(path) | work._asdict()


def read_replays(db: str | Path) -> Iterator[Replay]:
    """Yield the stored matches of a league or a duel, in order."""
    with Store.reading(Path(db)) as store:
        reader = ReplayReader(store)
        for row in reader.rows(None):
            with reader.reporting_damage(row):
                replay = reader.replay(row)
            yield replay


def _ruleset(host: Host, game: str | Ruleset) -> Ruleset:
    return host.ruleset(game) if isinstance(game, str) else game
