"""A program that reads and writes lines of JSON."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from croupier.protocol import constants
from croupier.sdk.mistakes import describe_output, parse_object
from croupier.system import die_by_signal
from croupier.text import printable

_MAX_LINE_BYTES = 2**16
_POLL_SECONDS = 0.05
_ADVICE_SECONDS = 3


class Program:
    """A child process that exchanges lines of JSON with this one.

    If the child dies, this process exits with the same code or signal, so the host sees a crash.
    """

    def __init__(self, command: Sequence[str]) -> None:
        try:
            self._popen = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            sys.exit(printable(f"Cannot run `{command[0]}`: {error.strerror}"))
        self._is_abandoned = False
        self._recent_lines: deque[bytes] = deque(maxlen=50)  # Printed since the last `send`.
        self._unfinished_line = b""
        self._objects: queue.Queue[dict[str, Any]] = queue.Queue(maxsize=64)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def send(self, line: dict[str, Any]) -> None:
        """Write one line."""
        assert self._popen.stdin is not None
        text = json.dumps(line, separators=(",", ":"), ensure_ascii=False)
        self._recent_lines.clear()
        with suppress(OSError):  # If the program has died, `receive` will report it.
            self._popen.stdin.write(f"{text}\n".encode())
            self._popen.stdin.flush()

    def receive(self, advice: str = "") -> dict[str, Any]:
        """Wait for the next JSON object that the program prints.

        `advice` is for a hello. If none has come after 3 s, it is printed, with the likely mistake.
        """
        began = time.monotonic()
        while True:
            with suppress(queue.Empty):
                return self._objects.get(timeout=_POLL_SECONDS)
            if (code := self._popen.poll()) is not None and not self._is_abandoned:
                self._reader.join(_POLL_SECONDS)  # A child of its own may hold the pipe open.
                if self._objects.empty():
                    _exit_like_child(code)
            if advice and time.monotonic() - began > _ADVICE_SECONDS:
                print(f"{advice}\n{constants.NO_HELLO}{self.mistake()}", file=sys.stderr)
                advice = ""

    def mistake(self, id: int | None = None, legal: Collection[str] = ()) -> str:
        """Say why the program's output does not answer a turn, or else is not a hello."""
        return describe_output(list(self._recent_lines), self._unfinished_line, id, legal)

    def abandon(self) -> None:
        """Stop treating the program's death as a crash, because it is about to be killed."""
        self._is_abandoned = True

    def stop(self) -> None:
        """Close the program's input, give it a second to exit, and then kill it."""
        assert self._popen.stdin is not None
        with suppress(OSError):
            self._popen.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(1)
        self._popen.kill()
        self._popen.wait()

    def _read(self) -> None:
        """Split the output into lines. `readline` would hide one that the program never ends."""
        assert self._popen.stdout is not None
        while data := os.read(self._popen.stdout.fileno(), _MAX_LINE_BYTES):
            *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
            for line in lines:
                self._take(line + b"\n")
            if len(self._unfinished_line) >= _MAX_LINE_BYTES:
                self._take_unfinished_line()
        self._take_unfinished_line()

    def _take_unfinished_line(self) -> None:
        line, self._unfinished_line = self._unfinished_line, b""
        if line:
            self._take(line)

    def _take(self, line: bytes) -> None:
        """Queue a line that is a JSON object, and copy any other to standard error."""
        self._recent_lines.append(line)
        if (value := parse_object(line)) is not None:
            self._objects.put(value)
        else:
            with suppress(OSError):
                os.write(sys.stderr.fileno(), line)


def _exit_like_child(code: int) -> NoReturn:
    if code < 0:
        die_by_signal(-code)
    sys.exit(code or "The program ended before its input did.")
