"""What the viewer is given to draw."""

import json
from dataclasses import replace

import pytest

import croupier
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
    "openspiel": "text",
}


def kinds(frame):
    return {part["kind"] for part in frame["parts"]}


@pytest.mark.parametrize(("game", "rules"), RULESETS, ids=str)
def test_every_step_of_every_ruleset_is_drawn_and_offers_each_action(host, play, game, rules):
    ruleset = host.ruleset(game, rules)
    for replay in play(ruleset, ["random"] * ruleset.seats, matches=2):
        everything, by_seat, trouble, _ = replay_frames(host, replay)
        assert (len(everything), trouble) == (len(replay.steps) + 1, "")
        assert len(by_seat) == (ruleset.seats if LOOKS.get(game) == "cup" else 0)
        for frames in (everything, *by_seat):
            assert all(LOOKS.get(game, "dice") in kinds(frame) for frame in frames)
        state, renderer = State(ruleset), PositionRenderer(host, ruleset, replay.bots)
        for step, frame in zip(replay.steps, everything[1:], strict=True):
            assert frame["words"]
            if isinstance(step, Chose):
                legal = list(state.waiting.legal)
                assert (frame["legal"], frame["played"]) == (legal, step.action)
                _, prompt, buttons = renderer.offer(state.game, step.seat, legal)
                assert prompt or game == "openspiel"
                assert f"played {step.action}" not in frame["words"][0]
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
    everything, by_seat, *_ = replay_frames(host, replay)
    for frames in (everything, *by_seat):
        told = {at: frame["faults"] for at, frame in enumerate(frames) if frame["faults"]}
        assert told == {fault.step: ["bot1 faulted (illegal); a stand-in took over"]}
        assert "PRIVATE" not in json.dumps(frames)


def test_a_game_with_no_picture_shows_its_text_and_its_dice(host, play):
    [replay] = play("high-card", ["random", "random"])
    everything, (first, second), *_ = replay_frames(host, replay)
    [card] = replay.steps[0].faces
    state = State(host.ruleset("high-card"))
    state.roll([card])
    assert first[1]["parts"][0]["label"] == state.text(0, replay.bots) != ""
    assert everything[1]["parts"][-1]["faces"] == first[1]["parts"][-1]["faces"] == [card]
    assert kinds(second[1]) == {"text"}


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


def drawn(frame, label):
    return [part for part in frame["parts"] if part["label"].startswith(label)]


def test_a_challenge_keeps_its_bid_and_marks_the_counted_dice(host, play):
    [replay] = play(host.ruleset("liars-dice", ["perudo"], seats=3), ["baseline"] * 3)
    steps = [Rolled(0, (6, 4, 4, 2, 1)), Rolled(1, (5, 5, 3, 3, 2)), Rolled(2, (4, 3, 2, 2, 1))]
    state = State.after(host.ruleset_of(replay), steps)
    for seat, action in enumerate(["bid 6 4", "challenge"]):
        steps.append(Chose(seat, action, len(state.waiting.legal)))
        state.choose(action)
    frames = replay_frames(
        host, replace(replay, bots=list("abc"), steps=[*steps, Rolled(0, (1,) * 4)])
    )
    for *_, bid, challenge, next_round in (frames.everything, *frames.by_seat):
        assert bid["words"] == ["a bid six fours"]
        assert challenge["caption"] == [
            "b challenged the bid of six fours",
            "The count of 4s was 5",
            "a lost a die, leaving 4",
        ]
        assert [(part["value"], part["face"]) for part in drawn(challenge, "Bid by a")] == [(6, 4)]
        cups = [part for part in challenge["parts"] if part["kind"] == "cup"]
        assert [cup["faces"] for cup in cups] == [list(step.faces) for step in steps[:3]]
        assert all(set(cup["marked"]) == {1, 4} for cup in cups)
        assert ["spotlight" in each for each in (bid, challenge, next_round)] == [
            False,
            True,
            False,
        ]
        assert not drawn(next_round, "Bid by")


def test_a_crew_stays_on_show_as_it_is_scored(host, play):
    [replay] = play("ship-captain-crew", ["baseline"] * 2)
    steps = [Rolled(0, (6, 5, 4, 3, 2)), Chose(0, "stand", 2)]
    scored = replay_frames(host, replace(replay, steps=steps)).everything[-1]
    assert [(part["seat"], part["faces"]) for part in drawn(scored, "Crew")] == [(0, [3, 2])]
    assert [part["value"] for part in drawn(scored, "Total")] == [5, 0]


def test_confidence_names_your_true_hand_and_asks_for_a_higher_claim(host):
    state = State(ruleset := host.ruleset("confidence"))
    renderer = PositionRenderer(host, ruleset, ["ada", "bo"])
    state.roll([4, 4, 2, 2, 6])
    true_hand = "The true hand is two pairs, fours and twos, with 6"
    assert [true_hand in str(renderer.draw(state.game, seat)) for seat in (0, 1)] == [True, False]
    for action in ("claim 3 3 3 5 5", "believe", "pass"):
        state.choose(action)
    prompt = renderer.offer(state.game, 1, state.waiting.legal).prompt
    assert prompt == "Claim a hand higher than a full house, threes over fives"


def test_aces_tells_who_passed_dice_to_whom(host, play):
    [replay] = play("aces", ["baseline"] * 3)
    steps = [Rolled(0, (6, 6, 6, 6, 6, 6, 6, 3, 3, 2))]
    frames = replay_frames(host, replace(replay, bots=["you", "bo", "<seat 1>"], steps=steps))
    assert frames.everything[1]["words"][1:] == [
        "You passed 2 dice to bo",
        "You passed 1 die to <seat 1>",
    ]
    assert not frames.has_decisions


def test_extras_are_drawn_unless_the_picture_reads_them(write):
    source = """
        from croupier import HouseRule, hookimpl
        from croupier_dice.confidence import Confidence

        class Noisy(HouseRule, Confidence):
            name = "noisy"

            def extras(self, seat):
                more = {"pot": 7, "spare_dice": [2, 0], "mood": {"calm": True}, "past": self.out}
                return super().extras(seat) | more

        @hookimpl
        def register_house_rules(): return [Noisy]
    """
    host = Host([write("noisy.py", source)])
    state = State(ruleset := host.ruleset("confidence", ["noisy", "lives"]))
    parts = PositionRenderer(host, ruleset, "ab").draw(state.game, 0)
    assert [(part["label"], part.get("value"), part["seat"]) for part in parts[1:]] == [
        ("Lives", 3, 0),
        ("Lives", 3, 1),
        ("Mood: calm yes", None, None),
        ("Past: none", None, None),
        ("Pot", 7, None),
        ("Spare dice", 2, 0),
        ("Spare dice", 0, 1),
    ]


def test_a_deal_is_four_steps_and_a_finished_trick_stays_on_the_table(examples):
    host = Host(examples[1::2])
    replay = croupier.play("hearts", ["baseline"] * 4, seed=1, host=host)
    everything, by_seat, *_ = replay_frames(host, replay)

    def hands(frame):
        rows = [part for part in frame["parts"] if part["kind"] == "cards" and not part["label"]]
        return [(len(part["cards"]), part["hidden"]) for part in rows]

    assert hands(everything[4]) == [(13, 0)] * 4
    assert hands(by_seat[1][4]) == [(0, 13), (13, 0), (0, 13), (0, 13)]
    assert by_seat[1][1]["words"] == ["baseline#0 drew 13 cards in secret"]
    tricks = [frame for frame in by_seat[1] if frame.get("spotlight")]
    assert [len(drawn(frame, "baseline")) for frame in tricks] == [4] * 13
