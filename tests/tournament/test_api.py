import signal
import threading

import pytest

import croupier_tournament as api
from croupier import InputError


def test_everything_works_inside_a_running_loop(league, write, croupier, in_a_notebook):
    write("ada.py", "def choose(turn): return turn.legal[-1]")
    file = league({"ada": "ada.py", "base": "baseline"})
    standings = in_a_notebook(lambda: api.run_league(file))
    assert standings["played"] == 4
    assert api.read_standings("league.db") == croupier.json("league", "standings", "league.db")
    assert [replay.match for replay in api.read_replays("league.db")] == [1, 2, 3, 4]
    duel = in_a_notebook(lambda: api.run_duel("liars-dice", "ada.py", "random", matches=4))
    balance = in_a_notebook(lambda: api.run_balance("liars-dice", matches=4))
    assert duel["matches"] == balance["matches"] == 4
    with pytest.raises(InputError, match="did you mean `pig`"):
        in_a_notebook(lambda: api.run_duel("pigg", "random", "random"))


@pytest.mark.usefixtures("interruptible")
def test_interrupting_a_cell_stops_the_play(wait_until, in_a_notebook):
    matches = set()

    def bot(turn):
        is_first = not matches
        matches.add(turn.match)
        if is_first:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            wait_until(lambda: False)  # The bot thinks until the interrupt reaches its thread.
        return turn.legal[-1]

    with pytest.raises(KeyboardInterrupt):
        in_a_notebook(lambda: api.run_duel("liars-dice", bot, bot, matches=100_000))
    assert len(matches) == 1
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("croupier")]


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="run_duels"):
        api.run_duels  # noqa: B018
