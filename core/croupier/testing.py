"""For the tests of a plugin. It needs no particular test runner."""

from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

from croupier.check.game import check_rulesets, rulesets_by_seat_count
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.plugins.loader import ENTRY_POINT_GROUP

__all__ = ["check_game", "host_for"]


def host_for(file: str | Path) -> Host:
    """Return a host with the plugin in this file, in place of any installed module of its name.

    So tests try the file as it is now, whether or not its package is installed.
    """
    host, path = Host(), Path(file)
    copies = metadata.entry_points(group=ENTRY_POINT_GROUP, module=path.stem)
    stale = {(point.name, point.dist and point.dist.name) for point in copies}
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
    """Do what `croupier check game` does, and raise AssertionError with its report if that fails.

    It plays `matches` random matches at each seat count, or only at `seats`. By default it plays
    about 10,000 steps in all. For a plugin in a file, pass `host=host_for("my_game.py")`.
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
    inspection = check_rulesets(rulesets, matches, seed)
    if inspection.defect is not None:
        raise AssertionError(inspection.as_text()) from inspection.defect.__cause__
