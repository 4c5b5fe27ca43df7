from hypothesis import given
from hypothesis import strategies as st

from croupier import Result
from croupier.replays.encoding import encode_replay
from croupier.v1 import game_pb2


@given(
    deal=st.integers(0, 2**64 - 1),
    steps=st.sampled_from([127, 128, 255, 2**32 - 1]).flatmap(
        lambda most: st.lists(st.sampled_from([0, 1, most]), max_size=20)
    ),
    repeats=st.sampled_from([1, 7, 1000]),
)
def test_the_bytes_are_those_that_protobuf_writes(deal, steps, repeats):
    steps = steps * repeats
    whole = game_pb2.Replay(deal=deal, steps=steps, result={"places": [2, 1], "scores": [0.5, 3]})
    assert (
        encode_replay(deal, steps, Result((2, 1), (0.5, 3)), {}, 0, "") == whole.SerializeToString()
    )
