"""Whatever a researcher holds can be copied, saved, and sent to another process."""

import copy
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import cloudpickle
import pytest

import croupier
from croupier import Host, Result, State
from croupier.bridges import Features, openspiel_game, pettingzoo_env
from croupier.engine.position import random_step
from croupier.testing import check_game, host_for

INSTALLED = Host()
RULESETS = [
    *((game, []) for game in INSTALLED.names("game")),
    *((g, [rule]) for g in INSTALLED.names("game") for rule in INSTALLED.names("house rule", g)),
    ("liars-dice", ["perudo", "spot-on"]),
    ("pig", ["lead", "one-die"]),
    ("pennies", []),
    ("high-card", []),
    ("closures", ["bonus-1", "bonus-2"]),
]


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def cloudpickled(value):
    return pickle.loads(cloudpickle.dumps(value))


COPIERS = [pickled, cloudpickled, copy.deepcopy]


@pytest.fixture
def host(data):
    return Host([data / "odd_games.py", data / "closures.py"])


@pytest.fixture
def elsewhere():
    """Evaluate an expression of `it` in a new Python, which gets and returns only a pickle."""

    def elsewhere(expression, it):
        code = "import pickle, sys; it = pickle.load(sys.stdin.buffer)"
        code += f"; pickle.dump(({expression}), sys.stdout.buffer)"
        return pickle.loads(
            subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(it))
        )

    return elsewhere


def take(state, step):
    state.choose(step) if isinstance(step, str) else state.roll(step)


def play_on(state, steps=60):
    """Play seeded random steps, and return all that can be seen of the state."""
    rng = Random(0)
    while steps and not isinstance(state.waiting, Result):
        take(state, random_step(state.waiting, rng))
        steps -= 1
    seats = [None, *range(state.ruleset.seats)]
    end = state.waiting if isinstance(state.waiting, Result) else state.expecting()
    return end, state.events.copy(), [(state.view(s), state.game.extras(s)) for s in seats]


@pytest.mark.parametrize(("game", "rules"), RULESETS)
def test_a_state_can_be_copied_at_every_step(host, game, rules):
    ruleset, rng = host.ruleset(game, rules), Random(1)
    plain, copied = State(ruleset), State(ruleset)
    for _ in range(150):
        if isinstance(plain.waiting, Result):
            break
        step = random_step(plain.waiting, rng)
        for copier in (*COPIERS, copy.copy):
            original, copied = copied, copier(copied)
            take(original, step)  # This must not reach the copy.
        take(plain, step)
        take(copied, step)
    assert play_on(pickled(copied)) == play_on(plain)


def test_states_go_to_a_spawned_process_and_back(host):
    states = [State(host.ruleset(game, rules)) for game, rules in RULESETS]
    for state in states:
        play_on(state, 3)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        returned = pool.map_async(State.copy, states).get(timeout=120)
    assert list(map(play_on, returned)) == list(map(play_on, states))


def test_a_game_with_closures_passes_the_checks(host):
    check_game("closures", ["bonus-1"], host=host, matches=5)


@pytest.mark.parametrize("copier", COPIERS)
def test_what_was_changed_by_hand_is_kept(host, copier):
    state = State(host.ruleset("pig", ["one-die"], {"goal": 20}, seats=3))
    state.game.banks[2] = 19
    assert copier(state).view(0).banks == [0, 0, 19]
    game = copier(state.game)
    assert (game.banks, game.goal, game.dice, game.seats) == ([0, 0, 19], 20, 1, 3)
    assert game.banks is not state.game.banks
    assert copier(state.waiting).then((6,)).legal == ("roll", "hold")
    assert state.view(0).turn_total == 0
    assert copier(state.ruleset.new_game()).start().dice == 1


def test_a_pickle_outlives_its_plugin_file(data, elsewhere):
    path = Path(shutil.copy(data / "closures.py", "game.py"))
    state = State(Host([path]).ruleset("closures", ["bonus-2"]))
    state.roll([4])
    Host([path])
    path.write_text(path.read_text().replace("prize) + points", "prize) - points"))
    edited = Host([path])
    path.unlink()
    assert elsewhere("it.choose('take') or it.game.total(0)", state) == 6
    worth = "(s.roll([4]), s.choose('take'), s.game.total(0))[-1]"
    start = "__import__('croupier').State(it.ruleset('closures', ['bonus-2']))"
    assert elsewhere(f"(lambda s: {worth})({start})", edited) == 2


@pytest.mark.parametrize("copier", COPIERS)
def test_a_host_keeps_its_plugins(root, write, copier):
    host = host_for(root / "examples/kuhn_poker/kuhn_poker.py")
    host.add_file(write("broken.py", "1 / 0"))
    del host.plugins[0]
    assert [(each.name, each.error) for each in copier(host).plugins] == [
        (each.name, each.error) for each in host.plugins
    ]
    assert copier(host).ruleset("kuhn-poker").seats == 2


def seen_in(turn):
    known = turn.view, turn.extras, turn.history, turn.legal, turn.seat, turn.seed, turn.match
    return *known, turn.aliases, str(turn.ruleset), turn.rng.getstate()


@pytest.mark.parametrize("copier", COPIERS)
def test_turns_outcomes_replays_and_features_survive(host, copier):
    turns, outcomes = [], []

    class Keeper:
        WANTS_HISTORY = True
        finish = staticmethod(outcomes.append)

        def choose(self, turn):
            turns.append(turn)
            return turn.rng.choice(turn.legal)

    for ruleset in (host.ruleset("pig", ["lead"], {"goal": 20}), host.ruleset("pennies")):
        replay = croupier.play(ruleset, [Keeper, "random"], seed=1)
        assert copier(replay) == replay
        outcome = copier(outcomes[-1])
        assert (outcome.view, outcome.history) == (outcomes[-1].view, outcomes[-1].history)
    assert [seen_in(copier(turn)) for turn in turns] == list(map(seen_in, turns))
    features = Features.of(ruleset)
    assert list(copier(features).encode(turns[-1])) == list(features.encode(turns[-1]))


def test_a_pickled_turn_is_the_same_whatever_the_seat_cannot_see(host):
    ruleset = host.ruleset("liars-dice", options={"dice": 1})
    pickles, others = {}, {}

    def choose(turn):
        if len(turn.history) == 2:
            turn.seed = 0  # It is the seat's own, and differs from deal to deal.
            pickles.setdefault(turn.view.dice[0], set()).add(pickle.dumps(turn))
        return turn.legal[-1]

    for seed in range(20):
        own, other, *_ = croupier.play(ruleset, [choose, "baseline"], seed=seed).steps
        others.setdefault(own.faces, set()).add(other.faces)
    assert max(map(len, others.values())) > 1
    assert {len(each) for each in pickles.values()} == {1}


def test_a_launched_bot_can_pickle_its_turns(write):
    bot = """
        import pickle

        def choose(turn):
            if turn.view.bids:
                with open("turn.pickle", "wb") as file:
                    pickle.dump((turn, turn.view.bids[-1]), file)
            return turn.legal[-1]
    """
    replay = croupier.play("liars-dice", ["baseline", str(write("bot.py", bot))], seed=1)
    assert not replay.faults
    turn, bid = pickle.loads(Path("turn.pickle").read_bytes())
    assert (turn.seat, tuple(turn.view.dice)) == (1, replay.steps[1].faces)
    assert turn.view.bids[-1] == bid == pickled(bid)
    with pytest.raises(LookupError, match="WANTS_HISTORY"):
        turn.history  # noqa: B018


def test_an_environment_carries_on_in_mid_episode(host, elsewhere):
    pytest.importorskip("pettingzoo")
    env = pettingzoo_env(host.ruleset("closures", ["bonus-1"]), payoff="score")
    pickled(env).reset()
    env.reset(seed=3)
    env.step(0)
    finish = "[(it.last()[0]['observation'].tolist(), it.step(0), it.rewards) for _ in range(3)]"
    endings = [eval(finish, {"it": copier(env)}) for copier in COPIERS]
    assert [*endings, elsewhere(finish, env)] == [eval(finish, {"it": env})] * 4
    assert all(env.terminations.values())
    assert any(env.rewards.values())


def test_openspiel_games_states_and_policies_survive(host, elsewhere):
    pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms import cfr

    game = openspiel_game(host.ruleset("closures", ["bonus-1"], {"rounds": [1]}), payoff="score")
    solver = cfr.CFRPlusSolver(game)
    solver.evaluate_and_update_policy()
    state = game.new_initial_state().child(0).child(0).child(2)
    held = game, state, solver.average_policy(), solver
    use = (
        "it[0].new_initial_state().chance_outcomes(), it[1].history(), it[1].child(0).returns(),"
        " it[1].observation_tensor(0), it[2].action_probabilities(it[1]),"
        " it[3].evaluate_and_update_policy(),"
        " it[3].average_policy().action_probability_array.tolist()"
    )
    results = [eval(use, {"it": copier(held)}) for copier in COPIERS]
    assert [*results, elsewhere(use, held)] == [eval(use, {"it": held})] * 4
    assert elsewhere("it.child(0).returns()", state) == state.child(0).returns() != [0, 0]


@pytest.mark.parametrize("copier", COPIERS)
def test_an_openspiel_state_survives_in_the_middle_of_a_roll(host, copier):
    pytest.importorskip("pyspiel")
    game = openspiel_game(host.ruleset("liars-dice", options={"dice": 12}))
    state = game.new_initial_state().child(5)
    assert copier(state).child(1).state.view(0) == state.child(1).state.view(0)
    assert len(state.child(1).state.view(0).dice) == 12
