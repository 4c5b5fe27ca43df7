import json

import pytest

from croupier import HouseRule
from croupier.engine.dice import Secret
from croupier.rules.compose import compose
from croupier_dice.liars_dice import LiarsDice


class Loaded(Secret):
    """The test's secret, but with other dice for one seat."""

    def __init__(self, seat):
        super().__init__(Secret.new("test").key)
        self.seat = seat

    def dice_block(self, deal, number, depth):
        own, other = (super(Loaded, self).dice_block(d, number, depth) for d in (deal, deal + 1))
        return bytes(other[at] if at // 8 % 2 == self.seat else own[at] for at in range(64))


class Leaky(HouseRule, LiarsDice):
    name = "leaky"

    def extras(self, seat):
        return {"pips": sum(map(sum, self.cups))}


def raise_by_one(turn):
    return turn.legal[0]


@pytest.fixture
def sent(play, raw_bot, received):
    """Play a match to the last bid, and return the dice and every byte sent before the end."""

    def sent(ruleset, seat, loaded, **hello):
        bots = [raise_by_one, raise_by_one]
        bots[seat] = raw_bot(wants_history=True, wants_outcomes=True, **hello)
        [replay] = play(ruleset, bots, secret=Loaded(loaded))
        (*before, _), (*_, last) = received()
        assert len(before) == 27
        assert [step.faces for step in last.outcomes[0].history[:2]] == [
            list(step.faces) for step in replay.steps[:2]
        ]
        return [step.faces for step in replay.steps[:2]], before

    return sent


@pytest.mark.parametrize("json_views", [False, True])
@pytest.mark.parametrize("seat", [0, 1])
def test_changing_the_opponents_hidden_dice_changes_no_byte_sent(sent, host, seat, json_views):
    ruleset, other = host.ruleset("liars-dice", ["wild-ones"]), 1 - seat
    dice, messages = sent(ruleset, seat, loaded=None, json_views=json_views)
    other_dice, other_messages = sent(ruleset, seat, loaded=other, json_views=json_views)
    assert dice[seat] == other_dice[seat]
    assert dice[other] != other_dice[other]
    assert messages == other_messages


def test_that_comparison_notices_a_seats_own_dice_and_a_leak(sent, host):
    honest, leaky = host.ruleset("liars-dice"), compose(LiarsDice, [Leaky], {}, 2)
    assert sent(honest, 0, loaded=None)[1] != sent(honest, 0, loaded=0)[1]
    assert sent(leaky, 0, loaded=None)[1] != sent(leaky, 0, loaded=1)[1]


def test_a_plain_hello_gets_one_turn_at_a_time_and_each_ruleset_once(play, raw_bot, received):
    played = play("pennies", [raw_bot(json_views=True), "random"], matches=5)
    _, responses = received()
    first = responses[0].turns[0]
    assert not any(replay.faults for replay in played)
    assert [len(response.turns) for response in responses] == [1] * 15
    assert [len(response.rulesets) for response in responses] == [1] + [0] * 14
    assert not any(response.outcomes or response.turns[0].history for response in responses)
    assert json.loads(first.view_json) == {"points": [0, 0], "round": {"number": 1}}
    assert list(first.aliases) == ["bot-0", "bot-1"]
    tails = responses[0].rulesets[0].actions[1]
    assert (tails.id, tails.kind, tails.args[0].word, tails.label) == (
        1,
        "show",
        "tails",
        "show tails",
    )


def test_a_json_view_has_every_field_under_its_proto_name(play, raw_bot, received):
    play("liars-dice", [raw_bot(json_views=True), "random"], anonymous=True)
    turn = received()[1][0].turns[0]
    assert json.loads(turn.view_json).keys() == {
        "dice",
        "dice_counts",
        "bids",
        "wild_faces",
        "shown",
        "speaker",
    }
    assert not turn.aliases


@pytest.mark.parametrize(("asked", "allowed"), [(16, 512), (512, 16)])
def test_turns_travel_in_batches_up_to_either_limit(play, raw_bot, received, asked, allowed):
    play("pennies", [raw_bot(turns_at_once=asked), "random"], matches=300, turns_at_once=allowed)
    assert max(len(response.turns) for response in received()[1]) == 16


def test_large_views_are_split_to_fit_a_message(play, write):
    class Wordy(LiarsDice):
        def view(self, seat):
            return {"words": "x" * 1_500_000}

    write("bot.py", "def choose(turn):\n    return turn.legal[-1]")
    played = play(compose(Wordy, [], {}, 2), ["bot.py", "random"], matches=12)
    assert not any(replay.faults or replay.void for replay in played)
    assert played.incidents == []


def test_a_view_that_fails_voids_only_its_match(play, write):
    class Shy(LiarsDice):
        def view(self, seat):
            return {"x": 1 / (self.cups[0][0] - 6)} if seat == 0 else {}

    write("bot.py", "def choose(turn):\n    return turn.legal[-1]")
    played = play(compose(Shy, [], {}, 2), ["bot.py", "random"], matches=20)
    assert [bool(r.void) for r in played] == [r.steps[0].faces[0] == 6 for r in played]
    assert 0 < sum(bool(replay.void) for replay in played) < 20
    assert not any(replay.faults for replay in played)


@pytest.mark.parametrize("junk", [["bid", 9, 9], "bid 99 9"])
def test_a_legal_action_that_is_none_voids_the_match(play, raw_bot, junk):
    class Odd(HouseRule, LiarsDice):
        name = "odd"

        def legal(self):
            return [*super().legal(), junk]

    [replay] = play(compose(LiarsDice, [Odd], {}, 2), [raw_bot(), raw_bot()])
    assert "legal" in replay.void
    assert replay.faults == []
