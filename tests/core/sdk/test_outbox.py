from queue import Empty
from types import SimpleNamespace

import pytest

from croupier.sdk import outbox as module
from croupier.v1.service_pb2 import Answer, Hello


@pytest.fixture
def clock(monkeypatch):
    """Replace time with a count that moves only while the sender waits for a batch."""
    clock = SimpleNamespace(now=0, on_wait=lambda: None)

    class Batches(module.SimpleQueue):
        def get(self, timeout):
            if self.empty():
                clock.now += timeout
                clock.on_wait()
                raise Empty
            return super().get()

    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(module, "SimpleQueue", Batches)
    return clock


def opened():
    outbox = module.Outbox(Hello())
    requests = outbox.requests()
    assert next(requests).HasField("hello")
    return outbox, lambda: [answer.id for answer in next(requests).answers]


def test_an_answer_is_held_for_no_more_than_a_quarter_of_the_limit(clock):
    outbox, next_batch = opened()
    outbox.expect(move_seconds=600)
    outbox.put(Answer(id=7))
    assert (next_batch(), clock.now) == ([7], 150)


def test_a_flush_sends_no_later_answers_however_late_the_sender_runs(clock):
    outbox, next_batch = opened()
    outbox.flush()
    outbox.expect(move_seconds=600)
    outbox.put(Answer(id=1))
    outbox.flush()
    outbox.put(Answer(id=2))
    assert (next_batch(), clock.now) == ([1], 0)


def test_the_end_of_an_idle_wait_does_not_cut_a_batch_that_has_just_begun(clock):
    outbox, next_batch = opened()

    def begin_a_batch():
        clock.on_wait = lambda: outbox.put(Answer(id=2))
        outbox.expect(move_seconds=600)
        outbox.put(Answer(id=1))

    clock.on_wait = begin_a_batch
    assert (next_batch(), clock.now) == ([1, 2], 151)
