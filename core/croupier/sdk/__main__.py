"""`python -m croupier.sdk BOT.py` plays a bot's file against the host named in the environment."""

import json
import os
import sys
import traceback
from pathlib import Path

import grpc

from croupier import protocol
from croupier.bots.strategy import Strategy
from croupier.errors import InputError, describe
from croupier.sdk.client import play


def main() -> None:
    """Load the bot and play until the host ends the stream. The last line says why it failed."""
    address = os.environ.get(protocol.ADDRESS_VARIABLE)
    if len(sys.argv) != 2 or address is None:
        sys.exit("The host starts this for you; try `croupier play pig BOT.py random`.")
    path = Path(sys.argv.pop())
    sys.argv[0] = str(path)
    sys.path.append(str(path.resolve().parent))  # Last, so that a neighbour shadows nothing.
    sys.dont_write_bytecode = True
    try:
        params = json.loads(os.environ.get(protocol.PARAMS_VARIABLE, "{}"))
        strategy = Strategy.from_file(path, params)
    except Exception as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        sys.exit(describe(error))
    try:
        play(strategy, path.stem, address, os.environ.get(protocol.TOKEN_VARIABLE, ""))
    except grpc.RpcError as error:
        sys.exit(f"The stream to {address} ended: {error.details()}")


if __name__ == "__main__":
    main()
