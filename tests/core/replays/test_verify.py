import json
from dataclasses import replace

import pytest

from croupier.engine.dice import Secret
from croupier.engine.faults import Cause, Fault
from croupier.engine.steps import Chose, Rolled
from croupier.replays.verify import Discrepancy, verify


def test_every_independent_transcript_passes(croupier, data):
    report = croupier.json("check", "transcripts", data / "transcripts.jsonl")
    assert (report["checked"], report["failed"]) == (312, 0)


def short_pig():
    return {
        "game": "pig",
        "options": {"goal": 12},
        "players": 2,
        "steps": [
            {"seat": 0, "roll": [3, 2]},
            {"seat": 0, "action": "hold", "choices": 2},
            {"seat": 1, "roll": [6, 6]},
        ],
        "places": [2, 1],
        "scores": [5, 12],
    }


@pytest.mark.parametrize(
    ("change", "step", "reason"),
    [
        (lambda t: t["steps"][0].update(roll=[3, 1]), 2, "expected a roll of 2 dice by seat 1"),
        (lambda t: t["steps"][0].update(roll=[3, 3]), 3, "the scores are 6 12, not 5 12"),
        (lambda t: t["steps"][0].update(roll=[7, 2]), 1, "cannot be 7 2"),
        (lambda t: t["steps"][0].update(roll=[5]), 1, "cannot be 5"),
        (lambda t: t["steps"][1].update(action="roll"), 3, "not a step by seat 1"),
        (lambda t: t["steps"][1].update(action="fold"), 2, "`fold` is not legal"),
        (lambda t: t["steps"][1].update(choices=3), 2, "2 choices here, not 3"),
        (lambda t: t.update(places=[1, 2]), 3, "the places are 2 1, not 1 2"),
        (lambda t: t.pop("scores"), 3, "the scores are 5 12, not none"),
        (lambda t: t["steps"].pop(), 2, "the steps end"),
        (lambda t: t["steps"].append({"seat": 1, "roll": [2, 2]}), 4, "the end of the match"),
        (lambda t: t.update(stopped_at=3), 3, "was not stopped"),
        (lambda t: t.update(void="trust me"), 3, "marked as void"),
    ],
)
def test_a_changed_transcript_fails_at_its_step(croupier, write, change, step, reason):
    changed = short_pig()
    change(changed)
    file = write("t.jsonl", f"{json.dumps(short_pig())}\n{json.dumps(changed)}\n")
    report = croupier.json("check", "transcripts", file, code=1)
    [failure] = report["failures"]
    assert (report["checked"], report["failed"]) == (2, 1)
    assert (failure["match"], failure["step"]) == (2, step)
    assert reason in failure["reason"]


@pytest.mark.parametrize("key", ["roll", "action", "choices", "places"])
def test_every_independent_transcript_fails_once_changed(croupier, write, data, key):
    lines = [json.loads(line) for line in (data / "transcripts.jsonl").read_text().splitlines()]
    if key == "roll":
        # Without the secret, only a die that matters can be caught. Pig's last one always does.
        lines = [line for line in lines if line["game"] == "pig" and "big-pig" not in line["rules"]]
    elif key != "places":
        lines = [line for line in lines if any(key in step for step in line["steps"])]
    for line in lines:
        steps = line["steps"][::-1] if key == "roll" else line["steps"]
        holder = next(each for each in [line, *steps] if key in each)
        holder[key] = {
            "roll": lambda faces: [faces[0] % 6 + 1, *faces[1:]],
            "action": lambda label: {"hold": "roll", "roll": "hold"}.get(label, "bid 10 6"),
            "choices": lambda count: count + 1,
            "places": lambda places: [place + 1 for place in places],
        }[key](holder[key])
    file = write("t.jsonl", "\n".join(map(json.dumps, lines)))
    assert croupier.json("check", "transcripts", file, code=1)["failed"] == len(lines) >= 24


def test_only_the_secret_catches_a_die_that_changes_nothing_else(play, host):
    ruleset = host.ruleset("liars-dice")
    played = play(ruleset, [lambda turn: "bid 10 6", "random"])
    [honest] = played
    forged = replace(honest, steps=[Rolled(0, (1, 1, 1, 1, 1)), *honest.steps[1:]])
    assert verify(honest, ruleset, played.secret) is None
    assert verify(forged, ruleset) is None
    assert verify(forged, ruleset, played.secret).reason.endswith("not 1 1 1 1 1")
    assert verify(honest, ruleset, Secret.new("another")).step == 1


def test_a_fault_must_fall_on_a_choice_of_its_seat(play, host):
    [replay] = play("liars-dice", [lambda turn: "bid 10 6", "random"])
    forged = replace(replay, faults=[Fault(1, 3, Cause.TIMEOUT, "")], places=(1, 2))
    flaw = Discrepancy(3, "seat 1 cannot have faulted at step 3")
    assert verify(forged, host.ruleset("liars-dice")) == flaw


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "t.jsonl is empty"),
        (b"\xff\x00\x81", "t.jsonl is not text"),
        (b"\n{", "t.jsonl, line 2: not JSON"),
        (b"[" * 100_000, "line 1: not JSON"),
        (b"[]", "line 1: it should be an object"),
        (b'{"game": "pig"}', "line 1: `players` is missing"),
        (json.dumps(short_pig() | {"game": "pgi"}).encode(), "line 1: unknown game `pgi`"),
        (json.dumps(short_pig() | {"steps": [{"seat": 0}]}).encode(), "step 1: a step needs"),
        (json.dumps(short_pig() | {"secret": "ab" * 16}).encode(), "`secret` needs `deal`"),
    ],
    ids=range(9),
)
def test_a_file_that_is_not_transcripts_is_bad_input(croupier, tmp_path, content, message):
    (tmp_path / "t.jsonl").write_bytes(content)
    assert message in croupier.refusal("check", "transcripts", "t.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_transcripts_saved_on_windows_are_read(croupier, tmp_path, encoding):
    (tmp_path / "t.jsonl").write_bytes(f"{json.dumps(short_pig())}\r\n\r\n".encode(encoding))
    assert croupier.json("check", "transcripts", "t.jsonl")["checked"] == 1


def test_an_invented_fault_is_caught_by_the_stand_ins_choices(play, host):
    played = play("pig", ["baseline", "baseline"])
    [replay] = played
    winner = replay.places.index(1)
    step = next(
        n for n, s in enumerate(replay.steps, 1) if s.seat == winner and isinstance(s, Chose)
    )
    forged = replace(
        replay, faults=[Fault(winner, step, Cause.TIMEOUT, "")], places=replay.places[::-1]
    )
    assert verify(forged, host.ruleset("pig")) is None
    assert "the stand-in plays" in verify(forged, host.ruleset("pig"), played.secret).reason
