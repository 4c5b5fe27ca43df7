"""The public functions of `croupier_tournament`.

All but `read_replays` return the document that the matching command prints with `--json`.
"""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

from croupier.bots.lookup import BotArgument
from croupier.console.stdout import divert_stdout
from croupier.engine.dice import Secret
from croupier.match.settings import MatchSettings, settings_with_clock
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.compose import compose
from croupier.rules.ruleset import Ruleset
from croupier.runner.event_loop import notebook_safe
from croupier_tournament.lab.balance import Balance
from croupier_tournament.lab.duel import DuelOptions, open_duel
from croupier_tournament.learn.file import use_values
from croupier_tournament.season.ladder import run_league_file
from croupier_tournament.standings.summary import read_standings as read_standings
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader


@notebook_safe
def run_duel(
    game: str | Ruleset,
    first: BotArgument,
    second: BotArgument,
    *,
    host: Host | None = None,
    rank_by: str | None = None,
    values: str | Path | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Play two bots against each other, and report which is better, like `croupier duel`.

    `game` is a game's id or a Ruleset. A bot is anything that the command accepts, such as a name
    or a path, or else a `choose` function or a class, which runs in this process with no time
    limit. Pass a `host` if the game or a bot comes from a plugin file.

    The options are those of the command: `matches`, `max_matches`, `margin`, `field`, `keep_luck`,
    `values`, `rank_by`, `sandbox`, `network`, `env`, `seed`, `db` and `move_seconds`. Unless
    `matches` is given, the duel stops as soon as it has a verdict, or at `max_matches`.

    The result is the document that `croupier duel --json` prints. Bad input raises InputError.

    >>> def timid(turn):
    ...     return "hold"
    >>> duel = run_duel("pig", "baseline", timid, seed="example")
    >>> duel["verdict"]
    'first'
    >>> low, high = duel["win_share_interval"]  # The first bot's.
    >>> 0.5 < low < high
    True
    """
    host = copy(host) if host and values else host or Host()  # The caller's host gains no values.
    ruleset = _ruleset(host, game, rank_by)
    use_values(host, [values] if values else [], [ruleset])
    with open_duel(host, ruleset, first, second, DuelOptions(**options)) as duel:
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
    rank_by: str | None = None,
) -> dict[str, Any]:
    """Measure how a ruleset plays with one bot in every seat, like `croupier balance`.

    `game` is a game's id or a Ruleset. The default `bot` is the first of `baseline`, `search` and
    `random` that can play the ruleset, and the default number of `matches` depends on the bot. A
    `seed` makes the dice repeatable. Pass a `host` if the game, a house rule or the bot comes from
    a plugin file. `rank_by` is `"wins"` or `"score"`, and defaults to the ruleset's.

    The result is the document that `croupier balance --json` prints. Its `plain` holds the same
    measures for the game without the house rules, or None if the ruleset has no house rules. Bad
    input raises InputError.

    >>> from croupier import Host
    >>> ruleset = Host().ruleset("pig", rules=["one-die"])
    >>> balance = run_balance(ruleset, matches=200, seed="example")
    >>> balance["bot"], balance["rules"], balance["plain"]["rules"]
    ('baseline', ['one-die'], [])
    """
    host = host or Host()
    balance = Balance(
        host, _ruleset(host, game, rank_by), Secret.new(seed), settings_with_clock(move_seconds)
    )
    return balance.report(bot, matches)


@notebook_safe
@divert_stdout()
def run_league(
    file: str | Path, db: str | Path | None = None, *, host: Host | None = None
) -> dict[str, Any]:
    """Start or resume the league in a TOML file, like `croupier league run`.

    Only the matches that are missing from the database `db` are played. It defaults to the file's
    name with the suffix `.db`, in the current folder or, for a season, beside the file. The
    league's plugin files are added to `host`, if one is given.

    The result is that of `read_standings`, except that `played` and `seconds` give the number of
    matches that this call played and the time that they took. Bad input raises InputError, and so
    does a league with remote bots, which needs `croupier serve`.

    >>> import pathlib, tempfile
    >>> text = '''
    ... meetings = 20
    ... [[game]]
    ... id = "pig"
    ... [[bot]]
    ... use = "hold-at:limit=10|20"
    ... '''
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file, db = pathlib.Path(folder, "friendly.toml"), pathlib.Path(folder, "friendly.db")
    ...     _ = file.write_text(text)
    ...     run_league(file, db)["played"], run_league(file, db)["played"]
    (20, 0)
    """
    path, summary = run_league_file(Path(file), host or Host(), db)
    return read_standings(path) | summary._asdict()


def read_replays(db: str | Path) -> Iterator[Replay]:
    """Yield a Replay for each match in the database of a league or a duel, in order of number.

    This includes void matches, and those of bots that have since changed or left. No game's code is
    run. Iterating raises InputError if the file is missing or damaged.

    >>> import pathlib, tempfile
    >>> from croupier_tournament import run_duel
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     db = pathlib.Path(folder, "duel.db")
    ...     _ = run_duel("pig", "baseline", "random", matches=2, db=db)
    ...     [(replay.match, list(replay.bots)) for replay in read_replays(db)]
    [(1, ['baseline', 'random']), (2, ['random', 'baseline'])]
    """
    with Store.reading(Path(db)) as store:
        reader = ReplayReader(store)
        for row in reader.rows(None):
            with reader.reporting_damage(row):
                replay = reader.replay(row)
            yield replay


def _ruleset(host: Host, game: str | Ruleset, rank_by: str | None) -> Ruleset:
    if isinstance(game, str):
        return host.ruleset(game, rank_by=rank_by)
    if rank_by is None:
        return game
    cls, *rules = game.parts
    return compose(cls, rules, game.options, game.seats, rank_by)
