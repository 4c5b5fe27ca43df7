import json
import pickle
import re
from collections import Counter
from importlib import metadata
from pathlib import Path
from random import Random

import pytest

from croupier import State
from croupier.engine.position import random_step
from croupier.engine.steps import Chose
from croupier.replays.narration import narrate
from croupier.testing import check_game
from croupier_tournament.web.viewer.frames import replay_frames

pyspiel = pytest.importorskip("pyspiel")

PAGE = (Path(__file__).parents[3] / "docs/games/openspiel.md").read_text("utf-8")
LISTED = re.findall(r"`(\w+)`", PAGE.partition("<!-- hosted -->")[2].partition("<!-- end -->")[0])


@pytest.fixture
def hosted(host):
    return lambda game, seats=None: host.ruleset("openspiel", options={"game": game}, seats=seats)


def replayed_by_openspiel(ruleset, replay):
    """Play a replay's choices in OpenSpiel alone. Only the outcomes of chance come from us."""
    ours = State.after(ruleset, replay.steps).game.state
    chances = iter(each.action for each in ours.full_history() if each.player == -1)
    choices = iter(step for step in replay.steps if isinstance(step, Chose))

    def action_of(seat):
        if len(legal := state.legal_actions(seat)) < 2:
            return legal[0] if legal else -1
        step = next(choices)
        assert (step.seat, step.choices) == (seat, len(legal))
        return int(step.action.split()[1])

    state = pyspiel.load_game(str(ours.get_game())).new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action_with_legality_check(next(chances))
        elif state.is_simultaneous_node():
            state.apply_actions([*map(action_of, range(ruleset.seats))])
        else:
            state.apply_action_with_legality_check(action_of(state.current_player()))
    assert next(choices, None) is None
    return state


def test_enough_games_are_listed():
    assert len(LISTED) >= 60
    assert {"chess", "go", "backgammon", "hanabi", "leduc_poker"} <= set(LISTED)


@pytest.mark.parametrize("game", LISTED)
def test_openspiel_agrees_with_the_stored_result(hosted, play, game):
    def reads_its_view(turn):
        assert sorted(map(int, turn.view.words)) == [action.args[0] for action in turn.legal]
        return turn.rng.choice(turn.legal)

    ruleset = hosted(game)
    [replay] = play(ruleset, [reads_its_view, *["random"] * (ruleset.seats - 1)])
    assert (replay.void, replay.faults, replay.stopped_at) == ("", [], 0)
    assert replayed_by_openspiel(ruleset, replay).returns() == list(replay.scores)


@pytest.mark.parametrize("game", ["tic_tac_toe", "leduc_poker", "matrix_rps", "pig(winscore=10)"])
def test_the_game_passes_its_checks_and_pickles(host, hosted, game):
    check_game("openspiel", options={"game": game}, seats=2, matches=3, host=host)
    state = State(hosted(game))
    assert pickle.loads(pickle.dumps(state)).view(0) == state.view(0)


def test_every_deal_of_kuhn_poker_has_one_sequence_of_dice(hosted):
    deals = Counter()
    for first in (1, 2, 3):
        for second in (1, 2):
            state = State(hosted("kuhn_poker"))
            assert state.waiting.sides == 3
            state.roll([first])
            assert state.waiting.sides == 2
            state.roll([second])
            deals[tuple(state.game.state.history())] += 1
    assert list(deals.values()) == [1] * 6


@pytest.mark.parametrize(
    ("game", "rank_by"),
    [("chess", "wins"), ("hanabi", "score"), ("leduc_poker", "score"), ("matrix_pd", "score")],
)
def test_what_a_game_is_played_for(hosted, game, rank_by):
    assert hosted(game).rank_by == rank_by


@pytest.mark.parametrize("game", ["leduc_poker", "phantom_ttt", "dark_hex(board_size=2)"])
def test_a_seat_is_told_the_same_whatever_it_may_not_know(host, hosted, play, game):
    """In Phantom Tic-Tac-Toe, even the number of the rival's tries is a secret."""
    ruleset, turns = hosted(game), []

    def watcher(turn):
        turns.append((turn.view.information_state, str(turn.view), turn.legal, turn.history))
        return turn.legal[0]

    told, worlds = {}, {}
    for replay in play(ruleset, ["random", watcher], matches=150):
        state, frames = State(ruleset), replay_frames(host, replay).by_seat[1]
        own = 0
        for taken, step in enumerate(replay.steps):
            if isinstance(step, Chose) and step.seat == 1:
                known = state.game.state.information_state_string(1)
                lines = list(narrate(replay, ruleset, seat=1, last=len(replay.steps)))
                numbered = [line for line in lines if line[:5].strip()]
                now = json.dumps([vars(state.view(1)), numbered[:own], frames[: own + 1]])
                assert told.setdefault((known, str(numbered[:own])), now) == now
                worlds.setdefault(known, set()).add(str(replay.steps[:taken]))
                own += 1
            state.apply(step)
        assert not any("bot0" in line or "rolled" in line for line in lines)
    assert max(map(len, worlds.values())) > 1
    assert all(history == [] for *_, history in turns)


def test_a_spectator_sees_no_secret_until_the_end(hosted):
    state, rng = State(hosted("leduc_poker")), Random(0)
    while hasattr(wait := state.waiting, "then"):
        assert not any(vars(state.view(None)).values())
        step = random_step(wait, rng)
        state.choose(step) if isinstance(step, str) else state.roll(step)
    assert "Cards" in state.view(None).observation


def test_a_simultaneous_move_is_hidden_until_everyone_has_chosen(hosted):
    states = [State(hosted("matrix_rps")) for _ in range(2)]
    for state, action in zip(states, ("action 0", "action 1"), strict=True):
        state.choose(action)
    first, second = ((each.view(1), each.history(1), each.text(1, "ab")) for each in states)
    assert first == second
    states[0].choose("action 1")
    assert [step.action for step in states[0].history(1)] == ["action 0", "action 1"]


def test_a_person_types_the_words_of_an_action(croupier_process):
    arguments = "play", "openspiel", "you", "random", "--set", "game=matrix_rps", "--in-order"
    shown = croupier_process(*arguments, input="paper\n").stdout
    assert "action 1: Paper" in shown
    assert "you chose Paper" in shown


def test_a_league_with_a_launched_bot_verifies_and_records_the_version(croupier, league, write):
    caller = """
        WANTS_HISTORY = True

        def choose(turn):
            assert turn.history == [] and "Private" in turn.view.information_state
            return next(a for a in turn.legal if turn.view.words[str(a.args[0])] == "Call")
    """
    bots = {"caller": str(write("caller.py", caller)), "random": "random"}
    file = league(bots, [{"id": "openspiel", "options": {"game": "leduc_poker"}}], meetings=20)
    [game] = croupier.json("league", "run", file, "--workers", 2)["games"]
    assert game["options"]["version"] == metadata.version("open_spiel")
    assert [(row["matches"], row["faults"]) for row in game["standings"]] == [(20, 0)] * 2
    report = croupier.json("replay", "verify", "league.db")
    assert (report["dice_checked"], report["failed"]) == (20, 0)
