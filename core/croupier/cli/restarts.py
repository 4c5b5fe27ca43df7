"""Running a remote bot in its author's terminal, and starting it again after it has hung."""

import os
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from typing import NoReturn

from croupier.launch.native import start_in_terminal
from croupier.protocol.constants import RESTART_EXIT_CODE
from croupier.system import IS_POSIX, die_by_signal

_PAUSE_SECONDS = 0.25


def run_with_restarts(command: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """Run a bot again for as long as it asks to be restarted, and then exit as it did."""
    while (code := _run(command, environment)) == RESTART_EXIT_CODE:
        sys.stderr.write("Restarting the bot, because its strategy has hung.\n")
        time.sleep(_PAUSE_SECONDS)
    if code < 0:
        die_by_signal(-code)
    sys.exit(code)


def _run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Run the bot once. It shares the terminal, and decides for itself what a signal means."""
    bot = start_in_terminal(command, environment)

    def forward(number: int, _frame: object) -> None:
        # A terminal sends Ctrl-C to the bot too, and Windows has no other signal to pass on.
        if IS_POSIX and not (number == signal.SIGINT and os.isatty(0)):
            bot.send_signal(number)

    handlers = {each: signal.signal(each, forward) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        return bot.wait()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
