import pytest

from croupier.launch.redaction import Redactor

KEY = "sk-0123456789abcdefghijklmnopqrstuv"


@pytest.mark.parametrize("size", [1, 3, 20, 1000])
def test_a_key_is_found_however_the_stream_is_cut(size):
    redactor, data = Redactor({"KEY": KEY, "SHORT": "1"}), f"1 {KEY} sk-0 {KEY}{KEY} sk".encode()
    parts = [data[at : at + size] for at in range(0, len(data), size)]
    assert b"".join(map(redactor.stream, [*parts, b""])) == b"1 $KEY sk-0 $KEY$KEY sk"


def test_a_key_whose_end_was_cut_off_is_found_too():
    assert Redactor({"KEY": KEY}).text(f"bad key {KEY[:25]}...") == "bad key $KEY..."
