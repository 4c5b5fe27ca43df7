import pytest

from croupier import Replay
from croupier.engine.faults import Cause, Fault
from croupier_tournament.web.viewer.ending import describe_result

CRASH = [Fault(1, 3, Cause.CRASH, "a secret of the bot's")]
PAIRS = [(0, 2), (1, 3)]


@pytest.mark.parametrize(
    ("places", "more", "ending", "winners"),
    [
        ((2, 1), {"scores": (3, 4)}, "bo wins.", [1]),
        ((1, 2), {}, "You win.", [0]),
        ((1, 1), {"scores": (4, 4)}, "It is a draw.", []),
        ((1,), {"scores": (4,)}, "The match is over.", []),
        ((3, 1, 1), {}, "First place is shared by bo and cy.", [1, 2]),
        ((2, 1, 3), {"scores": (4, 4, 1)}, "bo wins on a tie-break.", [1]),
        ((2, 1), {"scores": (3, 4), "stopped_at": 9}, "bo wins at the limit of 9 steps.", [1]),
        (
            (1, 2),
            {"faults": CRASH, "scores": (4, 4)},
            "You win by forfeit: bo faulted (crash).",
            [0],
        ),
        ((2, 3, 1), {"faults": CRASH}, "cy wins; bo faulted (crash).", [2]),
        (
            (3, 1, 3, 1),
            {"partnerships": PAIRS, "scores": (1, 4, 1, 4)},
            "The partners bo and di win.",
            [1, 3],
        ),
        (
            (1, 3, 1, 3),
            {"partnerships": PAIRS, "faults": CRASH},
            "The partners you and cy win by forfeit: bo faulted (crash).",
            [0, 2],
        ),
        ((2, 2), {}, "Every bot faulted, so nobody wins.", []),
    ],
)
def test_an_ending_says_who_won_and_how(places, more, ending, winners):
    bots = ["you", "bo", "cy", "di"][: len(places)]
    result = describe_result(Replay("any", (), {}, len(places), [], places, bots=bots, **more))
    assert (result["ending"], result["winners"]) == (ending, winners)
