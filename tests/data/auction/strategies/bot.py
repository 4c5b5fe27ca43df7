import os

GAMES = ["auction"]


def choose(turn, gate=""):
    worth = turn.view.lot.true_worth
    if worth == 5:
        turn.note(f"{turn.seconds} s")
    if worth == 13:
        raise ValueError("unlucky")
    while worth == 77 and not os.path.exists(gate):
        pass
    return next((a for a in turn.legal if a.kind == "bid" and a.args[0] == worth), "pass now")
