"""Batching a bot's answers on their way to the host."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from queue import Empty, SimpleQueue

from croupier.v1.service_pb2 import Answer, Hello, PlayRequest


class Outbox:
    """Buffers answers to send them in batches, but never for long enough to cause a timeout.

    gRPC reads `requests` on a thread of its own, so buffered answers are sent even while the bot is
    busy with its next decision. A batch is cut when it is flushed, so it holds the same answers
    however late that thread runs.
    """

    def __init__(self, hello: Hello) -> None:
        self._hello = hello
        self._answers: deque[Answer] = deque()
        self._batches: SimpleQueue[list[Answer]] = SimpleQueue()  # An empty one is only a wake-up.
        self._lock = threading.RLock()
        self._max_delay = 1.0  # The longest that an answer is held, in seconds.
        self._due_at = time.monotonic() + self._max_delay
        self.closed = False

    def put(self, answer: Answer) -> None:
        """Buffer an answer, and flush if nothing has been sent within the maximum delay."""
        self._answers.append(answer)
        if time.monotonic() > self._due_at:
            self.flush()

    def flush(self) -> None:
        """Have the buffered answers sent now."""
        with self._lock:
            self._due_at = time.monotonic() + self._max_delay
            if count := len(self._answers):
                self._batches.put([self._answers.popleft() for _ in range(count)])

    def expect(self, move_seconds: float) -> None:
        """Note that a batch has arrived, and set the maximum delay to a quarter of the time limit.

        A `move_seconds` of 0 means that there is no time limit, and the delay is then one second.
        """
        with self._lock:
            previous, self._max_delay = self._max_delay, move_seconds / 4 or 1.0
            self._due_at = time.monotonic() + self._max_delay
        if self._max_delay < previous:
            self._batches.put([])

    def close(self) -> None:
        """End the stream of requests."""
        self.closed = True
        self._batches.put([])

    def requests(self) -> Iterator[PlayRequest]:
        """Yield the hello, and then a batch of answers at each flush or after the maximum delay."""
        yield PlayRequest(hello=self._hello)
        while not self.closed:
            try:
                if batch := self._batches.get(timeout=max(self._due_at - time.monotonic(), 0)):
                    yield PlayRequest(answers=batch)
            except Empty:
                with self._lock:
                    if time.monotonic() >= self._due_at:
                        self.flush()
