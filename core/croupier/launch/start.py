"""Starting a launched bot or its build commands, with the confinement that the bot has."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from croupier.bots.command import PYTHON, Command
from croupier.bots.confinement import ResourceLimits
from croupier.bots.entrant import LaunchedBot
from croupier.errors import InputError
from croupier.launch import environment, libraries, native, sandbox
from croupier.launch.process import ProcessSpec, SupervisedProcess
from croupier.launch.toolchains import find_python
from croupier.protocol import constants


class ConnectionDetails(NamedTuple):
    """Where the host listens, and the token that authenticates one bot."""

    address: str
    """A host and a port."""
    socket: Path | None
    """A Unix socket to the same server, for a bot that has no network."""
    token: str


def launch(
    bot: LaunchedBot, connection: ConnectionDetails, output: Callable[[bytes], None]
) -> SupervisedProcess:
    """Start a bot's process. Raise OSError if it cannot be started."""
    bot.check_unchanged()
    granted, is_sandboxed = bot.grants.values(), _is_sandboxed(bot)
    variables = {
        **(environment.network_variables() if bot.confinement and bot.grants.network else {}),
        **granted,
        constants.ADDRESS_VARIABLE: f"unix:{sandbox.SOCKET}"
        if is_sandboxed
        else connection.address,
        constants.TOKEN_VARIABLE: connection.token,
        constants.PARAMS_VARIABLE: json.dumps(bot.params),
        "no_grpc_proxy": "127.0.0.1",
        "PYTHONUNBUFFERED": "1",  # So that the log of a bot that is killed has its last lines.
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # So that the order of a set is the same in every run.
    }
    with _scratch_folder() as scratch:
        plugins, command = scratch / "plugins", command_line(bot)
        names = _write_plugin_files(bot, plugins)
        if bot.confinement and is_sandboxed:
            assert connection.socket is not None
            places = bot.folder, plugins, connection.socket
            command[:0] = sandbox.for_playing(bot.confinement, *places, network=bot.grants.network)
            plugins = Path(sandbox.PLUGINS)
        variables[constants.PLUGINS_VARIABLE] = os.pathsep.join(str(plugins / n) for n in names)
        spec = _process_spec(bot, command, scratch, variables, building=False)
        return SupervisedProcess(spec._replace(secrets=granted), output)


def _write_plugin_files(bot: LaunchedBot, folder: Path) -> list[Path]:
    """Write the plugin files that a bot may read, and return their paths within `folder`."""
    paths = []
    for number, (name, source) in enumerate(bot.plugin_files):
        paths.append(Path(str(number), name.replace(os.pathsep, "_")))
        (folder / str(number)).mkdir(parents=True)
        (folder / paths[-1]).write_bytes(source)
    return paths


def command_line(bot: LaunchedBot) -> list[str]:
    """Return the command that runs a bot from its folder. OSError if its program is missing."""
    relay = [_python(bot), "-P", "-m", "croupier.sdk.lines"] if bot.speaks_lines else []
    return [*relay, *_resolve_program(bot, bot.command)]


def launch_build(
    bot: LaunchedBot, command: Command, output: Callable[[bytes], None]
) -> SupervisedProcess:
    """Start one of a bot's build commands. Raise OSError if it cannot be started."""
    wrapper, variables = [], {}
    with _scratch_folder() as scratch:
        if bot.confinement and _is_sandboxed(bot):
            wrapper = sandbox.for_building(bot.confinement, bot.folder, scratch)
        if bot.confinement and (bot.confinement.build_network or not wrapper):
            environment.copy_registry_settings(scratch)
            variables = environment.network_variables()
        argv = [*wrapper, *_resolve_program(bot, command)]
        return SupervisedProcess(
            _process_spec(bot, argv, scratch, variables, building=True), output
        )


def _process_spec(
    bot: LaunchedBot, argv: list[str], scratch: Path, extra: Mapping[str, str], *, building: bool
) -> ProcessSpec:
    if bot.confinement is None:
        limits, variables = ResourceLimits(), {**os.environ}
        variables |= environment.temporary_variables(str(scratch))
        if bot.new_home:
            variables |= environment.new_home_variables(str(scratch))
    else:
        # bubblewrap itself gets only these variables, because the bot can read its environment too.
        home = sandbox.SCRATCH if bot.confinement.sandbox else str(scratch)
        limits = bot.confinement.limits(building=building)
        variables = environment.confined_variables(bot.confinement, home, building=building)
        if libraries.is_installed(bot.folder):
            folder = Path(sandbox.FOLDER) if bot.confinement.sandbox else bot.folder
            paths = [str(folder / libraries.LIBRARIES), variables["PYTHONPATH"]]
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    variables["PATH"] = _search_path(bot, variables)
    return ProcessSpec(
        argv, bot.folder, {**variables, **extra}, scratch, limits, building, _is_sandboxed(bot)
    )


def _is_sandboxed(bot: LaunchedBot) -> bool:
    if bot.confinement is None or not bot.confinement.sandbox:
        return False
    if why := sandbox.why_no_sandbox():  # This may be a worker on another machine.
        raise InputError(f'{why}; install bubblewrap on every worker, or set `sandbox = "off"`')
    return True


def _python(bot: LaunchedBot) -> str:
    return find_python(bot.confinement.python).executable if bot.confinement else sys.executable


def _search_path(bot: LaunchedBot, variables: Mapping[str, str]) -> str:
    # If the bots' Python is in a virtual environment, put it first on the PATH for scripts that
    # call `python`. Any other folder might shadow unrelated programs.
    programs, path = Path(_python(bot)).parent, variables.get("PATH", os.defpath)
    return f"{programs}{os.pathsep}{path}" if programs.with_name("pyvenv.cfg").exists() else path


def _resolve_program(bot: LaunchedBot, command: Command) -> Command:
    program = _python(bot) if command[0] == PYTHON else command[0]
    if not (found := native.find_program(program, bot.folder, _search_path(bot, os.environ))):
        raise FileNotFoundError(f"there is no program `{program}` to run")
    return (found, *command[1:])


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Make a temporary folder. It is removed here on failure, and otherwise by the supervisor."""
    folder = tempfile.mkdtemp(prefix="croupier-bot-")
    try:
        yield Path(folder)
    except BaseException:
        native.remove_tree(folder)
        raise
