"""Figures that were worked out from the rules, separately from this code."""

import math
import statistics
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from croupier import HouseRule, Result, State
from croupier.rules.compose import compose
from croupier_dice.martinetti import Martinetti

ACES_WINS = [0.244192, 0.245641, 0.256794, 0.253373]
MARTINETTI_TURNS, MARTINETTI_FIRST = 21.794502, 0.517245


def assert_mean(sample, exact):
    """Allow 3.5 standard errors, which a correct game exceeds once in 2,000 seeds."""
    error = statistics.stdev(map(float, sample)) / math.sqrt(len(sample))
    assert abs(statistics.fmean(sample) - exact) < 3.5 * error


def test_the_printed_turn_of_drop_dead(host, after):
    rolls = [(1, 3, 3, 4, 4), (2, 1, 3, 4, 6), (6, 6, 3, 1), (5, 2, 4, 4), (5, 6), (3,), (2,)]
    ruleset = host.ruleset("drop-dead", seats=1)
    totals = [after(ruleset, *rolls[:count]).view(0).totals[0] for count in range(1, 8)]
    assert totals == [15, 15, 31, 31, 31, 34, 34]
    assert after(ruleset, *rolls).waiting == Result((1,), (34,))


def test_a_turn_of_drop_dead(play):
    played = play("drop-dead", ["baseline"] * 10, matches=2000)
    turns = [score for replay in played for score in replay.scores]
    assert_mean(turns, 16.064662)
    assert_mean([score == 0 for score in turns], 0.204654)


def test_the_chance_of_a_ship_a_captain_and_a_mate(host, play):
    ruleset = host.ruleset("ship-captain-crew", options={"rounds": 1}, seats=10)
    played = play(ruleset, ["random"] * 10, matches=2000)
    assert_mean([score > 0 for replay in played for score in replay.scores], 0.539975)


class Alone(HouseRule, Martinetti):
    name = "alone"
    seat_counts = (1,)
    turns = 1

    def left(self, seat):
        self.turns += 1
        return seat


def test_turns_to_finish_martinetti_and_the_first_seats_edge(play):
    def turns(replay):
        state = State(alone)
        for step in replay.steps:
            state.apply(step)
        return state.game.turns

    alone = compose(Martinetti, [Alone], {}, 1)
    assert_mean([turns(replay) for replay in play(alone, ["baseline"], 600)], MARTINETTI_TURNS)
    played = play("martinetti", ["baseline"] * 2, matches=1000)
    assert_mean([replay.places[0] == 1 for replay in played], MARTINETTI_FIRST)


def test_wins_by_seat_in_aces(play):
    played = play("aces", ["baseline"] * 4, matches=2000)
    for seat, exact in enumerate(ACES_WINS):
        assert_mean([replay.places[seat] == 1 for replay in played], exact)


# Those seats' edges are too small for a quick sample to show, so the next two tests put every roll
# to the game in every position, and solve for the chances.


def test_martinetti_exactly(host):
    game = State(host.ruleset("martinetti")).game
    moves, stays = np.zeros((24, 24)), np.zeros(24)
    for steps, faces in product(range(23), product(range(1, 7), repeat=3)):
        game.steps, game.roller = [steps, 0], 0
        game.rolled(faces)
        if game.roller:
            stays[steps] += 1 / 216
        else:
            moves[steps, game.steps[0]] += 1 / 216
    turn = np.linalg.inv(np.eye(24) - moves)
    markers, finishing = np.eye(24)[0], []
    for _ in range(500):
        reached = markers @ turn
        finishing.append(reached[23])
        markers = reached * stays
    first = sum(chance * sum(finishing[turn:]) for turn, chance in enumerate(finishing))
    assert np.dot(finishing, range(1, 501)) == pytest.approx(MARTINETTI_TURNS, abs=1e-6)
    assert first == pytest.approx(MARTINETTI_FIRST, abs=1e-6)


def test_aces_exactly(host):
    game = State(host.ruleset("aces", seats=4)).game
    holdings = [held for held in product(range(11), repeat=4) if sum(held) <= 10]
    positions = [(held, roller) for held in holdings for roller in range(4) if held[roller]]
    index = {position: number for number, position in enumerate(positions)}
    system, wins = np.eye(len(index)), np.zeros((len(index), 4))
    for (held, roller), row in index.items():
        # A 4 stands for 4, 5 and 6.
        for faces in combinations_with_replacement((4, 3, 2, 1), held[roller]):
            orders = math.factorial(len(faces))
            orders /= math.prod(math.factorial(faces.count(face)) for face in set(faces))
            chance = orders * 3 ** faces.count(4) / 6 ** len(faces)
            game.dice_counts, game.middle, game.roller = list(held), 10 - sum(held), roller
            if isinstance(wait := game.rolled(faces), Result):
                wins[row, wait.places.index(1)] += chance
            else:
                system[row, index[tuple(game.dice_counts), wait.seat]] -= chance
    chances = np.linalg.solve(system, wins)[index[(10, 0, 0, 0), 0]]
    assert list(chances) == pytest.approx(ACES_WINS, abs=1e-6)
