import os
import signal
import time

import pytest

from croupier.match.settings import MatchSettings
from croupier.v1.service_pb2 import Answer

PIG = {"game": "pig", "rules": ["one-die"], "options": ["goal=20"], "matches": 6}


@pytest.fixture
def server(serve):
    return serve("--move-seconds", 60)


def test_a_bot_takes_each_seat_in_turn_and_is_told_its_results(server, dial):
    practice = PIG | {"opponents": ["hold-at:limit=5", "random"]}
    bot = dial(server, practice=practice, wants_outcomes=True, turns_at_once=8).play()
    outcomes = sorted(bot.outcomes, key=lambda outcome: outcome.match)
    wins = sum(outcome.result.places[outcome.seat] == 1 for outcome in outcomes)
    assert [outcome.seat for outcome in outcomes] == [0, 1, 2, 0, 1, 2]
    assert bot.notices == [
        "pig + one-die (goal=20, seats=3) against hold-at:limit=5, random:"
        f" won {wins} of 6 matches ({wins / 6:.1%}), with no faults."
    ]


def test_a_game_that_is_played_for_score_reports_the_mean_score(serve, dial, data):
    kuhn_poker = data.parents[1] / "examples" / "kuhn_poker" / "kuhn_poker.py"
    server = serve("--move-seconds", 60, "--plugin", kuhn_poker)
    practice = {"game": "kuhn-poker", "opponents": ["random"], "matches": 20}
    bot = dial(server, practice=practice, wants_outcomes=True).play()
    total = sum(outcome.result.scores[outcome.seat] for outcome in bot.outcomes)
    assert bot.notices[-1].endswith(f"with no faults. Its mean score was {total / 20:.2f}.")


def test_a_bot_that_never_has_a_turn_is_still_told_its_results(server, dial):
    bot = dial(server, practice={"game": "martinetti", "matches": 4}, wants_outcomes=True).play()
    wins = sum(outcome.result.places[outcome.seat] == 1 for outcome in bot.outcomes)
    assert len(bot.outcomes) == 4
    assert f"won {wins} of 4 matches" in bot.notices[-1]


def test_void_matches_are_not_counted_as_the_bots_faults(serve, dial, write):
    source = """
        from croupier import HouseRule, hookimpl
        from croupier_dice.pig import Pig

        class Broken(HouseRule, Pig):
            name = "broken"

            def points(self, faces):
                return 1 / 0

        @hookimpl
        def register_house_rules():
            return [Broken]
    """
    server = serve("--move-seconds", 60, "--plugin", write("broken.py", source))
    practice = {"game": "pig", "rules": ["broken"], "opponents": ["random"], "matches": 3}
    summary = dial(server, practice=practice).play().notices[-1]
    assert summary.endswith("0 of 0 matches, with no faults. The game's code failed in 3 matches.")


def test_every_series_has_fresh_dice(server, dial):
    practice = {"game": "liars-dice", "options": ["dice=30"], "matches": 1}
    assert len({dial(server, practice=practice).next_turns()[0].view for _ in range(3)}) == 3


def test_a_request_that_cannot_be_met_says_why(server, dial, write):
    write("mine.py", "open('ran', 'w')\nchoose = print")
    for practice, message in [
        ({}, "name a game"),
        ({"game": "pgi"}, "did you mean `pig`?"),
        (PIG | {"rules": ["one-dice"]}, "did you mean `one-die`?"),
        (PIG | {"options": ["goal"]}, "`goal` must be a whole number"),
        (PIG | {"opponents": ["mine.py"]}, "unknown opponent `mine.py`"),
        (PIG | {"opponents": ["random"] * 10}, "seats 2 to 10, not 11"),
        (PIG | {"opponents": ["perfect"] * 2}, "`perfect` cannot play"),
        (PIG | {"matches": 100_001}, "at most 100,000 matches"),
    ]:
        status, words = dial(server, practice=practice).refusal()
        assert (status, message in words) == ("INVALID_ARGUMENT", True), words
    assert not os.path.exists("ran")


def test_a_bot_is_told_of_each_fault_and_stopped_after_ten(server, dial):
    bot = dial(server, practice={"game": "liars-dice", "opponents": ["baseline"], "matches": 500})
    while turns := bot.next_turns():
        bot.send(Answer(id=turns[0].id, label="fold"))
    [first] = [
        each for each in bot.notices if each.startswith("Match 1,")
    ]  # They end in any order.
    assert first.startswith("Match 1, step 3: illegal: answered `fold`")
    assert "Stopped after 10 faults in a row." in bot.notices
    assert "won 0 of 10 matches (0.0%), with faults: 10 illegal." in "".join(bot.notices)


def test_a_faults_step_does_not_show_whether_the_rivals_choice_was_forced(serve, dial, data):
    server = serve("--move-seconds", 60, "--plugin", data / "tells.py")
    practice = {"game": "tell", "opponents": ["stayer"], "matches": 60}
    bot = dial(server, practice=practice, wants_outcomes=True)
    while turns := bot.next_turns():
        bot.send(Answer(id=turns[0].id, label="stay"))  # Only seat 1 may stay.
    assert [outcome.fault.step for outcome in bot.outcomes if outcome.seat == 0] == [3] * 30
    assert sum(", step 3: illegal" in notice for notice in bot.notices) == 30


def test_a_slow_bot_is_stopped_with_the_reason_unless_there_is_no_clock(serve, dial):
    timed = serve("--move-seconds", 0.2)
    assert dial(timed, practice=PIG).refusal() == ("ABORTED", "no answer within 0.2 s")
    bot = dial(serve("--no-clock"), practice=PIG)
    turns = bot.next_turns()
    time.sleep(2 * MatchSettings.move_seconds)
    bot.answer(turns)
    assert bot.play().notices[-1].endswith("with no faults.")
    assert bot.move_seconds == 0


def test_an_opponent_that_thinks_for_ever_holds_up_no_other_visitor(serve, dial, write, wait_until):
    source = """
        import time
        from croupier import Bot, hookimpl

        @hookimpl
        def register_bots():
            return [Bot("sloth", lambda turn: open("thinking", "w").close() or time.sleep(600))]
    """
    server = serve("--plugin", write("sloth.py", source), "--move-seconds", 60)
    dial(server, practice={"game": "liars-dice", "opponents": ["sloth"]})
    wait_until(lambda: os.path.exists("thinking"))
    assert dial(server, practice=PIG).play().notices[-1].endswith("with no faults.")


def test_a_token_keeps_strangers_out_and_their_hands_off_parameters(serve, dial):
    server = serve(env=os.environ | {"CROUPIER_TOKEN": "sésame"})
    assert dial(server, practice=PIG, token="guess").refusal()[0] == "UNAUTHENTICATED"
    tuned = PIG | {"opponents": ["hold-at:limit=1"]}
    assert "no parameters" in dial(server, practice=tuned, token="sésame").refusal()[1]
    assert dial(server, practice=PIG, token="sésame").next_turns()


def test_ctrl_c_stops_the_server_in_mid_series(serve, dial):
    server = serve("--move-seconds", 60, fresh=True)
    bot = dial(server, practice=PIG)
    bot.next_turns()
    server.send_signal(signal.SIGINT)
    assert server.wait() == 130
    assert "Traceback" not in server.log()
    assert bot.refusal()[0] in ("ABORTED", "UNAVAILABLE")
