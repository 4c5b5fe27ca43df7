"""Batching a bot's answers on their way to the host."""

import threading
import time
from collections import deque
from collections.abc import Iterator

from croupier.v1.service_pb2 import Answer, Hello, PlayRequest


class Outbox:
    """Buffers answers to send them in batches, but never for long enough to cause a timeout.

    gRPC reads `requests` on a thread of its own, so buffered answers are sent even while the bot is
    busy with its next decision.
    """

    def __init__(self, hello: Hello) -> None:
        self._max_delay = 1.0  # The longest that an answer is held, in seconds.
        self._hello = hello
        self._answers: deque[Answer] = deque()
        self._sent_at = time.monotonic()
        self._is_due = False
        self._wakeup = threading.Event()
        self.closed = False

    def put(self, answer: Answer) -> None:
        """Buffer an answer, and flush if nothing has been sent within the maximum delay."""
        self._answers.append(answer)
        if time.monotonic() - self._sent_at > self._max_delay:
            self.flush()

    def flush(self) -> None:
        """Have the buffered answers sent now."""
        self._sent_at = time.monotonic()
        self._is_due = True
        self._wakeup.set()

    def expect(self, move_seconds: float) -> None:
        """Note that a batch has arrived, and set the maximum delay to a quarter of the time limit.

        A `move_seconds` of 0 means that there is no time limit, and the delay is then one second.
        """
        self._sent_at = time.monotonic()
        if self._max_delay != (max_delay := move_seconds / 4 or 1.0):
            self._max_delay = max_delay
            self._wakeup.set()  # Restart the sender's wait with the new delay.

    def close(self) -> None:
        """End the stream of requests."""
        self.closed = True
        self._wakeup.set()

    def requests(self) -> Iterator[PlayRequest]:
        """Yield the hello, and then a batch of answers at each flush or after the maximum delay."""
        yield PlayRequest(hello=self._hello)
        while not self.closed:
            woken = self._wakeup.wait(self._max_delay)
            self._wakeup.clear()
            if self._is_due or not woken:
                self._is_due = False
                if due := len(self._answers):
                    yield PlayRequest(answers=[self._answers.popleft() for _ in range(due)])
