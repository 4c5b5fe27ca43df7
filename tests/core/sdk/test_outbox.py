from croupier.sdk.outbox import Outbox
from croupier.v1.service_pb2 import Answer, Hello


def test_an_answer_is_held_for_no_more_than_a_quarter_of_the_limit(monkeypatch):
    outbox, waits = Outbox(Hello()), []
    requests = outbox.requests()
    assert next(requests).HasField("hello")
    outbox.expect(move_seconds=600)
    outbox.put(Answer(id=7))
    monkeypatch.setattr(outbox._wakeup, "wait", waits.append)
    [answer] = next(requests).answers
    assert (answer.id, waits) == (7, [150])
