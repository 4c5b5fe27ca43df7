def choose(turn):
    return "nonsense"
