from limits import LIMIT


def choose(turn):
    return "hold" if turn.view.turn_total >= LIMIT else "roll"
