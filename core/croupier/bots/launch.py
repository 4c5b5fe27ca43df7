"""Starting a launched bot, and telling it where to dial."""

import json
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from croupier import protocol
from croupier.bots.command import PYTHON, Command
from croupier.bots.entrant import Launched
from croupier.bots.process import Process


class Invitation(NamedTuple):
    """Where the host listens, and the token that lets one bot in."""

    address: str
    """A host and a port."""
    socket: Path | None
    """A Unix socket to the same server, for a bot that has no network."""
    token: str


def launch(bot: Launched, invitation: Invitation, output: Callable[[bytes], None]) -> Process:
    """Start a bot's process. OSError if it cannot be."""
    bot.check_unchanged()
    environment = {
        protocol.ADDRESS_VARIABLE: invitation.address,
        protocol.TOKEN_VARIABLE: invitation.token,
        protocol.PARAMS_VARIABLE: json.dumps(bot.params),
        "no_grpc_proxy": "127.0.0.1",
        "PYTHONUNBUFFERED": "1",  # So that the log of a bot that is killed has its last lines.
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # So that a bot that loops over a set repeats itself.
    }
    return start(bot, bot.command, environment, output, relayed=bot.speaks_lines)


def start(
    bot: Launched,
    command: Command,
    environment: Mapping[str, str],
    output: Callable[[bytes], None],
    *,
    relayed: bool = False,
) -> Process:
    """Run one of a bot's commands in its folder."""
    program = sys.executable if command[0] == PYTHON else command[0]
    if not shutil.which(bot.folder / program if "/" in program else program):
        raise FileNotFoundError(f"there is no program `{program}` to run")
    relay = (sys.executable, "-P", "-m", "croupier.sdk.lines") if relayed else ()
    return Process((*relay, program, *command[1:]), bot.folder, environment, output)
