"""Nothing that reaches a seat shows whether a rival's choice was forced by the rival's secret."""

import json
import time
from itertools import count

import pytest

import croupier as api
from croupier import Host
from croupier.engine.dice import DiceStream, Secret
from croupier.match.settings import MatchSettings
from croupier.runner.play import SingleMatch
from croupier_tournament.web.play.browser_player import BrowserPlayer
from croupier_tournament.web.viewer.frames import replay_frames


def seed_for(die):
    seeds = map(str, count())
    return next(s for s in seeds if DiceStream(Secret.new(s), 1, 2).roll(1, 1, 2) == (die,))


FORCED, FREE = SEEDS = seed_for(1), seed_for(2)


@pytest.fixture
def host(data):
    return Host([data / "tells.py"])


@pytest.fixture(params=[[], ["quiet"]], ids=["public choice", "secret choice"])
def ruleset(host, request):
    return host.ruleset("tell", request.param)


@pytest.fixture
def play_you(croupier, data):
    def play_you(rules, seed, typed):
        options = [*(f"--rule={rule}" for rule in rules), "--plugin", data / "tells.py"]
        options += ["--seed", seed, "--db", f"{seed}.db"]
        return croupier("play", "tell", "you", "stayer", *options, input=typed).stdout

    return play_you


@pytest.fixture
def show(croupier, data):
    def show(seed, *options, **keys):
        plugin = ("--plugin", data / "tells.py")
        done = croupier("replay", "show", f"{seed}.db", *plugin, *options, **keys)
        return done.stdout + done.stderr

    return show


def test_the_terminal_and_a_seats_replay_tell_the_same(ruleset, play_you, show):
    forced, free = (play_you(ruleset.rules, seed, "1\n") for seed in SEEDS)
    assert forced == free
    assert "3  you played guess 1" in forced
    assert show(FORCED, "--seat", 0) == show(FREE, "--seat", 0)
    for step in (1, 2, 3):
        forced, free = (show(seed, "--seat", 0, "--step", step) for seed in SEEDS)
        assert forced == free
        assert forced.splitlines()[-1].split()[0] == str(step)
    assert all("steps 1 to 3, not 4" in show(s, "--seat", 0, "--step", 4, code=2) for s in SEEDS)
    for knowing in ([], ["--seat", 1]):
        assert "       stayer had to play stay" in show(FORCED, *knowing)
        assert "2  you played guess 1" in show(FORCED, *knowing)


def test_a_seat_that_has_seen_everything_is_told_what_was_forced(play_you):
    told = play_you(["shown"], FORCED, "1\n")
    assert "       stayer had to play stay" in told
    assert "2  you played guess 1" in told


def test_a_bot_gets_the_same_outcome_of_its_fault(host, ruleset):
    outcomes = []

    class Faulty:
        WANTS_HISTORY = True

        def choose(self, turn):
            return "fold"

        def finish(self, outcome):
            outcomes.append((outcome.fault, outcome.history))

    replays = [api.play(ruleset, [Faulty, "stayer"], seed, host=host) for seed in SEEDS]
    assert [replay.faults[0].step for replay in replays] == [2, 3]
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0].step == 3


def test_the_viewer_has_the_same_frames_for_the_seat(host, ruleset):
    def faulty(turn):
        return "fold"

    replays = [api.play(ruleset, [faulty, "stayer"], seed, host=host) for seed in SEEDS]
    forced, free = (replay_frames(host, replay) for replay in replays)
    assert forced.by_seat[0] == free.by_seat[0]
    assert [bool(frame["faults"]) for frame in forced.by_seat[0]] == [False, False, False, True]
    assert [frame["seat_steps"] for frame in forced.everything] == [[0, 0], [1, 1], [3, 2]]


def test_the_browser_is_sent_the_same(host, ruleset):
    sent = []
    for seed in SEEDS:
        single = SingleMatch.prepare(host, ruleset, ["you", "stayer"], seed, MatchSettings())
        person = BrowserPlayer(host, ruleset, single.names, 0, time.monotonic())
        single.play(person)  # The deadline has passed, so the match ends at the person's turn.
        sent.append(json.dumps(person.browser_state))
        assert len(person.browser_state.frames) == 3
    assert sent[0] == sent[1]
