"""`python -m croupier.sdk BOT.py` plays a bot's file against the host named in the environment."""

import sys

# Without -P, the current folder comes first, and the bot's files would shadow the SDK's imports.
if __name__ == "__main__" and not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))

import json
import os
import re
import traceback
from pathlib import Path

from croupier.bots.strategy import Strategy
from croupier.errors import InputError, describe_error
from croupier.lookahead.own_rules import own_host
from croupier.protocol import constants
from croupier.sdk.bot_modules import BotModules
from croupier.sdk.client import Client
from croupier.sdk.connection import play, require_address

# Histories are slow to send, and a bot must ask for them in its hello, before it has played a turn.
_NEEDS_THE_RULES = re.compile(rb"\bturn\.(sample|text|parse)\b|\.sample\(\)")


def main() -> None:
    """Load the bot and play until the host ends the stream.

    If the bot fails to load, the reason is printed last, because the host reports the last line.
    """
    address = require_address()
    if len(sys.argv) != 2:
        sys.exit("Name one file, like `python -m croupier.sdk bot.py`.")
    path = Path(sys.argv.pop())
    sys.argv[0] = str(path)
    try:
        params = json.loads(os.environ.get(constants.PARAMS_VARIABLE, "{}"))
        modules = BotModules(path.resolve(), Path().resolve())
        strategy = Strategy.from_module(modules.main(), params)
        if looks_ahead := any(map(_NEEDS_THE_RULES.search, modules.sources())):
            own_host()  # Loading the plugins now keeps that off the first decision's clock.
    except Exception as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        sys.exit(describe_error(error))
    play(Client(strategy, path.stem, looks_ahead=looks_ahead), address)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
