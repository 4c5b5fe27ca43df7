def choose(turn):
    return "hold" if turn.view.turn_total >= 10 else "roll"
