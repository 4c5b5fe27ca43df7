"""The `croupier` command. It loads the plugins, and every command comes from one of them."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import metadata
from typing import Annotated, Any, NoReturn

import typer

from croupier.console import logs
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.text import printable

_EVERYWHERE = """\
Every command also takes:

\b
  --plugin FILE  Load a single-file plugin. Repeatable.
  --log-json     Write logs as JSON lines.
  --verbose      Log more.
"""


def main() -> None:
    """Set up this process, run the command in its arguments, and exit with that command's code."""
    _prepare_process()
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run a command in this process, such as `["games", "--json"]`, and return its exit code.

    0 is success, 1 a failed check, 2 bad input, and 130 an interruption. It sets up the logs, and
    leaves signals, the standard streams and the garbage collector as they are.
    """
    try:
        shared, rest = _SharedOptions().parse_known_args(arguments)
        logs.configure(as_json=shared.log_json, verbose=shared.verbose)
        host = Host(shared.plugin)
        if rest[:1] != ["plugins"]:
            _warn_of_failures(host)
        return _dispatch(rest, host)
    except InputError as error:
        if logs.for_machines():
            logs.get_logger().error("bad input", error=str(error))
        else:
            print(f"error: {printable(str(error), 2000)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _dispatch(arguments: list[str], host: Host) -> int:
    commands = host.names("command")
    if not arguments or arguments in [words.split()[:-1] for words in commands]:
        arguments = [*arguments, "--help"]
    # Building a command is slow, so if one is called, it is the only one that is built.
    called = [words for words in commands if words.split() in (arguments[:1], arguments[:2])]
    try:
        app = application(host, called or commands)
        code = app(arguments, prog_name="croupier", obj=host, standalone_mode=False)
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "croupier")
        raise InputError(f"{error.format_message().rstrip('.')} (see `{command} --help`)") from None
    return code if isinstance(code, int) else 0


class _SharedOptions(argparse.ArgumentParser):
    """Read ahead of Typer, because a plugin named here may bring the command itself."""

    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("--plugin", action="append", default=[])
        self.add_argument("--log-json", action="store_true")
        self.add_argument("--verbose", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _prepare_process() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # gRPC logs each launch of a process beside it, and each stream that a killed bot drops.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Matches in flight are many small objects, and Python's default would keep rescanning them.
    gc.set_threshold(100_000)
    # SIGTERM stops a command as Ctrl-C does, and SIGINT does so even in a shell's background job.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _warn_of_failures(host: Host) -> None:
    for plugin in host.plugins:
        if plugin.error:
            logs.get_logger().warning("plugin did not load", plugin=plugin.name, error=plugin.error)


def application(host: Host, commands: Collection[str]) -> Callable[..., object]:
    """Put together commands that the plugins bring."""
    try:
        return _joined({words: host.find("command", words) for words in commands})
    except Exception:
        return _joined({words: _command(host, words) for words in commands})


def _joined(commands: Mapping[str, Callable[..., None]]) -> Callable[..., object]:
    groups = {"": _typer(callback=_croupier)}
    for name in sorted({words.split()[0] for words in commands if " " in words}):
        members = [words.split()[1] for words in commands if words.startswith(f"{name} ")]
        groups[name] = _typer(help=" | ".join(members))
        groups[""].add_typer(groups[name], name=name)
    for words, command in commands.items():
        group, _, name = words.rpartition(" ")
        groups[group].command(name, epilog=_EVERYWHERE)(command)
    return typer.main.get_command(groups[""])


def _typer(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        epilog=_EVERYWHERE,
        **settings,
    )


def _command(host: Host, words: str) -> Callable[..., None]:
    """Return a command, or if it cannot be used, one that says why. The others must still work."""
    try:
        command: Callable[..., None] = host.find("command", words)
        _joined({words: command})
    except Exception as error:
        refusal = InputError(f"command `{words}` cannot run: {error}")

        def refuse(_: Annotated[list[str] | None, typer.Argument()] = None) -> None:
            """Cannot run. Try it to see why."""
            raise refusal

        return refuse
    return command


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"croupier {metadata.version('croupier')}")
        raise typer.Exit


def _croupier(
    _version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Play games between bots, run leagues, and verify their replays."""
