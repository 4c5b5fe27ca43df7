import pytest

from croupier.sdk.mistakes import describe_output

ECHO = b'{"id":7,"legal":["roll","hold"]}\n'


@pytest.mark.parametrize("before", [b"", ECHO, b"thinking\n"])
@pytest.mark.parametrize(
    ("output", "words"),
    [
        (b"", "flush"),
        (b'{"id":7,"label":"hold"}', "no newline"),
        (b"hold\r\n", "bare label"),
        (b'"hold"\n', "bare label"),
        (b"hold", "bare label"),
        (b'{\r\n "id": 7,\r\n "label": "hold"\r\n}\r\n', "several lines"),
        (b'{"id": 7,\n "label": "hold"}\n', "several lines"),
        (b"{'id': 7, 'label': 'hold'}\n", "single quotes"),
        (b'{"id":7,"label":hold}\n', "not valid JSON"),
        (b'so: {"id":7,"label":"hold"}\n', "other text"),
        (b'{"label":"hold"}\n', 'no "id"'),
        (b'{"ID":7,"label":"hold"}\n', 'no "id"'),
        (b'{"id":1,"label":"hold"}\n', 'wrong "id"'),
        (b'{"id":"7","label":"hold"}\n', "in quotes"),
        (b'{"id":7,"action":1}\n', 'no "label", only "action"'),
        ('{"id":7,"label":"hold"}\n'.encode("utf-16"), "UTF-16"),
    ],
)
def test_each_mistake_is_named_among_debugging_output(before, output, words):
    *lines, unfinished = (before + output).split(b"\n")
    assert words in describe_output(lines, unfinished, 7, ["roll", "hold"])


def test_text_is_said_not_to_be_json():
    assert "not JSON; print one line" in describe_output([b"7 hold\n"], b"", 7, ["hold"])
    assert "not JSON; print a hello" in describe_output([b"ready\n"], b"")
