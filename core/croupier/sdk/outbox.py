"""When a bot's answers are sent."""

import threading
import time
from collections import deque
from collections.abc import Iterator

from croupier.v1.service_pb2 import Answer, Hello, PlayRequest


class Outbox:
    """Holds answers so that they travel together, but never for long enough to lose on time.

    gRPC reads `requests` from a thread of its own. So answers leave even while the bot is deep in
    its next decision.
    """

    def __init__(self, hello: Hello) -> None:
        self._patience = 1.0  # The longest that an answer is held, in seconds.
        self._hello = hello
        self._answers: deque[Answer] = deque()
        self._sent_at = time.monotonic()
        self._is_due = False
        self._hurry = threading.Event()
        self.closed = False

    def put(self, answer: Answer) -> None:
        """Add an answer. If nothing has gone for a while, it goes at once."""
        self._answers.append(answer)
        if time.monotonic() - self._sent_at > self._patience:
            self.flush()

    def flush(self) -> None:
        """Send what there is."""
        self._sent_at = time.monotonic()
        self._is_due = True
        self._hurry.set()

    def expect(self, move_seconds: float) -> None:
        """Note that a batch of turns has just come, and the clock, if there is one, has started."""
        self._sent_at = time.monotonic()
        if self._patience != (patience := move_seconds / 4 or 1.0):
            self._patience = patience
            self._hurry.set()  # Only to wait afresh.

    def close(self) -> None:
        """End the stream of requests."""
        self.closed = True
        self._hurry.set()

    def requests(self) -> Iterator[PlayRequest]:
        """Yield the hello, and then answers as they fall due."""
        yield PlayRequest(hello=self._hello)
        while not self.closed:
            woken = self._hurry.wait(self._patience)
            self._hurry.clear()
            if self._is_due or not woken:
                self._is_due = False
                if due := len(self._answers):
                    yield PlayRequest(answers=[self._answers.popleft() for _ in range(due)])
