"""Functions for testing a plugin's games and house rules. They work with any test runner.

A test of a single-file plugin looks like this:

    from croupier.testing import check_game, host_for

    def test_my_rule():
        check_game("pig", ["lucky-seven"], host=host_for("lucky_seven.py"))
"""

from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

from croupier.check.game import check_rulesets, rulesets_by_seat_count
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.plugins.loader import ENTRY_POINT_GROUP

__all__ = ["check_game", "host_for"]


def host_for(file: str | Path) -> Host:
    """Return a Host that has the plugin in `file`, as well as the installed plugins.

    An installed plugin whose module has the same name as the file is left out. Tests therefore run
    the file as it is now, whether or not its package is installed. Raise InputError if the file
    does not load.
    """
    host, path = Host(), Path(file)
    installed = metadata.entry_points(group=ENTRY_POINT_GROUP, module=path.stem)
    stale = {(point.name, point.dist and point.dist.name) for point in installed}
    host.plugins = [plugin for plugin in host.plugins if (plugin.name, plugin.origin) not in stale]
    if error := host.add_file(path).error:
        raise InputError(f"plugin {file} does not load: {error}")
    return host


def check_game(
    game: str,
    rules: Iterable[str] = (),
    options: Mapping[str, object] | None = None,
    *,
    seats: int | None = None,
    matches: int | None = None,
    seed: str = "",
    host: Host | None = None,
) -> None:
    """Run the checks of `croupier check game`, and raise AssertionError if one fails.

    The checks play random matches. They test that a match ends, follows the game interface, depends
    only on its steps, can be copied, and leaks no hidden step. The AssertionError names the failed
    check and lists the shortest sequence of steps found that reproduces it.

    `game`, `rules` and `options` are as for `Host.ruleset`. The checks play `matches` matches at
    each seat count that the game allows, or only at `seats`. By default they play about 10,000
    steps in all. Another `seed` gives other matches. For a plugin in a file, pass
    `host=host_for("my_game.py")`.

    >>> check_game("pig", ["one-die"], {"goal": 20}, seats=2, matches=5)
    """
    __tracebackhide__ = True
    if matches is not None and matches < 1:
        raise InputError(f"`matches` must be at least 1, not {matches}")
    host = host or Host()
    try:
        rulesets = rulesets_by_seat_count(host, game, rules, options or {}, seats)
    except InputError as error:
        for plugin in host.plugins:
            if plugin.error:
                error.add_note(f"plugin {plugin.name} did not load: {plugin.error}")
        raise
    report = check_rulesets(rulesets, matches, seed)
    if report.defect is not None:
        raise AssertionError(report.as_text()) from report.defect.__cause__
