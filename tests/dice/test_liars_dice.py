import pytest

from croupier import State


def after(ruleset, cups, *labels):
    state = State(ruleset)
    for cup in cups:
        state.roll(cup)
    for label in labels:
        state.choose(label)
    return state


CUPS = [(2, 2, 2, 5, 6), (2, 3, 3, 4, 1)]


def test_the_printed_example(host):
    bids = ["bid 2 2", "bid 2 3", "bid 3 2", "bid 3 3", "bid 4 2", "challenge"]
    assert after(host.ruleset("liars-dice"), CUPS, *bids).waiting.places == (1, 2)


def test_a_bid_must_be_higher(host):
    assert len(after(host.ruleset("liars-dice"), CUPS).waiting.legal) == 54
    legal = after(host.ruleset("liars-dice"), CUPS, "bid 10 4").waiting.legal
    assert legal == ("bid 10 5", "bid 10 6", "challenge")


@pytest.mark.parametrize(
    ("rules", "bid", "holds"),
    [([], "bid 5 2", False), (["wild-ones"], "bid 5 2", True), (["wild-ones"], "bid 2 1", False)],
)
def test_wild_ones_count_toward_every_bid_and_only_once(host, rules, bid, holds):
    state = after(host.ruleset("liars-dice", rules), CUPS, bid, "challenge")
    assert (state.waiting.places[0] == 1) == holds


@pytest.mark.parametrize("seat", [0, None])
def test_nothing_of_a_hidden_cup_shows_until_the_challenge(host, seat):
    def seen(other_cup, *labels):
        state = after(host.ruleset("liars-dice"), [CUPS[0], other_cup], "bid 2 2", *labels)
        return state.view(seat), state.text(seat, "ab"), state.history(seat)

    assert seen(CUPS[1]) == seen((6, 6, 6, 6, 6))
    view, _, history = seen(CUPS[1], "challenge")
    assert tuple(view.shown[1].dice) == history[1].faces == (4, 3, 3, 2, 1)


@pytest.mark.parametrize("rules", [[], ["wild-ones"]])
def test_baseline_beats_random(play, host, rules):
    played = play(host.ruleset("liars-dice", rules), ["baseline", "random"], matches=500)
    assert sum(replay.places[0] == 1 for replay in played) > 450
    assert not any(replay.faults for replay in played)
