"""What the viewer is given to draw."""

import json
from dataclasses import replace

import pytest

from croupier import Host, State
from croupier.engine.steps import Chose, Rolled
from croupier_tournament.web.viewer.drawing import PositionRenderer
from croupier_tournament.web.viewer.frames import replay_frames

INSTALLED = Host()
RULESETS = [
    (game, rules)
    for game in INSTALLED.names("game")
    for rules in [[], *([rule] for rule in INSTALLED.names("house rule", game))]
]
LOOKS = {
    "confidence": "cup",
    "dice-traders": "tally",
    "liars-dice": "cup",
    "martinetti": "track",
}


def kinds(frame):
    return {part["kind"] for part in frame["parts"]}


@pytest.mark.parametrize(("game", "rules"), RULESETS, ids=str)
def test_every_step_of_every_ruleset_is_drawn_and_offers_each_action(host, play, game, rules):
    ruleset = host.ruleset(game, rules)
    for replay in play(ruleset, ["random"] * ruleset.seats, matches=2):
        everything, by_seat, trouble = replay_frames(host, replay)
        assert (len(everything), trouble) == (len(replay.steps) + 1, "")
        assert len(by_seat) == (ruleset.seats if LOOKS.get(game) == "cup" else 0)
        for frames in (everything, *by_seat):
            assert all(LOOKS.get(game, "dice") in kinds(frame) for frame in frames)
        state, renderer = State(ruleset), PositionRenderer(host, game, replay.bots)
        for step, frame in zip(replay.steps, everything[1:], strict=True):
            assert frame["words"]
            if isinstance(step, Chose):
                legal = list(state.waiting.legal)
                assert (frame["legal"], frame["played"]) == (legal, step.action)
                buttons = renderer.buttons(state, step.seat, legal)
                assert [button["action"] for button in buttons] == legal
                tabs = [button["under"] for button in buttons]
                assert max(map(tabs.count, tabs)) <= 12
            state.apply(step)
        assert renderer.has_picture


def test_a_seats_frames_do_not_depend_on_the_others_dice(host, play):
    [replay] = play("liars-dice", ["baseline", "baseline"])
    own, _, *bids, _ = replay.steps

    def with_opponents(faces):
        return replay_frames(host, replace(replay, steps=[own, Rolled(1, faces), *bids]))

    ones, sixes = with_opponents((1,) * 5), with_opponents((6,) * 5)
    assert ones.by_seat[0] == sixes.by_seat[0]
    assert ones.by_seat[1] != sixes.by_seat[1]
    cups = [part["faces"] for part in sixes.everything[-1]["parts"] if part["kind"] == "cup"]
    assert cups == [list(own.faces), [6] * 5]


def test_a_fault_is_told_at_its_step_without_its_detail(host, play):
    [replay] = play("liars-dice", ["baseline", lambda turn: "PRIVATE"])
    [fault] = replay.faults
    assert "PRIVATE" in fault.detail
    everything, by_seat, _ = replay_frames(host, replay)
    for frames in (everything, *by_seat):
        told = {at: frame["faults"] for at, frame in enumerate(frames) if frame["faults"]}
        assert told == {fault.step: ["bot1 faulted (illegal); a stand-in took over"]}
        assert "PRIVATE" not in json.dumps(frames)


def test_a_game_with_no_picture_shows_its_text_and_its_dice(host, play):
    [replay] = play("high-card", ["random", "random"])
    everything, (first, second), _ = replay_frames(host, replay)
    [card] = replay.steps[0].faces
    state = State(host.ruleset("high-card"))
    state.roll([card])
    assert first[1]["parts"][0]["label"] == state.text(0, replay.bots) != ""
    assert everything[1]["parts"][-1]["faces"] == first[1]["parts"][-1]["faces"] == [card]
    assert kinds(second[1]) == {"part"}


@pytest.mark.parametrize(
    "body", ["1 / 0", "sys.exit()", "None", "['text']", "[Tally('', float('nan'))]"]
)
def test_a_picture_that_fails_gives_way_to_the_text(host, play, write, body):
    source = f"""
        import sys
        from croupier import Tally, hookimpl
        @hookimpl
        def register_pictures(): return {{"pennies": lambda scene: {body}}}
    """
    [replay] = play("pennies", ["random", "random"])
    plain = replay_frames(host, replay)
    host.add_file(write("sketch.py", source))
    assert host.picture("pennies")
    assert replay_frames(host, replay) == plain
